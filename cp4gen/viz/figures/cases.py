"""All the cases as dots, to click one: on a map where they have a place, and otherwise by their members."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Bools, Floats, Ints, spaced
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.outputs import are_degrees, is_joint, places_in
from cp4gen.core.sets.transforms import Transforms, to_working
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.axes import output_axis, padded
from cp4gen.viz.figures.backdrop import backdrop, degree_units
from cp4gen.viz.figures.maps import DEGREES
from cp4gen.viz.figures.marks import STILL
from cp4gen.viz.figures.theme import Figure

MOST_DOTS = 2500


class Spread(NamedTuple):
    """Where each case's dot goes, and the two axes. `view` is the range of degrees, if they make a map."""

    x: np.ndarray
    y: Floats
    axes: tuple[dict[str, Any], dict[str, Any]]
    view: Floats | None = None


def spread_of(data: Forecasts, transforms: Transforms) -> Spread:
    """By where cases start or end; else by date and members' mean; else by two means, or mean and spread."""
    members = to_working(data.ensembles, transforms)
    means, features = np.nanmean(members, axis=1), data.features
    named = [f"members' mean of {name}" for name in data.outputs]
    places = [
        *((features.to_numpy(), list(features.columns), pair) for pair in places_in(list(features.columns))),
        *((means, named, pair) for pair in places_in(data.outputs) if not any(transforms)),
    ]
    for values, names, (i, j) in places:
        if are_degrees(values[:, [i, j]]):
            view = np.array([padded(values[:, i], 0.06), padded(values[:, j], 0.06)])
            across, up = (output_axis(names[k], None, ends) for k, ends in zip((i, j), view, strict=True))
            units = degree_units(view)
            up |= {"scaleanchor": "x", "scaleratio": float(units[0] / units[1])}
            return Spread(values[:, i], values[:, j], (across | DEGREES, up | DEGREES), view)
    first = output_axis(named[0], transforms[0], padded(means[:, 0], 0.06))
    for name in list(data.dates):
        if name in data.labels:
            dates = pd.to_datetime(data.labels[name], format="ISO8601", errors="coerce", utc=True)
            when = {"title": {"text": theme.escaped(name)}, "type": "date"}
            return Spread(dates.dt.strftime("%Y-%m-%d %H:%M").to_numpy(), means[:, 0], (when, first))
    if len(named) > 1 and not is_joint(data.outputs, data.lead):
        second = output_axis(named[1], transforms[1], padded(means[:, 1], 0.06))
        return Spread(means[:, 0], means[:, 1], (first, second))
    spreads = np.nanstd(members[:, :, 0], axis=1)
    return Spread(means[:, 0], spreads, (first, output_axis("members' spread", None, padded(spreads, 0.06))))


def draw_cases(spread: Spread, order: Ints, covered: Bools, wanted: Bools, case: int) -> Figure:
    """Case i is row `order[i]` of the data, and its dot carries i + 1. The first are the test cases.

    Only the `wanted` cases stand out, and `case` is ringed.
    """
    numbers = np.arange(len(order))
    kinds = np.where(wanted, np.append(np.where(covered, 2, 3), np.ones(len(order) - len(covered))), 0)
    looks = [
        ("", {"size": 3, "color": theme.MUTED, "opacity": 0.25}),
        ("not a test case" if len(covered) else "case", {"size": 5, "color": theme.MUTED, "opacity": 0.6}),
        ("covered", {"size": 6, "color": theme.COVERED, "symbol": theme.COVERED_SYMBOL, "opacity": 0.75}),
        ("missed", {"size": 7, "color": theme.MISSED, "symbol": theme.MISSED_SYMBOL}),
        ("shown", {"size": 15, "color": theme.INK, "symbol": "circle-open", "line": {"width": 2}}),
    ]
    groups = [*(numbers[kinds == kind] for kind in range(4)), numbers[[case]]]
    traces = []
    for (name, marker), group in zip(looks, groups, strict=True):
        drawn = group[spaced(len(group), MOST_DOTS // 2)]
        rows, some = order[drawn], f" ({len(drawn):,} of {len(group):,})" if len(drawn) < len(group) else ""
        told = {"customdata": (drawn + 1).tolist(), "hovertemplate": "case %{customdata}<extra></extra>"}
        named = {"type": "scatter", "mode": "markers", "name": name + some, "showlegend": bool(name)}
        traces.append(named | told | {"x": spread.x[rows].tolist(), "y": spread.y[rows], "marker": marker})
    behind = {} if spread.view is None else backdrop(spread.view, None)
    return theme.figure(
        [trace | {"showlegend": False} for trace in behind.pop("data", [])] + traces,
        xaxis=spread.axes[0],
        yaxis=spread.axes[1],
        showlegend=True,
        legend=STILL,
        **behind,
    )
