"""Synthetic forecasts: outcomes from a known truth, members from a model of it that may be flawed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats, as_count, as_positive
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.io.datasets import truths
from cp4gen.io.datasets.drawn import Drawing
from cp4gen.io.datasets.mixture import Mixture

_BLOCK = 4096
_DRAWN = "Paint blobs and strokes. Members and outcomes are sampled from the paint."


class Generator(NamedTuple):
    """`inputs` draws each case's x, from about −1 to 1, and `truth(x)` is its outcome's distribution.

    `shows` says what it is good for showing. Its cases are independent, so they are split at random.
    """

    title: str
    shows: str
    dimensions: int
    truth: Callable[[Floats], Mixture]
    inputs: Callable[[np.random.Generator, int], Floats] = lambda random, n: random.uniform(-1, 1, n)

    @property
    def label(self) -> str:
        """Its row in the data menu, and its value in a link."""
        return f"{self.title} ({self.dimensions}-d)"

    @property
    def section(self) -> str:
        return "Generated curves" if self.dimensions == 1 else "Generated clouds"


def _curve(title: str, shows: str, shape: truths.Shape) -> Generator:
    return Generator(title, shows, 1, shape.truth, shape.inputs)


GENERATORS = {
    "s-curve": _curve("S-curve", "Up to three branches: a set with gaps.", truths.s_curve()),
    "spiral": _curve("Spiral", "The number of branches changes with x.", truths.spiral()),
    "circles": _curve("Circles", "Branches that meet and part.", truths.circles()),
    "moons": _curve("Moons", "One branch or two: the simplest gap.", truths.moons()),
    "8-gaussians": _curve("8 Gaussians", "Two tight modes, near or far apart.", truths.eight_gaussians()),
    "25-gaussians": _curve("25 Gaussians", "Five modes: K must reach five.", truths.twenty_five_gaussians()),
    "modes-2d": Generator("Modes", "Three thin modes: a few ellipses beat many balls.", 2, truths.modes_2d),
    "crossing": Generator("Crossing modes", "Modes that overlap: EM against K-means.", 2, truths.crossing),
    "arc": Generator("Arc", "A bent cloud: several pieces, one region.", 2, truths.arc),
    "gaussian": Generator("Gaussian", "One mode: more clusters only cost.", 2, truths.gaussian),
    "modes-3d": Generator("Modes", "Three modes in space, where balls waste more.", 3, truths.modes_3d),
    "helix": Generator("Helix", "A thin coil: small clusters go flat.", 3, truths.helix),
}


def generator_of(name: str) -> Generator:
    """A name in GENERATORS, or "drawn-1d:" or "drawn-2d:" and then a drawing as the dashboard writes it."""
    kind, _, text = str(name).partition(":")
    if kind == "drawn-1d":
        drawing = Drawing.of(text)
        return Generator("Your drawing", _DRAWN, 1, drawing.cut, drawing.inputs)
    if kind == "drawn-2d":
        return Generator("Your drawing", _DRAWN, 2, Drawing.of(text).cloud)
    if name not in GENERATORS:
        raise InputError(f"There is no generator named {name}. Choose from {', '.join(GENERATORS)}.")
    return GENERATORS[name]


def generate(
    name: str,
    cases: int = 1000,
    members: int = 30,
    seed: int = 0,
    *,
    bias: float = 0.0,
    spread: float = 1.0,
    outliers: float = 0.0,
) -> Forecasts:
    """Synthetic, exchangeable cases: outcomes from a known truth, and members from a model of it.

    Parameters
    ----------
    name : str
        In 1-d, "s-curve", "spiral", "circles", "moons", "8-gaussians" or "25-gaussians". In 2-d, "modes-2d",
        "crossing", "arc" or "gaussian". In 3-d, "modes-3d" or "helix". Each case's input is the feature x.
    cases, members : int
    seed : int
        A generator's inputs and outcomes depend on the seed and the number of cases alone.
    bias : float
        The model adds this many noise widths to every output.
    spread : float
        The model has this many times the true noise.
    outliers : float
        The share of its members that the model throws far off.

    Examples
    --------
    >>> generate("helix", cases=100, members=20).ensembles.shape
    (100, 20, 3)
    """
    if not 0 <= outliers <= 1:
        raise InputError(f"outliers must be a share from 0 to 1, not {outliers!r}.")
    _, _, d, truth, inputs = generator_of(name)
    n, size = as_count(cases, "The number of cases"), as_count(members, "The number of members")
    world, strays, model = np.random.default_rng(as_count(seed, "The seed", least=0)).spawn(3)
    x = inputs(world, n)
    ensembles, outcomes = np.empty((n, size, d)), np.empty((n, d))
    for start in range(0, n, _BLOCK):
        block = slice(start, start + _BLOCK)
        mixture = truth(x[block])
        outcomes[block] = mixture.sample(1, world)[:, 0]
        width = np.linalg.norm(mixture.roots[0, 0]) / np.sqrt(d)
        drawn = mixture.sample(size, model, as_positive(spread, "spread")) + bias * width
        if outliers:
            thrown = strays.random(drawn.shape[:2]) < outliers
            drawn += thrown[:, :, None] * (1.5 if d == 1 else 3) * strays.standard_normal(drawn.shape)
        ensembles[block] = drawn
    return Forecasts(ensembles, outcomes, features=pd.DataFrame({"x": x}))
