"""Bold marks and layouts for figures that are seen from the back of a room."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.viz.figures import marks, theme
from cp4gen.viz.figures.marks import heading
from cp4gen.viz.figures.theme import Figure, Trace


def line(
    x: ArrayLike, y: ArrayLike, colour: str, name: str = "", width: float = 2.5, dash: str = ""
) -> Trace:
    return marks.line(x, y, colour, name, width, dash)


def dots(
    x: ArrayLike, y: ArrayLike, colour: str, name: str = "", size: float = 8, symbol: str = "circle"
) -> Trace:
    return marks.dots(x, y, colour, name, "%{y:.3~g}<extra></extra>", size=size, symbol=symbol)


def bars(x: ArrayLike, y: ArrayLike, colour: str, name: str) -> Trace:
    return marks.bars(x, y, theme.faded(colour, 0.6), name, hoverinfo="all")


def label(x: float, y: float, text: str, colour: str = theme.INK, **place: Any) -> dict[str, Any]:
    return {"x": x, "y": y, "text": text, "font": {"color": colour, "size": 13}, **place}


def axis(title: str, ends: ArrayLike | None = None, **more: Any) -> dict[str, Any]:
    fixed = {} if ends is None else {"range": np.asarray(ends, dtype=float).tolist()}
    return {"title": {"text": title}, **fixed, **more}


def with_chart(
    figure: Figure, left: float, title: str, traces: list[Trace], across: dict[str, Any], up: dict[str, Any]
) -> Figure:
    """A copy of the figure with a chart to the right of `left`, and the chart's legend underneath."""
    layout = figure["layout"] | {
        "xaxis9": across | {"domain": [left, 1], "anchor": "y9"},
        "yaxis9": up | {"anchor": "x9"},
        "annotations": [*figure["layout"]["annotations"], heading(title, x=left)],
        "showlegend": True,
        "legend": {"x": 1, "xanchor": "right", "y": -0.12, "yanchor": "top"},
        "margin": {"l": 56, "r": 12, "t": 30, "b": 70},
    }
    own = [{"showlegend": False} | trace for trace in figure["data"]]
    return {"data": own + [trace | {"xaxis": "x9", "yaxis": "y9"} for trace in traces], "layout": layout}


def over_chart(
    figure: Figure, title: str, traces: list[Trace], across: dict[str, Any], up: dict[str, Any]
) -> Figure:
    """A copy of a drawing of 2-d sets, with a chart underneath."""
    top, joined = 0.3, with_chart(figure, 0, title, traces, across, up)
    layout = joined["layout"]
    for name in [name for name in layout if name.startswith("yaxis")]:
        layout[name] = layout[name] | {"domain": [0, top] if name == "yaxis9" else [top + 0.18, 1]}
    layout["annotations"][-1]["y"] = top
    layout["legend"] = {"x": 1, "xanchor": "right", "y": top, "yanchor": "bottom"}
    del layout["margin"]
    return joined


def narrowed(figure: Figure, width: float) -> Figure:
    """Move a flat drawing of sets into the left `width` of its figure, to make room for charts."""
    for name, part in figure["layout"].items():
        if name.startswith("xaxis"):
            part["domain"] = [width * end for end in part["domain"]]
    for note in figure["layout"]["annotations"]:
        if note["xref"] == "paper":
            note["x"] *= width
    return figure
