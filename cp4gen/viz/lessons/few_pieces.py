"""What the number of pieces costs a plan: a route's detour and solving time, and the range of a total."""

import numpy as np

from cp4gen.study.decisions import Total, Trip
from cp4gen.study.study import Study
from cp4gen.viz.figures import marks, theme
from cp4gen.viz.figures.axes import log_ticks
from cp4gen.viz.figures.sets import draw_sets
from cp4gen.viz.figures.theme import Trace
from cp4gen.viz.lessons.drawing import axis, dots, line, over_chart
from cp4gen.viz.lessons.lesson import Control, Lesson, Scene, Setup, counted_set

GUESSES = "One", "A few", "All 30, which is PCP"
_KS, _PLANS = [1, 2, 3, 8, 30], ["Route", "Total"]
_TRIP, _TOTAL = Trip(((0, 1),), 0.1, (-2, 0, 2, 0)), Total((1, 1))


def run(seed: int, k: int, plan: str) -> Scene:
    setup, routing = Setup("modes-2d", seed, k=k), plan == _PLANS[0]
    study = setup.study
    rivals = [study.replace(k=each) for each in _KS]
    table = study.decisions.table(_TRIP if routing else _TOTAL, rivals)
    cost, areas = table["cost"].to_numpy(), np.array([each.measure()["volume"] for each in rivals])
    other = table["work"].to_numpy() if routing else areas
    panels = [counted_set(study, f"<b>K = {k}</b>"), counted_set(study.pcp, "<b>PCP</b>")]
    sets = draw_sets(panels, study.data.outputs, units=study.scale, ranges=np.array([[-7, 7], [-4.6, 4.6]]))
    for i, each in enumerate((study, study.pcp)):
        sets["data"] += marks.on(marks.suffix(i), _route(each) if routing else _range(each))
    names = ("detour", "time to plan") if routing else ("range of y1 + y2", "area")
    shares, colour = np.array([cost / cost[-1], other / other[-1]]), theme.method_colour("CP4Gen")
    curves = [line(_KS, shares[0], colour, names[0]), line(_KS, shares[1], theme.MUTED, names[1], 2, "dot")]
    marker = dots([k], [shares[0, _KS.index(k)]], colour, size=12)
    low, high = shares.min() / 1.3, shares.max() * 1.3
    chart = (
        axis("K", [-0.05, 1.53], type="log", tickvals=_KS),
        axis("", np.log10([low, high]), type="log", **log_ticks(low, high)),
    )
    # Good enough is within a point of the best detour, or a tenth of the best range.
    enough = _KS[int(np.argmax(cost <= (cost.min() + 0.01 if routing else 1.1 * cost.min())))]
    takeaway = (
        f"One piece plans badly: its mean detour is {cost[0]:.1%}, against {cost[2]:.1%} with three and "
        f"{cost[-1]:.1%} with thirty. Thirty plan slowly, as each is one more thing to pass on the left or "
        "the right. Three do neither."
        if routing
        else f"One piece has {areas[0] / areas[2]:.1f} times the area of three, but its range is only "
        f"{cost[0] / cost[2]:.2f} times as wide. A linear cost sees only the convex hull, so the gaps that "
        "shrink the area do nothing for it. Volume can mislead."
    )
    title = "Against PCP, which is 1"
    return Scene(
        over_chart(sets, title, [marker], *chart),
        over_chart(sets, title, [*curves, marker], *chart),
        GUESSES[int(np.searchsorted([1, _KS[-2]], enough))],
        takeaway,
        {"cost": cost, "areas": areas},
        setup,
    )


def _route(study: Study) -> list[Trace]:
    (ground,) = study.decisions.grounds(_TRIP, [0])
    (route,) = study.decisions.routes(_TRIP, np.array([0]), [ground])
    (x, y), (ends_x, ends_y) = route.path.T, ground.points(_TRIP).T
    return [line(x, y, theme.INK), dots(ends_x, ends_y, theme.INK, size=12)]


def _range(study: Study) -> list[Trace]:
    """The two lines on which y1 + y2 is at an end of its range."""
    across = np.array([-20, 20])
    return [line(across, end - across, theme.INK, width=2) for end in study.decisions.range(_TOTAL, 0)]


LESSON = Lesson(
    "Why few pieces?",
    "How many pieces does a plan need?",
    "A plan that is safe for every point of the set is safe at least 90% of the time. Here it is the "
    "shortest route that keeps clear of the set, or the range that is guaranteed for a total.",
    [Control("k", "Clusters K, of 30 members", _KS, 1), Control("plan", "Plan", _PLANS, _PLANS[0])],
    "Which is the fewest that plans about as well as any?",
    GUESSES,
    run,
    r"\max_{y \in C} w^\top y = \max_k\, w^\top \mu_k + r_k \sqrt{w^\top \Sigma_k w}",
    """
study = cp4gen.Study(cp4gen.generate("modes-2d"))
for k in (1, 3, 30):
    sets = study.replace(k=k).sets[:20]
    lengths = [cp4gen.shortest_route(sets[i], [-7, 0], [7, 0]).length for i in range(20)]
    print(k, sum(lengths) / 20, (sets.support([1, 1]) + sets.support([-1, -1])).mean())
""",
)
