"""From one ellipse to PCP's balls, by K-means and by EM."""

import functools

import numpy as np

from cp4gen.fitters import FITTERS
from cp4gen.lessons.drawing import axis, dots, line, over_chart
from cp4gen.lessons.lesson import Control, Lesson, Scene, Setup, first_set
from cp4gen.plots import theme
from cp4gen.plots.curves import log_ticks
from cp4gen.plots.sets import draw_sets
from cp4gen.plots.theme import number

GUESSES = "K = 1", "A few", "Many", "K = M, which is PCP"
_DATA = {"Separate": "modes-2d", "Overlapping": "crossing"}
_KS = [1, 2, 3, 4, 5, 6, 8, 12, 20, 30, 45, 60]


def run(seed: int, k: int, modes: str) -> Scene:
    setup, areas = Setup(_DATA[modes], seed, members=_KS[-1], k=k), _areas(_DATA[modes], seed)
    studies = {name: setup.study.replace(fitter=name) for name in FITTERS}
    panels = [first_set(studies[name], f"<b>{fitter.title}</b>, K = {k}") for name, fitter in FITTERS.items()]
    sets = draw_sets(
        panels, setup.study.data.outputs, units=setup.study.scale, ranges=np.tile([-4.2, 4.2], (2, 1))
    )
    now, colours = (
        _KS.index(k),
        {name: theme.method_colour(each.method.name) for name, each in studies.items()},
    )
    markers = [dots([k], [areas[name][now]], colours[name], size=12) for name in FITTERS]
    curves = [line(_KS, areas[name], colours[name], fitter.title) for name, fitter in FITTERS.items()]
    curves.append(line([0.5, 90], [areas["kmeans"][-1]] * 2, theme.method_colour("PCP"), "PCP", 2))
    low, high = np.min(list(areas.values())), np.max(list(areas.values()))
    chart = (
        axis("K", [-0.1, 1.88], type="log", tickvals=[1, 2, 3, 5, 10, 20, 60]),
        axis("", np.log10([low / 1.3, high * 1.3]), type="log", **log_ticks(low, high)),
    )
    best = {name: _KS[int(np.argmin(values))] for name, values in areas.items()}
    least = {name: min(values) for name, values in areas.items()}
    one, pcp = areas["kmeans"][0], areas["kmeans"][-1]
    winner = best[min(least, key=least.__getitem__)]
    return Scene(
        over_chart(sets, "Mean area", markers, *chart),
        over_chart(sets, "Mean area", curves + markers, *chart),
        GUESSES[int(np.searchsorted([1, 6, _KS[-2]], winner))],
        f"One ellipse has mean area {number(one)} and PCP's 60 balls {number(pcp)}. "
        f"K-means is least at K = {best['kmeans']} ({number(least['kmeans'])}) and EM at K = {best['em']} "
        f"({number(least['em'])}). At larger K, tiny clusters give unreliable shapes, and the sets swell.",
        {"best": best, "least": least, "one": one, "pcp": pcp},
        setup,
    )


@functools.lru_cache(maxsize=16)
def _areas(generator: str, seed: int) -> dict[str, list[float]]:
    study = Setup(generator, seed, members=_KS[-1]).study
    return {name: study.replace(fitter=name).sweep(_KS)["volume"].tolist() for name in FITTERS}


LESSON = Lesson(
    "The K trade-off",
    "How many clusters are best?",
    "Every K covers 90%; K changes only the size and the number of pieces. K-means cuts the members "
    "apart, while EM lets clusters overlap.",
    [
        Control("k", "Clusters K, of 60 members", _KS, 1),
        Control("modes", "The modes are", list(_DATA), "Separate"),
    ],
    "Which K gives the smallest sets?",
    GUESSES,
    run,
    r"K = M:\quad \Sigma_k = \text{nugget}\cdot I,\ w_k = 1/M, \quad\text{so}\quad "
    r"s(y) = c + \frac{\min_m \|y - Y_m\|^2}{2\,\text{nugget}}",
    """
calibration, test = cp4gen.generate("crossing", members=60).split(0.5, 0.5)
for fitter in ("kmeans", "em"):
    print(cp4gen.sweep_k(calibration, test, [1, 2, 4, 60], fitter=fitter)[["k", "coverage", "volume"]])
""",
)
