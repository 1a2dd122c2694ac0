"""NumPy versions of the first screen's kernels, which draw it once while the real ones are being compiled.

They take the same arguments, but only two outputs, complete members and no limits. They are some ten times
slower, and may round a near tie the other way, so nothing that they compute is kept.
"""

import math
from types import FunctionType
from typing import Any

import numpy as np

from cp4gen.core.kernels import arcs
from cp4gen.core.kernels.clustering import GOLDEN, MAX_ITERATIONS
from cp4gen.core.kernels.overlap import POINTS, STRIDE

_Arrays = tuple[np.ndarray, ...]
_CHUNK = 64


def sort_members(ensembles: np.ndarray) -> _Arrays:
    origin = np.lexsort((ensembles[..., 1], ensembles[..., 0]))
    counts = np.full(len(ensembles), ensembles.shape[1])
    return np.take_along_axis(ensembles, origin[..., None], 1), origin, counts


def seed_centres(members: np.ndarray, _: np.ndarray, units: np.ndarray, most: int) -> _Arrays:
    (n, size, _d), cases = members.shape, np.arange(len(members))
    away = (members - members[:, [size // 2]]) / units[:, None]
    points = (away / (np.abs(away).max(axis=(1, 2), keepdims=True) + 1e-300)).astype(np.float32)
    seeds, gaps = np.full((n, most), -1), np.full((n, size), np.inf, np.float32)
    for k in range(most):
        trials, phase = 2 + int(math.log(k + 1)), (k + 1) * GOLDEN % 1
        running = gaps.cumsum(axis=1)
        levels = ((np.arange(trials) + phase) / trials).astype(np.float32) * running[:, -1:]
        picks = (running[:, None] <= levels[..., None]).sum(axis=2).clip(max=size - 1)
        picks = picks if k else np.full((n, 1), int(phase * size))
        after = np.minimum(gaps[:, None], _squares(points[cases[:, None], picks], points))
        best = after.sum(axis=2).argmin(axis=1)
        seeds[:, k], gaps = np.where(running[:, -1] > 0, picks[cases, best], -1), after[cases, best]
    return points, seeds


def lloyd(points: np.ndarray, _: np.ndarray, seeds: np.ndarray, slots: int) -> np.ndarray:
    centres = np.take_along_axis(points, seeds[:, :slots, None], 1)
    centres[seeds[:, :slots] < 0] = np.inf
    labels, moving = np.full(points.shape[:2], -1), np.arange(len(points))
    for _step in range(MAX_ITERATIONS):
        nearest = _squares(points[moving], centres[moving]).argmin(axis=2)
        moved = (nearest != labels[moving]).any(axis=1)
        if not len(moving := moving[moved]):
            break
        labels[moving] = nearest[moved]
        sizes, sums = _totals(labels[moving], slots, points[moving])
        centres[moving] = np.where(sizes > 0, sums / sizes.clip(1), centres[moving])
    return labels


def cluster_moments(
    members: np.ndarray, origin: np.ndarray, _: np.ndarray, labels: np.ndarray, slots: int, floors: np.ndarray
) -> _Arrays:
    n, size, _d = members.shape
    if slots == size:  # a ball on the first of each run of equal members
        fresh = np.diff(members, axis=1, prepend=np.nan).any(axis=2)
        labels = np.maximum.accumulate(fresh * np.arange(size), axis=1)
    sizes, sums = _totals(labels, slots, members)
    centres = np.where(sizes > 0, sums / sizes.clip(1), members[:, :1])
    away = members - np.take_along_axis(centres, labels[..., None], 1)
    scatter = _totals(labels, slots, away[..., [0, 0, 1, 1]] * away[..., [0, 1, 0, 1]])[1]
    covariances = (scatter / (sizes - 1).clip(1)).reshape(n, slots, 2, 2)
    factors = np.linalg.cholesky(covariances + np.eye(2) * floors[:, None, None] ** 2)
    weights = sizes[..., 0].clip(max=1 if slots == size else size) / size
    with np.errstate(divide="ignore"):
        offsets = np.log(math.tau * factors[..., 0, 0] * factors[..., 1, 1] / weights)
    return centres, factors, offsets, np.take_along_axis(labels, origin.argsort(axis=1), 1)


def lowest_score(
    centres: np.ndarray, factors: np.ndarray, offsets: np.ndarray, tail: float, points: np.ndarray
) -> np.ndarray:
    white = np.linalg.inv(factors) @ (points.swapaxes(1, 2)[:, None] - centres[..., None])
    squares = (white**2).sum(axis=2)
    return np.asarray((offsets[..., None] + (squares / 2 if tail else np.sqrt(squares))).min(axis=1))


def sample_union(*arguments: Any) -> np.ndarray:
    """With the kernel's own points, so that the volumes, and the case that they choose, stay as they are."""
    centres, factors, offsets, radii, points, rounds, skip, _ = arguments
    real, away = offsets < np.inf, centres[..., 0] - centres[:, :1, 0]
    lean = (away * real).sum(axis=1) / (np.abs(away * real) @ np.arange(1, away.shape[1] + 1) + 1e-300)
    weights = np.where(real, offsets - offsets[:, :1], 0).sum(axis=1)
    starts = skip + (np.abs(lean + weights) * 1e6 + 0.318).astype(int)
    case = np.repeat(np.arange(len(rounds)), rounds)
    turn = np.arange(len(case)) - np.searchsorted(case, case)
    axes = np.nan_to_num(radii)[..., None, None] * factors
    sizes = axes[..., 0, 0] * axes[..., 1, 1]
    ranked = case[:, None], np.argsort(-sizes, axis=1, kind="stable")[case]
    blocks = ((starts[case] + turn)[:, None] + STRIDE * ranked[1]) % len(points)
    centres, axes, shares = (centres - centres[:, :1])[ranked], axes[ranked], np.empty(blocks.shape)
    for rows in (slice(first, first + _CHUNK) for first in range(0, len(case), _CHUNK)):
        shares[rows] = _uncovered(centres[rows], axes[rows], points[blocks[rows], :2])
    totals = (sizes[ranked] * shares).sum(axis=1)
    binomial = (sizes[ranked] ** 2 * shares * (1 - shares)).sum(axis=1) / POINTS
    means = np.bincount(case, totals, len(rounds)) / rounds.clip(1)
    squares = np.where(rounds[case] > 1, (totals - means[case]) ** 2, binomial)
    return np.column_stack([means, np.sqrt(np.bincount(case, squares, len(rounds)) / (rounds - 1).clip(1))])


def count_regions(centres: np.ndarray, factors: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Two pieces meet if the kernel's f(s) is at most 1 at every s of a grid."""
    xx, yx, yy = (radii * factors[..., row, column] for row, column in [(0, 0), (1, 0), (1, 1)])
    shapes, real = np.stack([xx * xx, xx * yx, yx * yx + yy * yy]), radii > 0
    reaches = np.sqrt(shapes[0] + shapes[2])
    case, a, b = np.nonzero(
        np.tril(_squares(centres, centres) <= (reaches[..., None] + reaches[:, None]) ** 2)
    )
    (x, y), first, second = (centres[case, a] - centres[case, b]).T, shapes[:, case, a], shapes[:, case, b]
    meet = np.ones(len(case), bool)
    for s in [0.5] if factors.shape[1] == 1 else np.linspace(0.04, 0.96, 11):
        p, q, r = first / (1 - s) + second / s
        meet &= r * x * x - 2 * q * x * y + p * y * y <= p * r - q * q
    linked = np.zeros((*radii.shape, radii.shape[1]), np.float32)
    linked[case, a, b] = linked[case, b, a] = meet
    for _ in range(radii.shape[1].bit_length()):  # each squaring doubles the length of the paths
        linked = np.minimum(linked @ linked, 1)
    return np.asarray(np.rint((real / linked.sum(axis=2).clip(1)).sum(axis=1)), int)


def boundary_arcs(*arguments: Any) -> Any:
    """Only one case is outlined, so the kernel's own code will do, uncompiled."""
    names = dict(vars(arcs))
    for name, each in vars(arcs).items():
        if plain := getattr(each, "__wrapped__", None):
            names[name] = FunctionType(plain.__code__, names)
    return names["boundary_arcs"](*arguments)


def _squares(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(n, A, B): the squared distances from each of these points (n, A, 2) to each of those (n, B, 2)."""
    x, y = (these[:, :, None, j].copy() - those[:, None, :, j].copy() for j in range(2))
    return np.asarray(np.add(np.square(x, out=x), np.square(y, out=y), out=x))


def _totals(labels: np.ndarray, slots: int, values: np.ndarray) -> _Arrays:
    """Each cluster's size (n, slots, 1), and the sums (n, slots, p) of its members' values (n, M, p)."""
    cells, count = (labels + slots * np.arange(len(labels))[:, None]).ravel(), len(labels) * slots
    sums = np.stack([np.bincount(cells, each.ravel(), count) for each in np.moveaxis(values, 2, 0)], axis=1)
    return np.bincount(cells, minlength=count).reshape(-1, slots, 1), sums.reshape(len(labels), slots, -1)


def _uncovered(centres: np.ndarray, axes: np.ndarray, balls: np.ndarray) -> np.ndarray:
    """(n, K): the share of each piece's points, from `balls` (n, K, 2, POINTS), that is in no earlier piece.

    A squared Mahalanobis distance is linear in a point's monomials, so one product tests all pairs.
    """
    xx, yx, yy = axes[..., 0, 0], axes[..., 1, 0], axes[..., 1, 1]
    x, y = np.moveaxis(centres[..., None].astype(np.float32) + axes.astype(np.float32) @ balls, 2, 0)
    monomials = np.stack([x * x, x * y, y * y, x, y, np.ones_like(x)]).transpose(2, 1, 0, 3)
    a, c = 1 / np.where(xx > 0, xx, 1), 1 / np.where(yy > 0, yy, 1)
    b = -yx * a * c
    u, v = -a * centres[..., 0], -b * centres[..., 0] - c * centres[..., 1]
    terms = a * a + b * b, 2 * b * c, c * c, 2 * (a * u + b * v), 2 * c * v, u * u + v * v
    conics, least = np.stack(terms, axis=2).astype(np.float32), np.full_like(x, np.inf)
    for rank in range(1, np.count_nonzero(xx, axis=1).max()):
        least[:, rank] = (conics[:, :rank] @ monomials[rank]).min(axis=1)
    return np.asarray((least > 1).mean(axis=2))
