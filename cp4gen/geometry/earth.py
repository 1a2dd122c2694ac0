"""Degrees as kilometres, and the shores that lie behind a map."""

import functools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from cp4gen._app_folder import APP_FOLDER
from cp4gen._arrays import Floats
from cp4gen.geometry.pictures import Picture
from cp4gen.sets.ellipsoids import DISTANCE, Ellipsoids

# WGS 84: the equator's radius in km, and the squared eccentricity.
_RADIUS, _FLATNESS = 6378.137, 0.00669438
# The world's shores are good to a few km, so they would mislead on a closer view than this many degrees.
_CLOSEST_COAST = 1.5
_NEW_YORK = np.array([[-74.3, -73.65], [40.45, 40.95]])


class Shore(NamedTuple):
    """An island's outline (points, 2), and its name if it has one."""

    points: Floats
    name: str


def km_a_degree(latitude: Floats | float) -> Floats:
    """(…, 2): the length of a degree of longitude, and of latitude.

    >>> km_a_degree(45).round(2)
    array([ 78.85, 111.13])
    """
    angle = np.radians(np.clip(latitude, -90, 90))
    bulge = 1 - _FLATNESS * np.sin(angle) ** 2
    radii = np.stack([np.cos(angle) / bulge**0.5, (1 - _FLATNESS) / bulge**1.5], axis=-1)
    return np.asarray(math.radians(_RADIUS) * radii)


def square_km(picture: Picture) -> float:
    """The area of a set of longitudes and latitudes. A degree's size is averaged over the pieces."""
    if picture.is_empty or picture.is_whole:
        return 0.0 if picture.is_empty else np.inf
    steps = np.linspace(-1, 1, 41)[1::2]
    if len(picture.slots):
        limits, axes = picture.limits, picture.axes[None]
        pieces = Ellipsoids(picture.centres[None], axes, np.zeros(axes.shape[:2]), DISTANCE, limits=limits)
        degrees = float(pieces.at(1).volume()[0]) if axes.any() else 0.0
        latitudes = picture.centres[:, 1:] + np.linalg.norm(picture.axes[:, 1], axis=1)[:, None] * steps
        weights = np.linalg.det(picture.axes)[:, None] * np.sqrt(1 - steps**2)
    else:
        degrees = float(np.ptp(picture.bounds, axis=1).prod())
        latitudes, weights = picture.bounds[1].mean() + np.ptp(picture.bounds[1]) / 2 * steps, 1 + 0 * steps
    sizes = km_a_degree(np.clip(latitudes, *picture.bounds[1])).prod(axis=-1)
    return degrees * float(np.average(sizes, weights=weights)) if degrees else 0.0


def shores_within(box: Floats, view: Floats) -> list[Shore]:
    """The shores that suit the `view`, cut to the larger `box`. Both are (2, 2), as ranges of degrees."""
    if np.ptp(view, axis=1).max() >= _CLOSEST_COAST:
        name, turns = "world", [-360, 0, 360, 720]
    elif ((_NEW_YORK[:, 0] < view.mean(axis=1)) & (view.mean(axis=1) < _NEW_YORK[:, 1])).all():
        name, turns = "new_york", [0]
    else:
        return []
    shores, low, high = _shores(name)
    return [
        Shore(np.clip(shores[i].points + shift, *box.T), shores[i].name)
        for shift in np.outer(turns, [1, 0])
        for i in np.flatnonzero(((low + shift < box[:, 1]) & (high + shift > box[:, 0])).all(axis=1))
    ]


@functools.cache
def borough_centres() -> dict[str, Floats]:
    """Where to write each of New York's boroughs: at the centroid of its largest island."""
    found: dict[str, tuple[float, Floats]] = {}
    for points, name in _shores("new_york")[0]:
        here, after = points[:-1] - points[0], points[1:] - points[0]
        areas = here[:, 0] * after[:, 1] - here[:, 1] * after[:, 0]
        if abs(areas.sum()) > found.get(name, (0,))[0]:
            found[name] = abs(areas.sum()), points[0] + areas @ (here + after) / (3 * areas.sum())
    return {name: centre for name, (_, centre) in found.items()}


@functools.cache
def _shores(name: str) -> tuple[list[Shore], Floats, Floats]:
    """With each one's lowest and highest corner."""
    table = pd.read_csv(APP_FOLDER / "sample_data" / "maps" / f"{name}.csv.gz")
    points, starts = table[["lon", "lat"]].to_numpy(), np.unique(table["ring"], return_index=True)[1]
    names = table["name"].iloc[starts].replace("land", "")
    shores = [Shore(*each) for each in zip(np.split(points, starts[1:]), names, strict=True)]
    return shores, np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
