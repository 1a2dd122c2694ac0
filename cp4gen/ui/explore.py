"""The Explore page's headline, sets and play view."""

import dataclasses
import math

import numpy as np

from cp4gen._words import pieces_against
from cp4gen.calibration.ranks import conformal_threshold
from cp4gen.fitters import FITTERS
from cp4gen.forecasts import outcomes_of
from cp4gen.geometry.pictures import picture_of
from cp4gen.plots import theme
from cp4gen.plots.curves import Curve, Level
from cp4gen.plots.panel import Panel
from cp4gen.plots.play import draw_play
from cp4gen.plots.theme import Figure, number, percent
from cp4gen.sets import Method
from cp4gen.ui import one_case, sweeps
from cp4gen.ui.one_case import Shown
from cp4gen.ui.study import Study
from cp4gen.ui.text import Stat, cards, lead


def headline(study: Study) -> None:
    ours, theirs = study.measure(), study.measure(study.pcp)
    low = ours["coverage"] < ours["coverage_low"]
    lead(comparison(study, ours, theirs), "Coverage is lower than chance gives in 39 splits of 40." * low)
    cards([_card(study, study.method, ours), _card(study, study.pcp, theirs)])


def comparison(study: Study, ours: dict[str, float], theirs: dict[str, float]) -> str:
    """One sentence on these test cases, with no winner presumed."""
    if math.inf in (ours["volume"], theirs["volume"]):
        return "With so few calibration cases, only the whole space keeps the promise."
    if study.tuned_for is None and study.plain.k == study.members:
        return f"At K = M = {study.members}, every member is its own cluster, and CP4Gen is PCP."
    who = "The tuned sets" if study.tuned_for else f"At K = {study.plain.k}, CP4Gen's sets"
    if theirs["volume"] == 0:
        size = (
            "have no volume, like PCP's" if ours["volume"] == 0 else "have a volume, while PCP's are points"
        )
    elif abs((ratio := ours["volume"] / theirs["volume"]) - 1) < 0.02:
        size = "are about as large as PCP's on average"
    elif ratio >= 2:
        size = f"are {number(ratio)} times as large as PCP's on average"
    else:
        change = f"{min(abs(ratio - 1), 0.99):.0%} {'smaller' if ratio < 1 else 'larger'}"
        size = f"are {change} than PCP's on average"
    return f"{who} {size}, with {pieces_against(ours['complexity'], theirs['complexity'])}."


def sets_figure(study: Study, shown: Shown) -> Figure:
    methods, shadow = (study.method, study.pcp), _shadow(study, shown)
    panels = [one_case.panel(study, shown, each, each.name, "This case: ", shadow) for each in methods]
    return one_case.figure(study, shown, panels)


def play_figure(study: Study, shown: Shown, rows: list[dict[str, float]]) -> Figure:
    """The case at each K of the sweep."""
    case, outputs, _ = shown
    test, measured = study.parts.test, study.measured_cases()
    kept = np.flatnonzero(measured == case)
    panels = []
    for row in rows:
        method = dataclasses.replace(study.plain, k=int(row["k"]))
        trial = sweeps.trial_at(study, method.k)
        nested = trial.nested[kept] if kept.size else method.fit(test.ensembles[case : case + 1])
        threshold = conformal_threshold(trial.calibration_scores, study.alpha)
        picture = picture_of(nested, threshold, test.ensembles[case], outcomes_of(test)[case], outputs)
        title = f"<b>K = {method.k}</b>{', which is PCP' * (method.k == study.members)}. This case: "
        title += one_case.size(nested.at(threshold), study.dimensions) + _shadow(study, shown)
        panels.append(Panel(picture, method.name, title))
    start = int(np.argmin([abs(row["k"] - study.plain.k) for row in rows]))
    curve = Curve(study.plain.name, FITTERS[study.plain.fitter].title, rows)
    level = Level("PCP", "PCP", study.measure(study.pcp))
    names = [study.axis_names[j] for j in outputs]
    return draw_play(panels, curve, level, start, names, study.units(outputs), study.size_word)


def _shadow(study: Study, shown: Shown) -> str:
    return f" (shadow of the {study.dimensions}-d set)" * (len(shown.outputs) < study.dimensions)


def _card(study: Study, method: Method, row: dict[str, float]) -> tuple[str, str, list[Stat]]:
    low, high = row["coverage_low"], row["coverage_high"]
    digits = int(high - low < 0.04)
    band = f"expect {100 * low:.{digits}f}–{high:.{digits}%}" if low < 1 else ""
    note = f"{number(row['intervals'])} intervals" if "intervals" in row else ""
    stats = [
        Stat(percent(row["coverage"]), "coverage", band),
        Stat(number(row["volume"]), f"mean {study.size_word}", f"median {number(row['median_volume'])}"),
        Stat(number(row["complexity"]), "pieces", f"{percent(row['empty'])} empty" if row["empty"] else note),
    ]
    return method.name, theme.method_colour(method.name), stats
