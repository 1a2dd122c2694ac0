"""Any methods' sets for one case, side by side on shared axes."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.pictures import Picture
from cp4gen.core.lead import Lead, Leads
from cp4gen.core.outputs import Track, track_of
from cp4gen.viz.figures.axes import output_axis
from cp4gen.viz.figures.fan import draw_fan
from cp4gen.viz.figures.maps import Surroundings, draw_map, draw_tracks, is_map, map_window
from cp4gen.viz.figures.marks import domain
from cp4gen.viz.figures.panel import Panel, captions, window
from cp4gen.viz.figures.sets_1d import Along, draw_1d
from cp4gen.viz.figures.sets_2d import on_shared_axes, plane
from cp4gen.viz.figures.sets_3d import draw_3d
from cp4gen.viz.figures.theme import Figure

# Outputs whose ranges differ by more than this are taken not to share a unit.
_SAME_UNIT = 6
PROJECTIONS = "Projections of one joint set"


def draw_sets(
    panels: Sequence[Panel],
    names: Sequence[str],
    *,
    units: Sequence[float] | None = None,
    along: Along | None = None,
    ranges: Floats | None = None,
    around: Surroundings | None = None,
    as_axes: bool = False,
) -> Figure:
    """`names` label the outputs shown. One of each output's `units` is drawn equally long.

    In 1-d, `along` adds the panels' bands. `ranges` (outputs, 2) fixes the axes, except a fan's or tracks'.
    A longitude and latitude make a map, with what is `around` the case. A whole set of lead times makes a fan
    or tracks, unless it is wanted `as_axes`.
    """
    pictures, around = [panel.picture for panel in panels], around or Surroundings()
    path = None if as_axes else path_of(names, pictures[0], around.lead)
    if path:
        panels = [panel._replace(picture=_as_projections(panel.picture)) for panel in panels]
    mapped = is_map(names, pictures[0])
    if isinstance(path, Leads):
        figure = draw_fan(panels, path)
    elif path:
        figure = draw_tracks(panels, path, around)
    else:
        if ranges is None:
            ranges = map_window([pictures], around.start) if mapped else window(pictures)
        axes = [output_axis(*each) for each in zip(names, pictures[0].transforms, ranges, strict=True)]
        if mapped:
            figure = draw_map(panels, axes, ranges, around)
        elif len(names) == 1:
            figure = draw_1d(panels, names[0], ranges[0], along)
        elif len(names) == 2:
            figure = on_shared_axes([plane(panel, axes, ranges) for panel in panels], _units(ranges, units))
        else:
            figure = draw_3d(panels, axes, ranges, _units(ranges, units))
    notes = [note for i, panel in enumerate(panels) for note in captions(panel, *domain(i, len(panels)))]
    figure["layout"] |= {"annotations": notes + figure["layout"]["annotations"], "showlegend": False}
    return figure


def path_of(names: Sequence[str], picture: Picture, lead: Lead) -> Leads | Track | None:
    """The lead times of a fan or of tracks, if the picture, whose outputs have these names, has them all."""
    return lead.fan(names) or track_of(names, lead) if len(names) == picture.dimensions else None


def _units(ranges: Floats, given: Sequence[float] | None) -> Floats:
    if given is not None:
        return np.asarray(given, dtype=float)
    spans: Floats = np.ptp(ranges, axis=1)
    return spans if spans.max() > _SAME_UNIT * spans.min() else np.ones(len(spans))


def _as_projections(picture: Picture) -> Picture:
    """Says that these are projections, and why an outcome that lies in them all can still be a miss."""
    remarks = [PROJECTIONS]
    if picture.outcome is not None and not picture.covered:
        ends = picture.piece_bounds()
        if ((ends[..., 0] <= picture.outcome) & (picture.outcome <= ends[..., 1])).any(axis=0).all():
            remarks.append("Each value is in range, but not all together")
    return dataclasses.replace(picture, remarks=(*remarks, *picture.remarks))
