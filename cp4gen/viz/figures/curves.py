"""A sweep of K: coverage, volume and complexity against K, and volume against complexity.

The browser redraws these charts under a drag. A trace's `meta` gives it the label of the curve and the column
that it shows, and `current` marks the dot at K. Shapes named "k", "target" and "band" follow K and alpha, as
does the percentage in the annotation named "target".
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import ceiling_of, flags, log_axis, log_ticks, widened
from cp4gen.viz.figures.marks import DASH, LEGEND_BELOW, STILL, Chart, dots, heading, in_a_row, line, spanning
from cp4gen.viz.figures.theme import Figure, Part, Trace

Row = Mapping[str, float]
_SQUARE = {"size": 12, "symbol": "square", "line": {"width": 1.5, "color": theme.PAPER}}
_DOTTED = {"volume": "median_volume", "complexity": "regions"}


class Curve(NamedTuple):
    """One fitter's rows of a sweep, in the order of K. `name` picks the colour."""

    name: str
    label: str
    rows: Sequence[Row]

    @property
    def colour(self) -> str:
        return theme.method_colour(self.name)

    def column(self, key: str) -> np.ndarray:
        return np.array([row[key] for row in self.rows], dtype=float)

    def above(self, ceiling: float) -> list[int]:
        """The rows whose volume is left off the axis."""
        return [i for i, row in enumerate(self.rows) if ceiling < row["volume"] < math.inf]


class Baseline(NamedTuple):
    """A method that has no K, drawn as a flat line."""

    name: str
    label: str
    row: Row


def draw_curves(
    curves: Sequence[Curve],
    baselines: Sequence[Baseline],
    k: int | None,
    members: int,
    alpha: float,
    size: str,
) -> Figure:
    """The first curve is the one in use, and `k` its current K. `size` is the volume's name."""
    first = baselines[0].row if baselines else curves[0].rows[0]
    low, high, target = first["coverage_low"], first["coverage_high"], 1 - alpha
    chart = functools.partial(_against_k, curves, baselines, k, members)
    coverage = chart("coverage", "Coverage", f"target {target:.0%}; 19 in 20 fall in the band")
    volume = chart("volume", size[0].upper() + size[1:], "mean ─ median ┄")
    complexity = chart("complexity", "Complexity", "pieces ─ regions ┄")
    aim = spanning("y", target, theme.INK) | {"name": "target"}
    room = {"name": "band", "type": "rect", "y0": low, "y1": high, "fillcolor": theme.BAND}
    coverage = coverage._replace(shapes=[*coverage.shapes, aim | room | {"line": {"width": 0}}, aim])
    rows = [*(row for curve in curves for row in curve.rows), *(each.row for each in baselines)]
    seen = [low, high, target, *(row["coverage"] for row in rows)]
    margin = max(0.3 * (high - low), 0.01)
    ends = [min(low - 2 * margin, min(seen) - margin / 2), max(high + 2 * margin, max(seen) + margin / 2)]
    coverage.up.update(tickformat=".1~%", range=[max(ends[0], -0.01), min(ends[1], 1.008)])
    return row_of_charts([coverage, volume, complexity], 0.065, "x")


def row_of_charts(charts: Sequence[Chart], gap: float, hovermode: str) -> Figure:
    legend = LEGEND_BELOW | STILL | {"yanchor": "bottom"}
    margin = {"l": 56, "r": 12, "t": 26, "b": 46, "autoexpand": False}
    return in_a_row(charts, gap, hovermode=hovermode, dragmode=False, legend=legend, margin=margin)


def _ceiling(curves: Sequence[Curve], baselines: Sequence[Baseline]) -> float:
    """The mean volume above which a K is left off the axis. A baseline always shows."""
    flat = [baseline.row["volume"] for baseline in baselines]
    return max([ceiling_of(np.concatenate([flat, *(curve.column("volume") for curve in curves)])), *flat])


