"""Sets of places on a map, and of places at several lead times as tracks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats, spaced
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.geometry.earth import square_km
from cp4gen.core.geometry.pictures import Picture
from cp4gen.core.lead import Lead
from cp4gen.core.outputs import Track, are_degrees, places_in
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import output_axis
from cp4gen.viz.figures.backdrop import backdrop, degree_units
from cp4gen.viz.figures.marks import Chart, dots, line
from cp4gen.viz.figures.panel import Panel, member_paths, outcome_trace, window
from cp4gen.viz.figures.sets_2d import on_shared_axes, plane, set_traces
from cp4gen.viz.figures.theme import Figure, Part, Trace

_MOST_IN_CROWD = 150_000
_BARE_NAMES = "longitude", "long", "lon", "lng", "latitude", "lat"
_CORNER = {"xref": "x domain", "yref": "y domain", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
DEGREES: Part = {
    "ticksuffix": "°",
    "showgrid": False,
    "showline": True,
    "mirror": True,
    "linecolor": theme.GRID,
}


class Surroundings(NamedTuple):
    """Where a case starts (2,) and what that is called, all the cases' places (count, 2), and their lead."""

    start: Floats | None = None
    name: str = ""
    crowd: Floats | None = None
    lead: Lead = Lead()


def surroundings(data: Forecasts, case: Forecasts, outputs: Sequence[int]) -> Surroundings:
    """For one `case` among `data`. It starts at the first longitude and latitude among its features."""
    features = case.features
    pairs = [features.iloc[0, list(pair)] for pair in places_in(list(features.columns))]
    start = next((pair for pair in pairs if are_degrees(pair.to_numpy())), None)
    crowd = None
    if places_in([data.outputs[j] for j in outputs]) == [(0, 1)] and len(data) > 1:
        cases = spaced(len(data), max(1, _MOST_IN_CROWD // data.ensembles.shape[1]))
        crowd = data.ensembles[cases][:, :, list(outputs)].reshape(-1, 2)
    if start is None:
        return Surroundings(crowd=crowd, lead=case.lead)
    words = (str(name).replace("_", " ").split() for name in start.index)
    name = " ".join(a for a, b in zip(*words, strict=False) if a == b)
    return Surroundings(start.to_numpy(), name or "start", crowd, case.lead)


def is_map(names: Sequence[str], picture: Picture) -> bool:
    """Whether the picture's two outputs, which have these names, are a longitude and a latitude."""
    named = len(names) == 2 and places_in(names) == [(0, 1)]
    return named and not any(picture.transforms) and are_degrees(picture.members)


def area_words(square_kilometres: float) -> str:
    """
    >>> area_words(41.26), area_words(3.5e6)
    ('41.3 km²', '3.50 million km²')
    """
    if 999_500 <= square_kilometres < np.inf:
        return f"{theme.number(square_kilometres / 1e6)} million km²"
    return f"{theme.number(square_kilometres)} km²"


def map_window(places: Sequence[list[Picture]], start: Floats | None) -> Floats:
    """(2, 2): a view that holds the start, and every panel's picture of each place."""
    ends = np.concatenate([window(pictures, snug=True) for pictures in places], axis=1)
    if start is not None:
        ends = np.column_stack([ends, start[:, None] + 0.1 * np.ptp(ends, axis=1)[:, None] * [-1, 1]])
    return np.column_stack([ends.min(axis=1), ends.max(axis=1)])


def draw_map(panels: Sequence[Panel], axes: list[Part], ranges: Floats, around: Surroundings) -> Figure:
    charts = [plane(panel, axes, ranges) for panel in panels]
    for *_, members, outcome in (chart.traces for chart in charts):
        members["hovertemplate"] = outcome["hovertemplate"] = "%{x:.4~f}°, %{y:.4~f}°"
    return _mapped(charts, ranges, around)


def draw_tracks(panels: Sequence[Panel], track: Track, around: Surroundings) -> Figure:
    """Each lead time's projection of the set, under the members' tracks and the outcome's."""
    places = [[panel.picture.projection(place) for panel in panels] for place in track.places]
    ranges = map_window(places, around.start)
    return _mapped([_tracks(panel, track, ranges, around.start) for panel in panels], ranges, around)


def _tracks(panel: Panel, track: Track, ranges: Floats, start: Floats | None) -> Chart:
    picture, places = panel.picture, np.array(track.places)
    traces: list[Trace] = []
    feet, rows = [], []
    for lead, place in reversed(list(enumerate(track.places))):
        projection = picture.projection(place)
        # One shade for each lead time: the pieces' own colours would be lost among the overlaps.
        fill, outline = set_traces(panel._replace(picture=projection), ranges, by_piece=False)
        fill["fillcolor"] = outline["fillcolor"] = theme.faded(panel.colour, min(0.13, 0.45 / len(places)))
        outline["line"] |= {"width": 1.8 - lead / len(places)}
        traces += [fill | {"line": {"width": 0, "simplify": False}}, outline]
        rim = projection.outline
        seen = rim[((ranges[:, 0] < rim) & (rim < ranges[:, 1])).all(axis=1)]
        feet.append(seen[seen[:, 1].argmin()] if len(seen) else np.full(2, np.nan))
        rows.append(f"{track.labels[lead]}: {area_words(square_km(projection))}")
    members = _from(start, picture.members[:, places])
    outcome = picture.outcomes[:, places]
    path, marks = _from(start, outcome).reshape(-1, 2), outcome.reshape(-1, 2)
    x, y = np.transpose(feet[::-1])
    label = {"mode": "text", "textposition": "top center", "hoverinfo": "skip", "name": "lead times"}
    traces += [
        *member_paths(panel, members[..., 0], members[..., 1]),
        label | {"x": x, "y": y, "text": track.labels, "textfont": {"size": 12, "color": theme.INK}},
        line(path[:, 0], path[:, 1], theme.INK, width=2.2),
        outcome_trace(picture, 11)
        | {"x": marks[:, 0], "y": marks[:, 1], "text": track.labels}
        | {"hovertemplate": "%{text}: %{x:.2~f}°, %{y:.2~f}°"},
    ]
    areas = {"text": "<br>".join(rows[::-1][j] for j in spaced(len(rows), 5)), "font": {"size": 11}}
    axes = output_axis("longitude", None, ranges[0]), output_axis("latitude", None, ranges[1])
    return Chart(traces, *axes, [_CORNER | areas | {"align": "right", "name": "live"}])


def _from(start: Floats | None, tracks: Floats) -> Floats:
    """Tracks (count, leads, 2), with the start put first."""
    return tracks if start is None else np.insert(tracks, 0, start, axis=1)


def _mapped(charts: Sequence[Chart], ranges: Floats, around: Surroundings) -> Figure:
    """Each chart's last trace is the outcome's, which stays on top."""
    behind, over = backdrop(ranges, around.crowd), []
    if around.start is not None:
        (x, y), name = around.start.tolist(), theme.escaped(around.name)
        ring = {"width": 2.5, "color": theme.INK}
        over = [
            dots([x], [y], theme.PAPER, hover=f"{name}<extra></extra>", size=10, line=ring)
            | {"name": "start"}
        ]
        side = -1 if np.any(np.asarray(charts[-1].traces[-1]["x"]) > x) else 1  # away from the outcome
        beside: Part = {"xanchor": "left" if side > 0 else "right", "xshift": 8 * side}
        beside |= {"font": {"color": theme.INK, "size": 12, "shadow": "auto"}}
        behind["annotations"].append(beside | {"x": x, "y": y, "text": name})
    # A map's axes need no names, unless the user's say more than which is which.
    bare = all(axis["title"]["text"].casefold() in _BARE_NAMES for axis in (charts[0].across, charts[0].up))
    looks, mapped = DEGREES | {"title": {}} if bare else DEGREES, []
    for (*own, outcome), across, up, notes, shapes, _ in charts:
        parts = [*behind["annotations"], *notes], [*behind["shapes"], *shapes], behind["images"]
        mapped.append(Chart([*behind["data"], *own, *over, outcome], across | looks, up | looks, *parts))
    figure = on_shared_axes(mapped, degree_units(ranges))
    figure["layout"] |= {"margin": {"l": 48, "b": 22}} if bare else {}
    return figure
