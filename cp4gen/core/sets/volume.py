"""The volume of unions of ellipsoids in two outputs or more: exact in 2-d, sampled without bias above."""

import functools
import math
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Floats, Ints
from cp4gen.core.kernels.arcs import boundary_arcs
from cp4gen.core.kernels.overlap import POINTS, sample_union
from cp4gen.core.parallel import map_cases
from cp4gen.core.sets.limits import swept_within
from cp4gen.core.sets.protocols import Volumes

TOLERANCE = 0.01
# A bound on the relative standard error of a mean of rough volumes; the true error is about half of it.
MEAN_TOLERANCE = 0.002
_BLOCKS, _PILOT = 2048, 8
_MOST_ROUNDS = _BLOCKS - _PILOT


class Pieces(NamedTuple):
    """Bounded pieces as `Ellipsoids` holds them, with radii (n, K) that are NaN for empty ones."""

    centres: Floats
    factors: Floats
    offsets: Floats
    radii: Floats
    limits: Floats | None = None


def precise_volume(pieces: Pieces, tolerance: float) -> Volumes:
    """Each case's volume, which depends on that case alone."""
    n, slots, d = pieces.centres.shape
    if d == 2:
        area = functools.partial(_area, pieces.limits)
        return Volumes(map_cases(area, pieces[:4], 2e-6 * slots * min(slots, 10))[0], np.zeros(n))
    # A pilot sets the number of rounds and is then dropped, so that stopping adds no bias. It can
    # understate the spread, hence four times the rounds that it asks for.
    pilot, spread = _sample(pieces, np.full(n, _PILOT), 0)
    needed = 4 * (spread / np.where(pilot > 0, pilot, 1) / tolerance) ** 2
    needed[(pilot == 0) & (pieces.radii > 0).any(axis=1)] = _MOST_ROUNDS  # the limits leave only a sliver
    rounds = np.clip(np.ceil(needed), 2 * _PILOT, _MOST_ROUNDS).astype(np.int64)
    values, spread = _sample(pieces, rounds, _PILOT)
    return Volumes(values, spread / np.sqrt(rounds))


def rough_volume(pieces: Pieces, tolerance: float) -> Volumes:
    """Volumes from as few points as leave their mean within `tolerance`."""
    values, spread = _sample(pieces, np.ones(len(pieces.centres), dtype=np.int64), 0)
    total = values.sum()
    if not 0 < total < np.inf or np.linalg.norm(shares := spread / total) <= tolerance:
        return Volumes(values, spread)
    # Neyman's allocation: more rounds for the cases that carry the error.
    rounds = np.clip(np.ceil(shares * shares.sum() / tolerance**2), 1, _MOST_ROUNDS).astype(np.int64)
    more, _ = _sample(pieces, rounds - 1, 1)
    return Volumes((values + more * (rounds - 1)) / rounds, spread / np.sqrt(rounds))


def outline_arcs(centres: Floats, factors: Floats, radii: Floats) -> Floats:
    """Rows of (case, slot, start, stop): the angles of each ellipse that lie on its union's outline."""
    arcs, found = boundary_arcs(centres, factors, radii, 4 * radii.size)
    return arcs[:found] if found <= len(arcs) else boundary_arcs(centres, factors, radii, found)[0]


def _area(limits: Floats | None, centres: Floats, factors: Floats, _: Floats, radii: Floats) -> tuple[Floats]:
    """Green's theorem: half the integral of position × direction around the outline."""
    arcs = outline_arcs(centres, factors, radii)
    case, slot, start, stop = arcs[:, 0].astype(int), arcs[:, 1].astype(int), arcs[:, 2], arcs[:, 3]
    axes = np.broadcast_to(factors, (*radii.shape, 2, 2))[case, slot] * radii[case, slot, None, None]
    if limits is not None:
        origins = np.clip(centres[case, 0], *limits.T)  # nearby, so that no digits are lost
        swept = swept_within(centres[case, slot] - origins, axes, arcs[:, 2:], limits - origins[..., None])
        return (np.maximum(np.bincount(case, swept, minlength=len(centres)), 0.0),)
    across = np.cos(stop) - np.cos(start)
    up = np.sin(stop % math.tau) - np.sin(start)  # exactly 0 for a whole ellipse, however far away
    x, y = (centres[case, slot] - centres[case, 0]).T
    swept = axes[:, 0, 0] * axes[:, 1, 1] * (stop - start)
    swept += x * (axes[:, 1, 0] * across + axes[:, 1, 1] * up) - y * axes[:, 0, 0] * across
    return (np.bincount(case, swept, minlength=len(centres)) / 2,)


def _sample(pieces: Pieces, rounds: Ints, skip: int) -> tuple[Floats, Floats]:
    n, slots, d = pieces.centres.shape
    seconds = 5e-9 * d * d * slots * min(slots, 10) * rounds.sum() / max(n, 1)
    sample = functools.partial(_sample_chunk, skip, pieces.limits)
    (result,) = map_cases(sample, (*pieces[:4], rounds), seconds)
    unit_ball = math.pi ** (d / 2) / math.gamma(d / 2 + 1)
    return result[:, 0] * unit_ball, result[:, 1] * unit_ball


def _sample_chunk(skip: int, limits: Floats | None, *arrays: np.ndarray) -> tuple[Floats]:
    centres, factors, offsets, radii, rounds = arrays
    points = _ball_points(centres.shape[2])
    return (sample_union(centres, factors, offsets, radii, points, rounds, skip, limits),)


@functools.lru_cache(maxsize=4)
def _ball_points(d: int) -> np.ndarray:
    """(blocks, max(d, 3), POINTS): independent, evenly spread blocks of uniform points in the ball.

    Each is a randomly shifted lattice in polar coordinates. Above 3-d only the radii are spread evenly.
    """
    random = np.random.default_rng(d)
    lattice = np.array([1, 27, 15])[:, None] * np.arange(POINTS) / POINTS
    radius, turn, height = (lattice[:, None, :] + random.random((3, _BLOCKS, 1))) % 1
    ring = np.stack([np.cos(math.tau * turn), np.sin(math.tau * turn)], axis=1)
    if d == 2:
        directions = np.concatenate([ring, 0 * ring[:, :1]], axis=1)
    elif d == 3:
        z = 2 * height[:, None] - 1
        directions = np.concatenate([ring * np.sqrt(1 - z * z), z], axis=1)
    else:
        directions = random.standard_normal((_BLOCKS, d, POINTS))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.asarray(directions * radius[:, None] ** (1 / d), dtype=np.float32)
