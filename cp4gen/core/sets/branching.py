"""The best point of ellipsoids that are cut by limits, or bent by transforms, by branch and bound.

A cell is the part of one piece within a box. There a transform lies between its tangents and its chord, which
makes the problem convex. Any multipliers of the box's faces then give a bound, so an answer is safe however
well they were found. Cells are halved until their bounds are close to the best point seen.
"""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Bools, Floats, Ints
from cp4gen.core.errors import InputError
from cp4gen.core.sets.transforms import Transforms, slopes, to_data

_STEPS, _AT_ONCE, _MOST_WORK = 8, 2**12, 2e6


class Cells(NamedTuple):
    """In working units, the points centre + axes·u with |u| ≤ 1 from `low` to `high`, each for one query."""

    queries: Ints
    centres: Floats
    axes: Floats
    low: Floats
    high: Floats

    def take(self, which: Ints | Bools) -> "Cells":
        return Cells._make(each[which] for each in self)

    def point(self, u: Floats) -> Floats:
        return self.centres + _times(self.axes, u)

    def support(self, v: Floats, rest: Floats) -> Floats:
        """The largest v·z in the ellipsoid, plus the largest rest·z in the box."""
        box = np.maximum(rest * self.low, rest * self.high)
        return np.asarray((v * self.centres + box).sum(axis=1) + _norm(_times(self.axes.mT, v)))


