"""Axes: on a log scale, or in the data's units over a set drawn in working units.

A few huge values must not flatten a chart, so an axis can stop short of them and say so.
"""

import math
from collections.abc import Sequence

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.geometry.pictures import Picture
from cp4gen.core.sets.transforms import TRANSFORMS, to_data, to_working
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.marks import spanning
from cp4gen.viz.figures.theme import Part, Trace

_TICKS, _GAP = 7, 8
# The ticks in each power of ten, for an axis whose ends differ by less than a ratio.
_LOG_STEPS = (5, (1, 1.5, 2, 3, 5, 7)), (60, (1, 2, 5)), (600, (1, 3)), (math.inf, (1,))


def output_axis(name: str, transform: str | None, ends: Floats) -> Part:
    """An axis that spans `ends`, in working units."""
    axis: Part = {"title": {"text": theme.escaped(name)}, "range": ends.tolist()}
    if transform is None:
        return axis
    axis["title"]["text"] += f", {TRANSFORMS[transform].word} axis"
    # Each tick is the roundest value within a part of the axis.
    edges = np.linspace(max(ends[0], 0), min(max(ends[1], 0), 700), _TICKS + 1)
    low, high = to_data(edges[:-1, None] + np.outer(np.diff(edges), [0, 0.6]), [transform] * 2).T
    values = np.unique([_roundest(a, b) for a, b in zip(low, high, strict=True)])
    places = to_working(values[:, None], [transform])[:, 0]
    return axis | {"tickvals": places.tolist(), "ticktext": [f"{value:,.6g}" for value in values]}


def hover(points: Floats, transforms: Sequence[str | None], letters: str) -> Trace:
    """For points (count, outputs) on the axes `letters`."""
    if not any(transforms):
        return {"hovertemplate": ", ".join(f"%{{{letter}:.4~g}}" for letter in letters)}
    texts = [", ".join(f"{value:.4g}" for value in row) for row in to_data(points, transforms)]
    return {"hovertext": texts, "hovertemplate": "%{hovertext}"}


def limit_lines(picture: Picture, letters: str) -> list[Part]:
    """A dotted line at each limit of the outputs that lie along the axes `letters`."""
    return [
        spanning(letter, limit, theme.MUTED, 1.2, dash="dot")
        for letter, limits in zip(letters, [] if picture.limits is None else picture.limits, strict=False)
        for limit in limits[np.isfinite(limits)].tolist()
    ]


def _roundest(low: float, high: float) -> float:
    if low <= 0 or not low < high < math.inf:
        return max(low, 0)
    steps = (
        each * 10.0**power for power in range(math.ceil(math.log10(high)), -320, -1) for each in (5, 2, 1)
    )
    return next(value for step in steps if (value := math.ceil(low / step) * step) <= high)


def ceiling_of(values: Floats) -> float:
    """The largest value to draw. Up to an eighth may lie above, if a gap wider than the rest parts them.

    >>> ceiling_of(np.array([1, 2, 3, 4e5])), ceiling_of(np.array([1, 10, 100, 1e3]))
    (3.0, inf)
    """
    ordered = np.sort(values[np.isfinite(values) & (values > 0)])
    for count in range(max(1, len(ordered) // 8) if len(ordered) > 3 else 0, 0, -1):
        top = ordered[-count - 1]
        if ordered[-count] > top * max(_GAP, (top / ordered[0]) ** 0.75):
            return float(top)
    return np.inf


def flags(ks: Floats, values: Floats, colour: str, places: Floats) -> list[Part]:
    """Notes at the top of a chart, at `places` along its x axis. The highest has words."""
    return [
        {"name": "outlier", "xref": "x", "yref": "y domain", "x": float(place), "y": 1}
        | {"yanchor": "top", "font": {"size": 11, "color": colour}, "text": "▲"}
        | ({"text": f"▲<br>{theme.number(value)}<br>K = {k:g}"} if value == values.max() else {})
        | {"bgcolor": theme.PAPER, "hovertext": f"K = {k:g}: {theme.number(value)}"}
        for k, value, place in zip(ks, values, places, strict=True)
    ]


def log_ticks(low: float, high: float) -> Part:
    """A few round ticks for a log axis, written as the other numbers are."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = next(steps for ratio, steps in _LOG_STEPS if high < ratio * low)
    ticks = [float(f"{step}e{power}") for power in powers[:: 1 + len(powers) // 8] for step in steps]
    texts = [f"{t:,g}" if 1e-3 <= t < 1e6 else theme.number(t).replace(".00", "") for t in ticks]
    return {"tickvals": ticks, "ticktext": texts}


def log_axis(low: float, high: float) -> Part:
    return {"type": "log", "range": np.log10([low, high]).tolist()} | log_ticks(low, high)


def widened(ends: Floats, share: float) -> Floats:
    """Ranges (…, 2) with this share of their length added on each side."""
    return np.asarray(ends + share * np.ptp(ends, axis=-1, keepdims=True) * [-1, 1])


def padded(values: Floats, share: float, otherwise: Floats | None = None) -> Floats:
    """The finite values' range with a margin. Where they have none, `otherwise`, or 1 each way."""
    known = values[np.isfinite(values)]
    if known.size and np.ptp(known):
        return widened(np.array([known.min(), known.max()]), share)
    return known[:1].sum() + np.array([-1.0, 1.0]) if otherwise is None else otherwise


def round_below(most: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is at most this."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(each * power for each in (1, 2, 5) if each * power <= most * (1 + 1e-9))
