"""Unions in any dimension: each piece's volume times the share of it that no larger piece covers."""

import math

import numpy as np

from cp4gen._kernels import callee, kernel, vector_callee

POINTS = 64


@callee
def _relative(
    shapes: np.ndarray, inverses: np.ndarray, middles: np.ndarray, piece: int, other: int, out: np.ndarray
) -> bool:
    """Write the map from `piece`'s unit ball to `other`'s, its shift last. False if they cannot meet.

    Taken in float64, it leaves numbers that float32 can test however thin or distant the pieces are.
    """
    d = middles.shape[1]
    for j in range(d):
        shift, square = 0.0, 0.0
        for column in range(j + 1):
            shift += inverses[other, j, column] * (middles[piece, column] - middles[other, column])
            entry = 0.0
            for i in range(column, j + 1):
                entry += inverses[other, j, i] * shapes[piece, i, column]
            out[j, column] = entry
            square += entry * entry
        out[j, d] = shift
        if abs(shift) > 1 and (abs(shift) - 1) * (abs(shift) - 1) > square:
            return False
    return True


@vector_callee
def _strike(
    points: np.ndarray, block: int, move: np.ndarray, work: np.ndarray, alive: np.ndarray, turn: int
) -> np.float32:
    """Zero the points of one block that `move` takes into the unit ball, and count the rest."""
    d, left = points.shape[1], np.float32(0)
    if d == 2:
        xx, yx, yy, x, y = move[0, 0], move[1, 0], move[1, 1], move[0, 2], move[1, 2]
        for i in range(points.shape[2]):
            a, b = xx * points[block, 0, i] + x, yx * points[block, 0, i] + yy * points[block, 1, i] + y
            alive[turn, i] *= np.float32(a * a + b * b > np.float32(1))
            left += alive[turn, i]
        return left
    xx, yx, yy, zx, zy, zz = move[0, 0], move[1, 0], move[1, 1], move[2, 0], move[2, 1], move[2, 2]
    x, y, z = move[0, d], move[1, d], move[2, d]
    for j in range(3, d):
        shift, carried = move[j, d], j > 3
        for i in range(points.shape[2]):
            work[0, i] = shift
        for column in range(j + 1):
            entry = move[j, column]
            for i in range(points.shape[2]):
                work[0, i] += entry * points[block, column, i]
        for i in range(points.shape[2]):
            work[1, i] = (work[1, i] if carried else np.float32(0)) + work[0, i] * work[0, i]
    for i in range(points.shape[2]):
        u, v, w = points[block, 0, i], points[block, 1, i], points[block, 2, i]
        a, b, c = xx * u + x, yx * u + yy * v + y, zx * u + zy * v + zz * w + z
        alive[turn, i] *= np.float32(a * a + b * b + c * c + work[1, i] > np.float32(1))
        left += alive[turn, i]
    return left


@kernel
def sample_union(
    centres: np.ndarray,
    factors: np.ndarray,
    offsets: np.ndarray,
    radii: np.ndarray,
    points: np.ndarray,
    rounds: np.ndarray,
    skip: int,
) -> np.ndarray:
    """(n, 2): each union's volume in unit balls, and the standard deviation of one round's estimate.

    `points` holds blocks (B, d, POINTS) in the unit ball. Each of a case's `rounds` gives every piece
    one block, starting `skip` blocks on. After a single round the deviation is the binomial one, which
    overstates it.
    """
    n, slots, d = centres.shape
    most = 1
    for case in range(n):
        most = rounds[case] if rounds[case] > most else most
    result, middles, reaches = np.empty((n, 2)), np.empty((slots, d)), np.empty((slots, d))
    shapes, inverses = np.empty((slots, d, d)), np.empty((slots, d, d))
    sizes, totals, left = np.empty(slots), np.empty(most), np.empty(most)
    order, near = np.empty(slots, np.int32), np.empty(slots, np.int32)
    move, work = np.empty((d, d + 1), np.float32), np.empty((2, POINTS), np.float32)
    alive = np.empty((most, POINTS), np.float32)
    for i in range(POINTS):
        work[1, i] = 0
    for case in range(n):
        turns, own, used = rounds[case], case * (len(factors) > 1), 0
        result[case, 0], result[case, 1] = 0.0, 0.0
        if turns == 0:
            continue
        lean, span, weights = 0.0, 1e-300, 0.0
        for k in range(slots):
            if offsets[case, k] < np.inf and offsets[case, 0] < np.inf:
                away = centres[case, k, 0] - centres[case, 0, 0]
                lean, span = lean + away, span + abs(away) * (k + 1)
                weights += offsets[case, k] - offsets[case, 0]
            radius, slot, size = radii[case, k], k * (factors.shape[1] > 1), 1.0
            if not radius > 0:
                continue
            for j in range(d):
                square, inverse = 0.0, 1 / (radius * factors[own, slot, j, j])
                for column in range(j + 1):
                    shapes[k, j, column] = radius * factors[own, slot, j, column]
                    square += shapes[k, j, column] * shapes[k, j, column]
                for column in range(j):
                    entry = 0.0
                    for i in range(column, j):
                        entry -= shapes[k, j, i] * inverses[k, i, column]
                    inverses[k, j, column] = entry * inverse
                inverses[k, j, j], size = inverse, size * shapes[k, j, j]
                middles[k, j], reaches[k, j] = centres[case, k, j], math.sqrt(square)
            place = used
            while place and sizes[order[place - 1]] < size:
                order[place] = order[place - 1]
                place -= 1
            order[place], sizes[k] = k, size
            used += 1
        if used == 0 or sizes[order[0]] == 0:
            continue
        # Cases start at different blocks, so their errors cancel in a mean. The start depends on the
        # case alone: not on its position, the threshold or the units.
        start = skip + int(abs(lean / span + weights) * 1e6 + 0.318) % len(points)
        largest, binomial = sizes[order[0]], 0.0
        for turn in range(turns):
            totals[turn] = 0.0
        for rank in range(used):
            piece, nearby = np.uint32(order[rank]), 0
            for earlier in range(rank - 1, -1, -1):
                other = np.uint32(order[earlier])
                near[nearby] = other
                nearby += (
                    abs(middles[piece, 0] - middles[other, 0]) < reaches[piece, 0] + reaches[other, 0]
                ) & (abs(middles[piece, 1] - middles[other, 1]) < reaches[piece, 1] + reaches[other, 1])
            for turn in range(turns):
                left[turn] = POINTS
                for i in range(POINTS):
                    alive[turn, i] = 1
            for index in range(nearby):
                if _relative(shapes, inverses, middles, piece, np.uint32(near[index]), move):
                    surviving = 0.0
                    for turn in range(turns):
                        if left[turn] > 0:
                            block = (start + 619 * piece + turn) & (len(points) - 1)
                            left[turn] = _strike(points, block, move, work, alive, turn)
                            surviving += left[turn]
                    if surviving == 0:
                        break
            weight = sizes[piece] / largest / POINTS
            binomial += weight * weight * left[0] * (POINTS - left[0]) / POINTS
            for turn in range(turns):
                totals[turn] += weight * left[turn]
        mean, scatter = 0.0, 0.0
        for turn in range(turns):
            mean += (totals[turn] - mean) / (turn + 1)
        for turn in range(turns):
            scatter += (totals[turn] - mean) * (totals[turn] - mean)
        result[case, 0] = mean * largest
        result[case, 1] = math.sqrt(scatter / (turns - 1) if turns > 1 else binomial) * largest
    return result
