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
from cp4gen.viz.figures.theme import Figure, Trace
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
    size = "{size} km²" if is_placed(study) else f"{theme.size_word(study.transforms)} {{size}}"
    title = f"{whose}: {size}, {{pieces}}{projection}"
    figure = case_sets(study, case.index, panels, outputs, along)
    laid = along and {
        "here": place_along(study, case.index, along[0]),
        "x": along[1][study.fits.measured_cases()[banded(study)]].astype(float),
    }
    figure = _live_sets(figure, study, panels, outputs, laid)
    figure["layout"]["meta"] |= {
        "titles": [title] * len(panels),
        "case": stamp(family_of(study).key, case.key),
    }
    return figure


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
        corner = {"xref": "paper", "yref": "paper", "x": layout[view["axes"][0]]["domain"][1], "y": 1}
        place = {
            "xanchor": "right",
            "yanchor": "top",
            "bgcolor": theme.PAPER,
            "name": f"route-{view['panel']}",
        }
        remarks = layout["meta"]["remarks"]["always"][view["panel"]]
        below = -18 * len(remarks.split("<br>")) if remarks else 0
        notes.append(corner | place | {"text": " ", "yshift": below})
    trip = {"places": decision.places, "ends": decision.ends, "margin": decision.margin / ground.reach}
    trip |= {"origin": ground.origin.tolist(), "steps": steps.tolist(), "km": ground.in_km * ground.reach}
    return figure | {"layout": layout | {"annotations": notes, "meta": layout["meta"] | {"trip": trip}}}


def live(figure: Figure, study: Study, **more: Any) -> Figure:
    """A figure that shows this study. That is all that the charts against K need to say."""
    at = {"k": study.k, "alpha": study.alpha}
    meta = {"stamp": stamp(family_of(study).key), "at": at, "colours": _COLOURS}
    return figure | {"layout": figure["layout"] | {"meta": meta | more}}


def _live_sets(
    figure: Figure,
    study: Study,
    panels: Sequence[Panel],
    outputs: Sequence[int],
    bands: dict[str, Any] | None,
) -> Figure:
    """Name the parts of a figure from `draw_sets` that the browser replaces."""
    layout = figure["layout"]
    names = [f"{part}-{i}" for i in range(len(panels)) for part in _CAPTIONS]
    notes = [note | {"name": name} for note, name in zip(layout["annotations"], names, strict=False)]
    notes += layout["annotations"][len(names) :]
    traces = [
        trace if trace.get("name") in _STILL else trace | {"uid": f"live{i}"}
        for i, trace in enumerate(figure["data"])
    ]
    path = path_of([study.data.outputs[j] for j in outputs], panels[0].picture, study.data.lead)
    always = ["<br>".join([*([PROJECTIONS] if path else []), *panel.picture.remarks]) for panel in panels]
    whole = len(outputs) == study.dimensions
    return live(
        {"data": traces, "layout": layout | {"annotations": notes}},
        study,
        views=_path_views(figure, path, panels) if path else _views(figure, list(outputs), whole, bands),
        bands=bool(bands),
        methods=[panel.colour for panel in panels],
        names=[panel.name for panel in panels],
        remarks={"always": always, "whole": whole_space(panels[0].picture), "empty": EMPTY},
    )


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


def _path_views(figure: Figure, path: Leads | Track, panels: Sequence[Panel]) -> list[dict[str, Any]]:
    view: dict[str, Any]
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
    figure: Figure, outputs: list[int], whole: bool, bands: dict[str, Any] | None
) -> list[dict[str, Any]]:
    def axes(trace: Trace, letters: str) -> list[str]:
        return [f"{letter}axis{trace[f'{letter}axis'][1:]}" for letter in letters]

    views = [
        {"kind": "bands", "panel": i, "axes": axes(trace, "yx"), "outputs": outputs} | (bands or {})
        for i, trace in enumerate(_named(figure, "missed"))
    ]
    kind, letters = ("line", "plane", "space")[len(outputs) - 1], "yx" if views else "xy"
    for i, trace in enumerate(_named(figure, "member")):
        flat = kind != "space"
        place = {"axes": axes(trace, letters), "draggable": whole} if flat else {"axes": [trace["scene"]]}
        views.append({"kind": kind, "panel": i, "outputs": outputs} | place)
    return views
