"""Densities or scores, the threshold that cuts them, and the intervals; beside them, every case's set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.pictures import Bands, Profile
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import hover, limit_lines, output_axis, padded, round_below, widened
from cp4gen.viz.figures.marks import DASH, Chart, area, domain, in_a_row, line, outcome_dots, suffix
from cp4gen.viz.figures.panel import Panel, analogue_traces, point_traces
from cp4gen.viz.figures.theme import Figure, Part, Trace

_BANDS_SHARE = 0.62
# The browser redraws the parts that are named "live".
_THRESHOLD: Part = {"name": "live", "text": "threshold", "font": {"size": 11}, "bgcolor": theme.PAPER}


class Along(NamedTuple):
    """The bands' axis: its name, and where on it the case shown lies."""

    name: str
    here: float


def draw_1d(panels: Sequence[Panel], name: str, ends: Floats, along: Along | None) -> Figure:
    """With bands, the case is drawn on its side, so that both share the output's axis."""
    if along and panels[0].bands:  # the outcomes' range, which no setting moves
        ends = padded(np.append(panels[0].bands.outcomes, panels[0].picture.members), 0.14, ends)
    figure = in_a_row([_case(panel, name, ends, upright=bool(along)) for panel in panels])
    layout = figure["layout"]
    for i, panel in enumerate(panels):
        s, (left, right) = suffix(i), domain(i, len(panels))
        across, up = layout[f"xaxis{s}"], layout[f"yaxis{s}"]
        if i and along:
            up["matches"] = "y"
        elif i:
            across |= {"matches": "x", "domain": [left + 0.03, right]}
        if along and panel.bands:
            b, cut = suffix(len(panels) + i), left + _BANDS_SHARE * (right - left)
            missed, shapes = _band_marks(panel.bands, panel.colour, along, ends)
            if any(transforms := panel.picture.transforms):
                missed |= hover(missed["y"][:, None], transforms, "y")
            figure["data"].append(missed | {"xaxis": f"x{b}", "yaxis": f"y{s}"})
            layout["shapes"] += [shape | {"xref": f"x{b}", "yref": f"y{s}"} for shape in shapes]
            layout[f"xaxis{b}"] = {
                "domain": [left, cut],
                "range": padded(panel.bands.x, 0.04, along.here + np.array([-1, 1])).tolist(),
                "anchor": f"y{s}",
                "title": {"text": f"all test cases, by {theme.escaped(along.name)}"},
            } | ({"matches": f"x{suffix(len(panels))}"} if i else {})
            named = {"text": f"this case: {across['title']['text']}"}
            ticks = across["tickvals"][:: 2 if len(panels) > 2 else 1]
            across |= {"domain": [cut + 0.008, right], "title": named, "tickvals": ticks, "tickangle": 0}
            up |= {"anchor": f"x{b}"} | ({"title": {}, "showticklabels": False} if i else {})
    return figure


def _case(panel: Panel, name: str, ends: Floats, upright: bool) -> Chart:
    picture, (value, height) = panel.picture, ("y", "x") if upright else ("x", "y")
    profile = picture.profile or Profile(np.empty((0, 2)), np.empty((0, 2)), np.empty(0, int), np.nan, True)
    base, top = _heights(profile)
    rug, bar, floor = (base - share * (top - base) for share in (0.07, 0.16, 0.23))
    assert picture.intervals is not None
    far = widened(ends, 50)
    intervals = np.nan_to_num(picture.intervals, nan=np.nan, neginf=far[0], posinf=far[1])
    cut = profile.cut if np.isfinite(profile.cut) and not picture.is_whole else None
    bars = line(intervals, [bar, bar], panel.colour, width=7, hover="%{x}")
    lines = [
        area(intervals[:, [0, 1, 1, 0]], [bar, bar, top, top], theme.faded(panel.colour, 0.13)),
        *(
            line(profile.positions[chosen], profile.heights[chosen], colour, width=1.8)
            for colour, chosen in panel.by_colour(profile.slots)
        ),
        line([] if cut is None else far, [cut or 0] * 2, theme.INK, width=1.2, dash=DASH),
        bars | {"name": "set"} | hover(bars["x"][:, None], picture.transforms, value),
    ]
    members, outcome = point_traces(panel, value, (7, 14))
    traces = [each | {height: np.full(len(each[value]), rug)} for each in analogue_traces(panel, value)]
    traces += [trace | {value: trace["x"], height: trace["y"]} for trace in lines]
    traces += [members | {height: np.full(len(picture.members), rug)}, outcome | {height: [bar]}]
    low, high = sorted((base, top))
    step = round_below((high - low) / 2)
    ticks = {"tickvals": step * np.arange(np.ceil(low / step), high / step), "showgrid": False}
    axis = ticks | {"range": [floor, top], "fixedrange": True, "title": {"text": profile.title}}
    axes = {height: axis, value: output_axis(name, picture.transforms[0], ends)}
    note = {height: cut, value: 1, f"{value}ref": f"{value} domain"} | _THRESHOLD
    note |= (
        {"textangle": 90, "xanchor": "left", "yanchor": "top"}
        if upright
        else {"xanchor": "right", "yanchor": "bottom"}
    )
    return Chart(traces, axes["x"], axes["y"], [] if cut is None else [note], limit_lines(picture, value))


def _heights(profile: Profile) -> tuple[float, float]:
    """The axis from the base to the top. Scores run downwards, so that likely values stand high."""
    if not profile.heights.size:
        return 0.0, 1.0
    if profile.is_density:
        peaks = profile.heights.max(axis=1)
        # A lone member's spike would flatten the rest, so it runs off the top.
        tallest = peaks[peaks <= 8 * np.sort(peaks)[(len(peaks) - 1) // 2]].max()
        return 0.0, 1.1 * max(float(tallest), profile.cut)
    best = float(profile.heights.min())
    depth = abs(profile.cut - best) if np.isfinite(profile.cut) else 0
    depth = depth or float(np.ptp(profile.heights)) / 8 or 1
    base = max(best, profile.cut if np.isfinite(profile.cut) else best) + depth
    return base, min(best, profile.cut) - 0.15 * depth


def _band_marks(bands: Bands, colour: str, along: Along, ends: Floats) -> tuple[Trace, list[Part]]:
    """The missed outcomes, and shapes for the sets, the covered outcomes and the case shown."""
    reach = widened(ends, 9)
    sets = np.column_stack([bands.intervals[:, 0], np.clip(bands.intervals[:, 1:], *reach)])
    x, y, half = bands.x[bands.covered], bands.outcomes[bands.covered], 0.0025 * np.ptp(ends)
    shapes = [
        _uprights(sets, theme.faded(colour, 0.55), 2),
        _uprights(np.column_stack([x, y - half, y + half]), theme.INK, 1.8),
        _uprights(np.array([[along.here, *reach]]), theme.INK, 1),
    ]
    missed = bands.x[~bands.covered], bands.outcomes[~bands.covered]
    return outcome_dots(*missed, False, "", 6, "%{x:.4~g}, %{y:.4~g}") | {"name": "missed"}, shapes


def _uprights(rows: Floats, colour: str, width: float) -> Part:
    """Rows of (x, low, high) as one path: a trace would make a node of each, and take five times as long."""
    rows = rows[np.isfinite(rows).all(axis=1)]
    path = "M%.10g,%.10gV%.10g" * len(rows) % tuple(rows.ravel().tolist())
    style = {"name": "live", "line": {"color": colour, "width": width}}
    return style | {"type": "path", "path": path, "layer": "between", "visible": bool(path)}
