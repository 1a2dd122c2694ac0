"""CP4Gen against PCP: outliers, more members, and data on which PCP wins."""

import dataclasses
import functools

import numpy as np

from cp4gen._words import counted
from cp4gen.evaluation.sweep import recommended_k
from cp4gen.lessons.drawing import axis, dots, line, over_chart
from cp4gen.lessons.lesson import Control, Lesson, Scene, Setup, first_set
from cp4gen.plots import theme
from cp4gen.plots.curves import log_ticks
from cp4gen.plots.sets import draw_sets
from cp4gen.plots.theme import number

GUESSES = "CP4Gen", "PCP", "About equal"
_DATA = {"Modes": ("modes-2d", 0.0), "Outliers": ("gaussian", 0.1), "Arc": ("arc", 0.0)}
_MEMBERS = [10, 15, 20, 30, 50, 100, 200]


def run(seed: int, data: str, members: int) -> Scene:
    results = [_areas(data, size, seed) for size in _MEMBERS]
    k, ours, theirs = results[_MEMBERS.index(members)]
    setup = dataclasses.replace(_setup(data, members, seed), k=k)
    study = setup.study
    panels = [first_set(study, f"<b>CP4Gen</b>, K = {k}"), first_set(study.pcp, "<b>PCP</b>")]
    sets = draw_sets(panels, study.data.outputs, units=study.scale)
    areas = np.array(results)[:, 1:]
    curves = []
    for name, column, now in ("CP4Gen", 0, ours), ("PCP", 1, theirs):
        colour = theme.method_colour(name)
        curves += [line(_MEMBERS, areas[:, column], colour, name), dots([members], [now], colour, size=12)]
    chart = (
        axis("members M", [0.93, 2.37], type="log", tickvals=[10, 20, 50, 200]),
        axis(
            "",
            np.log10([areas.min() / 1.3, areas.max() * 1.3]),
            type="log",
            **log_ticks(areas.min(), areas.max()),
        ),
    )
    ratio = ours / theirs
    answer = GUESSES[2 if abs(ratio - 1) < 0.05 else int(ratio > 1)]
    wins = [str(size) for size, (_, a, b) in zip(_MEMBERS, results, strict=True) if b < 0.95 * a]
    return Scene(
        over_chart(
            sets,
            "Mean area",
            [line([members] * 2, [areas.min() / 2, 2 * areas.max()], theme.MUTED, width=1)],
            *chart,
        ),
        over_chart(sets, "Mean area", curves, *chart),
        answer,
        f"With {members} members the mean area is {number(ours)} for CP4Gen, in at most "
        f"{counted(k, 'piece')}, and {number(theirs)} for PCP, in {members}. "
        + (
            f"PCP is clearly smaller at M = {', '.join(wins)}."
            if wins
            else "PCP is never clearly smaller here."
        ),
        {"ratio": ratio},
        setup,
    )


def _setup(data: str, members: int, seed: int) -> Setup:
    generator, outliers = _DATA[data]
    return Setup(generator, seed, members=members, outliers=outliers)


@functools.lru_cache(maxsize=256)
def _areas(data: str, members: int, seed: int) -> tuple[int, float, float]:
    """The K that the tuning cases pick, and both methods' mean areas."""
    study = _setup(data, members, seed).study
    table = study.sweep(range(1, 9), "tuning")
    k = recommended_k(dict(zip(table["k"].tolist(), table["volume"].tolist(), strict=True))) or 1
    return k, study.replace(k=k).measure()["volume"], study.pcp.measure()["volume"]


LESSON = Lesson(
    "CP4Gen against PCP",
    "Do a few ellipses beat many balls?",
    "PCP puts a ball on every member, even a stray one. CP4Gen must learn each cluster's shape, which "
    "takes members. Its K, up to 8, is picked on separate tuning cases.",
    [Control("data", "Data", list(_DATA), "Modes"), Control("members", "Members M", _MEMBERS, 50)],
    "Whose sets are smaller on average?",
    GUESSES,
    run,
    r"s_{\text{PCP}}(y) = \min_m \|y - Y_m\| \qquad s_{\text{CP4Gen}}(y) = \min_k\, c_k + "
    r"\tfrac12 (y-\mu_k)^\top \Sigma_k^{-1} (y-\mu_k)",
    """
calibration, test = cp4gen.generate("modes-2d", members=50).split(0.5, 0.5)
for method in (cp4gen.CP4Gen(k=3), cp4gen.PCP()):
    sets = cp4gen.SplitConformal(method, 0.1).conformalize(calibration).predict_set(test)
    print(method.name, sets.volume().mean(), sets.complexity().mean())
""",
)
