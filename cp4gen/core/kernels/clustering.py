"""Greedy k-means++ and Lloyd's iterations, one case at a time.

Clustering sees float32 copies of the members, centred and scaled to [−1, 1]. That doubles the vector
width, and the rounding makes the copies, and so every tie, the same in whatever units the data came.
Moments are taken later from the float64 members.
"""

import math

import numpy as np

from cp4gen.core.kernels import callee, kernel, vector_callee

_Index = int | np.int64
_LANES = 32
MAX_ITERATIONS = 100
GOLDEN = 0.6180339887498949


@callee
def _further_outputs(points: np.ndarray, case: int, centres: np.ndarray, k: _Index, out: np.ndarray) -> None:
    """Squared distances to centre k over the outputs after the third; the hot loops do the first three."""
    for j in range(3, points.shape[1]):
        centre, carried = centres[k, j], np.float32(j > 3)
        for i in range(points.shape[2]):
            out[i] = carried * out[i] + (points[case, j, i] - centre) * (points[case, j, i] - centre)


@vector_callee
def _try_centre(
    points: np.ndarray,
    case: int,
    centres: np.ndarray,
    further: np.ndarray,
    gaps: np.ndarray,
    old: _Index,
    new: _Index,
    padded: int,
) -> np.float32:
    """Write the squared gaps to the nearest centre once `centres[0]` joins, and return their sum."""
    x, y, z = centres[0, 0], centres[0, 1], centres[0, 2]
    total = np.float32(0)
    for i in range(padded):
        a, b, c = points[case, 0, i] - x, points[case, 1, i] - y, points[case, 2, i] - z
        gap, before = a * a + b * b + c * c + further[i], gaps[old, i]
        gap = gap if gap < before else before
        gaps[new, i] = gap
        total += gap
    return total


@kernel
def seed_centres(
    members: np.ndarray, counts: np.ndarray, units: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """The float32 points (n, ≥3, ≥M), and the members (n, most) that start the clusters.

    `units` is (n, d), or (1, d) for all cases. The seeds for a smaller K are the first K of these. −1
    follows the last distinct member.
    """
    n, size, d = members.shape
    rows, width = (d if d > 3 else 3), (size + _LANES - 1) // _LANES * _LANES
    points = np.empty((n, rows, width), np.float32)
    seeds = np.empty((n, most), np.int32)
    gaps, centre = np.empty((3, width), np.float32), np.empty((1, rows), np.float32)
    further, running = np.empty(width, np.float32), np.empty(width, np.float32)
    for case in range(n):
        count, own = counts[case], case % len(units)
        padded = (count + _LANES - 1) // _LANES * _LANES
        reach = 1e-300
        for j in range(d):
            middle, widest = members[case, count // 2, j], 0.0
            for i in range(count):
                away = abs(members[case, i, j] - middle)
                widest = away if away > widest else widest
            reach = widest / units[own, j] if widest / units[own, j] > reach else reach
        for j in range(rows):
            for i in range(width):
                points[case, j, i] = 0
        for j in range(d):
            middle, shrink = members[case, count // 2, j], 1 / (units[own, j] * reach + 1e-300)
            for i in range(count):
                points[case, j, i] = (members[case, i, j] - middle) * shrink
        for i in range(width):
            gaps[0, i], further[i], running[i] = (np.inf if i < count else 0), 0, np.inf
        # A callee is compiled again for each plain 0 that it is given.
        current, left = np.int64(0), np.float32(1)
        for k in range(most):
            seeds[case, k] = -1
            if left <= 0:
                continue
            total = np.float32(0)
            for i in range(count):
                total += gaps[current, i]
                running[i] = total
            # As scikit-learn does, try a few members drawn by squared gap and keep the best. The draws
            # are fixed and evenly spread, and their number follows the step, not K.
            trials = 1 if k == 0 else 2 + int(math.log(k + 1.0))
            phase = (k + 1) * GOLDEN - int((k + 1) * GOLDEN)
            best, spare, left = (current + 1) % 3, (current + 2) % 3, np.float32(np.inf)
            for trial in range(trials):
                pick, level = 0, np.float32((trial + phase) / trials) * total
                for i in range(padded):
                    pick += running[i] <= level
                pick = int(phase * count) if k == 0 else (pick if pick < count else count - 1)
                for j in range(rows):
                    centre[0, j] = points[case, j, pick]
                _further_outputs(points, case, centre, np.int64(0), further)
                after = _try_centre(points, case, centre, further, gaps, current, spare, padded)
                if after < left:
                    seeds[case, k], left, best, spare = pick, after, spare, best
            current = best
    return points, seeds


@kernel
def lloyd(points: np.ndarray, counts: np.ndarray, seeds: np.ndarray, slots: int) -> np.ndarray:
    """Each sorted member's cluster (n, ≥M), from the first `slots` seeds."""
    n, rows, width = points.shape
    labels = np.empty((n, width), np.int32)
    centres, sums = np.empty((slots, rows), np.float32), np.empty((slots, rows + 1), np.float32)
    further, gaps = np.empty(width, np.float32), np.empty(width, np.float32)
    nearest = np.empty(width, np.int32)
    for k in range(slots):  # each sum is cleared again as it is used
        for j in range(rows + 1):
            sums[k, j] = 0
    for case in range(n):
        count, used = counts[case], 0
        padded = (count + _LANES - 1) // _LANES * _LANES
        for i in range(width):
            labels[case, i], further[i], nearest[i] = -1, 0, 0
        while used < slots and seeds[case, used] >= 0:
            for j in range(rows):
                centres[used, j] = points[case, j, seeds[case, used]]
            used += 1
        for _ in range(MAX_ITERATIONS):
            for i in range(padded):
                gaps[i] = np.inf
            for k in range(used):
                _further_outputs(points, case, centres, k, further)
                x, y, z, label = centres[k, 0], centres[k, 1], centres[k, 2], np.int32(k)
                for i in range(padded):
                    a, b, c = points[case, 0, i] - x, points[case, 1, i] - y, points[case, 2, i] - z
                    gap, before, held = a * a + b * b + c * c + further[i], gaps[i], nearest[i]
                    nearest[i] = label if gap < before else held
                    gaps[i] = gap if gap < before else before
            moved = 0
            for i in range(count):
                moved += labels[case, i] != nearest[i]
                labels[case, i] = nearest[i]
            if moved == 0:
                break
            for i in range(count):
                slot = np.uint32(nearest[i])
                sums[slot, 0] += points[case, 0, i]
                sums[slot, 1] += points[case, 1, i]
                sums[slot, 2] += points[case, 2, i]
                sums[slot, rows] += np.float32(1)
            for j in range(3, rows):
                for i in range(count):
                    sums[nearest[i], j] += points[case, j, i]
                for k in range(used):
                    if sums[k, rows] > 0:
                        centres[k, j], sums[k, j] = sums[k, j] / sums[k, rows], 0
            for k in range(used):
                size = sums[k, rows]
                if size > 0:
                    centres[k, 0], centres[k, 1] = sums[k, 0] / size, sums[k, 1] / size
                    centres[k, 2] = sums[k, 2] / size
                    sums[k, 0], sums[k, 1], sums[k, 2], sums[k, rows] = 0, 0, 0, 0
    return labels
