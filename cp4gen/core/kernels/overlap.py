"""Unions in any dimension, from the pairs of pieces whose boxes meet: their volume and their separate parts.

Volume is each piece's own times the share of it that no larger piece covers. A piece's points are tested
against another piece through the map between their unit balls. That map is taken in float64, and leaves
numbers that float32 can test however thin or distant the pieces are.

Pieces are held in at least three outputs. The first three are written out, since loops that short cost more
than their arithmetic.
"""

import math

import numpy as np

from cp4gen.core.kernels import callee, kernel, vector_callee

POINTS = 64
# Each piece takes its points this many blocks after the last one's.
STRIDE = 619
# Masking an index tells the compiler that it does not count from the end.
_POSITIVE = 2**31 - 1
# Loops of this fixed length become a few vector instructions, which gather a bit for each lane.
_LANES = 32
_BITS = (1 << np.arange(_LANES)).astype(np.uint32)
_STEPS = 100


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
def _no_boxes(slots: int) -> np.ndarray:
    """Room for each piece's lows, then highs, in three outputs. Rounding to float32 never parts two boxes."""
    boxes = np.empty((6, slots + _LANES), np.float32)
    for j in range(6):
        for k in range(slots + _LANES):
            boxes[j, k] = 0
    return boxes


@vector_callee
def _boxes_meet(boxes: np.ndarray, piece: int, first: int) -> int:
    """A bit for each of the pieces from `first` on that comes before `piece`, and whose box meets its box."""
    x, y, z = boxes[0, piece], boxes[1, piece], boxes[2, piece]
    far_x, far_y, far_z = boxes[3, piece], boxes[4, piece], boxes[5, piece]
    bits = np.uint32(0)
    for lane in range(_LANES):
        k = (first & _POSITIVE) + lane
        below = (boxes[0, k] <= far_x) & (boxes[1, k] <= far_y) & (boxes[2, k] <= far_z)
        above = (boxes[3, k] >= x) & (boxes[4, k] >= y) & (boxes[5, k] >= z)
        bits = np.uint32(bits | (_BITS[lane] if below & above else np.uint32(0)))
    return int(np.int64(bits) & ((1 << (piece - first if piece - first < _LANES else _LANES)) - 1))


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
    for first in range(0, POINTS, _LANES):
        bits = np.uint32(0)
        for lane in range(_LANES):
            i = first + lane
            u, v, w = points[block, 0, i], points[block, 1, i], points[block, 2, i]
            a, b, c = a0 * u + x, b0 * u + b1 * v + y, c0 * u + c1 * v + c2 * w + z
            square = a * a + b * b + c * c + work[1, i]
            bits = np.uint32(bits | (_BITS[lane] if square > np.float32(1) else np.uint32(0)))
        outside |= int(np.int64(bits)) << first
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
    sizes, totals, boxes = np.empty(slots), np.empty(most), _no_boxes(slots)
    order, near, alive = np.empty(slots, np.int64), np.empty(slots, np.int64), np.empty(most, np.int64)
    move, rows = np.empty(9, np.float32), np.empty((wide, wide + 1), np.float32)
    work = np.empty((2, POINTS), np.float32)
    for i in range(POINTS):
        work[1, i] = 0
    for k in range(slots):
        middles[2, k] = 0.0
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
                if j < 3:
                    away = middles[j, rank] - middles[j, 0]
                    boxes[j, rank], boxes[3 + j, rank] = away - reaches[j, rank], away + reaches[j, rank]
        # Cases start at different blocks, so their errors cancel in a mean. The start depends on the
        # case alone: not on its position, the threshold or the units.
        start = skip + int(abs(lean / span + weights) * 1e6 + 0.318) % len(points)
        binomial = 0.0
        for turn in range(turns):
            totals[turn] = 0.0
        for rank in range(used):
            nearby = 0
            for first in range(0, rank, _LANES):
                bits = _boxes_meet(boxes, rank, first)
                while bits:
                    near[nearby] = first + _count((bits & -bits) - 1)
                    bits, nearby = bits & (bits - 1), nearby + 1
            for turn in range(turns):
                alive[turn] = -1
                if limits is not None:
                    block = (start + STRIDE * order[rank] + turn) & (len(points) - 1)
                    alive[turn] = _allowed(points, block, shapes, middles, reaches, rank, limits)
            for index in range(nearby):
                other, surviving = near[index] & _POSITIVE, 0
                if not _first_rows(shapes, inverses, middles, rank, other, move):
                    continue
                if d > 3 and not _further_rows(shapes, inverses, middles, rank, other, rows):
                    continue
                for turn in range(turns):
                    if alive[turn]:
                        block = (start + STRIDE * order[rank] + turn) & (len(points) - 1)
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


