"""Methods: each turns ensembles into nested sets."""

from cp4gen.core.errors import InputError
from cp4gen.core.fitters import FITTERS
from cp4gen.core.methods.bias import BiasCorrected as BiasCorrected
from cp4gen.core.methods.bias import correct_bias as correct_bias
from cp4gen.core.methods.bounded import Bounded as Bounded
from cp4gen.core.methods.box import Box as Box
from cp4gen.core.methods.c_pcp import CPCP as CPCP
from cp4gen.core.methods.cp2_pcp import CP2PCP as CP2PCP
from cp4gen.core.methods.cp4gen import CP4Gen as CP4Gen
from cp4gen.core.methods.dr_cp import DRCP as DRCP
from cp4gen.core.methods.even import Even as Even
from cp4gen.core.methods.from_score import FromScore as FromScore
from cp4gen.core.methods.hd_pcp import HDPCP as HDPCP
from cp4gen.core.methods.mahalanobis import Mahalanobis as Mahalanobis
from cp4gen.core.methods.orca import ORCA as ORCA
from cp4gen.core.methods.pcp import PCP as PCP
from cp4gen.core.methods.spec import MethodSpec
from cp4gen.core.methods.transformed import Transformed as Transformed

# Recipes, menus and the contract tests read this, and `cp4gen --with` adds to it. The titles are values in
# links. The colours are after Okabe and Ito.
METHODS = {
    "cp4gen": MethodSpec(CP4Gen, "CP4Gen", FITTERS["kmeans"].colour, is_own=False),
    "pcp": MethodSpec(PCP, "PCP", "#e0900b", is_own=False),
    "hd-pcp": MethodSpec(HDPCP, "HD-PCP", "#b8552f", is_own=False),
    "cp2-pcp": MethodSpec(CP2PCP, "CP2-PCP", "#cc79a7", least_members=2, is_own=False),
    "c-pcp": MethodSpec(CPCP, "C-PCP", "#8c6d4f", least_members=2, is_own=False),
    "orca": MethodSpec(ORCA, "ORCA", "#7b68c8", is_own=False),
    "mahalanobis": MethodSpec(Mahalanobis, "Mahalanobis", "#56b4e9", is_own=False),
    "box": MethodSpec(Box, "Box", "#9a9a3a", is_own=False),
}


def spec_of(method: object) -> MethodSpec:
    """The row with this name, or one for a user's method or for a function that makes one."""
    if not isinstance(method, str):
        return method if isinstance(method, MethodSpec) else MethodSpec(method)
    if method not in METHODS:
        raise InputError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    return METHODS[method]
