"""How many separate parts a set has, where only points can tell."""

from collections.abc import Callable

import numpy as np

from cp4gen.core.arrays import Bools, Floats, spaced

_MOST_POINTS, _NEIGHBOURS, _ALONG = 600, 12, 15


def sampled_regions(inside: Callable[[Floats], Bools], points: Floats) -> int:
    """One set's parts, as far as those of the points (P, d) that are `inside` it show them.

    Neighbouring points are joined where the line between them stays inside. A part that holds no point is
    missed, and a thin bent neck can count as a gap.
    """
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import distance

    found = np.unique(points[inside(points)], axis=0)
    found = found[spaced(len(found), _MOST_POINTS)]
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
