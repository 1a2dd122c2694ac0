"""Figures that tell the browser what they show and where, so that it can draw over them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.forecasts import outcomes_of
from cp4gen.core.geometry.pictures import bands_of, picture_of
from cp4gen.core.lead import Leads
from cp4gen.core.outputs import Track
from cp4gen.study.decisions import Total, Trip
from cp4gen.study.study import Study
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.marks import suffix
from cp4gen.viz.figures.one_case import case_sets, place_along, with_analogues
from cp4gen.viz.figures.panel import EMPTY, Panel, whole_space
from cp4gen.viz.figures.sets import PROJECTIONS, path_of
from cp4gen.viz.figures.sizes import is_placed, set_in_words
from cp4gen.viz.figures.summary import shows_single
from cp4gen.viz.figures.theme import Figure, Part, Trace
from cp4gen.viz.viewer.ahead import banded, family_of, stamp
from cp4gen.viz.viewer.what_if import Case

_COLOURS = {
    "ink": theme.INK,
    "paper": theme.PAPER,
    "muted": theme.MUTED,
    "covered": theme.COVERED,
    "missed": theme.MISSED,
    "clusters": theme.CLUSTER_COLOURS,
}
_CORNER: Part = {"xref": "paper", "yref": "paper", "y": 1, "xanchor": "right", "yanchor": "top"}
_CAPTIONS = "title", "verdict", "remarks"
# The traces that depend on neither K nor alpha, and stay while the browser redraws the rest.
_STILL = "boroughs", "start", "analogues"


def case_figure(
    study: Study, case: Case, outputs: Sequence[int], along: tuple[str, Floats] | None, rival: bool = True
) -> Figure:
    projection = f" (projection of the {study.dimensions}-d set)" if len(outputs) < study.dimensions else ""
    names, whose = [study.data.outputs[j] for j in outputs], "<b>What if</b>" if case.edited else "Here"
    panels = []
    single = [study.replace(k=1)] if shows_single(study) else []
    for each in [*single, study, study.pcp] if rival else [study]:
        nested = case.fit(each) if case.edited else each.case_fit(case.index)
        picture = picture_of(nested, each.threshold, case.members, case.outcome, outputs)
        words = set_in_words(nested.at(each.threshold), picture, names)
        heading = f"{whose}: {words.removeprefix('area ') if is_placed(study) else words}{projection}"
        bands = along and bands_of(each.nested(), each.threshold, along[1], outcomes_of(study.test))
        panel = Panel(picture, each.method.name, heading, bands)
        panels.append(with_analogues(panel, each, case.members, outputs))
    figure = _named_parts(case_sets(study, case.index, panels, outputs, along), len(panels))
    size = "{size} km²" if is_placed(study) else f"{theme.size_word(study.transforms)} {{size}}"
    path = path_of(names, panels[0].picture, study.data.lead)
    always = ["<br>".join([*([PROJECTIONS] if path else []), *panel.picture.remarks]) for panel in panels]
    return live(
        figure,
        study,
        case=stamp(family_of(study).key, case.key),
        views=_path_views(figure, path, panels)
        if path
        else _views(figure, study, case.index, outputs, along),
        bands=bool(along),
        methods=[panel.colour for panel in panels],
        names=[panel.name for panel in panels],
        titles=[f"{whose}: {size}, {{pieces}}{projection}"] * len(panels),
        remarks={"always": always, "whole": whole_space(panels[0].picture), "empty": EMPTY},
    )


def with_trip(figure: Figure, study: Study, decision: Total | Trip | None, case: int) -> Figure:
    """For a trip, a `case_figure` with room for its ends. The browser finds and draws the route."""
    if not isinstance(decision, Trip):
        return figure
    (ground,), layout = study.decisions.grounds(decision, [case]), dict(figure["layout"])
    steps, notes = ground.reach / ground.units, list(layout["annotations"])
    points = ground.origin + steps * np.reshape([*decision.ends, *Trip((), 0).ends], (4, 2))
    for view in layout["meta"]["views"]:
        for name, along, step in zip(view["axes"], points.T, steps, strict=True):
            seen = [*layout[name]["range"], along.min() - step / 10, along.max() + step / 10]
            layout[name] = layout[name] | {"range": [min(seen), max(seen)]}
        corner = _CORNER | {"x": layout[view["axes"][0]]["domain"][1], "name": f"route-{view['panel']}"}
        remarks = layout["meta"]["remarks"]["always"][view["panel"]]
        below = -18 * len(remarks.split("<br>")) if remarks else 0
        notes.append(corner | {"bgcolor": theme.PAPER, "text": " ", "yshift": below})
    trip = {"places": decision.places, "ends": decision.ends, "margin": decision.margin / ground.reach}
    trip |= {"origin": ground.origin.tolist(), "steps": steps.tolist(), "km": ground.in_km * ground.reach}
    return figure | {"layout": layout | {"annotations": notes, "meta": layout["meta"] | {"trip": trip}}}


def live(figure: Figure, study: Study, **more: Any) -> Figure:
    """A figure that shows this study. That is all that the charts against K need to say."""
    at = {"k": study.k, "alpha": study.alpha}
    meta = {"stamp": stamp(family_of(study).key), "at": at, "colours": _COLOURS}
    return figure | {"layout": figure["layout"] | {"meta": meta | more}}


def _named_parts(figure: Figure, panels: int) -> Figure:
    """Name the captions and traces that the browser replaces."""
    names = [f"{part}-{i}" for i in range(panels) for part in _CAPTIONS]
    for note, name in zip(figure["layout"]["annotations"], names, strict=False):
        note["name"] = name
    for i, trace in enumerate(figure["data"]):
        if trace.get("name") not in _STILL:
            trace["uid"] = f"live{i}"
    return figure


def bare(figure: Figure) -> Figure:
    """For a page on which the browser draws every set: only the axes, and points to hover over.

    A map loses its stipple, which would give away the cases that the page leaves out.
    """
    layout = figure["layout"]
    traces = [trace for trace in figure["data"] if "uid" not in trace or trace.get("name") == "member"]
    # An axis is drawn only while it has a trace.
    traces += [{key: each[key] for key in ("type", "xaxis", "yaxis")} for each in _named(figure, "missed")]
    shapes = [shape for shape in layout["shapes"] if shape.get("name") != "live"]
    meta = layout["meta"] | {"bare": True}
    return {"data": traces, "layout": layout | {"shapes": shapes, "images": [], "meta": meta}}


def _named(figure: Figure, name: str) -> list[Trace]:
    return [trace for trace in figure["data"] if trace.get("name") == name]


def _path_views(figure: Figure, path: Leads | Track, panels: Sequence[Panel]) -> list[Part]:
    view: Part
    if isinstance(path, Leads):
        order = sorted(range(len(path.times)), key=path.times.__getitem__)
        transforms = [panels[0].picture.transforms[j] for j in order]
        view = {"kind": "fan", "outputs": order, "times": sorted(path.times), "transforms": transforms}
    else:
        starts = ([trace["x"][0], trace["y"][0]] for trace in _named(figure, "start"))
        view = {"kind": "tracks", "outputs": [], "start": next(starts, None), **path._asdict()}
    return [
        view | {"panel": i, "axes": [f"xaxis{suffix(i)}", f"yaxis{suffix(i)}"]} for i in range(len(panels))
    ]


def _views(
    figure: Figure, study: Study, case: int, outputs: Sequence[int], along: tuple[str, Floats] | None
) -> list[Part]:
    def axes(trace: Trace) -> list[str]:
        return [f"{letter}axis{trace[f'{letter}axis'][1:]}" for letter in ("yx" if along else "xy")]

    views = []
    if along:
        x = along[1][study.fits.measured_cases()[banded(study)]].astype(float)
        bands = {
            "kind": "bands",
            "outputs": list(outputs),
            "here": place_along(study, case, along[0]),
            "x": x,
        }
        views += [bands | {"panel": i, "axes": axes(each)} for i, each in enumerate(_named(figure, "missed"))]
    kind, whole = ("line", "plane", "space")[len(outputs) - 1], len(outputs) == study.dimensions
    for i, trace in enumerate(_named(figure, "member")):
        place = {"axes": [trace["scene"]]} if kind == "space" else {"axes": axes(trace), "draggable": whole}
        views.append({"kind": kind, "panel": i, "outputs": list(outputs)} | place)
    return views