def _against_k(
    curves: Sequence[Curve],
    baselines: Sequence[Baseline],
    k: int | None,
    members: int,
    key: str,
    title: str,
    hint: str,
) -> Chart:
    traces: list[Trace] = []
    ceiling = _ceiling(curves, baselines) if key == "volume" else math.inf
    for column in [key, _DOTTED[key]] if key in _DOTTED else [key]:
        main, spelling = column == key, ".1%" if key == "coverage" else ".3~g"
        dash, shared = "solid" if main else "dot", {"showlegend": main}
        for rank, curve in reversed(list(enumerate(curves))):  # the one in use lies on top
            told = f"{curve.label if main else column.split('_')[0]}: %{{y:{spelling}}}<extra></extra>"
            x, y = curve.column("k"), curve.column(column)
            shows = {"curve": curve.label, "column": column, "outliers": curve.above(ceiling)}
            looks = {"mode": "lines+markers" if main else "lines", "marker": {"size": 4}, "legendrank": rank}
            trace = line(x, y, curve.colour, curve.label, 2 if main else 1.4, dash, told)
            traces.append(trace | looks | shared | {"meta": shows})
        for name, label, row in baselines:
            flat = [0.5, 1.1 * members + 0.5], [row[column]] * 2
            trace = line(*flat, theme.method_colour(name), label, 1.8 if main else 1.2, dash)
            traces.append(trace | shared | {"meta": {"curve": label, "column": column}})
    values = np.concatenate([trace["y"] for trace in traces])
    values = values[np.isfinite(values) & (values > 0) & (values <= ceiling)]
    if ceiling < math.inf:  # room for the notes above the rest
        values = np.append(values, values.max() * max(1.4, (values.max() / values.min()) ** 0.4))
    wide = values.size and key != "coverage" and values.max() > (3 if key == "volume" else 12) * values.min()
    axis: Part = {"type": "log" if wide else "linear", "fixedrange": True, "nticks": 6}
    if wide:
        # Sets that are nearly always empty must not stretch the axis.
        low, high = max(values.min(), 0.5 if key == "complexity" else 0), values.max()
        axis |= log_ticks(low, high) | {"range": widened(np.log10([low, high]), 0.06).tolist()}
    elif key != "coverage":
        axis["range"] = [0, 1.08 * values.max() if values.size else 1]
    current = [row[key] for row in curves[0].rows if row["k"] == k] if curves else []
    colour = theme.method_colour(curves[0].name) if curves else theme.MUTED
    marker = dots([k or np.nan], current, colour, size=11, line={"width": 2, "color": theme.PAPER})
    meta: Part = {"curve": curves[0].label if curves else "", "column": key, "current": True}
    meta["outliers"] = [0] if current and current[0] > ceiling else []
    across = _k_axis(members)
    notes = [
        heading(title, f"{hint}, log" if wide else hint) | {"name": "target" if key == "coverage" else key}
    ]
    notes += _flags(curves, ceiling, "k", across["type"] == "log")
    if key == "volume" and all(np.isinf(curve.column(key)).all() for curve in curves):
        notes.append({"xref": "x domain", "yref": "y domain", "x": 0.5, "y": 0.5, "text": "∞ at every K"})
        axis["visible"] = False
    shapes = [] if k is None else [spanning("x", k, theme.MUTED) | {"name": "k"}]
    return Chart([*traces, marker | {"meta": meta}], across, axis, notes, shapes)


def _flags(curves: Sequence[Curve], ceiling: float, across: str, log: bool = True) -> list[Part]:
    notes = []
    for curve in curves:
        ks, volumes, places = (curve.column(name)[curve.above(ceiling)] for name in ("k", "volume", across))
        notes += flags(ks, volumes, curve.colour, np.log10(places) if log else places)
    return notes


def _k_axis(members: int) -> Part:
    if members > 60:
        ticks = [t for power in range(5) for t in (10**power, 3 * 10**power) if t <= members]
        scale = {"type": "log", "range": [-0.08, math.log10(members) + 0.08]}
    else:
        step = 1 if members <= 6 else 5 if members <= 30 else 10
        ticks = sorted({1, *range(step, members + 1, step)})
        scale = {"type": "linear", "range": [0.4, members + 0.6]}
    labels = {"tickvals": ticks, "ticktext": ["K = 1", *map(str, ticks[1:])], "tickangle": 0}
    return scale | labels | {"fixedrange": True, "showgrid": False, "hoverformat": "d"}


