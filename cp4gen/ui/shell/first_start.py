"""Compile the kernels on the very first start, on two cores, and say so on screen.

numba compiles one function at a time in a process, so a second process starts from the other end of the
list. The two meet through numba's cache on disk.
"""

import functools
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np

from cp4gen import PCP, CP4Gen, generate, tune
from cp4gen._kernels import is_compiled
from cp4gen._kernels.clustering import lloyd, seed_centres
from cp4gen._kernels.gaussians import cluster_moments
from cp4gen._kernels.sorting import sort_members
from cp4gen.sets import Ellipsoids

MESSAGE = (
    "First start: compiling the numerical kernels for this computer. This happens once, and takes seconds."
)


def is_first_start() -> bool:
    return not is_compiled(sort_members, seed_centres, lloyd, cluster_moments)


def compile_kernels() -> None:
    _start_second_process()
    CP4Gen(2).fit(generate("arc", 2, 4).ensembles)


@functools.cache
def _start_second_process() -> None:
    command, root = [sys.executable, "-m", __name__], Path(__file__).resolve().parents[3]
    threading.Thread(target=subprocess.run, args=(command,), kwargs={"cwd": root}, daemon=True).start()


def _compile_the_rest() -> None:
    """What the first page needs besides the fit, then what other controls will."""
    sets = Ellipsoids(np.zeros((1, 1, 2)), np.eye(2)[None, None], np.zeros((1, 1))).at(1)
    sets.contains([[0, 0]])
    sets.rough_volume()
    sets.regions()
    sets.volume()
    PCP().fit([[0]]).at(1).volume()
    data = generate("arc", 60, 8)
    CP4Gen(2, "em").fit(data.ensembles)
    tune(data, 0.1)


if __name__ == "__main__":
    _compile_the_rest()
