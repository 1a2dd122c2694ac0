"""Methods: each turns ensembles into nested sets."""

import dataclasses
from collections.abc import Callable
from functools import partial

from cp4gen.methods.bias import BiasCorrected, correct_bias
from cp4gen.methods.bounded import Bounded
from cp4gen.methods.box import Box
from cp4gen.methods.cp2_pcp import CP2PCP
from cp4gen.methods.cp4gen import CP4Gen
from cp4gen.methods.even import Even
from cp4gen.methods.hd_pcp import HDPCP
from cp4gen.methods.mahalanobis import Mahalanobis
from cp4gen.methods.pcp import PCP
from cp4gen.methods.transformed import Transformed
from cp4gen.methods.tuned import Tuned
from cp4gen.sets import Method


@dataclasses.dataclass(frozen=True)
class MethodSpec:
    """A row of the table of methods. `build` takes a `scale` and the settings named in `parameters`."""

    title: str
    build: Callable[..., Method]
    parameters: tuple[str, ...] = ()
    least_members: int = 1

    def __call__(self, k: int, scale: tuple[float, ...] | None, **settings: object) -> Method:
        given = settings | {"k": k}
        return self.build(scale=scale, **{name: given[name] for name in self.parameters if name in given})


# Recipes, menus and the contract tests read this. The titles are values in links.
METHODS = {
    "cp4gen": MethodSpec("CP4Gen K-means", CP4Gen, ("k", "fitter", "nugget")),
    "cp4gen-em": MethodSpec("CP4Gen EM", partial(CP4Gen, fitter="em"), ("k", "nugget")),
    "pcp": MethodSpec("PCP", PCP),
    "hd-pcp": MethodSpec("HD-PCP", HDPCP),
    "cp2-pcp": MethodSpec("CP2-PCP", CP2PCP, least_members=2),
    "mahalanobis": MethodSpec("Mahalanobis", Mahalanobis),
    "box": MethodSpec("Box", Box),
}

__all__ = [
    "CP2PCP",
    "HDPCP",
    "METHODS",
    "PCP",
    "BiasCorrected",
    "Bounded",
    "Box",
    "CP4Gen",
    "Even",
    "Mahalanobis",
    "Transformed",
    "Tuned",
    "correct_bias",
]
