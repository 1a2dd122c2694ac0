"""The lines, dots, areas and notes that every figure is made of, and the charts that hold them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.viz.figures import theme
from cp4gen.viz.figures.theme import Figure, Part, Trace

PERCENT: Part = {"tickformat": ".1~%"}
DASH = "4px,3px"
# For a legend whose entries hide nothing when clicked.
STILL: Part = {"itemclick": False, "itemdoubleclick": False}
LEGEND_BELOW: Part = {"x": 0.5, "xanchor": "center", "y": 0, "yref": "container"}
_GAP = 0.035


class Chart(NamedTuple):
    """One of a row of charts, written as if it stood alone: its parts call its axes x and y."""

    traces: list[Trace]
    across: Part
    up: Part
    annotations: Sequence[Part] = ()
    shapes: Sequence[Part] = ()
    images: Sequence[Part] = ()


def in_a_row(charts: Sequence[Chart], gap: float = _GAP, **layout: Any) -> Figure:
    """A heading moves to its chart's left edge. The first chart that draws a name puts it in the legend."""
    traces: list[Trace] = []
    for i, chart in enumerate(charts):
        s, place = suffix(i), domain(i, len(charts), gap)
        named = {trace["name"] for trace in traces if trace.get("showlegend") and len(trace["x"])}
        traces += on(s, [t | {"showlegend": False} if t.get("name") in named else t for t in chart.traces])
        layout[f"xaxis{s}"] = chart.across | {"domain": place, "anchor": f"y{s}"}
        layout[f"yaxis{s}"] = chart.up | {"anchor": f"x{s}"}
        for key in "annotations", "shapes", "images":
            layout.setdefault(key, []).extend(_placed(part, s, place[0]) for part in getattr(chart, key))
    return theme.figure(traces, **layout)


def _placed(part: Part, axes: str, left: float) -> Part:
    refs = {ref: re.sub("^[xy]", ref[0] + axes, part.get(ref, ref[0])) for ref in ("xref", "yref")}
    return part | refs | ({"x": left} if refs["xref"] == "paper" else {})


def suffix(index: int) -> str:
    """Plotly's axes are x, x2, x3…"""
    return str(index + 1) if index else ""


def domain(index: int, count: int, gap: float = _GAP) -> list[float]:
    width = (1 - gap * (count - 1)) / count
    return [index * (width + gap), min(1.0, index * (width + gap) + width)]


def titled(traces: list[Trace], title: str, across: str, up: str, x: Part, y: Part, **more: Any) -> Figure:
    """A chart headed by `title`, with its legend below that. All three names may be users' text."""
    fixed = {"automargin": True, "fixedrange": True}
    return theme.figure(
        traces,
        xaxis=fixed | {"title": {"text": theme.escaped(across)}} | x,
        yaxis=fixed | {"title": {"text": theme.escaped(up)}} | y,
        annotations=[heading(theme.escaped(title)) | {"yshift": 26}],
        showlegend=True,
        legend={"traceorder": "normal"},
        margin={"l": 60, "r": 16, "t": 52, "b": 44},
        dragmode=False,
        **more,
    )


def line(
    x: ArrayLike, y: ArrayLike, colour: str, name: str = "", width: float = 2, dash: str = "", hover: str = ""
) -> Trace:
    """In the legend only if it has a name.

    Rows (lines, points) become one trace with gaps, since Plotly's time goes by the number of traces.
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    if 2 in (x.ndim, y.ndim):
        x, y = (np.c_[rows, np.full(len(rows), np.nan)].ravel() for rows in np.broadcast_arrays(x, y))
    trace = {"type": "scatter", "mode": "lines", "x": x, "y": y}
    told = {"hovertemplate": hover} if hover else {"hoverinfo": "skip"}
    style = {"color": colour, "width": width} | ({"dash": dash} if dash else {})
    return trace | told | {"name": name, "showlegend": bool(name), "line": style}


def dots(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", hover: str = "", **marker: Any) -> Trace:
    return line(x, y, colour, name, hover=hover) | {"mode": "markers", "marker": {"color": colour} | marker}


def outcome_dots(x: ArrayLike, y: ArrayLike, covered: bool, name: str, size: float, hover: str = "") -> Trace:
    """Covered and missed differ in shape as well as in colour."""
    if covered:
        return dots(x, y, theme.COVERED, name, hover, size=size, symbol=theme.COVERED_SYMBOL)
    return dots(x, y, theme.MISSED, name, hover, size=size, symbol=theme.MISSED_SYMBOL)


def bars(x: Any, y: Any, colour: str | list[str], name: str = "", hover: str = "", **more: Any) -> Trace:
    x, y = (each if isinstance(each, list) else np.asarray(each) for each in (x, y))
    trace = {"type": "bar", "x": x, "y": y, "marker": {"color": colour}}
    told = {"hovertemplate": hover} if hover else {"hoverinfo": "skip"}
    return trace | told | {"name": name, "showlegend": bool(name)} | more


def area(x: ArrayLike, y: ArrayLike, fill: str, edge: str = theme.INK, width: float = 0) -> Trace:
    """A polygon for each row. Plotly must not simplify them, or small ellipses get corners."""
    trace = line(x, y, edge, width=width)
    return trace | {"fill": "toself", "fillcolor": fill, "line": trace["line"] | {"simplify": False}}


def on(axes: str, traces: Iterable[Trace]) -> list[Trace]:
    """The traces, on the axes with this suffix."""
    return [trace | {"type": "scatter", "xaxis": f"x{axes}", "yaxis": f"y{axes}"} for trace in traces]


def heading(title: str, hint: str = "", x: float = 0) -> Part:
    """A chart's title, with a quieter note after it."""
    note = f'  <span style="color:{theme.MUTED};font-size:12px">{hint}</span>' if hint else ""
    place = {"xref": "paper", "yref": "paper", "x": x, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return place | {"text": f"<b>{title}</b>{note}"}


def spanning(axis: str, value: float, colour: str, width: float = 1, **style: str) -> Part:
    """A line behind the traces and right across a chart, where `axis`, "x" or "y", has a value."""
    other = "y" if axis == "x" else "x"
    refs = {f"{axis}ref": axis, f"{other}ref": f"{other} domain"}
    ends = {f"{axis}0": value, f"{axis}1": value, f"{other}0": 0, f"{other}1": 1}
    return refs | ends | {"type": "line", "layer": "below", "line": {"color": colour, "width": width} | style}


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, name: str) -> Trace:
    there_and_back = np.concatenate([x, np.flip(x)]), np.concatenate([low, np.flip(high)])
    return line(*there_and_back, theme.BAND, name, width=0) | {"fill": "toself", "fillcolor": theme.BAND}


def rule(figure: Figure, axis: str, value: float, label: str) -> Figure:
    """Add a labelled dashed line where `axis`, "x" or "y", has a value."""
    layout = figure["layout"]
    layout["shapes"].append(spanning(axis, value, theme.INK, 1.2, dash=DASH))
    # Plotly places a note on a log axis by its exponent, and a line by its value.
    place = math.log10(value) if layout[f"{axis}axis"].get("type") == "log" else value
    corner = {"xref": "x", "yref": "paper", "y": 1, "xanchor": "left", "yanchor": "top"}
    if axis == "y":
        corner = {"xref": "paper", "yref": "y", "x": 1, "xanchor": "right", "yanchor": "bottom"}
    layout["annotations"].append(corner | {axis: place, "text": label, "font": {"size": 12}})
    return figure
