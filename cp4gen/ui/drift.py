"""The exchangeability check: Explore's warning, and the Diagnose page's view of cases in order."""

import numpy as np
import pandas as pd
import streamlit as st

from cp4gen._arrays import Ints
from cp4gen.evaluation import diagnostics
from cp4gen.evaluation.diagnostics.exchangeability import Exchangeability
from cp4gen.evaluation.diagnostics.strata import periods
from cp4gen.forecasts import time_order
from cp4gen.methods import CP4Gen
from cp4gen.plots import theme
from cp4gen.plots.diagnostics import Strata, draw_differences, draw_strata, draw_wealth
from cp4gen.sets import Method
from cp4gen.study.splitting import given_test
from cp4gen.ui import controls
from cp4gen.ui.chart import chart
from cp4gen.ui.study import Study
from cp4gen.ui.text import aside, lead, notice

LEVEL = 0.01
# An order is a column's name, True for the order in the file, or False for calibration before test.
Order = str | bool
_FILE, _SPLIT = "(order in the file)", "(calibration, then test)"
_PERIODS = 12


def warn(study: Study) -> None:
    """A random split is exchangeable by construction, so it is not checked."""
    if not _is_random(study) and any(c.fired for c in _checks(study, study.parts.splitting.order).values()):
        notice(
            "These cases fail the exchangeability check: their errors shift along this split, so the "
            "guarantee may not hold. See Drift on the Diagnose page.",
            "warning",
        )


def show(study: Study) -> None:
    with controls.row():
        name, order = _choose_order(study)
    checks, n = _checks(study, order), len(study.parts.calibration)
    _verdict(study, checks)
    colour = theme.method_colour(study.method.name)
    cases = _sequence(study, order)
    cases = cases[cases >= n] - n
    covered = study.trial().test_scores <= study.threshold()
    colours = [theme.method_colour(method) for method in ("PCP", "CP4Gen")]
    by = f"by {name}" if isinstance(order, str) else "in order"
    left, right = st.columns(2)
    half = "max(220px, 50vh - 165px)"
    with left:
        figure = draw_wealth(checks, colours, f"calibration and test cases, {by}")
        chart(figure, "wealth", half, label="The wealth of a bet against exchangeability")
    with right:
        found = diagnostics.coverage_differences(covered[cases], study.alpha, n)
        figure = draw_differences(
            found, "Covered less expected", f"test cases, {by}", "running sum ÷ cases", colour
        )
        chart(figure, "differences", half, label="Cumulative differences of covered and missed cases")
    groups = study.cached("periods", order, compute=lambda: _periods(study, order, cases))
    table = diagnostics.coverage_by(covered, groups, study.alpha, n)
    across = f"{name}, from" if isinstance(order, str) else "test cases, in order"
    figure = draw_strata(
        [Strata(table, "coverage, 95% interval", colour)], study.alpha, "Coverage over time", across
    )
    chart(figure, "periods", half, label="Coverage in each period")
    aside(
        "A falling stretch of the running sum is a run of misses. Its p-values: "
        + ", ".join(f"{test} {p_value(p)}" for test, p in found.p_values.items())
        + ". Cases with the same time are taken in random order."
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.2g}" if p < 0.1 else f"{p:.2f}"


def _verdict(study: Study, checks: dict[str, Exchangeability]) -> None:
    fired = [check.fired_at + 1 for check in checks.values() if check.fired_at is not None]
    total = len(study.parts.calibration) + len(study.parts.test)
    if not fired:
        lead(
            f"No sign of drift: the exchangeability check stays quiet over {total:,} cases.",
            "It bets that errors run high or low for a while. Silence is no proof"
            + (", least of all with so few cases." if total < 100 else "."),
        )
        return
    remedy = "Calibrate on recent cases, or make the threshold depend on what changes (Remedy)."
    if _is_random(study):
        remedy = "The random split hides this. Split in time order to see what later cases would get."
    lead(
        f"The errors drift: the exchangeability check fires at case {min(fired):,} of {total:,}, so the "
        "guarantee may not hold for new cases.",
        f"Chance alone does that at most {LEVEL:.0%} of the time. {remedy}",
    )


def _is_random(study: Study) -> bool:
    splitting = study.parts.splitting
    named = study.cached("names its test", compute=lambda: given_test(study.parts.observed) is not None)
    return not (splitting.order or splitting.groups or named)


def _choose_order(study: Study) -> tuple[str, Order]:
    """The first option is the order that `warn` checks."""
    times = study.time_columns()
    orders: list[Order] = [*([] if _is_random(study) else [study.parts.splitting.order]), *times, True]
    options = {order if isinstance(order, str) else _FILE if order else _SPLIT: order for order in orders}
    name = controls.menu("Take the cases in the order of", list(options), "sequence")
    return name, options[name]


def _sequence(study: Study, order: Order) -> Ints:
    """Places among the calibration cases followed by the test cases. Whatever ties is shuffled."""

    def arrange() -> Ints:
        parts = study.parts
        positions = np.concatenate(parts.positions[1:])
        shuffled = np.random.default_rng(0).permutation(len(positions))
        if isinstance(order, str):
            return shuffled[time_order(parts.observed[positions[shuffled]], order)]
        keys = positions[shuffled] if order else shuffled >= len(parts.calibration)
        return shuffled[np.argsort(keys, kind="stable")]

    return study.cached("sequence", order, compute=arrange)


def _checks(study: Study, order: Order) -> dict[str, Exchangeability]:
    """Two fixed scores share the level, so that the verdict is one of the data and not of K or alpha."""

    def check() -> dict[str, Exchangeability]:
        methods: dict[str, Method] = {
            "distance to the members": study.pcp,
            "one Gaussian's score": CP4Gen(1, scale=study.plain.scale),
        }
        found = {}
        for name, method in methods.items():
            trial = study.trial(method)
            scores = np.concatenate([trial.calibration_scores, trial.test_scores])[_sequence(study, order)]
            found[name] = diagnostics.check_exchangeability(scores, LEVEL / len(methods))
        return found

    return study.cached("exchangeability", order, study.plain.scale, compute=check)


def _periods(study: Study, order: Order, cases: Ints) -> "pd.Categorical[str]":
    if isinstance(order, str):
        found = periods(study.parts.test, order, _PERIODS)
        days = {name: name.split("T")[0] for name in found.categories}
        return found.rename_categories(days) if len(set(days.values())) == len(days) else found
    runs = np.array_split(np.arange(len(cases)), min(_PERIODS, max(len(cases) // 20, 1)))
    codes = np.repeat(np.arange(len(runs)), [len(run) for run in runs])[np.argsort(cases)]
    return pd.Categorical.from_codes(codes, pd.Index([f"{run[0] + 1}–{run[-1] + 1}" for run in runs]))