@callee
def _whitened(axes: np.ndarray, middles: np.ndarray, a: int, b: int) -> tuple[float, float, float]:
    """Where piece b's centre lies in piece a's unit ball, over the first three outputs."""
    x = (middles[b, 0] - middles[a, 0]) / axes[a, 0, 0]
    y = (middles[b, 1] - middles[a, 1] - axes[a, 1, 0] * x) / axes[a, 1, 1]
    return x, y, (middles[b, 2] - middles[a, 2] - axes[a, 2, 0] * x - axes[a, 2, 1] * y) / axes[a, 2, 2]


@callee
def _meet_on_line(axes: np.ndarray, middles: np.ndarray, a: int, b: int) -> bool:
    """Whether two pieces middles + axes·u, with u in the unit ball, meet between their centres. Up to 3-d."""
    (x, y, z), (u, v, w) = _whitened(axes, middles, a, b), _whitened(axes, middles, b, a)
    return 1 / math.sqrt(x * x + y * y + z * z) + 1 / math.sqrt(u * u + v * v + w * w) >= 1


@callee
def _parted(axes: np.ndarray, middles: np.ndarray, a: int, b: int) -> bool:
    """Whether piece a's tangent plane, on the way to b's centre, parts their shadows on three outputs."""
    x, y, z = _whitened(axes, middles, a, b)
    gap, z = x * x + y * y + z * z, z / axes[a, 2, 2]
    y = (y - axes[a, 2, 1] * z) / axes[a, 1, 1]
    x = (x - axes[a, 1, 0] * y - axes[a, 2, 0] * z) / axes[a, 0, 0]
    u, v = x * axes[b, 0, 0] + y * axes[b, 1, 0] + z * axes[b, 2, 0], y * axes[b, 1, 1] + z * axes[b, 2, 1]
    w = z * axes[b, 2, 2]
    return gap > (math.sqrt(gap) + math.sqrt(u * u + v * v + w * w)) * (1 + 1e-9)


@callee
def _meet(axes: np.ndarray, middles: np.ndarray, a: int, b: int, rows: np.ndarray) -> bool:
    """Whether they share any point.

    With A and B their shapes and δ the gap between their centres, they do exactly when the concave
    f(s) = δᵀ(A/(1 − s) + B/s)⁻¹δ stays at most 1. Each s tried gives a point and a plane: the search ends
    when the point is in both pieces or the plane parts them, mostly at once.
    """
    if _parted(axes, middles, a, b) | _parted(axes, middles, b, a):
        return False
    d = len(rows) - 1
    low, high, s = 0.0, 1.0, 0.5
    for step in range(_STEPS):
        # The shortest w with [axes[a]/√(1 − s), axes[b]/√s]·w = δ, by Gram–Schmidt: adding the shapes
        # would round a thin piece's width away.
        first, second = 1 / math.sqrt(1 - s), 1 / math.sqrt(s)
        for i in range(2 * d):
            rows[d, i] = 0.0
        for j in range(d):
            gap = middles[a, j] - middles[b, j]
            for i in range(d):
                rows[j, i], rows[j, d + i] = axes[a, j, i] * first, axes[b, j, i] * second
            for earlier in range(j + 1):
                dot = 0.0
                for i in range(2 * d):
                    dot += rows[j, i] * rows[earlier, i]
                if earlier == j:
                    rows[j, 2 * d], rows[j, 2 * d + 1] = 1 / dot, gap
                    break
                dot *= rows[earlier, 2 * d]
                gap -= dot * rows[earlier, 2 * d + 1]
                for i in range(2 * d):
                    rows[j, i] -= dot * rows[earlier, i]
            for i in range(2 * d):
                rows[d, i] += gap * rows[j, 2 * d] * rows[j, i]
        in_a, in_b = 0.0, 0.0
        for i in range(d):
            in_a, in_b = in_a + rows[d, i] * rows[d, i], in_b + rows[d, d + i] * rows[d, d + i]
        if in_a <= 1 - s and in_b <= s:
            return True
        reach_a, reach_b = math.sqrt(in_a * (1 - s)), math.sqrt(in_b * s)
        if in_a + in_b > (reach_a + reach_b) * (1 + 1e-12):
            return False
        low, high = (low, s) if in_a * s > in_b * (1 - s) else (s, high)
        s = reach_b / (reach_a + reach_b)
        if step & 1 or not low < s < high:
            s = (low + high) / 2
    return True


