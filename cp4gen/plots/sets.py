"""Any methods' sets for one case, side by side on shared axes."""

from collections.abc import Sequence

import numpy as np

from cp4gen._arrays import Floats
from cp4gen.plots.bands import Along
from cp4gen.plots.panel import Panel, captions, domain, window
from cp4gen.plots.sets_1d import draw_1d
from cp4gen.plots.sets_2d import draw_2d
from cp4gen.plots.sets_3d import draw_3d
from cp4gen.plots.theme import Figure
from cp4gen.plots.units import output_axis

# Outputs whose ranges differ by more than this are taken not to share a unit.
_SAME_UNIT = 6


def narrowed(figure: Figure, width: float) -> Figure:
    """Move a drawing of sets into the left `width` of its figure, to make room for charts."""
    for name, part in figure["layout"].items():
        if name.startswith("scene"):
            part["domain"]["x"] = [width * end for end in part["domain"]["x"]]
        elif name.startswith("xaxis"):
            part["domain"] = [width * end for end in part["domain"]]
    for note in figure["layout"]["annotations"]:
        if note["xref"] == "paper":
            note["x"] *= width
    return figure


def draw_sets(
    panels: Sequence[Panel],
    names: Sequence[str],
    *,
    units: Sequence[float] | None = None,
    along: Along | None = None,
    ranges: Floats | None = None,
) -> Figure:
    """`names` label the outputs shown. One of each output's `units` is drawn equally long.

    In 1-d, `along` adds the panels' bands. `ranges` (outputs, 2) fixes the axes.
    """
    ranges = window([panel.picture for panel in panels]) if ranges is None else ranges
    spans, transforms = np.ptp(ranges, axis=1), panels[0].picture.transforms
    axes = [output_axis(*each) for each in zip(names, transforms, ranges, strict=True)]
    sizes = np.ones(len(spans)) if units is None else np.asarray(units, dtype=float)
    if units is None and spans.max() > _SAME_UNIT * spans.min():
        sizes = spans
    if len(axes) == 1:
        figure = draw_1d(panels, names[0], ranges[0], along)
    else:
        figure = (draw_2d if len(axes) == 2 else draw_3d)(panels, axes, ranges, sizes)
    notes = [note for i, panel in enumerate(panels) for note in captions(panel, *domain(i, len(panels)))]
    figure["layout"]["annotations"] = notes + figure["layout"].get("annotations", [])
    figure["layout"]["showlegend"] = False
    return figure
