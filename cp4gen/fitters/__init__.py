"""Ways to fit K Gaussians to each case's members."""

from collections.abc import Callable
from typing import NamedTuple

from cp4gen._arrays import Floats
from cp4gen.fitters.em import fit_em
from cp4gen.fitters.kmeans import fit_kmeans
from cp4gen.fitters.seeding import Mixtures, Seeded


class Fitter(NamedTuple):
    """`fit(seeded, slots, floor)`, where `floor` is √nugget in each output's unit."""

    title: str
    fit: Callable[[Seeded, int, Floats], Mixtures]
    seconds: float  # roughly, for each member, slot and output


FITTERS = {
    "kmeans": Fitter("K-means", fit_kmeans, 6e-9),
    "em": Fitter("EM", fit_em, 80e-9),
}
