"""A first look at the data: members against outcomes, and which case is in which part."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core.sets.transforms import Transforms, to_working
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import output_axis, padded
from cp4gen.viz.figures.marks import (
    PERCENT,
    STILL,
    Chart,
    area,
    bars,
    dots,
    heading,
    in_a_row,
    line,
    rule,
    titled,
)
from cp4gen.viz.figures.theme import Figure, Trace

PART_COLOURS = {
    "tuning": "#b565c2",
    "calibration": "#22aeb5",
    "test": "#4f63c8",
    "to predict": theme.MUTED,
    "left out": "#d9a441",
}
_VALUES = ["low", "mean", "high", "outcome"]


def draw_outcomes(tables: Sequence[pd.DataFrame], names: Sequence[str], transforms: Transforms) -> Figure:
    """A panel for each output's table of low, mean, high and outcome. Without outcomes, cases go by rank."""
    charts = []
    for i, (table, name) in enumerate(zip(tables, names, strict=True)):
        values = to_working(table[_VALUES].to_numpy()[..., None], [transforms[i]])[..., 0]
        table = table.assign(shown=table["mean"], **dict(zip(_VALUES, values.T, strict=True)))
        across, observed = (
            output_axis("members", transforms[i], padded(values, 0.05)),
            table["outcome"].notna().any(),
        )
        title = {"title": {"text": "" if i else "outcome" if observed else "cases, by their mean"}}
        drawn, up = (
            (_against_outcomes(table.dropna()), across | title) if observed else (_by_rank(table), title)
        )
        charts.append(
            Chart([each for each in drawn if len(each["x"])], across, up, [heading(theme.escaped(name))])
        )
    legend = {"x": 1, "xanchor": "right", "y": 0, "yref": "container", "itemclick": False}
    margin = {"l": 56, "r": 12, "t": 24, "b": 62}
    return in_a_row(charts, 0.06, legend=legend, margin=margin)


def draw_split(cases: np.ndarray, parts: np.ndarray, counts: Mapping[Any, int]) -> Figure:
    """A stripe for each of `cases`, in the colour of its part."""
    widths = np.diff(cases, append=cases[-1] + 1)
    traces = []
    for part in (part for part in PART_COLOURS if part in counts):
        x = (cases[:, None] - 0.5 + widths[:, None] * [0, 1, 1, 0])[parts == part]
        traces.append(
            area(x, [0, 0, 1, 1], PART_COLOURS[part])
            | {"name": f"{counts[part]:,} {part}", "showlegend": True}
        )
    still = {"fixedrange": True, "showgrid": False}
    return theme.figure(
        traces,
        xaxis=still
        | {"range": [0.5, cases[-1] + 0.5], "tickformat": ",d", "tickprefix": "case ", "nticks": 7},
        yaxis=still | {"range": [0, 1], "visible": False},
        legend=STILL | {"traceorder": "normal"},
        margin={"l": 0, "r": 12, "t": 30, "b": 22},
        showlegend=True,
        dragmode=False,
    )


def _ranges(table: pd.DataFrame, y: np.ndarray, name: str, colour: str, symbol: str) -> list[Trace]:
    """Each case's range as a line, with its mean as a mark."""
    faint = theme.faded(colour, 0.3 if len(table) > 60 else 0.6)
    hover = "case %{customdata[0]}: mean %{customdata[1]:.4~g}<extra></extra>"
    means = dots(table["mean"], y, colour, name, hover, size=4 + (symbol == "x"), symbol=symbol)
    return [
        line(table[["low", "high"]], y[:, None], faint, width=1.3),
        means | {"customdata": np.column_stack([table["case"] + 1, table["shown"]])},
    ]


def _against_outcomes(table: pd.DataFrame) -> list[Trace]:
    within, y = table["outcome"].between(table["low"], table["high"]), table["outcome"].to_numpy()
    ends = [table["outcome"].min(), table["outcome"].max()]
    return [
        *_ranges(table[within], y[within], "outcome within the members", theme.CLUSTER_COLOURS[0], "circle"),
        *_ranges(
            table[~within], y[~within], "outcome outside the members", theme.MISSED, theme.MISSED_SYMBOL
        ),
        line(ends, ends, theme.INK, width=1),
    ]


def _by_rank(table: pd.DataFrame) -> list[Trace]:
    ranks = np.arange(len(table)) + 1.0
    return _ranges(table.sort_values("mean"), ranks, "members' mean", theme.CLUSTER_COLOURS[0], "circle")


def draw_ranks(table: pd.DataFrame, output: str) -> Figure:
    """A table of `rank_histogram`."""
    colour = theme.faded(theme.CLUSTER_COLOURS[0], 0.7)
    shares = bars(table["rank"], table["share"], colour, hover="%{y:.1%}<extra></extra>")
    up = PERCENT | {"range": [0, 1.2 * max(table["share"].max(), 1.3 * table["expected"].max())]}
    figure = titled([shares], output, "outcome's rank, from the lowest", "", {"showgrid": False}, up)
    figure["layout"] |= {"bargap": 0.08, "margin": {"l": 44, "r": 8, "t": 26, "b": 44}}
    figure["layout"]["annotations"][0]["yshift"] = 2
    return rule(figure, "y", float(table["expected"].iloc[0]), "")
