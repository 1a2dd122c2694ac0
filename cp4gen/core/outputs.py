"""What the outputs' names say that they are: places, lead times, or places at lead times."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats
from cp4gen.core.lead import Lead
from cp4gen.core.names import plain

_AS_NAMED = Lead()  # no unit but what the names show
_LONGITUDE = re.compile(r"(?<![a-z])(longitude|long|lon|lng)(?![a-z])")
_LATITUDE = re.compile(r"(?<![a-z])(latitude|lat)(?![a-z])")


class Track(NamedTuple):
    """Outputs that are a place at several lead times: (longitude, latitude) positions, earliest first."""

    places: list[tuple[int, int]]
    labels: list[str]


def places_in(names: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of each longitude and latitude whose names are otherwise the same.

    >>> places_in(["dropoffLat", "fare", "dropoffLon"])
    [(2, 0)]
    """
    lons, lats = (
        {pattern.sub("#", plain(name)): j for j, name in enumerate(names) if pattern.search(plain(name))}
        for pattern in (_LONGITUDE, _LATITUDE)
    )
    # A unit may follow, as in lon (°E) and lat (°N).
    lons, lats = ({re.sub(r"\W*[(\[].*", "", key): j for key, j in each.items()} for each in (lons, lats))
    return [(j, lats[key]) for key, j in lons.items() if key in lats and j != lats[key]]


def track_of(names: Sequence[str], lead: Lead = _AS_NAMED) -> Track | None:
    """None unless every output is a longitude or latitude, at two or more lead times."""
    places = places_in(names)
    leads = lead.fan([names[lon] for lon, _ in places]) if 2 * len(places) == len(names) else None
    if leads is None:
        return None
    order = np.argsort(leads.times)
    return Track([places[i] for i in order], [leads.labels[i] for i in order])


def is_joint(names: Sequence[str], lead: Lead = _AS_NAMED) -> bool:
    """Whether one picture, a fan or tracks, shows all these outputs."""
    return bool(lead.fan(names) or track_of(names, lead))


def usual_outputs(names: Sequence[str], lead: Lead = _AS_NAMED) -> list[int]:
    """The outputs to draw where nobody has chosen: all that fit one picture, or else a place or two others.

    >>> usual_outputs(["lat", "lon"]), usual_outputs(["h0", "h1", "h2", "h3"]), usual_outputs(list("abcd"))
    ([1, 0], [0, 1, 2, 3], [0, 1])
    """
    places = places_in(names)
    if is_joint(names, lead) or len(names) in (1, 3):
        return list(range(len(names)))
    return list(places[0]) if places else [0, 1]


def are_degrees(points: Floats) -> bool:
    """Whether points (…, 2) can be longitudes and latitudes. A few stray members may pass a pole."""
    known = np.abs(points[np.isfinite(points).all(axis=-1)])
    return bool(known.size) and bool((np.median(known, axis=0) <= [360, 90]).all())
