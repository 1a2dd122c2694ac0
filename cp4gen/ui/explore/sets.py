"""The Explore page's headline, sets and play view."""

import numpy as np

from cp4gen.calibration.ranks import conformal_threshold
from cp4gen.forecasts import outcomes_of
from cp4gen.geometry.pictures import picture_of
from cp4gen.plots import theme
from cp4gen.plots.curves import Curve, Level
from cp4gen.plots.panel import Panel
from cp4gen.plots.play import draw_play
from cp4gen.plots.theme import Figure, number, percent
from cp4gen.study.study import Study
from cp4gen.ui.shell.visitor import visitor
from cp4gen.ui.widgets import one_case
from cp4gen.ui.widgets.one_case import Shown
from cp4gen.ui.widgets.text import Stat, cards, lead, size_word
from cp4gen.ui.widgets.verdict import against_pcp, family_name


def headline(study: Study) -> None:
    row = study.measure()
    low = row["coverage"] < row["coverage_low"]
    lead(
        against_pcp(study, visitor().dataset.title),
        "Coverage is lower than chance gives in 39 splits of 40." if low else "",
    )
    cards([_card(study), _card(study.pcp)])


def sets_figure(study: Study, shown: Shown) -> Figure:
    after = one_case.shadow(study, shown)
    panels = [
        one_case.panel(each, shown, each.method.name, "This case: ", after) for each in (study, study.pcp)
    ]
    return one_case.figure(study, shown, panels)


def play_figure(study: Study, shown: Shown, rows: list[dict[str, float]]) -> Figure:
    """The case at each K of the sweep."""
    case, outputs, _ = shown
    members, outcome = study.test.ensembles[case], outcomes_of(study.test)[case]
    place = np.flatnonzero(study.fits.measured_cases() == case)
    panels = []
    for k in (int(row["k"]) for row in rows):
        method = study.replace(k=k).method
        scored = study.fits.sampled(method, "test")
        nested = scored.nested[place] if place.size else method.fit(members[None])
        threshold = conformal_threshold(scored.calibration_scores, study.alpha)
        is_pcp = ", which is PCP" if k == study.members and not study.recipe.tuned_for else ""
        size = one_case.size(study, nested.at(threshold)) + one_case.shadow(study, shown)
        picture = picture_of(nested, threshold, members, outcome, outputs)
        panels.append(Panel(picture, method.name, f"<b>K = {k}</b>{is_pcp}. This case: {size}"))
    start = int(np.argmin([abs(row["k"] - study.k) for row in rows]))
    curve, level = (
        Curve(study.method.name, family_name(study), rows),
        Level("PCP", "PCP", study.pcp.measure()),
    )
    names = [study.data.outputs[j] for j in outputs]
    return draw_play(panels, curve, level, start, names, one_case.units(study, outputs), size_word(study))


def _card(study: Study) -> tuple[str, str, list[Stat]]:
    row, name = study.measure(), study.method.name
    low, high = row["coverage_low"], row["coverage_high"]
    digits = int(high - low < 0.04)
    band = f"expect {100 * low:.{digits}f}–{high:.{digits}%}" if low < 1 else ""
    note = f"{number(row['regions'])} {'intervals' if study.dimensions == 1 else 'regions'}"
    stats = [
        Stat(percent(row["coverage"]), "coverage", band),
        Stat(number(row["volume"]), f"mean {size_word(study)}", f"median {number(row['median_volume'])}"),
        Stat(number(row["complexity"]), "pieces", f"{percent(row['empty'])} empty" if row["empty"] else note),
    ]
    return name, theme.method_colour(name), stats
