"""A back-test's figures: coverage and size through time, and one site's sets along it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats
from cp4gen.core.sets.transforms import to_working
from cp4gen.core.words import counted
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import hover, log_ticks, output_axis, padded, widened
from cp4gen.viz.figures.marks import DASH, PERCENT, band, line, outcome_dots, titled
from cp4gen.viz.figures.theme import Figure, Part, Trace


def draw_coverage(periods: Mapping[str, tuple[pd.DataFrame, str]], alpha: float) -> Figure:
    """Each name has its `Backtest.periods` and its colour."""
    traces, times = _lines(periods, "coverage", ".1%")
    lowest = min(1 - 2 * alpha, *(table["coverage"].min() for table, _ in periods.values()))
    ends = [0, len(times) - 1] if len(times) > 1 else [-0.5, 0.5]
    traces.insert(0, line(ends, [1 - alpha] * 2, theme.INK, "target", 1.2, DASH))
    return _through(times, traces, "Coverage", "", PERCENT | {"range": [lowest - 0.04, 1.02]})


def draw_sizes(periods: Mapping[str, tuple[pd.DataFrame, str]], size: str) -> Figure:
    traces, times = _lines(periods, "median_volume", ".3~g")
    values = np.concatenate([trace["y"] for trace in traces])
    gaps, zero = ["the whole space"] if np.isinf(values).any() else [], (values == 0).any()
    values = values[np.isfinite(values) & (values > 0)]
    up: Part = {"rangemode": "tozero"}
    if values.size and values.max() > 8 * values.min():
        up, size = {"type": "log"} | log_ticks(values.min(), values.max()), f"{size}, log axis"
        traces = [trace | {"y": np.where(trace["y"] > 0, trace["y"], np.nan)} for trace in traces]
        gaps += ["0"] if zero else []
    note = f"; a gap is {' or '.join(gaps)}" if gaps else ""
    return _through(times, traces, f"Median {size}{note}", "", up)


def draw_site(
    table: pd.DataFrame,
    bounds: Mapping[str, tuple[Floats, str]],
    outcomes: Floats,
    title: str,
    output: str,
    transform: str | None,
) -> Figure:
    """Rows of a back-test's `table` in order, with one output's bounds (n, 2) by name, the last filled."""
    x, y = np.arange(len(table)), to_working(outcomes[:, None], [transform])[:, 0]
    drawn = {
        name: (to_working(ends[..., None], [transform])[..., 0], colour)
        for name, (ends, colour) in bounds.items()
    }
    seen = np.concatenate([y, *(ends.ravel() for ends, _ in drawn.values())])
    usual = padded(y, 1.5)  # one huge set must not flatten the rest
    ends = padded(np.clip(seen[np.isfinite(seen)], *usual), 0.05, usual)
    traces: list[Trace] = []
    for name, (each, colour) in drawn.items():
        low, high = np.clip(each, *widened(ends, 1)).T
        if name == list(drawn)[-1]:
            empty = np.isnan(low)
            filled = band(x, np.where(empty, y, low), np.where(empty, y, high), name)
            traces.insert(0, filled | {"fillcolor": theme.faded(colour, 0.25)})
        else:
            traces.append(line(x, [low, high], colour, name, 1.3, DASH))
    for covered, name in (True, "covered"), (False, "missed"):
        chosen, size = table["covered"].to_numpy() == covered, (8 if len(table) < 80 else 5) + (not covered)
        marks = outcome_dots(x[chosen], y[chosen], covered, name, size, "%{y}")
        traces.append(marks | hover(y[chosen, None], [transform], "y"))
    return _through(table["time"], traces, title, output, output_axis(output, transform, ends))


def _lines(
    periods: Mapping[str, tuple[pd.DataFrame, str]], column: str, spelling: str
) -> tuple[list[Trace], "pd.Series[str]"]:
    traces = []
    for name, (table, colour) in periods.items():
        notes = [
            f"from {theme.escaped(time)}, {counted(cases, 'case')}"
            for time, cases in zip(table["time"], table["cases"], strict=True)
        ]
        trace = line(table.index, table[column], colour, name, hover=f"%{{text}}: %{{y:{spelling}}}")
        traces.append(trace | {"mode": "lines+markers", "marker": {"size": 5}, "text": notes})
    return traces, table["time"]


def _through(times: "pd.Series[str]", traces: list[Trace], title: str, output: str, up: Part) -> Figure:
    """The traces' x are places in `times`. A date axis needs several distinct dates, and no 30 February."""
    dates = pd.to_datetime(times.where(times.str.match(r"\d{4}-")), format="ISO8601", errors="coerce")
    if dates.nunique() == len(times) > 1:
        by_place = times.reset_index(drop=True)
        traces = [trace | {"x": by_place.reindex(trace["x"]).fillna("").tolist()} for trace in traces]
        across: Part = {"type": "date"}
    else:
        ticks = np.arange(len(times) // 6, len(times), -(-len(times) // 3))
        names = [theme.escaped(time.replace("T", " ").removesuffix(":00")) for time in times.iloc[ticks]]
        across = {"tickvals": ticks, "ticktext": names}
    return titled(traces, title, "", output, across | {"tickangle": 0}, up)
