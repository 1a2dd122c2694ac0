"""Compile the kernels of the dashboard's first screen before it asks for them.

numba compiles one function at a time in a process, so each core gets a process and a share. They meet
through numba's cache on disk. Little is imported here, so that each starts early.

Run with the arguments I and N, this compiles share I of N; with none, what other controls will need.
"""

import gc
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
import numpy as np

import cp4gen
from cp4gen.core.kernels import STAND_INS, is_compiled, stand_ins
from cp4gen.core.kernels.arcs import boundary_arcs
from cp4gen.core.kernels.clustering import lloyd, seed_centres
from cp4gen.core.kernels.gaussians import cluster_moments
from cp4gen.core.kernels.overlap import count_regions, sample_union
from cp4gen.core.kernels.scoring import lowest_score
from cp4gen.core.kernels.sorting import sort_members
from cp4gen.core.parallel import workers

_ROWS, _CUBE, _FACTORS = (np.empty((0,) * axes) for axes in (2, 3, 4))
_COUNTS, _INDICES, _POINTS = np.empty(0, np.int32), _ROWS.astype(np.int32), _CUBE.astype(np.float32)
# Each with arguments of the usual types, for no cases. The slowest to compile come first.
FIRST: list[tuple[Callable[..., Any], tuple[Any, ...]]] = [
    (sample_union, (_CUBE, _FACTORS, _ROWS, _ROWS, _POINTS, np.empty(0, np.int64), 0, None)),
    (count_regions, (_CUBE, _FACTORS, _ROWS)),
    (boundary_arcs, (_CUBE, _FACTORS, _ROWS, 0)),
    (seed_centres, (_CUBE, _COUNTS, _ROWS, 0)),
    (cluster_moments, (_CUBE, _INDICES, _COUNTS, _INDICES, 0, _ROWS)),
    (lloyd, (_POINTS, _COUNTS, _INDICES, 0)),
    (sort_members, (_CUBE,)),
    (lowest_score, (_CUBE, _FACTORS, _ROWS, 0.0, _CUBE)),
]
_MOST_SHARES = 4
# The compiler runs a tenth faster if garbage is collected only after this many new objects.
_RARELY = 200_000


def compile_in_shares() -> Iterator[int]:
    """Keep yielding how many of the kernels are compiled, until every process is done."""
    count = min(workers(), _MOST_SHARES)
    shares = [_process(share, count) for share in range(count)]
    while any(process.poll() is None for process in shares):
        yield compiled()
        time.sleep(0.2)
    threading.Thread(target=_process().wait, daemon=True).start()


def load() -> None:
    """From the cache; or else by compiling, where a process failed or nothing can be cached."""
    for kernel, arguments in FIRST:
        kernel(*arguments)


@contextmanager
def standing_in() -> Iterator[None]:
    """Let the stand-ins answer for the kernels. Only this thread sees them, so it does all the work."""
    token = STAND_INS.set(stand_ins)
    try:
        with joblib.parallel_config(n_jobs=1):
            yield
    finally:
        STAND_INS.reset(token)


def compiled() -> int:
    return sum(is_compiled(kernel) for kernel, _ in FIRST)


def _process(*share: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen([sys.executable, "-m", __name__, *map(str, share)], cwd=Path(__file__).parents[3])


def _compile_the_rest() -> None:
    cp4gen.PCP().fit([[0]]).at(1).volume()
    data = cp4gen.generate("arc", 60, 8)
    cp4gen.CP4Gen(2, "em").fit(data.ensembles).at(9).volume()
    cp4gen.tune(data, 0.1)


if __name__ == "__main__":
    gc.set_threshold(_RARELY)
    if sys.argv[1:]:
        for kernel, arguments in FIRST[int(sys.argv[1]) :: int(sys.argv[2])]:
            kernel(*arguments)
    else:
        _compile_the_rest()
