"""Count the connected parts of unions of ellipsoids, by joining the pieces that meet."""

import math

import numpy as np

from cp4gen._kernels import callee, kernel

_STEPS = 100


@callee
def _meet(axes: np.ndarray, middles: np.ndarray, a: int, b: int, rows: np.ndarray) -> bool:
    """Whether the pieces middles + axes·u, with u in the unit ball, share a point.

    With A and B their shapes and δ the gap between their centres, they do exactly when the concave
    f(s) = δᵀ(A/(1 − s) + B/s)⁻¹δ stays at most 1. Each s tried gives a point and a plane: the search ends
    when the point is in both pieces or the plane parts them, mostly at once.
    """
    d = axes.shape[1]
    # Most pairs that are tried meet on the line between their centres, which is quicker to see.
    in_a, in_b = 0.0, 0.0
    for j in range(d):
        gap = middles[j, a] - middles[j, b]
        first, second = gap, gap
        for i in range(j):
            first, second = first - axes[a, j, i] * rows[0, i], second - axes[b, j, i] * rows[1, i]
        first, second = first / axes[a, j, j], second / axes[b, j, j]
        rows[0, j], rows[1, j], in_a, in_b = first, second, in_a + first * first, in_b + second * second
    if 1 / math.sqrt(in_a) + 1 / math.sqrt(in_b) >= 1:
        return True
    low, high, s = 0.0, 1.0, 0.5
    for step in range(_STEPS):
        # The shortest w with [axes[a]/√(1 − s), axes[b]/√s]·w = δ, by Gram–Schmidt: adding the shapes
        # would round a thin piece's width away.
        first, second = 1 / math.sqrt(1 - s), 1 / math.sqrt(s)
        for i in range(2 * d):
            rows[d, i] = 0.0
        for j in range(d):
            gap = middles[j, a] - middles[j, b]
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


@kernel
def count_regions(centres: np.ndarray, factors: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(n,): the connected parts of each union. Radii are finite, or NaN for an empty piece."""
    n, slots, d = centres.shape
    counts, regions, near = np.empty(n, np.int64), np.empty(slots, np.int64), np.empty(slots, np.int64)
    middles, reaches, rows = np.empty((d, slots)), np.empty((d, slots)), np.empty((d + 1, 2 * d + 2))
    axes = np.empty((slots, d, d))
    for case in range(n):
        own, used, count = case * (len(factors) > 1), 0, 0
        for k in range(slots):
            radius, slot = radii[case, k], k * (factors.shape[1] > 1)
            if not radius >= 0:
                continue
            for other in range(used):
                near[other] = 1
            for j in range(d):
                square = 0.0
                for i in range(d):
                    entry = radius * factors[own, slot, j, i]
                    axes[used, j, i], square = entry, square + entry * entry
                middle, reach = centres[case, k, j], math.sqrt(square)
                middles[j, used], reaches[j, used] = middle, reach
                for other in range(used):
                    near[other] &= abs(middles[j, other] - middle) <= reaches[j, other] + reach
            regions[used] = used
            for other in range(used):
                if near[other] and regions[other] != used and _meet(axes, middles, used, other, rows):
                    joined = regions[other]
                    for each in range(used):
                        regions[each] = used if regions[each] == joined else regions[each]
                    count -= 1
            used, count = used + 1, count + 1
        counts[case] = count
    return counts
