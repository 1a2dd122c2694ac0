"""The colours, type and numbers that every figure shares."""

import html
import math
import re
from collections.abc import Sequence
from typing import Any

from cp4gen.core.fitters import FITTERS
from cp4gen.core.methods import METHODS
from cp4gen.core.sets.transforms import units_name

Figure = dict[str, Any]
Trace = dict[str, Any]
Part = dict[str, Any]  # of a layout: an axis, a note, a shape

# Figures are written for the light theme; the chart component swaps these two in the dark one.
INK, PAPER = "#1f2933", "#fffffe"
MUTED, GRID, BAND = "#7b8794", "rgba(123,135,148,0.18)", "rgba(123,135,148,0.16)"
COVERED, MISSED = "#009e73", "#d5451b"
COVERED_SYMBOL, MISSED_SYMBOL = "diamond", "x"
# For what is drawn as a method but has no row in the table of methods.
_OTHER_COLOURS = {"Tuned": "#009e8e", "Even": "#882255", "Oracle": MUTED, "Other nugget": "#c2577f"}
CLUSTER_COLOURS = "#2a7fc9", "#b565c2", "#22aeb5", "#7d8f2f", "#6a62d8", "#d96c8f"

_AXIS = {
    "gridcolor": GRID,
    "zeroline": False,
    "ticklabelstandoff": 3,
    "tickfont": {"size": 11, "color": MUTED},
    "title": {"font": {"size": 12}, "standoff": 6},
    "exponentformat": "power",
    "minexponent": 4,
}
_SCENE_AXIS = {
    "gridcolor": "#a9b2bb",
    "showbackground": False,
    "zeroline": False,
    "showspikes": False,
    "nticks": 5,
    "tickfont": {"size": 10, "color": MUTED},
    "title": {"font": {"size": 12}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": '"Source Sans", system-ui, sans-serif', "size": 13, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 56, "r": 12, "t": 30, "b": 42},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "scene": {"xaxis": _SCENE_AXIS, "yaxis": _SCENE_AXIS, "zaxis": _SCENE_AXIS},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": INK},
        "annotationdefaults": {"showarrow": False},
    }
}


def figure(traces: list[Trace], **layout: Any) -> Figure:
    return {"data": traces, "layout": {"template": _TEMPLATE, "annotations": [], "shapes": [], **layout}}


def method_colour(name: str) -> str:
    """The one colour of the method whose title starts this name. A colour, written #rrggbb, is its own.

    >>> method_colour("CP4Gen (K = 3, EM), even") == method_colour("CP4Gen EM") != method_colour("CP4Gen")
    True
    """
    if re.fullmatch("#[0-9a-f]{6}", name):
        return name
    colours = _OTHER_COLOURS | {spec.title: spec.colour or MUTED for spec in METHODS.values()}
    colours |= {f"CP4Gen {fitter.title}": fitter.colour or MUTED for fitter in FITTERS.values()}
    name = re.sub(r"^CP4Gen(,| \(K = \d+,)", "CP4Gen", name)
    titles = [title for title in colours if name.startswith(title)]
    return colours[max(titles, key=len)] if titles else MUTED


def faded(colour: str, opacity: float) -> str:
    """A colour written #rrggbb, made translucent."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escaped(text: object) -> str:
    """A user's text, which Plotly would otherwise read as HTML, TeX or a hover template."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def number(value: float) -> str:
    """Three significant digits.

    >>> [number(v) for v in (0.012345, -7.0, 12345.6, 4.9e-4, math.inf)]
    ['0.0123', '−7.00', '12,300', '4.90e-4', '∞']
    """
    if value < 0:
        return f"−{number(-value)}"
    if value == 0 or not math.isfinite(value):
        return {0: "0", math.inf: "∞"}.get(value, "–")
    digits, power = f"{value:.2e}".split("e")
    if not -3 <= int(power) < 6:
        return f"{digits}e{int(power)}"
    return f"{float(f'{value:.2e}'):,.{max(0, 2 - int(power))}f}"


def percent(share: float) -> str:
    """A measured share, to a tenth of a percent."""
    return f"{share:.1%}" if math.isfinite(share) else "–"


def size_word(transforms: Sequence[str | None]) -> str:
    """What a volume is called in these outputs, with its units where they are not the data's."""
    word, units = {1: "length", 2: "area"}.get(len(transforms), "volume"), units_name(transforms)
    return f"{word} in {units}" if units else word
