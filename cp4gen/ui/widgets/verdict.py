"""The study beside PCP in one sentence, for Explore and the report."""

import math

from cp4gen._words import pieces_against
from cp4gen.fitters import FITTERS
from cp4gen.plots.theme import number
from cp4gen.study.study import Study


def family_name(study: Study) -> str:
    return "Tuned" if study.recipe.tuned_for else f"CP4Gen, {FITTERS[study.recipe.fitter].title}"


def against_pcp(study: Study) -> str:
    """On these test cases, with no winner presumed."""
    ours, theirs = study.measure(), study.pcp.measure()
    if math.inf in (ours["volume"], theirs["volume"]):
        return "With so few calibration cases, only the whole space keeps the promise."
    if study.recipe.tuned_for is None and study.k == study.members:
        return f"At K = M = {study.members}, every member is its own cluster, and CP4Gen is PCP."
    who = "The tuned sets" if study.recipe.tuned_for else f"At K = {study.k}, CP4Gen's sets"
    if theirs["volume"] == 0:
        size = (
            "have no volume, like PCP's" if ours["volume"] == 0 else "have a volume, while PCP's are points"
        )
    elif abs((ratio := ours["volume"] / theirs["volume"]) - 1) < 0.02:
        size = "are about as large as PCP's on average"
    elif ratio >= 2:
        size = f"are {number(ratio)} times as large as PCP's on average"
    else:
        change = f"{min(abs(ratio - 1), 0.99):.0%} {'smaller' if ratio < 1 else 'larger'}"
        size = f"are {change} than PCP's on average"
    return f"{who} {size}, with {pieces_against(ours['complexity'], theirs['complexity'])}."
