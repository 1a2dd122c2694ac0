"""The Diagnose page's views of overall coverage and of the ensemble's probabilities."""

import numpy as np
import streamlit as st

from cp4gen._words import counted
from cp4gen.calibration.events import exceedances
from cp4gen.calibration.ranks import coverage_band
from cp4gen.evaluation import diagnostics
from cp4gen.plots import theme
from cp4gen.plots.diagnostics import draw_coverage_curve, draw_differences, draw_splits
from cp4gen.plots.theme import percent
from cp4gen.ui import controls, levels
from cp4gen.ui.chart import TALL, chart
from cp4gen.ui.drift import LEVEL, p_value
from cp4gen.ui.study import Study
from cp4gen.ui.text import Stat, aside, cards, lead


def overall(study: Study) -> None:
    trial, alpha, method = study.trial(), study.alpha, study.method
    scores = known, new = trial.calibration_scores, trial.test_scores
    measured = float(np.mean(new <= study.threshold()))
    low, high = coverage_band(len(known), len(new), alpha)
    verdict = "within" if low <= measured <= high else "below" if measured < low else "above"
    tied = np.count_nonzero(known == study.threshold()) > 1
    note = {"below": "Unless that is bad luck, the test cases differ: see Drift."}.get(verdict, "")
    sentence = (
        f"{method.name} covers {percent(measured)} of the test cases, {verdict} the "
        f"{100 * low:.1f}–{high:.1%} that 19 in 20 splits give for a target of {1 - alpha:.0%}."
    )
    if study.threshold() == np.inf:
        sentence = "The whole space covers every test case. Lower targets give finite sets."
    lead(
        sentence, "Cases tie at the threshold, which can only raise coverage." if tied and not note else note
    )
    repeats = int(np.clip(5_000_000 // (len(known) + len(new)), 200, 2000))
    curve = study.cached("curve", method, compute=lambda: diagnostics.coverage_curve(*scores))
    splits = study.cached(
        "splits", method, alpha, compute=lambda: diagnostics.coverage_over_splits(*scores, alpha, repeats)
    )
    colour, height = theme.method_colour(method.name), "max(320px, 100vh - 290px)"
    left, right = st.columns(2)
    with left:
        chart(draw_coverage_curve(curve, alpha, colour), "curve", height, label="Coverage against its target")
    with right:
        figure = draw_splits(splits, measured, alpha, colour)
        chart(figure, "splits", height, label="Coverage over repeated splits")
    aside(
        f"The promise is an average: one calibration can be lucky or unlucky. The bars deal the same "
        f"{len(known) + len(new):,} scores into calibration and test {repeats:,} times, with no refitting."
    )


def probabilities(study: Study) -> None:
    data = study.parts.observed
    with controls.row():
        output = levels.choose_output(study)
        start = levels.high_level(study, output)
        typed, level = levels.level_input(study, "Above the level", f"chance-{output}", start)
    name = data.outputs[output]
    found = study.cached(
        "exceedance", name, level, compute=lambda: diagnostics.exceedance_differences(data, name, level)
    )
    said, happened = (values[:, output].mean() for values in exceedances(data, level))
    assert found.perfect_p_value is not None
    rough, wrong = min(found.p_values.values()) < 0.05 / len(found.p_values), found.perfect_p_value <= LEVEL
    shares = f"As chances that {name} is above {typed:g}, the members' shares"
    if wrong:
        sentence = f"{shares} are unreliable."
    elif rough:
        sentence = f"{shares} are rough, as a perfect model's are with {counted(study.members, 'member')}."
    else:
        sentence = f"{shares} pass every test."
    cases = counted(len(data), "case")
    lead(sentence, f"They say {percent(said)} on average, and it happened in {percent(happened)} of {cases}.")
    colour = theme.MISSED if wrong else theme.CLUSTER_COLOURS[0]
    stats = [Stat(p_value(p), test) for test, p in found.p_values.items()]
    swapped = "≤ 0.005" if found.perfect_p_value <= 0.005 else p_value(found.perfect_p_value)
    cards(
        [
            ("P-values for “the shares are the true chances”", theme.MUTED, stats),
            (
                "P-value for “the outcome is like any member”",
                colour,
                [Stat(swapped, "by swapping them", f"alarm at {LEVEL:g}")],
            ),
        ]
    )
    across = "cases, from the lowest share of members above the level to the highest"
    figure = draw_differences(found, "Events less their chances", across, "running sum ÷ cases", colour)
    chart(figure, "exceedance", TALL, label="Cumulative differences of events and their chances")
    aside(
        "Where the line rises, the event came more often than the members said; where it falls, less often. "
        "This judges the raw ensemble, not the sets, and takes the cases as independent."
    )
