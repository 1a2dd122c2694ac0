"""Four ways to get less than the guarantee seems to offer."""

import dataclasses

import numpy as np

from cp4gen.calibrate.conditional import ConditionalConformal
from cp4gen.calibrate.ranks import conformal_rank
from cp4gen.calibrate.split import SplitConformal
from cp4gen.calibrate.tracking import replay
from cp4gen.core.arrays import Floats
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.methods.cp4gen import NUGGET, CP4Gen, Series
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.theme import percent
from cp4gen.viz.lessons.drawing import axis, line
from cp4gen.viz.lessons.lesson import Control, Lesson, Scene, Setup

GUESSES = "It stays near 90%", "It falls below", "It rises above"
_BINS = 8
# A name, and the coverage at each x.
_Line = tuple[str, Floats]


def _scene(
    x: Floats, across: str, safe: _Line, unsafe: _Line, takeaway: str, setup: Setup, cure: _Line | None = None
) -> Scene:
    """Coverage along x, when things are done soundly and when they are not."""
    target = line(x[[0, -1]], [0.9, 0.9], theme.INK, "target", 1.2)
    marked = {"mode": "lines+markers", "marker": {"size": 9}} if len(x) <= _BINS else {}
    sound = line(x, safe[1], theme.method_colour("CP4Gen"), safe[0], 3) | marked
    broken = line(x, unsafe[1], theme.MISSED, unsafe[0], 3, "dash") | marked
    cured = [line(x, cure[1], theme.COVERED, cure[0], 3) | marked] if cure else []
    up = axis("coverage", [min(0.75, unsafe[1].min() - 0.04), 1], tickformat=".0%")
    layout, last = {"xaxis": axis(across), "yaxis": up, "showlegend": True}, float(unsafe[1][-1])
    return Scene(
        theme.figure([target, sound], **layout),
        theme.figure([target, sound, broken, *cured], **layout),
        GUESSES[0 if abs(last - 0.9) < 0.01 else 1 if last < 0.9 else 2],
        takeaway,
        {"sound": float(safe[1][-1]), "broken": last, "cured": cure and cure[1]},
        setup,
    )


def _picking_k(seed: int, n: int = 19, repeats: int = 300) -> Scene:
    setup, ks = Setup("moons", seed, cases=4000), list(range(1, 31))
    data, outcomes = setup.study.data, outcomes_of(setup.study.data)
    series = Series(CP4Gen(1, nugget=NUGGET, scale=setup.study.scale), data.ensembles, ks)
    # Each repeat has two samples: the first calibrates, and the second is only for tuning.
    cases = np.random.default_rng(seed).integers(setup.cases, size=(2, repeats, n))
    lengths, coverages = np.empty((len(ks), 2, repeats)), np.empty((len(ks), repeats))
    for i, k in enumerate(ks):
        nested = series.fit(k)
        scores = nested.score(outcomes)
        thresholds = np.sort(scores[cases])[:, :, conformal_rank(n, setup.alpha) - 1]
        lengths[i] = nested[cases.ravel()].at(thresholds.repeat(n)).volume().reshape(cases.shape).mean(axis=2)
        coverages[i] = np.searchsorted(np.sort(scores), thresholds[0], side="right") / len(scores)
    done = np.arange(1, repeats + 1)
    peeking, honest = (np.cumsum(coverages[chosen, done - 1]) / done for chosen in lengths.argmin(axis=0))
    return _scene(
        done[4:].astype(float),
        f"repeats averaged, each with {n} calibration cases",
        ("K picked on separate tuning cases", honest[4:]),
        ("K picked on the calibration cases", peeking[4:]),
        f"Picking the K with the smallest sets on the calibration cases covers {percent(peeking[-1])}: it "
        f"picks a lucky threshold. With separate tuning cases the same search covers {percent(honest[-1])}.",
        dataclasses.replace(setup, cases=48),
    )


def _drift(seed: int) -> Scene:
    setup = Setup("modes-2d", seed, cases=8000)
    sets, test = setup.study.sets, setup.study.test
    time = np.linspace(0, 1, len(test))
    steady, drifting = (
        sets.contains(outcomes_of(test) + pace * time[:, None]).reshape(_BINS, -1).mean(axis=1)
        for pace in (0, 0.4)
    )
    # The same drifting cases, lived one at a time after the calibration cases.
    known = setup.study.scores("calibration")
    scores = np.append(known, setup.study.nested().score(outcomes_of(test) + 0.4 * time[:, None]))
    thresholds = replay(np.arange(len(scores)), scores, setup.alpha, "steered", 1, len(known))
    cured = (scores <= thresholds)[len(known) :].reshape(_BINS, -1).mean(axis=1)
    sizes = [
        setup.study.nested()[-200:].at(q).volume().mean() for q in (thresholds[-200:], setup.study.threshold)
    ]
    return _scene(
        (np.arange(_BINS) + 0.5) * len(test) / _BINS,
        "new cases since calibration",
        ("the world stays as it was", steady),
        ("the outcomes drift away from the model", drifting),
        f"As outcomes drift, coverage goes from {percent(drifting[0])} to {percent(drifting[-1])}, and the "
        "sets give no sign of it: the guarantee needs new cases to be exchangeable with the old. The cure "
        f"is an online threshold, which follows the misses. It ends at {percent(cured[-1])}, with sets "
        f"{sizes[0] / sizes[1]:.1f} times as large.",
        setup,
        ("they drift, and the threshold keeps up", cured),
    )


