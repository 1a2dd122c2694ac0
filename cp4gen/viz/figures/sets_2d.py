"""Filled ellipses under their union's outline."""

from collections.abc import Sequence

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import limit_lines, widened
from cp4gen.viz.figures.marks import Chart, area, in_a_row, suffix
from cp4gen.viz.figures.panel import Panel, analogue_traces, point_traces
from cp4gen.viz.figures.theme import Figure, Part, Trace


def plane(panel: Panel, axes: list[Part], ranges: Floats) -> Chart:
    traces = analogue_traces(panel, "xy") + set_traces(panel, ranges) + point_traces(panel, "xy", (7, 15))
    return Chart(traces, axes[0], axes[1], shapes=limit_lines(panel.picture, "xy"))


def on_shared_axes(charts: Sequence[Chart], units: Floats | None) -> Figure:
    """One of each of the `units` is drawn equally long."""
    figure = in_a_row(charts)
    if units is not None:
        figure["layout"]["yaxis"] |= {"scaleanchor": "x", "scaleratio": float(units[0] / units[1])}
    for s in map(suffix, range(1, len(charts))):
        figure["layout"][f"xaxis{s}"]["matches"] = "x"
        figure["layout"][f"yaxis{s}"] |= {"matches": "y", "showticklabels": False, "title": {}}
    return figure


def set_traces(panel: Panel, ranges: Floats, by_piece: bool = True) -> list[Trace]:
    """The pieces, in their own colours or all in one trace, and then their outline."""
    picture = panel.picture
    many = len(picture.slots) > 60
    angles = np.linspace(0, 2 * np.pi, 25 if many else 73)
    rims = picture.surfaces(np.column_stack([np.cos(angles), np.sin(angles)]))
    groups = panel.by_colour(picture.slots) if by_piece else [(panel.colour, picture.slots >= 0)]
    pieces = []
    for colour, chosen in groups:
        x, y = rims[chosen, 0], rims[chosen, 1]
        pieces.append(area(x, y, theme.faded(colour, 0.18), theme.faded(colour, 0.45), 0 if many else 0.8))
    x, y = picture.outline.T
    if picture.is_whole:
        across, up = np.clip(widened(ranges, 49.5), *picture.bounds.T[..., None])
        x, y = across[[0, 1, 1, 0]], up[[0, 0, 1, 1]]
    fill = "toself" if picture.is_box or picture.is_whole or picture.contour else "none"
    outline = area(x, y, theme.faded(panel.colour, 0.18), panel.colour, 2)
    return [*pieces, outline | {"name": "outline", "fill": fill}]
