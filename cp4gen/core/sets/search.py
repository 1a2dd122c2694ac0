"""Find and measure one case's set {y : score(y) ≤ threshold}, knowing nothing but the score.

Points are tried round the members at every scale. Those inside then walk at random until they are spread over
the set, and show where to sample for its volume.
"""

import math
import zlib
from collections.abc import Callable
from functools import cached_property

import numpy as np

from cp4gen.core.arrays import Bools, Floats, spaced
from cp4gen.core.sets.limits import everything

_ANCHORS, _TRIED, _DESCENTS, _WALKERS, _KERNELS = 200, 256, 10, 96, 32
# In the members' spread: the nearest and the farthest search, and where a set counts as unbounded.
_NEAR, _FAR, _BEYOND = 1e-3, 30, 1e9
# Of every 8 points of a volume, this many come from a box, from kernels and from a Cauchy law.
_MIXTURE = np.array([3, 4, 1])
ROUGH, _MOST_POINTS, _BLOCK = 256, 200_000, 4096
_LINE, _PLANE, _JOINED = 2048, 96, 120
_MOST_JOINED, _NEIGHBOURS, _ALONG = 600, 12, 15


class SetSearch:
    """`score` takes points (P, d), and is inf beyond the `limits`. The draws are seeded by the members."""

    def __init__(
        self, score: Callable[[Floats], Floats], threshold: float, members: Floats, limits: Floats | None
    ) -> None:
        self._score, self._threshold, self._limits = score, threshold, limits
        members = members[np.lexsort(members.T[::-1])]
        self._seed, self._d = zlib.crc32(members.tobytes()), members.shape[1]
        self._everything = everything(self._d, limits)
        self._middle, spread = members.mean(axis=0), (members - members[0]).std(axis=0)
        self._units = np.where(spread > 0, spread, spread.max() or 1)
        self._anchors = self._held(np.vstack([members[spaced(len(members), _ANCHORS)], self._middle]))

    def inside(self, points: Floats) -> Bools:
        scores = self._score(points)
        return np.asarray((scores <= self._threshold) & (scores < np.inf))

    @cached_property
    def found(self) -> Floats:
        """Points inside, ending with the walkers. There are none where the set seems empty."""
        random = self._random(0)
        points = np.vstack([self._anchors, self._around(self._anchors, _TRIED, random)])
        for _ in range(_DESCENTS):
            scores = self._score(points)
            if (inside := (scores <= self._threshold) & (scores < np.inf)).any():
                return self._walk(points[inside], random)
            best = points[np.argsort(scores)[:8]]
            points = np.vstack([best, self._around(best, _TRIED, random)])
        return points[:0]

    @cached_property
    def endless(self) -> Bools:
        """(d, 2): the sides on which the set has no end. Only the axes and a few other lines are tried."""
        if self._threshold == np.inf:
            return np.asarray(np.isinf(self._everything))
        axes = np.vstack([np.eye(self._d), np.sign(self._random(1).normal(size=(4, self._d)))])
        ways = np.vstack([axes, -axes])
        starts = self.found[np.arange(len(ways)) % len(self.found)] if len(self.found) else self._middle
        with np.errstate(all="ignore"):
            ways = ways[self.inside(starts + _BEYOND * self._units * ways)]
        return np.column_stack([(ways < 0).any(axis=0), (ways > 0).any(axis=0)])

    @property
    def is_empty(self) -> bool:
        return self._threshold < np.inf and not len(self.found)

    def volume(self, tolerance: float) -> tuple[float, float]:
        """The volume and its standard error: about `tolerance` of it, or for inf what ROUGH points give."""
        if self._threshold == np.inf:
            return float(np.diff(self._everything).prod()), 0
        if self.is_empty or self.endless.any():
            return 0 if self.is_empty else math.inf, 0
        if self._d == 1:
            return float(np.diff(self.intervals).sum()), 0
        if not np.ptp(self.found, axis=0).all():
            return 0, 0
        count, random = ROUGH, self._random(2)
        if tolerance < math.inf:
            # A pilot sets the number of points and is then dropped, so that stopping adds no bias.
            pilot = self._sample(4 * ROUGH, random)[1]
            needed = 1.2 * pilot.var() / (tolerance * pilot.mean()) ** 2 if pilot.any() else math.inf
            count = 8 * math.ceil(np.clip(needed, 4 * ROUGH, _MOST_POINTS) / 8)
        blocks = [self._sample(min(_BLOCK, count - done), random)[1] for done in range(0, count, _BLOCK)]
        # Each part of the mixture has a fixed number of points, so only the spread within the parts counts.
        parts = np.split(np.hstack([block.reshape(8, -1) for block in blocks]), np.cumsum(_MIXTURE)[:-1])
        box = float(np.ptp(self.found, axis=0).prod())
        error = math.sqrt(sum(part.size * part.var(ddof=1) for part in parts)) / count
        return box * sum(part.sum() for part in parts) / count, box * error

    def points(self, count: int) -> Floats:
        """Points all over the set, from about `count` tries."""
        if not len(self.found) or not np.ptp(self.found, axis=0).all():
            return self.found
        points, weights = self._sample(8 * math.ceil(count / 8), self._random(3))
        return np.vstack([self.found, points[weights > 0]])

    @cached_property
    def bounds(self) -> Floats:
        """(d, 2): how far points could be pushed along each output without leaving the set."""
        if self._threshold == np.inf or self.is_empty:
            return np.full((self._d, 2), np.nan) if self.is_empty else self._everything
        if self._d == 1:
            return self.intervals[[0, -1], [0, 1]][None]
        points, random, d = self.points(2048), self._random(4), self._d
        ways = np.vstack([-np.eye(d), np.eye(d)]).repeat(3, axis=0)
        # Three climbers a side, since the point that starts farthest out may be on a lesser bulge.
        order = np.argsort(-points @ ways.T, axis=0)
        tips = points[order[np.minimum(np.tile([0, 3, 9], 2 * d), len(points) - 1), np.arange(len(ways))]]
        for size in np.geomspace(0.3, 3e-4, 12 + 4 * d):
            steps = np.subtract(*points[random.integers(len(points), size=(2, len(ways), 16))])
            steps[:, ::2] *= random.normal(size=(len(ways), 8, d))  # not only along the set's own axis
            steps *= np.sign(np.einsum("wpd,wd->wp", steps, ways))[..., None]
            tried = self._held(tips[:, None] + size * np.geomspace(0.2, 3, 16)[:, None] * steps)
            inside = self.inside(tried.reshape(-1, d)).reshape(len(ways), -1)
            best = np.where(inside, np.einsum("wpd,wd->wp", tried, ways), -np.inf).argmax(axis=1)
            tips = np.where(inside.any(axis=1, keepdims=True), tried[np.arange(len(ways)), best], tips)
        ends = np.column_stack([tips.min(axis=0), tips.max(axis=0)])
        return np.where(self.endless, [-np.inf, np.inf], ends)

    def climb(self, gain: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """For q aims at once: the highest gain found, and where. `gain` takes points (q or 1, P, d).

        This is differential evolution, whose steps take on the shape of a corner as the climbers enter it.
        """
        random, count, cloud = self._random(5), 16 * self._d, self._cloud
        ranks = np.minimum(np.arange(count) ** 1.3, len(cloud) - 1).astype(int)
        points = cloud[np.argsort(-gain(cloud[None]), axis=1)[:, ranks]]
        gains = gain(points)
        for turn in range(50 * self._d):
            a, b, c = points[:, random.integers(count, size=(3, count))].swapaxes(0, 1)
            # Each climbs its own bulge at first, and only then follows the others.
            starts = points if turn < 25 * self._d or turn % 2 else c
            tried = self._held(starts + 0.05 ** random.random((count, 1)) * (a - b))
            higher = (reached := gain(tried)) > gains
            higher[higher] = self.inside(tried[higher])
            points[higher], gains[higher] = tried[higher], reached[higher]
        return gains.max(axis=1), points[np.arange(len(points)), gains.argmax(axis=1)]

    @cached_property
    def _cloud(self) -> Floats:
        return self.points(2048 * self._d**2)

    @cached_property
    def intervals(self) -> Floats:
        """For one output: a grid finds the ends, and repeated division makes them sharp."""
        if self._threshold == np.inf or self.is_empty:
            return np.empty((0, 2)) if self.is_empty else self._everything
        found, span = self.found[:, 0], np.ptp(self.found) or self._units[0]
        beyond = np.geomspace(0.3 * span, _BEYOND * max(span, self._units[0]), 32)
        grid = np.unique([*self._grid(_LINE)[0], *found, *(found.min() - beyond), *(found.max() + beyond)])
        with np.errstate(all="ignore"):
            inside = np.concatenate([[False], self.inside(grid[:, None]), [False]])
        grid, changes = np.concatenate([[-np.inf], grid, [np.inf]]), np.flatnonzero(np.diff(inside))
        within, without = grid[changes + inside[changes + 1]], grid[changes + inside[changes]]
        ends, closed = without.copy(), np.isfinite(without)
        within, without, rows = within[closed], without[closed], np.arange(closed.sum())
        for _ in range(6):
            steps = np.linspace(within, without, 33, axis=1)
            held = self.inside(steps.reshape(-1, 1)).reshape(steps.shape)
            held[:, 0], held[:, -1] = True, False
            within, without = (steps[rows, held.argmin(axis=1) - back] for back in (1, 0))
        ends[closed] = within
        if self._limits is not None:
            for limit in self._limits[np.isfinite(self._limits)]:
                ends[np.abs(ends - limit) < 1e-9 * span] = limit
        return np.reshape(ends, (-1, 2))

    @cached_property
    def regions(self) -> int:
        if self._threshold == np.inf or self.is_empty:
            return int(not self.is_empty)
        if self._d == 1:
            return len(self.intervals)
        if self._d > 2:
            return sampled_regions(self.inside, self.found[spaced(len(self.found), _JOINED)])
        from scipy import ndimage

        grid = np.stack(np.meshgrid(*self._grid(_PLANE)), axis=-1)
        inside = self.inside(grid.reshape(-1, 2)).reshape(grid.shape[:2])
        return max(1, int(ndimage.label(inside, np.ones((3, 3)))[1]))

    def _grid(self, count: int) -> list[Floats]:
        """Lines across the set, and through its members so that a small part round one is seen."""
        low, high = self.found.min(axis=0), self.found.max(axis=0)
        lines = np.linspace(low - 0.15 * (high - low), high + 0.15 * (high - low), count)
        through = self._anchors[self.inside(self._anchors)]
        return [np.unique(each) for each in np.vstack([lines, through[spaced(len(through), 40)]]).T]

    def _random(self, use: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, use])

    def _held(self, points: Floats) -> Floats:
        return points if self._limits is None else np.clip(points, *self._limits.T)

    def _around(self, centres: Floats, count: int, random: np.random.Generator) -> Floats:
        sizes = _NEAR * (_FAR / _NEAR) ** np.sqrt(random.random((count, 1)))
        steps = sizes * self._units * random.normal(size=(count, self._d)) / math.sqrt(self._d)
        return self._held(centres[np.arange(count) % len(centres)] + steps)

    def _walk(self, starts: Floats, random: np.random.Generator) -> Floats:
        """Steps are differences between walkers, so they take on the set's own shape and size."""
        walkers, rounds = starts[np.arange(_WALKERS) * len(starts) // _WALKERS], 2 + 2 * self._d
        sizes = 0.03 * 70 ** random.random((rounds, _WALKERS, 1))
        noise = 1e-3 * self._units * random.normal(size=(rounds, _WALKERS, self._d))
        pairs = random.integers(_WALKERS, size=(rounds, 2, _WALKERS))
        for size, jitter, (a, b) in zip(sizes, noise, pairs, strict=True):
            tried = walkers + size * (walkers[a] - walkers[b] + jitter)
            walkers = np.where(self.inside(tried)[:, None], tried, walkers)
        return np.vstack([starts, walkers])

    @cached_property
    def _kernels(self) -> tuple[Floats, Floats, Floats, Floats]:
        """In the unit box round the points found: their mean and root, and whitened centres and widths."""
        placed = (self.found - self.found.min(axis=0)) / np.ptp(self.found, axis=0)
        walkers = placed[-_WALKERS:]
        mean, root = walkers.mean(axis=0), np.linalg.cholesky(np.cov(walkers.T) + 1e-9 * np.eye(self._d))
        white = (walkers - mean) @ np.linalg.inv(root).T
        centres = white[spaced(_WALKERS, _KERNELS)]
        gaps = np.sort(np.linalg.norm(centres[:, None] - white, axis=2), axis=1)
        return mean, np.asarray(root), centres, np.maximum(gaps[:, 5], 1e-6) / math.sqrt(self._d)

    def _sample(self, count: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Points, and weights whose mean is the volume over that of the box round the points found.

        The Cauchy part reaches everywhere, so the mean is unbiased even where the search missed a part.
        """
        (mean, root, centres, widths), d, margin = self._kernels, self._d, 0.3 / self._d
        boxed, near, far = _MIXTURE * count // 8
        which = random.integers(_KERNELS, size=near)
        close = centres[which] + widths[which, None] * random.normal(size=(near, d))
        wide = 2 * random.normal(size=(far, d)) / np.abs(random.normal(size=(far, 1)))
        placed = np.vstack(
            [random.uniform(-margin, 1 + margin, (boxed, d)), mean + np.vstack([close, wide]) @ root.T]
        )
        points = self.found.min(axis=0) + np.ptp(self.found, axis=0) * placed
        with np.errstate(over="ignore", under="ignore"):
            inside = self.inside(points)
        white = (placed[inside] - mean) @ np.linalg.inv(root).T
        lengths = np.square(white).sum(axis=1)
        squares = lengths[:, None] - 2 * white @ centres.T + np.square(centres).sum(axis=1)
        kernels = np.exp(-squares / (2 * widths**2)) @ (widths * math.sqrt(math.tau)) ** -d / _KERNELS
        cauchy = math.gamma((d + 1) / 2) / 2**d / (math.pi * (1 + lengths / 4)) ** ((d + 1) / 2)
        box = (np.abs(placed[inside] - 0.5) <= 0.5 + margin).all(axis=1) / (1 + 2 * margin) ** d
        weights = np.zeros(count)
        weights[inside] = count / (boxed * box + (near * kernels + far * cauchy) / root.diagonal().prod())
        return points, weights


def sampled_regions(inside: Callable[[Floats], Bools], points: Floats) -> int:
    """One set's parts, as far as those of the points (P, d) that are `inside` it show them.

    Neighbouring points are joined where the line between them stays inside. A part that holds no point is
    missed, and a thin bent neck can count as a gap.
    """
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import distance

    found = np.unique(points[inside(points)], axis=0)
    found = found[spaced(len(found), _MOST_JOINED)]
    if len(found) < 2:
        return len(found)
    spans = np.ptp(found, axis=0)
    gaps = distance.squareform(distance.pdist(found / np.where(spans > 0, spans, 1)))
    nearest = np.argsort(gaps, axis=1)[:, 1 : _NEIGHBOURS + 1]
    # The spanning tree adds the shortest line between any two clumps of neighbours.
    tree = csgraph.minimum_spanning_tree(gaps).tocoo()
    starts = np.append(np.arange(len(found)).repeat(nearest.shape[1]), tree.row).astype(int)
    ends = np.append(nearest, tree.col).astype(int)
    shares = np.linspace(0, 1, _ALONG + 2)[1:-1, None, None]
    lines = found[starts] + shares * (found[ends] - found[starts])
    kept = inside(lines.reshape(-1, found.shape[1])).reshape(_ALONG, -1).all(axis=0)
    links = coo_array((np.ones(kept.sum()), (starts[kept], ends[kept])), shape=gaps.shape)
    return int(csgraph.connected_components(links, directed=False)[0])
