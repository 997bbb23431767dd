"""The Matplotlib backend of a cell: showing a figure sends it to the output as SVG."""

import io
import os
import warnings
from base64 import b64encode
from typing import Any

import matplotlib
import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch

from varinf_live.running import output

# The browser sets the text, so it shapes any script, whatever fonts Matplotlib has.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "varinf", "svg.image_inline": True}
_SVG["agg.path.chunksize"] = 10_000  # Agg refuses to draw a very long, tangled line in one piece.
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
FONT_WARNINGS = r"Glyph \d+ .*missing from|Matplotlib currently does not support"

# A browser lays out an SVG on the page's own thread, which larger ones would hold up.
_MOST_SHAPES = 3000
_POINTS_A_SHAPE = 20
_MOST_CHARACTERS = 2_000_000
_RASTER_DPI = 200


def _shapes(artist: Artist) -> float:
    """About how many elements a mark takes in an SVG. A long curve counts as several."""
    match artist:
        case QuadMesh():
            return np.size(artist.get_coordinates()) / 2
        case Collection():
            paths = artist.get_paths()
            points = sum(len(path) for path in paths[:_MOST_SHAPES])
            return max(len(paths), np.size(artist.get_offsets()) / 2, points / _POINTS_A_SHAPE)
        case Line2D():
            marked = MarkerStyle(artist.get_marker())
            return 1 + np.size(artist.get_xdata()) / (1 if marked else _POINTS_A_SHAPE)
        case Patch():
            return 1 + len(artist.get_path()) / _POINTS_A_SHAPE
    return 0


def _rasterise_heavy_parts(figure: Figure) -> bool:
    """Turn the marks of the heaviest axes into pixels. Text stays text."""
    marks = [[*axes.collections, *axes.lines, *axes.patches] for axes in figure.axes]
    weighed = sorted(((sum(map(_shapes, own)), own) for own in marks), key=lambda pair: pair[0])
    total = 0.0
    for shapes, own in weighed:
        total += shapes
        for mark in own if total > _MOST_SHAPES else ():
            mark.set_rasterized(True)
    return total > _MOST_SHAPES


def _svg(figure: Figure, rasterised: bool) -> str:
    svg, dpi = io.StringIO(), _RASTER_DPI if rasterised else None
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", FONT_WARNINGS)
        warnings.filterwarnings("ignore", "Rasterization of")
        figure.savefig(svg, format="svg", bbox_inches="tight", metadata=_NO_METADATA, dpi=dpi)
    return svg.getvalue()


def _draw(figure: Figure) -> dict[str, Any]:
    svg = _svg(figure, _rasterise_heavy_parts(figure))
    if len(svg) > _MOST_CHARACTERS or svg.count("<") > 4 * _MOST_SHAPES:
        # Its weight is elsewhere, as in thousands of labels or an image at full size.
        figure.set_rasterized(True)
        svg = _svg(figure, True)
    if not os.environ.get("VARINF_PNG"):
        return {"svg": svg}
    figure.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
    return {"svg": svg, "png": b64encode(png.getvalue()).decode()}


def _send(manager: FigureManagerBase) -> None:
    try:
        output.current.get().figure(lambda: _draw(manager.canvas.figure))
    finally:
        Gcf.destroy(manager)


def show_all() -> None:
    """Send each open figure once, in the order in which they were made."""
    for manager in sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num):
        _send(manager)


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        _send(self)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        show_all()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
