"""The changes that make the runtime fast do not change what it does."""

import ast
import sys
import types

import pytest
from hypothesis import given
from hypothesis import strategies as st

from site_tests.support.course import PROJECT
from varinf_site.node import Node
from varinf_site.problems import Problem
from varinf_site.runtime import linker, packs
from varinf_site.runtime.build import build_runtime
from varinf_site.runtime.compiler.bytecode import strip_docstrings
from varinf_site.runtime.compiler.deferral import defer_imports

IMPORT_EVERYTHING = """
import importlib, pkgutil, re, warnings
warnings.simplefilter("ignore")
# These need a screen, a compiler, processes or a package that no Pyodide site has.
unusable = re.compile(
    r"conftest|__main__|pyinstaller|distutils|_precompute|_build_utils|sphinxext|\\.testing|_testing"
    r"|\\.(cupy|torch|dask|cuda|jax)|backend_(gtk|qt|tk|wx|macosx|nbagg|webagg|cairo)|qt_|_backend_"
    r"|_examples|_configtool|ImageTk|_tkinter|PIL.report|loky|_dask|misc\\.|test_util|dateutil.*win"
    r"|testutils|_lib._backends|_tkagg|cversions|joblib.(pool|executor|_memmapping_reducer)"
)
count = 0
def visit(name):
    global count
    try:
        module = importlib.import_module(name)
        if "__this_module__" in vars(module):
            for attribute in dir(module):
                getattr(module, attribute)
    except Exception as error:
        return print(name, repr(error))
    count += 1
    for child in pkgutil.iter_modules(getattr(module, "__path__", []), name + "."):
        if not unusable.search(child.name):
            visit(child.name)
for name in "sklearn scipy matplotlib mpl_toolkits numpy autograd joblib dateutil varinf".split():
    visit(name)
"""


def deferred(source):
    tree = ast.parse(source)
    defer_imports(tree, "library.module", set())
    module = sys.modules["library.module"] = types.ModuleType("library.module")
    try:
        exec(compile(tree, "module", "exec"), vars(module))
    finally:
        del sys.modules["library.module"]
    return module


def test_an_import_used_only_in_functions_waits_until_it_is_used():
    module = deferred("from scipy.special import gamma, erf\nf = lambda: gamma(4)\nzero = erf(0)")
    assert "gamma" not in vars(module) and "gamma" in dir(module) and "erf" in vars(module)
    assert module.f() == module.gamma(4) == 6


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "def f(x=gamma): return gamma",
        "def f(gamma): return gamma",
        "class A:\n    b = gamma\n    def f(self): return gamma",
        "def f(): return globals()['gamma'], gamma",
    ],
)
def test_an_import_that_could_be_missed_is_left_alone(rest):
    assert "gamma" in vars(deferred(f"from scipy.special import gamma\n{rest}"))


def test_lean_code_loses_its_docstrings_and_keeps_its_asserts():
    tree = ast.parse("def f():\n    'doc'\n    assert f.__doc__\n    assert False, 'kept'")
    strip_docstrings(tree)
    exec(compile(tree, "module", "exec"), namespace := {})
    assert namespace["f"].__doc__ is None
    with pytest.raises(AssertionError, match="kept"):
        namespace["f"]()


@pytest.mark.parametrize("text", ["", "old old"])
def test_a_patch_must_match_exactly_once(text):
    with pytest.raises(Problem, match="not the pinned version"):
        linker.replace_once(text, {"old": "new"}, "The file")


NAMES = st.from_regex(r"(site-packages/[ab]/)?[a-e]\.(py|pyc|so|txt)", fullmatch=True)


@given(
    st.dictionaries(NAMES, st.integers(0, 9_000_000)),
    st.dictionaries(st.sampled_from("uvwx"), st.lists(NAMES)),
)
def test_every_file_is_in_exactly_one_pack(sizes, traces):
    assert sorted(name for pack in packs.partition(sizes, traces) for name in pack) == sorted(sizes)


@pytest.mark.browser
def test_every_shipped_module_imports_with_all_that_it_put_off(site):
    with build_runtime(Node.set_up(PROJECT), PROJECT).interpreter() as python:
        answer = python.ask("", "run", {"code": IMPORT_EVERYTHING, "quotes": ["count"]})
    # Pyodide has neither JAX nor PyMC, so the two adapters say what they lack.
    assert [line.split(":")[0] for line in answer.text.splitlines()] == [
        f"varinf.model.{name}_source ImportError(\"from_{name} needs varinf's `{name}` extra"
        for name in ("numpyro", "pymc")
    ]
    assert answer.result["values"][0] > 1000
