"""Each case's members in one order, so that what is computed from them is the same to the last bit."""

from typing import NamedTuple

import numpy as np

from cp4gen._arrays import Floats
from cp4gen._kernels.sorting import sort_members


class Members(NamedTuple):
    """Sorted `values` (n, M, d), of which the first `counts` (n,) are real, and their `means` (n, d)."""

    values: Floats
    counts: np.ndarray
    means: Floats


def members_of(ensembles: Floats) -> Members:
    values, _, counts = sort_members(ensembles)
    # Measured from the last member, whose repeats stand in for the incomplete ones.
    last = values[:, -1]
    return Members(values, counts, last + (values - last[:, None]).sum(axis=1) / counts[:, None])