def draw_frontier(
    curves: Sequence[Curve], rival: Baseline, oracle: float | None, k: int, members: int, size: str
) -> Figure:
    """The first curve is the one in use, and `k` its current K. `oracle` is a mean volume."""
    volumes = np.hstack(
        [*(curve.column("volume") for curve in curves), rival.row["volume"], oracle or np.nan]
    )
    ceiling = _ceiling(curves, [rival])
    up = _axis(volumes[volumes <= ceiling], 0.08, 0.2 if ceiling == np.inf else 0.6)
    charts = []
    for key, word, hint in (
        ("complexity", "pieces", "numbers are K; best at the lower left; log axes"),
        ("regions", "separate regions", "pieces that touch count as one"),
    ):
        counts = np.concatenate([*(curve.column(key) for curve in curves), [rival.row[key]]])
        drawn = [
            _curve(curve, key, word, k if curve is curves[0] else None, curve.above(ceiling))
            | {"legendrank": len(curves) - rank}
            for rank, curve in enumerate(curves[::-1])
        ]
        hover = f"{rival.label}: %{{y:.3~g}}, %{{x:.3~g}} {word}<extra></extra>"
        colour, meta = theme.method_colour(rival.name), {"curve": rival.label, "column": "volume", "x": key}
        point = dots([rival.row[key]], [rival.row["volume"]], colour, rival.label, hover)
        point["marker"] |= _SQUARE
        drawn.append(point | {"customdata": [members], "meta": meta})
        if oracle:
            best = line([1e-3, 1e5], [oracle] * 2, theme.MUTED, "Oracle: the true density", 1.5, DASH)
            drawn.append(best | {"meta": {"one_alpha": True}})
        notes = [*_flags(curves, ceiling, key), heading(f"Mean {size} against {word}", hint)]
        charts.append(Chart(drawn, _axis(counts, 0.05, 0.05), up, notes))
    return row_of_charts(charts, 0.06, "closest")


def _curve(curve: Curve, key: str, word: str, current: int | None, outliers: list[int]) -> Trace:
    ks, x, y = (curve.column(name) for name in ("k", key, "volume"))
    drawn = np.minimum(y, np.delete(y, outliers).max(initial=0))
    hover = f"K = %{{customdata}}: %{{y:.3~g}}, %{{x:.3~g}} {word}<extra></extra>"
    return line(x, y, curve.colour, curve.label, width=1.6, hover=hover) | {
        "mode": "lines+markers+text",
        "customdata": ks,
        "meta": {"curve": curve.label, "column": "volume", "x": key, "marks": current is not None}
        | {"outliers": outliers},
        "text": _spaced_labels(ks, x, drawn, current) if current else [],
        "textposition": "top center",
        "textfont": {"size": 11, "color": theme.INK},
        "marker": {"size": np.where(ks == current, 12, 5), "opacity": 1, "line": {"width": 0}},
    }


def _spaced_labels(ks: np.ndarray, x: np.ndarray, y: np.ndarray, current: int) -> list[str]:
    """The current K, and each other whose point is clear of those already labelled."""
    places = np.log(np.clip(np.column_stack([x, y]), 1e-300, 1e300))
    places /= np.maximum(np.ptp(places, axis=0), 1e-9) * [0.07, 0.25]
    labelled: list[int] = []
    for i in [*np.flatnonzero(ks == current), len(ks) - 1, *range(len(ks))]:
        if (np.abs(places[labelled] - places[i]).max(axis=1) > 1).all():
            labelled.append(i)
    return [f"{k:g}" if i in labelled else "" for i, k in enumerate(ks)]


def _axis(values: np.ndarray, below: float, above: float) -> Part:
    values = values[np.isfinite(values) & (values > 0)]
    low, high = (values.min(), values.max()) if values.size else (1, 1)
    ends = np.log10([low, high]) + max(np.log10(high / low), 0.3) * np.array([-below, above])
    return log_axis(*10**ends) | {"fixedrange": True}
