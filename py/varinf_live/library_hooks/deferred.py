"""Carries out the imports that the build put off: see varinf_site.runtime.compiler.deferral."""

import sys
from types import ModuleType
from typing import Any


def install(namespace: dict[str, Any], statements: dict[str, str]) -> ModuleType:
    """Make a module run the statement for a name when that name is first asked for."""

    def __getattr__(name: str) -> Any:
        # `from module import *` asks for `__all__`, and without one takes every name there is.
        for wanted in statements if name == "__all__" else statements.keys() & {name}:
            exec(statements[wanted], namespace)
        if name in statements and name in namespace:
            return namespace[name]
        raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")

    namespace.update(__getattr__=__getattr__, __dir__=lambda: sorted({*namespace, *statements}))
    return sys.modules[namespace["__name__"]]


def copy_numpy(namespace: dict[str, Any]) -> list[str]:
    """Do `from numpy import *`, but put off its large subpackages. Returns the names copied."""
    import numpy

    later = ("f2py", "testing", "ctypeslib", "polynomial", "char", "core", "rec")
    public = (name for name in dir(numpy) if not name.startswith("_"))
    names = sorted({*numpy.__all__, *public}.difference(later))
    namespace.update({name: getattr(numpy, name) for name in names})
    install(namespace, {name: f"from numpy import {name}" for name in later})
    return names
