"""The Diagnose page's figures: coverage against its target, by group, and in order."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cp4gen.core.words import counted
from cp4gen.study.diagnostics.cumulative import Differences
from cp4gen.study.diagnostics.exchangeability import Exchangeability
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import log_ticks
from cp4gen.viz.figures.marks import DASH, PERCENT, band, bars, dots, line, outcome_dots, rule, titled
from cp4gen.viz.figures.theme import Figure, Part, Trace

_MOST_POINTS, _MOST_BARS, _LONGEST = 1500, 40, 22
_WHOLE: Part = {"y": 1, "yref": "paper", "yanchor": "top", "text": "∞"}


class Strata(NamedTuple):
    """A table of `coverage_by`, with what to call it."""

    table: pd.DataFrame
    name: str
    colour: str


def draw_coverage_curve(curve: pd.DataFrame, alpha: float, colour: str) -> Figure:
    here = curve.iloc[[int((curve["target"] - (1 - alpha)).abs().argmin())]]
    hover = "target %{x:.0%}, coverage %{y:.1%}<extra></extra>"
    traces = [
        band(curve["target"], curve["low"], curve["high"], "19 in 20 splits"),
        line([0, 1], [0, 1], theme.INK, width=1),
        line(curve["target"], curve["coverage"], colour, "test cases", hover=hover),
        dots(here["target"], here["coverage"], colour, hover=hover, size=11),
    ]
    axis = PERCENT | {"range": [0, 1.01]}
    return titled(traces, "At every target", "target 1 − α", "coverage", axis, axis)


def draw_splits(table: pd.DataFrame, measured: float, alpha: float, colour: str) -> Figure:
    seen = np.flatnonzero((table["share"] > 0) | (table["law"] > table["law"].max() / 500))
    width = math.ceil((np.ptp(seen) + 1) / _MOST_BARS)
    rows = table.iloc[seen[0] : seen[-1] + 1]
    bins = rows.groupby(np.arange(len(rows)) // width).agg({"coverage": "mean", "share": "sum", "law": "sum"})
    step = width / (len(table) - 1)
    x, told = bins["coverage"], "coverage %{x:.1%}: %{y:.1%} of splits<extra></extra>"
    arrow: Part = {"size": 15, "symbol": "triangle-up", "line": {"width": 1.5, "color": theme.INK}}
    here = dots([measured], [0], colour, "this split", "this split: %{x:.1%}<extra></extra>", **arrow)
    law = line(x, bins["law"], theme.INK, "beta-binomial law", 1.5)
    traces = [
        bars(
            x, bins["share"], theme.faded(colour, 0.55), "random splits", told, width=0.88 * min(step, 0.05)
        ),
        law | {"mode": "lines+markers", "marker": {"size": 4}},
        here | {"cliponaxis": False},
    ]
    ends, margin = [*bins["coverage"], measured, 1 - alpha], min(1.5 * step, 0.04)
    across = PERCENT | {"range": [min(ends) - margin, max(ends) + margin]}
    figure = titled(traces, "Over repeated splits", "coverage", "share of splits", across, PERCENT)
    return rule(figure, "x", 1 - alpha, "target")


def draw_strata(strata: Sequence[Strata], alpha: float, title: str, across: str) -> Figure:
    """Coverage with its interval for each group. The tables share their groups."""
    traces: list[Trace] = []
    size = 11 if len(strata[0].table) <= 20 else 7
    for index, (table, name, colour) in enumerate(strata):
        x, short = _places(table, index, len(strata)), table["short"].to_numpy()
        coverage = table["coverage"].to_numpy()
        traces.append(line(x[:, None], table[["low", "high"]], theme.faded(colour, 0.6)))
        notes = [
            f"{theme.escaped(row.group)}<br>{row.coverage:.1%} of {counted(cases, 'case')}"
            f"<br>95% interval {row.low:.1%} to {row.high:.1%}"
            for row, cases in zip(table.itertuples(), table["cases"], strict=True)
        ]
        told = "%{text}<extra></extra>"
        sound = dots(x[~short], coverage[~short], colour, name, told, size=size)
        low = outcome_dots(x[short], coverage[short], False, "too low for chance", size + 1, told)
        for chosen, each in (~short, sound), (short, low):
            first = not any(trace["name"] == each["name"] and len(trace["x"]) for trace in traces)
            texts = np.array(notes)[chosen].tolist()
            traces.append(each | {"text": texts, "showlegend": first, "cliponaxis": False})
    lowest = min(1 - alpha, *(each.table["low"].min() for each in strata))
    up = PERCENT | {"range": [max(min(lowest - 0.03, 1 - 2 * alpha), -0.02), 1.015]}
    figure = titled(traces, title, across, "coverage", _group_axis(strata[0].table), up)
    return rule(figure, "y", 1 - alpha, "target")


def draw_volumes(strata: Sequence[Strata], size: str, across: str) -> Figure:
    """Each table's `volume` column, with ∞ written where it is unbounded."""
    traces: list[Trace] = []
    values = np.concatenate([each.table["volume"] for each in strata])
    values = values[np.isfinite(values) & (values > 0)]
    notes, wide = [], values.size and values.max() > 50 * values.min()
    for index, (table, name, colour) in enumerate(strata):
        x, volumes = _places(table, index, len(strata)), table["volume"].to_numpy()
        y, told = np.where(volumes < np.inf, volumes, np.nan), "%{y:.3~g}"
        # A log axis has no zero for a bar to stand on.
        traces.append(
            dots(x, y, colour, name, told, size=11) if wide else bars(x, y, colour, name, told, width=0.26)
        )
        notes += [
            _WHOLE | {"x": place, "font": {"color": colour, "size": 22}} for place in x[volumes == np.inf]
        ]
    up: Part = {"rangemode": "nonnegative"}
    if wide:
        up = {"type": "log"} | log_ticks(values.min(), values.max())
        size += ", log axis"
    figure = titled(traces, "The price", across, f"mean {size}", _group_axis(strata[0].table), up)
    figure["layout"]["annotations"] += notes
    return figure


