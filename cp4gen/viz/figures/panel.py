"""What every drawing of a set has in common: its panel, marks, captions and window."""

from typing import Any, NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats, Ints, spaced
from cp4gen.core.geometry.pictures import Bands, Picture
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import hover
from cp4gen.viz.figures.marks import heading, line, outcome_dots
from cp4gen.viz.figures.theme import Figure, Trace

EMPTY = "The set is empty: no point scores within the threshold"
_MOST_PATHS, _LINE = 200, 17


class Panel(NamedTuple):
    """One method's set. `name` picks the colour and `title`, which may hold HTML, heads the panel."""

    picture: Picture
    name: str
    title: str = ""
    bands: Bands | None = None
    analogues: Floats | None = None

    @property
    def colour(self) -> str:
        return theme.method_colour(self.name)

    def by_colour(self, slots: Ints) -> list[tuple[str, np.ndarray]]:
        """Each colour with a mask of the slots that take it. The list's length does not depend on K."""
        if self.picture.clusters is None:
            return [(self.colour, np.ones(len(slots), dtype=bool))]
        palette = theme.CLUSTER_COLOURS
        return [(colour, slots % len(palette) == i) for i, colour in enumerate(palette)]


def _member_marker(panel: Panel, size: float) -> dict[str, Any]:
    clusters, palette = panel.picture.clusters, theme.CLUSTER_COLOURS
    colour = panel.colour if clusters is None else [palette[c % len(palette)] for c in clusters.tolist()]
    if len(panel.picture.members) > 100:  # a crowd must not hide the set
        return {"size": 0.45 * size, "color": colour, "opacity": 0.6}
    return {"size": size, "color": colour, "line": {"width": 0.6, "color": theme.PAPER}}


def outcome_trace(picture: Picture, size: float) -> Trace:
    """The outcome's marker and label, without its position."""
    marker = outcome_dots([], [], picture.covered, "", size)["marker"]
    marker["line"] = {"width": 1.5, "color": theme.PAPER}
    return {
        "mode": "markers",
        "name": f"outcome, {'covered' if picture.covered else 'missed'}",
        "marker": marker,
    }


def point_traces(panel: Panel, letters: str, sizes: tuple[float, float]) -> list[Trace]:
    """The members and then the outcome, with their outputs along the axes `letters`."""
    picture = panel.picture
    members = {"mode": "markers", "name": "member", "marker": _member_marker(panel, sizes[0])}
    marks = (members, picture.members), (outcome_trace(picture, sizes[1]), picture.outcomes)
    return [
        looks | hover(points, picture.transforms, letters) | placed(points, letters)
        for looks, points in marks
    ]


def analogue_traces(panel: Panel, letters: str, size: float = 3.5) -> list[Trace]:
    marker = {"size": size, "color": panel.colour, "opacity": 0.3}
    looks = {"mode": "markers", "name": "analogues", "marker": marker, "hoverinfo": "skip"}
    return [] if panel.analogues is None else [looks | placed(panel.analogues, letters)]


def placed(points: np.ndarray, letters: str) -> Trace:
    """Points (count, outputs) along the axes `letters`."""
    return dict(zip(letters, np.ascontiguousarray(points.T), strict=True))


def whole_space(picture: Picture) -> str:
    return "The set is the whole space" + ("" if picture.limits is None else ", within the limits")


