"""The Export page's look at one case: its set, its bounds, and whether a typed point is inside."""

import re

import numpy as np
import pandas as pd
import streamlit as st

from cp4gen.app.export.job import Job
from cp4gen.app.widgets import find_case, one_case
from cp4gen.app.widgets.chart import caption, chart
from cp4gen.app.widgets.text import aside, lead, literal, notice
from cp4gen.core.arrays import Floats
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.geometry.pictures import picture_of
from cp4gen.core.words import counted, outwards
from cp4gen.io.export.tables import sets_table
from cp4gen.study.facade import Prediction, core_of, units_name
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.maps import surroundings
from cp4gen.viz.figures.panel import Panel
from cp4gen.viz.figures.point import draw_with_point
from cp4gen.viz.figures.sizes import set_in_words
from cp4gen.viz.figures.theme import Figure

_MOST_TOLD = 3


def show(job: Job) -> None:
    headline = st.container()
    with one_case.bar():
        case = one_case.case_number(len(job.cases.data), "export_case")
        st.markdown(f"of {len(job.cases.data):,}", width="content")
        rows = np.arange(len(job.cases.data))
        find_case.button(job.cases.data, rows, np.empty(0, dtype=bool), key="export_case")
        one = job.one(case)
        aside(one_case.in_words(job.labels.iloc[case]))
        outputs = one_case.choose_outputs(one.data)
    with headline:
        lead(sentence(one), "The guarantee is for all outputs at once." if one.data.outputs[1:] else "")
    picture = st.container()
    point = _typed_point(one)
    target = [f"α = {alpha:g}"] if (alpha := getattr(job.predictor, "alpha", None)) else []
    with picture:
        solid = one_case.is_solid(one.data, outputs)
        view = job.cases.data.digest, tuple(outputs), None if solid else case, point is None
        chart(
            figure(one, outputs, point, job.cases.data),
            "new-set",
            "max(280px, 100vh - 560px)",
            label="The case's set",
            view=view,
            about=caption(job.cases.title, f"case {case + 1}", job.predictor.method.name, *target),
        )


def crowd(job: Job) -> set[str]:
    """The file's columns that would push the bounds off the screen."""
    data = job.cases.data
    return {*map(str, data.features), *map(str, data.labels)} - {"case", *job.labels}


def cases_table(job: Job, first: Prediction) -> pd.DataFrame:
    return sets_table(first, "case").drop(columns=["scale", *crowd(job) - {"volume"}], errors="ignore")


def working_units(prediction: Prediction) -> str:
    units = units_name(prediction.transforms)
    return f"Bounds are plain values; shapes and volumes are in {units}." if units else ""


def sentence(one: Prediction) -> str:
    """The first case's set in words, in the data's own units."""
    bounds, names = one.bounds[0], one.data.outputs
    if np.isnan(bounds).any():
        return "This case's set is empty: no point scores within the threshold."
    if one.thresholds[0] == np.inf:
        return "This case's set is the whole space: too few calibration cases stand behind the guarantee."
    if one.intervals is not None:
        told = " or ".join(_range(*ends) for ends in one.intervals[0][:_MOST_TOLD])
        more = len(one.intervals[0]) - _MOST_TOLD
        rest = f", or in {counted(more, 'more interval')}" if more > 0 else ""
        return f"This case's set has {names[0]} {told}{rest}."
    told = "; ".join(
        f"{name} {_range(*ends)}" for name, ends in zip(names[:_MOST_TOLD], bounds, strict=False)
    )
    return f"This case's set spans {told}{'; and so on' if names[_MOST_TOLD:] else ''}."


def figure(
    one: Prediction, outputs: list[int], point: Floats | None = None, among: Forecasts | None = None
) -> Figure:
    """The first case's set. On a map, the places of the cases that it is `among` lie behind it."""
    data, method, sets = one.data, one.predictor.method, one.sets
    outcome = None if data.observations is None else data.observations[0]
    picture = picture_of(one.nested, float(one.thresholds[0]), data.ensembles[0], outcome, outputs)
    names = [data.outputs[j] for j in outputs]
    size = set_in_words(sets[0], picture, names) + one_case.projection(data, outputs)
    panel = Panel(picture, method.name, f"<b>{theme.escaped(method.name)}</b>: {size}")
    scale, typed = getattr(core_of(method), "scale", None), None if point is None else point[outputs]
    around = surroundings(data if among is None else among, data, outputs)
    return draw_with_point(panel, names, scale and [scale[j] for j in outputs], typed, around)


def _range(low: float, high: float) -> str:
    return f"at {low:.10g}" if low == high else "from {} to {}".format(*outwards(low, high))


def _typed_point(one: Prediction) -> Floats | None:
    """A blank stands for the members' mean, so that one number is enough to ask."""
    means = np.nanmean(one.data.ensembles[0], axis=0)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = [
            st.number_input(
                name if re.fullmatch(r"[A-Za-z]\w*( -?[0-9]+)?", name) else literal(name),
                value=None,
                format="%g",
                key=f"point-{j}",
                placeholder=f"{mean:.4g}",
                width=110,
                bind="query-params",
            )
            for j, (name, mean) in enumerate(zip(one.data.outputs, means, strict=True))
        ]
        blanks = " A blank stands for the members' mean." if None in typed and len(typed) > 1 else ""
        if all(value is None for value in typed):
            notice(f"Type a point to see whether it is inside.{blanks}")
            return None
        point = np.array([mean if value is None else value for value, mean in zip(typed, means, strict=True)])
        try:
            inside = one.holds(0, point)
        except InputError as error:
            notice(error, "error")
            return None
        notice(
            f"The point is {'inside' if inside else 'outside'} the set.{blanks}",
            "info" if inside else "warning",
        )
    return point