def draw_wealth(checks: Mapping[str, Exchangeability], colours: Sequence[str], across: str) -> Figure:
    traces, most, least = [], 1.0, 1.0
    for (name, check), colour in zip(checks.items(), colours, strict=True):
        path, limit = check.path, 1 / check.level
        traces.append(line(path["case"] + 1, path["wealth"], colour, name, hover="case %{x}: %{y:.3~g}"))
        most, least = max(most, path["wealth"].max()), min(least, path["wealth"].min())
    powers = [math.log10(max(least, 1e-300)) - 0.2, max(math.log10(most), math.log10(limit) + 0.7) + 0.2]
    up = {"type": "log", "range": powers, "dtick": math.ceil((powers[1] - powers[0]) / 6)}
    figure = titled(traces, "Evidence against exchangeability", across, "wealth", {}, up)
    return rule(figure, "y", limit, "alarm")


def draw_differences(found: Differences, title: str, across: str, up: str, colour: str) -> Figure:
    """For members' shares, the ticks give the share there, and not the number of cases."""
    n = len(found.curve)
    kept = np.unique(np.linspace(0, n, min(n + 1, _MOST_POINTS)).astype(int))
    values = np.append(0, found.curve["difference"])[kept]
    traces = [
        band([0, n], [-found.limit] * 2, [found.limit] * 2, "room for luck, 95%"),
        line([0, n], [0, 0], theme.MUTED, width=1, dash=DASH),
        line(kept, values, colour, hover="after %{x} cases: %{y:+.1%}<extra></extra>"),
    ]
    axis: Part = {"range": [0, n]}
    if "perfect" in found.curve:
        perfect = np.append(0, found.curve["perfect"])[kept]
        traces.append(line(kept, perfect, theme.INK, "a perfect model with as many members", 1.5, DASH))
        values = np.append(values, perfect)
        ticks = np.unique(np.linspace(1, n, 9).astype(int))
        axis |= {"tickvals": ticks, "ticktext": [f"{found.curve['chance'].iloc[t - 1]:.0%}" for t in ticks]}
    reach = max(1.2 * found.limit, 1.08 * np.abs(values).max(), 0.01)
    return titled(traces, title, across, up, axis, PERCENT | {"range": [-reach, reach]})


def _places(table: pd.DataFrame, index: int, count: int) -> np.ndarray:
    return np.arange(len(table)) + 0.28 * (index - (count - 1) / 2)


def _group_axis(table: pd.DataFrame) -> Part:
    names = [name if len(name) <= _LONGEST else name[: _LONGEST - 1] + "…" for name in table["group"]]
    names = [theme.escaped(name) for name in names]
    if len(table) <= 8:
        names = [
            f"{name}<br>{counted(cases, 'case')}" for name, cases in zip(names, table["cases"], strict=True)
        ]
    step = math.ceil(len(names) / 60)
    ticks = {"tickvals": list(range(0, len(names), step)), "ticktext": names[::step]}
    return ticks | {"range": [-0.6, len(names) - 0.4], "showgrid": False}
