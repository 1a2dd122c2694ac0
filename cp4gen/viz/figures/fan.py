"""One quantity at several lead times: each piece's projections as a band, in the data's own units."""

from collections.abc import Sequence

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.pictures import Picture
from cp4gen.core.lead import Leads
from cp4gen.core.sets.ends import merged
from cp4gen.core.sets.transforms import to_data
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import widened
from cp4gen.viz.figures.marks import Chart, area, line
from cp4gen.viz.figures.panel import Panel, member_paths, outcome_trace
from cp4gen.viz.figures.sets_2d import on_shared_axes
from cp4gen.viz.figures.theme import Figure, Part, Trace

_MOST_TICKS, _MOST_OUTLINED = 8, 12
# The axis widens to hold the sets in steps of this factor, up to this many of them.
_STEP, _MOST_STEPS = 1.25, 10


def _window(pictures: Sequence[Picture]) -> Floats:
    """(2,): a range of plain values that holds the members and outcome, and the sets within reason."""
    first = pictures[0]
    points = np.vstack([first.members, first.outcomes])
    values = to_data(points, first.transforms)
    ends = np.concatenate([to_data(each.bounds, each.transforms, 0) for each in pictures])
    ends = np.append(ends[np.isfinite(ends)], values)
    span = np.ptp(values) or np.ptp(ends) or max(1, abs(values[0, 0]) / 10)
    beyond = np.array([values.min() - ends.min(), ends.max() - values.max()]) / span
    steps = np.minimum(np.ceil(np.log1p(beyond) / np.log(_STEP)), _MOST_STEPS)
    room = np.where(steps > 0, _STEP**steps - 1, 0)
    low, high = values.min() - span * room[0], values.max() + span * room[1]
    low = max(low, -1 if ends.min() < 0 else 0) if values.min() >= 0 and ends.min() >= -1 else low
    return np.asarray([low, high] + 0.04 * (high - low or span) * np.array([-1, 1]))


def draw_fan(panels: Sequence[Panel], leads: Leads) -> Figure:
    order, ends = np.argsort(leads.times), _window([panel.picture for panel in panels])
    times, labels = np.array(leads.times)[order], [theme.escaped(leads.labels[j]) for j in order]
    ticks = slice(None, None, -(-len(times) // max(2, _MOST_TICKS // len(panels) + 1)))
    across = {
        "title": {"text": leads.axis},
        "range": widened(times[[0, -1]], 0.09).tolist(),
        "tickvals": times[ticks].tolist(),
        "ticktext": labels[ticks],
        "showgrid": False,
    }
    up: Part = {"title": {"text": theme.escaped(leads.quantity or "value")}, "range": ends.tolist()}
    up |= {"tickformat": ",~f"} if 1 < np.ptp(ends) < 1e7 else {}
    up["automargin"] = True
    return on_shared_axes(
        [Chart(_traces(each, order, times, labels, ends), across, up) for each in panels], None
    )


def _traces(panel: Panel, order: np.ndarray, times: Floats, labels: list[str], ends: Floats) -> list[Trace]:
    picture = panel.picture
    far = widened(ends, 50)
    slots = picture.slots if len(picture.slots) or picture.is_empty else np.zeros(1, dtype=np.int64)
    spans = to_data(picture.piece_bounds(), picture.transforms, 1)[:, order]
    drawn = np.clip(spans, *far)
    rims = np.concatenate([drawn[..., 0], drawn[:, ::-1, 1], drawn[:, :1, 0]], axis=1)
    along = np.concatenate([times, times[::-1], times[:1]])
    few, edge = len(times) <= _MOST_OUTLINED, int(len(slots) <= _MOST_OUTLINED)
    bands = [
        area(along, rims[chosen], theme.faded(colour, 0.16), theme.faded(colour, 0.6), edge)
        for colour, chosen in panel.by_colour(slots)
    ]
    ranges, counts = merged(spans.swapaxes(0, 1))
    at = np.repeat(np.arange(len(times)), counts)
    told = ["{}: {} to {}".format(labels[j], *map(theme.number, ranges[i])) for i, j in enumerate(at)]
    caps = {"symbol": "line-ew", "size": 7, "line": {"color": panel.colour, "width": 2}}
    members = to_data(picture.members, picture.transforms)[:, order]
    outcome = to_data(picture.outcomes, picture.transforms)[:, order].ravel()
    return [
        *(band | {"name": "piece"} for band in bands),
        *member_paths(panel, np.broadcast_to(times, members.shape), members),
        line(times[at, None], ranges.clip(*far), panel.colour, width=2.5 if few else 1, hover="%{text}")
        | {"name": "set", "mode": "lines+markers", "marker": caps, "text": np.repeat(told, 3).tolist()},
        line(times[: len(outcome)], outcome, theme.INK, width=2.2, hover="%{text}: %{y:,.6~r}")
        | outcome_trace(picture, 12 if few else 8)
        | {"mode": "lines+markers", "text": labels},
    ]
