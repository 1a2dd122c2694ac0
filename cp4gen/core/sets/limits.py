"""Physical limits, held as (d, 2) like a set's bounds, and what they leave of an ellipsoid."""

import math
from typing import NamedTuple

import numpy as np

from cp4gen.core.arrays import Bools, Floats, Ints, frozen

# The faces of the limits' box are searched one by one, and they number up to 3 to this power.
MOST_EXACT_OUTPUTS = 6
_SLACK = 1e-9


class Remains(NamedTuple):
    """For each of m pieces, the `bounds` (m, d, 2) of what is left and a point (m, d) inside, or NaN."""

    bounds: Floats
    inside: Floats


def tightest(first: Floats | None, second: Floats | None) -> Floats | None:
    if first is None or second is None:
        return second if first is None else first
    return frozen(np.column_stack([np.maximum(first, second)[:, 0], np.minimum(first, second)[:, 1]]))


def allowed(points: Floats, limits: Floats) -> Bools:
    """Whether each point (…, d) is within the limits."""
    return np.asarray(((limits[:, 0] <= points) & (points <= limits[:, 1])).all(axis=-1))


def limited(scores: Floats, points: Floats, limits: Floats | None) -> Floats:
    return scores if limits is None else np.where(allowed(points, limits), scores, np.inf)


def clipped(ends: Floats, limits: Floats | None) -> Floats:
    """Ranges (…, d, 2) cut to the limits."""
    return ends if limits is None else np.clip(ends, limits[:, :1], limits[:, 1:])


def everything(d: int, limits: Floats | None = None) -> Floats:
    """(d, 2): the bounds of the whole space, as far as the limits."""
    return clipped(np.tile([-np.inf, np.inf], (d, 1)), limits)


def remains(centres: Floats, axes: Floats, limits: Floats) -> Remains:
    """What the limits leave of the pieces centre + axes·u, with u in the unit ball.

    A cut ellipsoid's extremes are those of its slices along some face of the limits. Past
    MOST_EXACT_OUTPUTS limited outputs, its own bounds are clipped instead, which may overstate them.
    """
    reach = np.linalg.norm(axes, axis=-1)
    if np.isfinite(limits).any(axis=1).sum() > MOST_EXACT_OUTPUTS:
        inside = np.clip(centres, *limits.T)
        inside[(np.abs(inside - centres) > reach).any(axis=1)] = np.nan
        ends = clipped(centres[..., None] + reach[..., None] * [-1, 1], limits)
        return Remains(np.where(np.isnan(inside)[..., None], np.nan, ends), inside)
    low, high = np.full((2, *centres.shape), np.nan)
    total, count = np.zeros(centres.shape), np.zeros((len(centres), 1))

    def search(pieces: Ints, middles: Floats, roots: Floats, start: int) -> None:
        widths = np.linalg.norm(roots, axis=-1)
        steps = (roots / np.where(widths > 0, widths, 1)[..., None]) @ roots.swapaxes(1, 2)
        points = middles[:, None] + np.concatenate([steps, -steps], axis=1)
        kept = np.clip(points, *limits.T)
        kept[(np.abs(kept - points) > _SLACK * reach[pieces, None]).any(axis=2)] = np.nan
        low[pieces] = np.fmin(low[pieces], np.fmin.reduce(kept, axis=1))
        high[pieces] = np.fmax(high[pieces], np.fmax.reduce(kept, axis=1))
        total[pieces] += np.nansum(kept, axis=1)
        count[pieces] += np.isfinite(kept[..., :1]).sum(axis=1)
        for output, side in np.argwhere(np.isfinite(limits[start:])) + np.array([start, 0]):
            gaps = limits[output, side] - middles[:, output]
            if (cut := (np.abs(gaps) <= widths[:, output]) & (widths[:, output] > 0)).any():
                share, along = gaps[cut] / widths[cut, output], steps[cut, output]
                middle = middles[cut] + share[:, None] * along
                normal = roots[cut, output] / widths[cut, output, None]
                flat = roots[cut] - along[..., None] * normal[:, None]
                root = flat * np.sqrt(1 - share**2)[:, None, None]
                middle[:, output], root[:, output] = limits[output, side], 0
                search(pieces[cut], middle, root, output + 1)

    search(np.arange(len(centres)), centres, axes, 0)
    return Remains(np.stack([low, high], axis=-1), total / np.where(count > 0, count, np.nan))


def swept_within(centres: Floats, axes: Floats, angles: Floats, limits: Floats) -> Floats:
    """∫ x dy along arcs of ellipses, with x and y held within the limits: by Green, an area within them.

    `centres` is (arcs, 2), `axes` (arcs, 2, 2), `angles` (arcs, 2) and `limits` (arcs, 2, 2).
    """
    reach, phase = np.linalg.norm(axes, axis=-1), np.arctan2(axes[..., 1], axes[..., 0])
    turn = np.arccos(np.clip((limits - centres[..., None]) / reach[..., None], -1, 1))
    crossings = (phase[..., None] + np.concatenate([turn, -turn], axis=-1)).reshape(-1, 8)
    start, stop = angles[:, :1], angles[:, 1:]
    cuts = np.sort(np.hstack([angles, np.minimum(start + (crossings - start) % math.tau, stop)]))

    def at(t: Floats, output: int) -> Floats:
        return np.asarray(
            centres[:, output, None] + reach[:, output, None] * np.cos(t - phase[:, output, None])
        )

    middle = (cuts[:, 1:] + cuts[:, :-1]) / 2
    x, y = at(middle, 0), at(middle, 1)
    held = np.clip(x, limits[:, 0, :1], limits[:, 0, 1:])
    rise, (a, b) = np.diff(at(cuts, 1)), phase.T[..., None]
    curved = np.diff(np.cos(2 * cuts - a - b) / 4 - cuts * np.sin(a - b) / 2) * reach.prod(axis=1)[:, None]
    swept = np.where(held == x, centres[:, :1] * rise + curved, held * rise)
    return np.asarray(np.where((limits[:, 1, :1] <= y) & (y <= limits[:, 1, 1:]), swept, 0).sum(axis=1))
