"""Work that libraries do when imported, which their bytecode leaves out or leaves for later.

Each edit must match its file exactly once. The source that readers can see is not edited.
"""

from .deferral import DEFERRED

# The font patterns in Matplotlib's own settings and styles.
_FONTS = (
    *("sans", "sans:bold", "sans:italic", "sans:italic:bold", "cursive", "monospace"),
    *("serif", "serif:bold", "serif:italic", r"sans\-serif"),
)

SHORTCUTS = {
    # `from numpy import *` would import NumPy's Fortran wrapper and its test tools.
    "scipy/_external/array_api_compat/numpy/__init__.py": {
        'clone_module("numpy", globals())': f"{DEFERRED}.copy_numpy(globals())",
    },
    "sklearn/externals/array_api_compat/numpy/__init__.py": {
        "from numpy import *  # noqa": f"{DEFERRED}.copy_numpy(globals())  # noqa",
    },
    # SciPy imports a subpackage when it is first used as an attribute.
    "sklearn/utils/fixes.py": {
        "import scipy.stats\n": "\n",
        "import scipy.sparse.linalg\n": "import scipy.sparse\n",
        "= scipy.sparse.linalg.cg\n": "= lambda *a, **k: scipy.sparse.linalg.cg(*a, **k)\n",
        "from scipy.sparse.csgraph import (\n        laplacian,": (
            "laplacian = lambda *a, **k: (\n        scipy.sparse.csgraph.laplacian(*a, **k)"
        ),
    },
    # One table for one test would import scipy.interpolate and scipy.spatial.
    "scipy/stats/_morestats.py": {
        "_get_As_weibull = interpolate": "_get_As_weibull = lambda c: interpolate",
        "fill_value=_Avals_weibull[-1])": "fill_value=_Avals_weibull[-1])(c)",
    },
    # The wheels' versions are locked, so there is no need to import each to ask.
    "matplotlib/__init__.py": {"\n_check_versions()\n": "\n\n"},
    # These inspect every artist's class to write its documentation.
    "matplotlib/artist.py": {
        "    ai = ArtistInspector(artist)\n": "    return ''\n",
        "for prop in ArtistInspector(cls).get_setters()": "for prop in ()",
        '[Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),': (
            "[Parameter('self', 1), Parameter('kwargs', Parameter.VAR_KEYWORD),"
        ),
    },
    # With these two, pyparsing waits until a figure has a formula or an unusual font pattern.
    "matplotlib/rcsetup.py": {
        "    parse_fontconfig_pattern(s)\n": f"    s in {_FONTS} or parse_fontconfig_pattern(s)\n",
    },
    "matplotlib/mathtext.py": {
        "get_unicode_index.__module__ = __name__": (
            "lambda: (RasterParse, VectorParse, get_unicode_index)"
        ),
        "_font_type_mapping = {": "_font_type_mapping = property(lambda _: {",
        "_mathtext.UnicodeFonts,\n    }": "_mathtext.UnicodeFonts,\n    })",
    },
    # Programs have come to expect these after a bare `import PIL`, as Matplotlib imports them.
    "PIL/__init__.py": {
        "del _version\n": (
            f"del _version; {DEFERRED}.install(globals(), "
            "{'Image': 'import PIL.Image', 'PngImagePlugin': 'import PIL.PngImagePlugin'})\n"
        ),
    },
}


def apply(name: str, source: bytes) -> bytes:
    for old, new in SHORTCUTS.get(name, {}).items():
        if source.count(old.encode()) != 1:
            raise ValueError(f"{name} is not the pinned version: {old!r} must occur exactly once")
        source = source.replace(old.encode(), new.encode())
    return source