def captions(panel: Panel, left: float, right: float) -> list[dict[str, Any]]:
    """The title and verdict above a panel, and any remark inside it."""
    picture = panel.picture
    verdict = ""
    if picture.outcome is not None:
        colour, words = (theme.COVERED, "◆ covered") if picture.covered else (theme.MISSED, "✖ missed")
        verdict = f'outcome <span style="color:{colour}"><b>{words}</b></span>'
    remarks = list(picture.remarks)
    if picture.is_whole:
        remarks.append(whole_space(picture))
    elif picture.is_empty:
        remarks.append(EMPTY)
    elif not np.ptp(picture.bounds, axis=1).any():
        remarks.append("The set is a single point")
    if panel.bands is not None and len(panel.bands.x) < panel.bands.of:
        remarks.append(f"{len(panel.bands.x):,} of {panel.bands.of:,} cases drawn")
    above, told = heading("", x=left) | {"yshift": 2}, "<br>".join(remarks)
    note = {"yanchor": "top", "yshift": 0, "align": "left", "font": {"size": 12}, "bgcolor": theme.PAPER}
    return [
        above | {"text": panel.title, "visible": bool(panel.title)},
        above | {"x": right, "xanchor": "right", "text": verdict, "visible": bool(verdict)},
        above | note | {"text": told, "visible": bool(told)},
    ]


def window(pictures: list[Picture], snug: bool = False) -> Floats:
    """(outputs, 2): shared ranges round the members and outcome.

    They widen in steps to hold the sets, so small changes of K or alpha leave the axes still. The steps
    are finer, and taken on each side apart, where the view is `snug`; in 3-d it always is.
    """
    first = pictures[0]
    snug = snug or len(first.bounds) == 3
    margin, step = (1.08, 1.12) if snug else (1.4, 1.25)
    points = np.vstack([first.members, first.outcomes])
    middle, half = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2
    ends = np.concatenate([picture.bounds for picture in pictures], axis=1)
    away = np.where(np.isfinite(ends), ends - middle[:, None], 0)
    reach = np.column_stack([-away.min(axis=1), away.max(axis=1)])
    reach = reach if snug else reach.max(axis=1, keepdims=True)
    # Where the members hardly vary the sets give the scale; otherwise they may widen it only so far.
    least = np.where(np.isfinite(ends), np.abs(ends - middle[:, None]), np.inf)
    least = np.nan_to_num(least.reshape(len(half), -1, 2).max(axis=2).min(axis=1), posinf=0)
    half = np.where(half > least / 6, half, least)
    half = np.where(half > 0, half, np.maximum(1, np.abs(middle) / 10))
    steps = np.ceil(np.log(np.clip(1.02 * reach / half[:, None] / margin, 1, 5)) / np.log(step))
    ranges = middle[:, None] + half[:, None] * margin * step**steps * [-1, 1]
    if first.limits is not None:  # nothing but stray members lies beyond the limits
        low, high = first.limits.T
        room = np.column_stack([np.minimum(low, points.min(axis=0)), np.maximum(high, points.max(axis=0))])
        ranges = np.clip(ranges, *(room + 0.06 * np.ptp(ranges, axis=1)[:, None] * [-1, 1]).T[..., None])
    return np.asarray(ranges)


def member_paths(panel: Panel, x: Floats, y: Floats) -> list[Trace]:
    """Lines through x and y (members, points), each in its piece's colour."""
    clusters = panel.picture.clusters
    drawn = spaced(len(x), _MOST_PATHS)
    slots = np.zeros(len(drawn), dtype=np.int64) if clusters is None else clusters[drawn]
    opacity = 0.7 if len(drawn) <= 40 else 0.45
    return [
        line(x[drawn[chosen]], y[drawn[chosen]], theme.faded(colour, opacity), width=0.9) | {"name": "member"}
        for colour, chosen in panel.by_colour(slots)
    ]


def stack_captions(figure: Figure) -> Figure:
    """Put each panel's two-line title above its verdict: narrow panels have no room for them in a row."""
    layout = figure["layout"]
    above = [
        note for note in layout["annotations"] if note["yref"] == "paper" and note["yanchor"] == "bottom"
    ]
    for title, verdict in zip(above[::2], above[1::2], strict=True):
        title |= {"align": "left", "yshift": title["yshift"] + _LINE}
        verdict |= {"x": title["x"], "xanchor": "left"}
    layout["margin"] = layout.get("margin", {}) | {"t": 3 * _LINE + 10}
    return figure