@dataclasses.dataclass(frozen=True)
class Goal:
    """For each query, the largest aims·y. With `seen` (d,), minus the least distance on those outputs."""

    aims: Floats
    transforms: Transforms
    seen: Floats | None = None

    def value(self, queries: Ints, y: Floats) -> Floats:
        aims = self.aims[queries]
        return (aims * y).sum(axis=1) if self.seen is None else -_norm(self.seen * (y - aims))

    def relaxed(self, cells: Cells, z: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """At z: the pull w on y, a line (height, slope) that overstates w·y in the cell, and a curvature."""
        aims = self.aims[cells.queries]
        bottom, y, top = to_data(np.array([cells.low, z, cells.high]), self.transforms)
        tangent, further = slopes(np.array([z, z + 1e-3]), self.transforms)
        chord = (top - bottom) / (cells.high - cells.low)
        above, pull = bottom + chord * (z - cells.low), aims
        if self.seen is not None:
            pull = self.seen * (np.maximum(aims - above, 0) + np.minimum(aims - y, 0))
        slope, bend = np.where(pull > 0, chord, tangent), np.maximum(-pull, 0) * (further - tangent) / 1e-3
        if self.seen is not None:
            bend += (self.seen * slope) ** 2
        return pull, np.where(pull > 0, above, y), slope, bend

    def bound(self, cells: Cells, z: Floats, faces: Floats) -> tuple[Floats, Floats]:
        """The most that each cell can give, and how much of that each output's chord accounts for."""
        pull, height, slope, _ = self.relaxed(cells, z)
        most = np.minimum(cells.support(pull * slope - faces, faces), cells.support(0 * z, pull * slope))
        most += (pull * (height - slope * z)).sum(axis=1)
        excess = pull * (height - to_data(z, self.transforms))
        if self.seen is not None:
            length = np.maximum(_norm(pull), 1e-300)
            most = np.fmin((most - (pull * self.aims[cells.queries]).sum(axis=1)) / length, 0)
            excess /= length[:, None]
        apart = cells.support(-faces, faces) < -1e-12 * np.abs(faces * z).sum(axis=1)
        return np.where(apart, -np.inf, most), excess


def maximise(roots: Cells, goal: Goal, scale: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """For each query, a value that no point passes, and a point within 1% of `scale(best values)` of it."""
    count = len(goal.aims)
    (best, most), work = np.full((2, count), -np.inf), np.zeros(count)
    points, waiting = np.full(goal.aims.shape, np.nan), [(np.arange(len(roots.queries)), roots, 0)]
    while waiting:
        origins, cells, steps = waiting.pop()
        if len(origins) > _AT_ONCE:
            halves = np.array_split(np.arange(len(origins)), 2)
            waiting += [(origins[half], cells.take(half), steps) for half in halves]
            continue
        queries, low, high = cells.queries, roots.low[origins], roots.high[origins]
        with np.errstate(all="ignore"):
            u, faces = _interior_point(cells, goal, steps)
            z = cells.point(u).clip(cells.low, cells.high)
            bounds, excess = goal.bound(cells, z, faces)
            tip = cells.point(u / np.maximum(_norm(u), 1)[:, None])
            y = to_data(tip.clip(low, high), goal.transforms)
            inside = (np.abs(tip - tip.clip(low, high)) <= 1e-4 * (high - low)).all(axis=1)
            values = np.where(inside, goal.value(queries, y), -np.inf)
            np.maximum.at(best, queries, values)
            better = inside & (values == best[queries])
            points[queries[better]] = y[better]
            # An easy query is answered to 0.1%, and a hard one to 0.8%.
            np.add.at(work, queries, min(steps, 1))
            slack = np.nan_to_num(np.clip(1e-5 * work, 1e-3, 8e-3) * scale(best), posinf=0)[queries]
            settled = bounds <= best[queries] + slack
        np.maximum.at(most, queries[settled], bounds[settled])
        if work.max(initial=0) * z.shape[1] ** 2 > _MOST_WORK:
            raise InputError(
                f"On {z.shape[1]} transformed or limited outputs, the answer could not be bounded to 1% of "
                "the set's width. Use fewer outputs, or a method without transforms."
            )
        if not settled.all():
            left = np.flatnonzero(~settled)
            if steps:
                need = excess + 0.1 * slack[:, None] * (cells.high - cells.low) / (high - low)
                need += 1e-200 * (cells.high - cells.low) / (high - low)
                halved = _halves(cells.take(left), z[left], need[left])
                waiting.append((np.tile(origins[left], 2), halved, min(steps + 1, 2 * _STEPS)))
            else:
                waiting.insert(0, (origins[left], cells.take(left), _STEPS))
    return np.maximum(most, best), points


def _halves(cells: Cells, z: Floats, need: Floats) -> Cells:
    """Cut where a chord is most in the way, between the cell's best point and its middle."""
    chosen, cut = np.eye(z.shape[1], dtype=bool)[need.argmax(axis=1)], (2 * z + cells.low + cells.high) / 4
    return cells.take(np.tile(np.arange(len(z)), 2))._replace(
        low=np.vstack([cells.low, np.where(chosen, cut, cells.low)]),
        high=np.vstack([np.where(chosen, cut, cells.high), cells.high]),
    )


def _interior_point(cells: Cells, goal: Goal, steps: int) -> tuple[Floats, Floats]:
    """Primal-dual Newton steps to each cell's best u, and the multipliers of its faces. No steps: a guess."""
    (m, d), half = cells.centres.shape, (cells.high - cells.low) / 2
    pull, _, slope, _ = goal.relaxed(cells, cells.centres.clip(cells.low, cells.high))
    rise = _times(cells.axes.mT, pull * slope)
    if not steps:
        return np.nan_to_num(rise / _norm(rise)[:, None]), np.zeros((m, d))
    sides, offsets = cells.axes / half[..., None], (cells.centres - cells.low) / half - 1
    pull, _, slope, bend = goal.relaxed(cells, cells.low + half)
    size = (np.abs(pull * slope) * half + bend * half**2).sum(axis=1, keepdims=True) + 1e-200
    # The ball is the cone's slice through (1, u), and `dual` is that cone's multiplier.
    ball, dual = np.tile(np.eye(1, d + 1), (2, m, 1))
    (room, prices), mirror = np.ones((2, m, 2 * d)), np.append(1.0, -np.ones(d))
    room *= 1 + np.abs(offsets).max(axis=1, keepdims=True)  # a start must be as large as the way to go
    dual *= room[:, :1]
    for _ in range(steps):
        z, x = cells.point(ball[:, 1:]), offsets + _times(sides, ball[:, 1:])
        pull, _, slope, bend = goal.relaxed(cells, held := z.clip(cells.low, cells.high))
        aim = 0.2 * (_dot(prices, room) + _dot(ball, dual)) / (2 * d + 1) + 1e-10
        misfit, stiff = room + np.hstack([x - 1, -x - 1]), prices / room
        push, weight = aim / room + stiff * misfit, stiff[:, :d] + stiff[:, d:] + bend * half**2 / size
        # Nesterov and Todd's scaling, which keeps the steps long beside a curved boundary.
        own, other = _dot(ball, mirror * ball) ** 0.5, _dot(dual, mirror * dual) ** 0.5
        w = (mirror * ball / own + dual / other) / np.sqrt(2 + 2 * _dot(ball, dual) / (own * other))
        cone = (2 * w[:, None] * w[..., None] - np.diag(mirror)) * (other / own)[..., None]
        hessian = sides.mT @ (weight[..., None] * sides) + cone[:, 1:, 1:]
        inward = aim * mirror * ball / own**2
        force = (pull * slope - bend * (z - held)) * half / size - push[:, :d] + push[:, d:]
        move = np.zeros((m, d + 1))
        move[:, 1:] = np.linalg.solve(
            hessian * (1 + 1e-13 * np.eye(d)), (_times(sides.mT, force) + inward[:, 1:])[..., None]
        )[..., 0]
        along, turn = _times(sides, move[:, 1:]), inward - dual - _times(cone, move)
        widen = -misfit - np.hstack([along, -along])
        raised = aim / room - prices - stiff * widen
        rates = [-widen / room, -raised / prices]  # at which each would reach its boundary
        for at, step, length in (ball, move, own), (dual, turn, other):
            lean = _dot(at, mirror * step) / length**2
            rates.append(np.sqrt(np.abs(lean**2 - _dot(step, mirror * step) / length**2)) - lean)
        share = 1 / np.maximum(np.hstack(rates).max(axis=1, keepdims=True) / 0.98, 1)
        # A cell stops before rounding takes over: once it is solved, or its prices prove it empty.
        share *= (np.minimum(own, other / dual[:, :1]) > 1e-5) & (prices.max(axis=1, keepdims=True) < 1e9)
        ball += share * move
        dual += share * turn
        room += share * widen
        prices += share * raised
    return ball[:, 1:], size * (prices[:, :d] - prices[:, d:]) / half


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("mi,mi->m", a, b)[:, None])


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("mij,mj->mi", matrices, vectors))


def _norm(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("mi,mi->m", vectors, vectors)))
