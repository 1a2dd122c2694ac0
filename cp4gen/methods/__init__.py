"""Methods: each turns ensembles into nested sets."""

from collections.abc import Callable

from cp4gen.methods.bias import BiasCorrected, correct_bias
from cp4gen.methods.bounded import Bounded
from cp4gen.methods.box import Box
from cp4gen.methods.cp2_pcp import CP2PCP
from cp4gen.methods.cp4gen import CP4Gen
from cp4gen.methods.hd_pcp import HDPCP
from cp4gen.methods.mahalanobis import Mahalanobis
from cp4gen.methods.pcp import PCP
from cp4gen.methods.transformed import Transformed
from cp4gen.methods.tuned import Tuned
from cp4gen.sets import Method

# Each builds the method from K, which most ignore, and a scale. Menus and contract tests read this.
METHODS: dict[str, Callable[[int, tuple[float, ...] | None], Method]] = {
    "cp4gen": lambda k, scale: CP4Gen(k, scale=scale),
    "cp4gen-em": lambda k, scale: CP4Gen(k, "em", scale=scale),
    "pcp": lambda k, scale: PCP(scale),
    "hd-pcp": lambda k, scale: HDPCP(scale=scale),
    "cp2-pcp": lambda k, scale: CP2PCP(scale=scale),
    "mahalanobis": lambda k, scale: Mahalanobis(scale),
    "box": lambda k, scale: Box(scale=scale),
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
    "Mahalanobis",
    "Transformed",
    "Tuned",
    "correct_bias",
]
