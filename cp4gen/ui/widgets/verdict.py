"""The study beside PCP in one sentence, for Explore and the report."""

import math

from cp4gen._words import pieces_against, short_number
from cp4gen.fitters import FITTERS
from cp4gen.plots.theme import number
from cp4gen.study.study import Study

# Sampled volumes are only this precise.
_NEGLIGIBLE = 0.01


def family_name(study: Study) -> str:
    if study.recipe.tuned_for:
        return "Tuned CP4Gen"
    return f"CP4Gen, {FITTERS[study.recipe.fitter].title}, nugget {short_number(study.nugget)}"


def against_pcp(study: Study, title: str) -> str:
    """On the test cases of the data with this title. Only a difference beyond the noise is called one."""
    ours, theirs = study.measure(), study.pcp.measure()
    if math.inf in (study.threshold, ours["volume"], theirs["volume"]):
        return f"{title}: with so few calibration cases, only the whole space keeps the promise."
    if study.recipe.tuned_for is None and study.k == study.members:
        return f"{title}: at K = M = {study.members}, every member is its own cluster, and CP4Gen is PCP."
    whose = "the tuned" if study.recipe.tuned_for else "CP4Gen's"
    size = _size(study, ours["volume"], theirs["volume"])
    pieces = pieces_against(ours["complexity"], theirs["complexity"])
    return f"{title}: at K = {study.k}, {whose} sets {size}, with {pieces}."


def _size(study: Study, ours: float, theirs: float) -> str:
    if theirs == 0:
        return "have no volume, like PCP's" if ours == 0 else "have a volume, while PCP's are points"
    if ours == 0:
        return "have no volume, unlike PCP's"
    ratio, low, high = study.against_pcp()
    if abs(ratio - 1) < _NEGLIGIBLE:
        return "are as large as PCP's on average"
    change = f"{min(abs(ratio - 1), 0.99):.0%} {'smaller' if ratio < 1 else 'larger'}"
    if not (high < 1 or low > 1):
        return f"are within the noise of PCP's in size ({change} on this split)"
    return (
        f"are {number(ratio)} times as large as PCP's on average"
        if ratio >= 2
        else f"are {change} than PCP's on average"
    )
