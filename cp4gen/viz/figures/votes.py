"""The sets of CV+ and Jackknife+, which have no pieces: they are drawn from their votes."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cp4gen.calibrate.cross_sets import CrossSets
from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.pictures import Bands, Picture, Profile
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import widened
from cp4gen.viz.figures.panel import Panel
from cp4gen.viz.figures.sets import draw_sets
from cp4gen.viz.figures.sets_1d import Along
from cp4gen.viz.figures.theme import Figure, Trace

_LINE, _SIDE = 600, 160


def cross_picture(one: CrossSets, beside: Picture, members: Floats) -> Picture:
    """One case's set in 1-d or 2-d, with the outcome of `beside`. In 1-d the profile is of the votes."""
    assert beside.outcome is not None
    bounds, profile = one.bounds()[0], None
    if one.dimensions == 1 and np.isfinite(bounds).all():
        low, high = widened(bounds[0], 0.3)
        line = np.linspace(low, high, _LINE)
        votes = one.votes(line[:, None]).astype(float)
        profile = Profile(line[None], votes, np.zeros(1, int), one.needed, True)
    return dataclasses.replace(
        beside,
        members=members,
        clusters=None,
        covered=bool(one.contains(beside.outcome[None])[0]),
        bounds=bounds,
        centres=beside.centres[:0],
        axes=beside.axes[:0],
        slots=beside.slots[:0],
        is_box=False,
        contour=None,
        intervals=one.intervals()[0] if one.dimensions == 1 else None,
        profile=profile,
        remarks=(),
    )


def cross_bands(sets: CrossSets, x: Floats, outcomes: Floats) -> Bands:
    intervals = sets.intervals()
    rows = np.column_stack([np.repeat(x, [len(each) for each in intervals]), np.concatenate(intervals)])
    return Bands(rows, x, outcomes[:, 0], sets.contains(outcomes), len(x))


def votes_around(one: CrossSets) -> Trace | None:
    """A 2-d set as the contour of its votes, unless it is empty or the whole space."""
    bounds = one.bounds()[0]
    if not np.isfinite(bounds).all() or not np.ptp(bounds, axis=1).all():
        return None
    x, y = (np.linspace(low, high, _SIDE) for low, high in widened(bounds, 0.03))
    counts = one.votes(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    # Plotly fills the side on which a constraint fails.
    edge = {"type": "constraint", "operation": "<", "value": one.needed - 0.5}
    return {"type": "contour", "x": x, "y": y, "z": counts.reshape(_SIDE, _SIDE), "contours": edge}


def draw_cross_1d(panels: Sequence[Panel], name: str, along: Along) -> Figure:
    figure = draw_sets(panels, [name], along=along)
    figure["layout"]["xaxis2"]["title"] = {"text": "this case: votes"}
    return figure


def draw_cross_2d(
    panels: Sequence[Panel], names: Sequence[str], units: Sequence[float] | None, votes: Trace | None
) -> Figure:
    figure, colour = draw_sets(panels, names, units=units, as_axes=True), panels[1].colour
    if votes is not None:
        place = {"xaxis": "x2", "yaxis": "y2", "name": "cross set", "hoverinfo": "skip"}
        style = {"fillcolor": theme.faded(colour, 0.18), "line": {"color": colour, "width": 2}}
        figure["data"].insert(0, votes | place | style)
    return figure