@vector_callee
def _elsewhere(regions: np.ndarray, region: int, first: int, joined: int) -> int:
    """Give `region` these lanes' pieces of the region `joined`. Returns a bit for each other piece."""
    bits, own, other = np.uint32(0), np.int32(region), np.int32(joined)
    for lane in range(_LANES):
        k = (first & _POSITIVE) + lane
        label = own if regions[k] == other else regions[k]
        regions[k], bits = label, np.uint32(bits | (_BITS[lane] if label != own else np.uint32(0)))
    return int(np.int64(bits))


@kernel
def count_regions(centres: np.ndarray, factors: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(n,): the connected parts of each union. Radii are finite, or NaN for an empty piece."""
    n, slots, d = centres.shape
    counts, regions, boxes = np.empty(n, np.int64), np.empty(slots + _LANES, np.int32), _no_boxes(slots)
    wide = d if d > 3 else 3
    middles, axes, rows = np.empty((slots, wide)), np.empty((slots, wide, wide)), np.empty((d + 1, 2 * d + 2))
    for k in range(slots):
        middles[k, 2], axes[k, 2, 0], axes[k, 2, 1], axes[k, 2, 2] = 0.0, 0.0, 0.0, 1.0
    for case in range(n):
        own, used = case * (len(factors) > 1), 0
        for k in range(slots):
            radius, slot, at = radii[case, k], k * (factors.shape[1] > 1), used & _POSITIVE
            if not radius >= 0:
                continue
            for j in range(d):
                square = 0.0
                for i in range(d):
                    entry = radius * factors[own, slot, j, i]
                    axes[at, j, i], square = entry, square + entry * entry
                middles[at, j] = centres[case, k, j]
                if j < 3:
                    # A little wider, since pieces that just touch are one part.
                    away, reach = middles[at, j] - middles[0, j], math.sqrt(square) * (1 + 1e-6)
                    boxes[j, at], boxes[3 + j, at] = away - reach, away + reach
            regions[at], used = used, used + 1
        count = used
        # The quick test joins most pieces, which leaves few pairs for the full one.
        for thorough in range(d > 3, 2):
            for piece in range(used if count > 1 else 0):
                region = regions[piece]
                for first in range(0, piece, _LANES):
                    bits = _boxes_meet(boxes, piece, first) & _elsewhere(regions, region, first, region)
                    while bits:
                        other, bits = (first + _count((bits & -bits) - 1)) & _POSITIVE, bits & (bits - 1)
                        if (
                            _meet(axes, middles, piece, other, rows)
                            if thorough
                            else _meet_on_line(axes, middles, piece, other)
                        ):
                            joined, count = regions[other], count - 1
                            for lanes in range(0, used, _LANES):
                                left = _elsewhere(regions, region, lanes, joined)
                                bits &= left if lanes == first else -1
        counts[case] = count
    return counts
