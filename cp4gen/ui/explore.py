"""The Explore page's headline, sets and play view."""

import dataclasses
import math

import numpy as np
import streamlit as st

from cp4gen._arrays import Floats
from cp4gen.analysis.pictures import bands_of, picture_of
from cp4gen.calibration.ranks import conformal_threshold
from cp4gen.fitters import FITTERS
from cp4gen.forecasts import outcomes_of
from cp4gen.plots import theme
from cp4gen.plots.bands import Along
from cp4gen.plots.curves import Curve, Level
from cp4gen.plots.panel import Panel
from cp4gen.plots.play import draw_play
from cp4gen.plots.sets import draw_sets
from cp4gen.plots.theme import Figure, number, percent
from cp4gen.sets import Method, PredictionSets
from cp4gen.ui import sweeps
from cp4gen.ui.controls import LINKED
from cp4gen.ui.study import Study
from cp4gen.ui.tables import telling_labels
from cp4gen.ui.text import Stat, cards, counted, lead

_MEAN = "ensemble mean"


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
    return f"{who} {size}, with {ours['complexity']:.3g} pieces against {theirs['complexity']:.0f}."


def choose_along(study: Study) -> tuple[str, Floats]:
    """In 1-d, what to lay the test cases out by."""
    test = study.parts.test
    features = test.features
    options = list(dict.fromkeys([*(["x"] if "x" in features else []), _MEAN, *features]))
    name = st.selectbox("Along", options, key="along", width=195, **LINKED)
    if name in features:
        return name, features[name].to_numpy()
    return name, study.cached("means", compute=lambda: np.nanmean(test.ensembles[:, :, 0], axis=1))


def sets_figure(study: Study, case: int, outputs: list[int], along: tuple[str, Floats] | None) -> Figure:
    panels = []
    for method in (study.method, study.pcp):
        nested, threshold = study.trial(method).nested, study.threshold(method)
        bands = along and bands_of(nested, threshold, along[1], outcomes_of(study.parts.test))
        title = _case_title(study, nested[case].at(threshold), outputs)
        panels.append(Panel(study.picture(case, method, outputs), method.name, f"This case: {title}", bands))
    names = [study.axis_names[j] for j in outputs]
    here = along and Along(along[0], float(along[1][case]))
    return draw_sets(panels, names, units=study.units(outputs), along=here)


def play_figure(study: Study, case: int, outputs: list[int], rows: list[dict[str, float]]) -> Figure:
    """The case at each K of the sweep."""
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
        panels.append(Panel(picture, method.name, title + _case_title(study, nested.at(threshold), outputs)))
    start = int(np.argmin([abs(row["k"] - study.plain.k) for row in rows]))
    curve = Curve(study.plain.name, FITTERS[study.plain.fitter].title, rows)
    level = Level("PCP", "PCP", study.measure(study.pcp))
    names = [study.axis_names[j] for j in outputs]
    return draw_play(panels, curve, level, start, names, study.units(outputs), study.size_word)


def case_labels(study: Study, case: int) -> str:
    labels = study.cached("labels", compute=lambda: telling_labels(study.parts.test.labels))
    return ", ".join(f"{name} {value}" for name, value in labels.iloc[case].items())


def _case_title(study: Study, one: PredictionSets, outputs: list[int]) -> str:
    error = float(one.volume_error()[0])
    size = (
        f"{theme.size_word(study.dimensions)} {number(one.volume()[0])}"
        + f" ± {float(f'{error:.1g}'):g}" * (error > 0)
    )
    shadow = f" (shadow of the {study.dimensions}-d set)" if len(outputs) < study.dimensions else ""
    return f"{size}, {counted(int(one.complexity()[0]), 'piece')}{shadow}"


def _card(study: Study, method: Method, row: dict[str, float]) -> tuple[str, str, list[Stat]]:
    band = f"expect {100 * row['coverage_low']:.0f}–{row['coverage_high']:.0%}"
    note = f"{number(row['intervals'])} intervals" if "intervals" in row else ""
    stats = [
        Stat(percent(row["coverage"]), "coverage", band),
        Stat(number(row["volume"]), f"mean {study.size_word}", f"median {number(row['median_volume'])}"),
        Stat(number(row["complexity"]), "pieces", f"{percent(row['empty'])} empty" if row["empty"] else note),
    ]
    return method.name, theme.method_colour(method.name), stats