def _shift(seed: int) -> Scene:
    setup = Setup("gaussian", seed, cases=30_000, members=5, k=5)
    study = setup.study.pcp
    calibration, test, outcomes = study.calibration, study.test, outcomes_of(study.test)
    old, new = (part.features["x"].to_numpy() for part in (calibration, test))
    tilts, procedure = np.arange(6.0), SplitConformal(study.method, setup.alpha)
    plain, weighted = [], []
    for tilt in tilts:
        # An input x becomes exp(tilt x) times as likely, so its test case counts that many times.
        odds = np.exp(tilt * new)
        sets = procedure.conformalize(calibration, weights=np.exp(tilt * old)).predict_set(test, weights=odds)
        plain.append(np.average(study.covered, weights=odds))
        weighted.append(np.average(sets.contains(outcomes), weights=odds))
    growth = sets[:200].volume().mean() / study.sets[:200].volume().mean()
    return _scene(
        np.array([np.average(new, weights=np.exp(tilt * new)) for tilt in tilts]),
        "mean input x of the new cases: noisier to the right",
        ("the mix of inputs stays as it was", np.full(len(tilts), plain[0])),
        ("the inputs shift", np.array(plain)),
        f"Only the mix of inputs changes, a covariate shift, yet PCP's coverage goes from "
        f"{percent(plain[0])} to {percent(plain[-1])}. The cure is to weight each calibration case by how "
        f"much likelier its input has become, which must be known. That covers {percent(weighted[-1])}, with "
        f"sets {growth:.1f} times as large.",
        setup,
        ("they shift, and the scores are weighted", np.array(weighted)),
    )


def _one_group(seed: int) -> Scene:
    setup = Setup("gaussian", seed, cases=12_000, k=30)
    study = setup.study.pcp
    calibration, test = study.calibration, study.test
    old, new = (((part.features["x"].to_numpy() + 1) / 2 * _BINS).astype(int) for part in (calibration, test))
    overall, groups = study.sets, np.eye(_BINS)
    each = ConditionalConformal(study.method, setup.alpha).conformalize(calibration, features=groups[old])
    hits = [sets.contains(outcomes_of(test)) for sets in (overall, each.predict_set(test, groups[new]))]
    marginal, conditional = (np.bincount(new, covered) / np.bincount(new) for covered in hits)
    return _scene(
        (np.arange(_BINS) + 0.5) * 2 / _BINS - 1,
        "the input x: the outcome is noisier to the right",
        ("a threshold for each group", conditional),
        ("one threshold for all", marginal),
        f"PCP covers {percent(hits[0].mean())} overall, but {percent(marginal[0])} of the calmest cases and "
        f"{percent(marginal[-1])} of the noisiest. The guarantee is marginal: an average over cases. "
        f"Mondrian calibration gives the noisiest {percent(conditional[-1])}.",
        setup,
    )


_WAYS = {
    "Pick K on the calibration cases": _picking_k,
    "Let the world drift": _drift,
    "Meet harder inputs": _shift,
    "Look at the hardest cases": _one_group,
}

LESSON = Lesson(
    "Breaking the guarantee",
    "When is 90% not 90%?",
    "The guarantee holds on average, for a score fixed beforehand, in a world that does not change. The "
    "blue line plays safe. Now break one rule.",
    [Control("way", "What if we…", list(_WAYS), "Pick K on the calibration cases")],
    "What happens to the coverage?",
    GUESSES,
    lambda seed, way: _WAYS[way](seed),
    r"P(y \in C(x)) \ge 1-\alpha \quad\text{does not give}\quad P(y \in C(x) \mid x) \ge 1-\alpha",
    """
tuning, calibration, test = cp4gen.generate("moons").split(0.2, 0.4, 0.4)
table = cp4gen.sweep_k(tuning, tuning)  # sound: the calibration cases stay unseen
method = cp4gen.CP4Gen(k=table.k[table.volume.idxmin()])
sets = cp4gen.SplitConformal(method, 0.1).conformalize(calibration).predict_set(test)
print(sets.contains(test).mean())

old, new = cp4gen.generate("gaussian", 4000, 5).split(0.5, 0.5)
new = new[new.features["x"].to_numpy() > 0.5]  # a covariate shift: only noisy inputs come now
procedure = cp4gen.SplitConformal(cp4gen.PCP(), 0.1)
plain = procedure.conformalize(old).predict_set(new)
predictor = procedure.conformalize(old, weights=old.features["x"] > 0.5)
weighted = predictor.predict_set(new, weights=[1] * len(new))
print(plain.contains(new).mean(), weighted.contains(new).mean())
""",
)
