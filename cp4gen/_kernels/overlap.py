"""Unions in any dimension: each piece's volume times the share of it that no larger piece covers.

A piece's points are tested against another piece through the map between their unit balls. That map is
taken in float64, and leaves numbers that float32 can test however thin or distant the pieces are.

Pieces are held in order of size, in at least three outputs: a missing third is all zeros. The first three
are written out, since loops that short cost more than their arithmetic.
"""

import math

import numpy as np

from cp4gen._kernels import callee, kernel, vector_callee

POINTS = 64
# Masking an index tells the compiler that it does not count from the end.
_POSITIVE = 2**31 - 1


@callee
def _apart(shift: float, square: float) -> bool:
    """Whether a ball with this centre and squared reach along an axis misses the unit ball."""
    return (abs(shift) > 1) & ((abs(shift) - 1) * (abs(shift) - 1) > square)


@vector_callee
def _first_rows(
    shapes: np.ndarray, inverses: np.ndarray, middles: np.ndarray, rank: int, other: int, move: np.ndarray
) -> bool:
    """Write the first three rows of the map, then its shift. False if the two pieces cannot meet."""
    xx, yx, yy = shapes[rank, 0, 0], shapes[rank, 1, 0], shapes[rank, 1, 1]
    zx, zy, zz = shapes[rank, 2, 0], shapes[rank, 2, 1], shapes[rank, 2, 2]
    ax, bx, by = inverses[other, 0, 0], inverses[other, 1, 0], inverses[other, 1, 1]
    cx, cy, cz = inverses[other, 2, 0], inverses[other, 2, 1], inverses[other, 2, 2]
    x, y = middles[0, rank] - middles[0, other], middles[1, rank] - middles[1, other]
    a, b, c = ax * x, bx * x + by * y, cx * x + cy * y + cz * (middles[2, rank] - middles[2, other])
    a0, b0, b1 = ax * xx, bx * xx + by * yx, by * yy
    c0, c1, c2 = cx * xx + cy * yx + cz * zx, cy * yy + cz * zy, cz * zz
    move[0], move[1], move[2], move[3], move[4], move[5] = a0, b0, b1, c0, c1, c2
    move[6], move[7], move[8] = a, b, c
    return not (_apart(a, a0 * a0) | _apart(b, b0 * b0 + b1 * b1) | _apart(c, c0 * c0 + c1 * c1 + c2 * c2))


@callee
def _boxes_meet(middles: np.ndarray, reaches: np.ndarray, rank: int, other: int) -> bool:
    meet = True
    for j in range(3):
        meet &= abs(middles[j, rank] - middles[j, other]) <= reaches[j, rank] + reaches[j, other]
    return meet


@callee
def _further_rows(
    shapes: np.ndarray, inverses: np.ndarray, middles: np.ndarray, rank: int, other: int, rows: np.ndarray
) -> bool:
    """Write the map's rows after the third, each with its shift last. False if the two cannot meet."""
    d = len(middles)
    for j in range(3, d):
        shift, square = 0.0, 0.0
        for column in range(j + 1):
            shift += inverses[other, j, column] * (middles[column, rank] - middles[column, other])
            entry = 0.0
            for i in range(column, j + 1):
                entry += inverses[other, j, i] * shapes[rank, i, column]
            rows[j, column] = entry
            square += entry * entry
        rows[j, d] = shift
        if _apart(shift, square):
            return False
    return True


@vector_callee
def _further_squares(points: np.ndarray, block: int, rows: np.ndarray, work: np.ndarray) -> None:
    """`work[1]` gets each mapped point's squared length over the outputs after the third."""
    d = points.shape[1]
    for j in range(3, d):
        shift, carried = rows[j, d], j > 3
        for i in range(points.shape[2]):
            work[0, i] = shift
        for column in range(j + 1):
            entry = rows[j, column]
            for i in range(points.shape[2]):
                work[0, i] += entry * points[block, column, i]
        for i in range(points.shape[2]):
            work[1, i] = (work[1, i] if carried else np.float32(0)) + work[0, i] * work[0, i]


@vector_callee
def _strike(points: np.ndarray, block: int, move: np.ndarray, work: np.ndarray, alive: int) -> int:
    """`alive` has a bit for each point of the block. Clear those that the map takes into the unit ball."""
    a0, b0, b1, c0, c1, c2 = move[0], move[1], move[2], move[3], move[4], move[5]
    x, y, z = move[6], move[7], move[8]
    outside = 0
    for i in range(POINTS):
        u, v, w = points[block, 0, i], points[block, 1, i], points[block, 2, i]
        a, b, c = a0 * u + x, b0 * u + b1 * v + y, c0 * u + c1 * v + c2 * w + z
        outside |= (1 << i) if a * a + b * b + c * c + work[1, i] > np.float32(1) else 0
    return alive & outside


