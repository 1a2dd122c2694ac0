"""Methods: each turns ensembles into nested sets."""

from collections.abc import Callable

from cp4gen.methods.cp4gen import CP4Gen
from cp4gen.methods.pcp import PCP
from cp4gen.sets import Method

# Each builds the method from K, which most ignore, and a scale. Menus and contract tests read this.
METHODS: dict[str, Callable[[int, tuple[float, ...] | None], Method]] = {
    "cp4gen": lambda k, scale: CP4Gen(k, scale=scale),
    "cp4gen-em": lambda k, scale: CP4Gen(k, "em", scale=scale),
    "pcp": lambda k, scale: PCP(scale),
}

__all__ = ["METHODS", "PCP", "CP4Gen"]
