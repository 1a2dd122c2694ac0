"""One case's sets by a study's method and by PCP, as a figure that the browser can draw over."""

from collections.abc import Sequence

from cp4gen._arrays import Floats
from cp4gen._words import counted
from cp4gen.forecasts import outcomes_of
from cp4gen.geometry.pictures import bands_of, picture_of
from cp4gen.plots import theme
from cp4gen.plots.bands import Along
from cp4gen.plots.panel import Panel
from cp4gen.plots.sets import draw_sets
from cp4gen.plots.theme import Figure, number
from cp4gen.plots.viewer.ahead import banded, family_of, stamp
from cp4gen.plots.viewer.figures import live_sets
from cp4gen.plots.viewer.what_if import Case
from cp4gen.study.study import Study


def case_figure(
    study: Study, case: Case, outputs: Sequence[int], along: tuple[str, Floats] | None, rival: bool = True
) -> Figure:
    shadow = f" (shadow of the {study.dimensions}-d set)" if len(outputs) < study.dimensions else ""
    word = theme.size_word(study.parts.space.transforms)
    title = f"{'<b>What if</b>' if case.edited else 'This case'}: {word} {{size}}, {{pieces}}{shadow}"
    panels = []
    for each in (study, study.pcp) if rival else (study,):
        nested = case.fit(each) if case.edited else each.nested()[case.index]
        one = nested.at(each.threshold)
        value, error = float(one.volume()[0]), float(one.volume_error()[0])
        size = number(value) + (f" ± {float(f'{error:.1g}'):g}" if error > 1e-4 * value else "")
        heading = title.format(size=size, pieces=counted(int(one.complexity()[0]), "piece"))
        picture = picture_of(nested, each.threshold, case.members, case.outcome, outputs)
        bands = along and bands_of(each.nested(), each.threshold, along[1], outcomes_of(study.test))
        panels.append(Panel(picture, each.method.name, heading, bands))
    here = along and Along(along[0], float(along[1][case.index]))
    units = None if study.scale is None else [study.scale[j] for j in outputs]
    figure = draw_sets(panels, [study.data.outputs[j] for j in outputs], units=units, along=here)
    laid = along and {
        "here": float(along[1][case.index]),
        "x": along[1][study.fits.measured_cases()[banded(study)]].astype(float),
    }
    return live_sets(
        figure,
        study,
        panels,
        outputs,
        [title] * len(panels),
        laid,
        case=stamp(family_of(study).key, case.key),
    )