@callee
def _allowed(
    points: np.ndarray,
    block: int,
    shapes: np.ndarray,
    middles: np.ndarray,
    reaches: np.ndarray,
    rank: int,
    limits: np.ndarray,
) -> int:
    """A bit for each point of the block that the piece puts within the limits."""
    alive = -1
    for j in range(len(limits)):
        low, high = limits[j, 0] - middles[j, rank], limits[j, 1] - middles[j, rank]
        if low > -reaches[j, rank] or high < reaches[j, rank]:
            for i in range(POINTS):
                value = 0.0
                for column in range(j + 1):
                    value += shapes[rank, j, column] * points[block, column, i]
                alive &= ~(1 << i) if value < low or value > high else -1
    return alive


@callee
def _count(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@kernel
def sample_union(
    centres: np.ndarray,
    factors: np.ndarray,
    offsets: np.ndarray,
    radii: np.ndarray,
    points: np.ndarray,
    rounds: np.ndarray,
    skip: int,
    limits: np.ndarray | None,
) -> np.ndarray:
    """(n, 2): each union's volume in unit balls, and the standard deviation of one round's estimate.

    `points` holds blocks (a power of 2, max(d, 3), POINTS) in the unit ball. Each of a case's `rounds`
    gives every piece one block, starting `skip` blocks on. After a single round the deviation is the
    binomial one, which overstates it. Points beyond the `limits` (d, 2) do not count; without any, that
    branch is not even compiled.
    """
    n, slots, d = centres.shape
    most, wide = 1, points.shape[1]
    for case in range(n):
        most = rounds[case] if rounds[case] > most else most
    result, middles, reaches = np.empty((n, 2)), np.empty((wide, slots)), np.empty((wide, slots))
    shapes, inverses = np.empty((slots, wide, wide)), np.empty((slots, wide, wide))
    sizes, totals = np.empty(slots), np.empty(most)
    order, near, alive = np.empty(slots, np.int64), np.empty(slots, np.int64), np.empty(most, np.int64)
    move, rows = np.empty(9, np.float32), np.empty((wide, wide + 1), np.float32)
    work = np.empty((2, POINTS), np.float32)
    for i in range(POINTS):
        work[1, i] = 0
    for k in range(slots):
        middles[2, k], reaches[2, k] = 0.0, 0.0
        for j in range(3):
            shapes[k, 2, j], inverses[k, 2, j] = 0.0, 0.0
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
            size = 1.0
            for j in range(d):
                size *= radii[case, k] * factors[own, k * (factors.shape[1] > 1), j, j]
            if size > 0:
                place = used
                while place and sizes[place - 1] < size:
                    order[place], sizes[place] = order[place - 1], sizes[place - 1]
                    place -= 1
                order[place], sizes[place] = k, size
                used += 1
        if used == 0:
            continue
        for rank in range(used):
            piece = order[rank] & _POSITIVE
            radius, slot = radii[case, piece], piece * (factors.shape[1] > 1)
            for j in range(d):
                square, inverse = 0.0, 1 / (radius * factors[own, slot, j, j])
                for column in range(j + 1):
                    shapes[rank, j, column] = radius * factors[own, slot, j, column]
                    square += shapes[rank, j, column] * shapes[rank, j, column]
                for column in range(j):
                    entry = 0.0
                    for i in range(column, j):
                        entry -= shapes[rank, j, i] * inverses[rank, i, column]
                    inverses[rank, j, column] = entry * inverse
                inverses[rank, j, j] = inverse
                middles[j, rank], reaches[j, rank] = centres[case, piece, j], math.sqrt(square)
        # Cases start at different blocks, so their errors cancel in a mean. The start depends on the
        # case alone: not on its position, the threshold or the units.
        start = skip + int(abs(lean / span + weights) * 1e6 + 0.318) % len(points)
        binomial = 0.0
        for turn in range(turns):
            totals[turn] = 0.0
        for rank in range(used):
            nearby = 0
            for other in range(rank):
                near[nearby] = other
                nearby += _boxes_meet(middles, reaches, rank, other)
            for turn in range(turns):
                alive[turn] = -1
                if limits is not None:
                    block = (start + 619 * order[rank] + turn) & (len(points) - 1)
                    alive[turn] = _allowed(points, block, shapes, middles, reaches, rank, limits)
            for index in range(nearby):
                other, surviving = near[index] & _POSITIVE, 0
                if not _first_rows(shapes, inverses, middles, rank, other, move):
                    continue
                if d > 3 and not _further_rows(shapes, inverses, middles, rank, other, rows):
                    continue
                for turn in range(turns):
                    if alive[turn]:
                        block = (start + 619 * order[rank] + turn) & (len(points) - 1)
                        if d > 3:
                            _further_squares(points, block, rows, work)
                        alive[turn] = _strike(points, block, move, work, alive[turn])
                        surviving |= alive[turn]
                if not surviving:
                    break
            weight, left = sizes[rank] / sizes[0] / POINTS, _count(alive[0])
            binomial += weight * weight * left * (POINTS - left) / POINTS
            for turn in range(turns):
                totals[turn] += weight * _count(alive[turn])
        mean, scatter = 0.0, 0.0
        for turn in range(turns):
            mean += (totals[turn] - mean) / (turn + 1)
        for turn in range(turns):
            scatter += (totals[turn] - mean) * (totals[turn] - mean)
        result[case, 0] = mean * sizes[0]
        result[case, 1] = math.sqrt(scatter / (turns - 1) if turns > 1 else binomial) * sizes[0]
    return result
