"""A decision against K: its cost, how often it failed, and the work to solve it."""

from collections.abc import Iterable

import numpy as np

from cp4gen.study.decisions import Total, Trip
from cp4gen.study.study import Study
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import log_ticks
from cp4gen.viz.figures.curves import row_of_charts
from cp4gen.viz.figures.marks import DASH, Chart, dots, heading, line
from cp4gen.viz.figures.theme import Figure, Part, Trace, number


def draw_decision(study: Study, decision: Total | Trip, case: int) -> Figure:
    """For a total, the first chart is this case's own range."""
    table = study.decisions.table(decision)
    ks = table["k"].to_numpy()[:-1]
    cost, failed, work = (_against_k(study, ks, table[column]) for column in ("cost", "failed", "work"))
    failed.append(line(ks[[0, -1]], [study.alpha] * 2, theme.INK, width=1, dash=DASH))
    across: Part = log_ticks(1, ks[-1]) | {"type": "log", "range": [-0.06, np.log10(ks[-1]) + 0.06]}
    across["ticktext"][0] = "K = 1"
    across |= {"fixedrange": True, "showgrid": False, "tickangle": 0}

    def chart(traces: list[Trace], title: str, hint: str, spelling: str, floor: str = "tozero") -> Chart:
        up = {"fixedrange": True, "rangemode": floor, "tickformat": spelling, "hoverformat": spelling}
        return Chart(traces, across, up, [heading(title, hint)])

    if isinstance(decision, Trip):
        charts = [chart(cost, "Detour", "mean", ".1~%")]
    else:
        own = chart(_ranges(study, decision, case, ks), "This case's range", "outcome ┄", ",.4~g", "normal")
        charts = [own, chart(cost, "Range's width", "mean", ".3~g")]
    charts.append(chart(failed, "Failed", f"α = {study.alpha:g} ┄", ".1~%"))
    charts.append(chart(work, "Work", "CPU ms a case", ".3~g"))
    return row_of_charts(charts, 0.07, "x")


def _against_k(study: Study, ks: np.ndarray, values: Iterable[float]) -> list[Trace]:
    """CP4Gen's curve with a dot at K, over a flat line at the last value, which is PCP's."""
    (*ours, pcp), colour = values, theme.method_colour(study.method.name)
    flat = line(ks, [pcp] * len(ks), theme.method_colour("PCP"), "PCP", hover="PCP: %{y}<extra></extra>")
    curve = line(ks, ours, colour, "CP4Gen", hover="CP4Gen: %{y}<extra></extra>") | {"mode": "lines+markers"}
    return [flat, curve, dots([study.k], np.array(ours)[ks == study.k], colour, size=11)]


def _ranges(study: Study, total: Total, case: int, ks: np.ndarray) -> list[Trace]:
    lows, highs = np.array([each.decisions.range(total, case) for each in study.decisions.rivals()]).T
    colour = theme.method_colour(study.method.name)
    outcome = line(ks[[0, -1]], [study.decisions.outcome(total, case)] * 2, theme.INK, width=1.5, dash=DASH)
    bar = line([study.k] * 2, study.decisions.range(total, case), colour, width=4)
    unnamed = [trace | {"showlegend": False} for trace in _against_k(study, ks, highs)]
    return [*_against_k(study, ks, lows), *unnamed, bar, outcome]


def decision_in_words(study: Study, decision: Total | Trip, case: int) -> str:
    table = study.decisions.table(decision)
    tested = f"The charts show {table['cases'].iloc[0]:,} test cases at α = {study.alpha:g}"
    if isinstance(decision, Trip):
        blocked = table["blocked"].max()
        left_out = f" In up to {blocked:.0%} the set blocks the trip, and the detour leaves those out."
        return (
            "Drag the start ● or the end ■. A route keeps its margin from the set, and fails if the outcome "
            f"comes that close. {tested}, each with this trip scaled to its own set."
        ) + (left_out if blocked else "")
    ends = [each.decisions.range(decision, case) for each in (study, study.pcp)]
    ours, pcp = (f"{number(low)} to {number(high)}" if low <= high else "empty" for low, high in ends)
    outcome = study.decisions.outcome(decision, case)
    verdict = "◆ within" if ends[0][0] <= outcome <= ends[0][1] else "✖ outside"
    return (
        f"At K = {study.k}, this case's guaranteed range is {ours}; PCP's is {pcp}. "
        + (f"The outcome is {number(outcome)}, {verdict} the first. " if np.isfinite(outcome) else "")
        + f"{tested}. A range also spans the set's gaps and corners, so it tends to fail less often than α."
    )
