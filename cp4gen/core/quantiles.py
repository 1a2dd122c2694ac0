"""Members from quantile forecasts, and the levels that names such as q10 and lo-80 stand for."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Ints, as_count, as_floats
from cp4gen.core.errors import InputError

MEMBERS = 30
_NUMBER = r"(\d+(?:\.\d+)?|\.\d+)"
_SIDE = r"(lo|low|lower|lwr|hi|high|upper|upr)"
_START, _END = r"(?i)(?<![a-z\d])", r"(?![a-z\d]|\.\d)"
_BOUND = re.compile(rf"{_START}(?:{_SIDE}[ _.-]?{_NUMBER}%?|{_NUMBER}%?[ _.-]?{_SIDE}$){_END}")
_MARKED = re.compile(rf"{_START}(?:(?:quantile|percentile|pct|q|p)[ _=-]?{_NUMBER}|{_NUMBER} ?%){_END}")
_FRACTION = re.compile(rf"{_START}(?<!\d\.)(?:x(?=0))?(0\.\d+|^\.\d+){_END}")
_HINT = re.compile(r"(?i)[qp%.,．]|e-|lo|hi|lwr|median")  # quick, for tables of thousands of columns
_MEDIAN = re.compile(rf"{_START}median{_END}")


def members_from(
    values: Floats, levels: ArrayLike, members: int = MEMBERS, errors: ArrayLike | None = None
) -> tuple[Floats, dict[str, Any]]:
    """Members (n, M, d) from quantiles (n, L, d), and the entry of `reading` that says how they were made.

    An output's members are its quantile function at evenly spaced levels. That function is linear in the
    normal score between the given levels and beyond them, so it is exact for a Gaussian. Quantiles that
    are all 0 or more give no negative member. An output with fewer than two quantiles gives NaN.
    """
    from scipy.special import ndtri

    given, (n, count, d) = as_floats(levels, "levels"), values.shape
    inner = (given > 0) & (given < 1)  # the least and greatest value have no normal score
    if (
        given.shape != (count,)
        or len(set(given)) < count
        or inner.sum() < 2
        or (abs(given - 0.5) > 0.5).any()
    ):
        raise InputError(
            f"The quantiles have shape {values.shape}, so give {count} different levels between 0 and 1, "
            "and at least two. If the quantiles are not the second axis, say so with `axes`."
        )
    order = np.flatnonzero(inner)[np.argsort(given[inner])]
    wanted = ndtri((np.arange(as_count(members, "The number of members", 2)) + 0.5) / members)
    rows = values[:, order].transpose(0, 2, 1).reshape(n * d, len(order))
    made, known = np.full((n * d, members), np.nan), ~np.isnan(rows)
    for pattern in known[:1] if known.all() else np.unique(known, axis=0):
        if pattern.sum() > 1:
            alike = (known == pattern).all(axis=1)
            made[alike] = _interpolated(rows[alike][:, pattern], ndtri(given[order][pattern]), wanted)
    correlation = np.eye(d) if errors is None else _rank_correlation(errors, d)
    ensembles = made.reshape(n, d, members)[:, np.arange(d), _ranks(members, correlation)]
    how = {"levels": given[order].tolist(), "correlation": None if errors is None else correlation.tolist()}
    return np.ascontiguousarray(ensembles), how


def origin(reading: Mapping[str, Any], outputs: int) -> str:
    """A sentence on how the members were made from quantiles, or "" if they were not."""
    if not (how := reading.get("quantiles")):
        return ""
    levels = how["levels"]
    made = f"The members were made from {len(levels)} quantiles, {levels[0]:g} to {levels[-1]:g}"
    if outputs == 1:
        return f"{made}."
    if how["correlation"]:
        return f"{made}, and the outputs were coupled by the ranks of past errors."
    return f"{made}, and the outputs were coupled by a fixed shuffle, as if independent."


def named_levels(names: Sequence[str]) -> dict[str, dict[float, str]]:
    """The names that state a level, by level, under what else they say. Each group has two or more.

    >>> named_levels(["t_q10", "t_median", "t_q90", "ETS-lo-80", "ETS-hi-80", "p1", "p2", "p3"])
    {'t': {0.1: 't_q10', 0.5: 't_median', 0.9: 't_q90'}, 'ETS': {0.1: 'ETS-lo-80', 0.9: 'ETS-hi-80'}}
    """
    groups: dict[str, dict[str, re.Match[str]]] = defaultdict(dict)
    for name in filter(_HINT.search, names):
        text = re.sub(r"(?<=\d),(?=\d)", ".", normalize("NFKC", name))  # a spreadsheet's spellings
        text = f"{float(text):f}" if re.fullmatch(r"\d(\.\d+)?[eE]-\d\d?", text) else text
        if found := next(filter(None, (p.search(text) for p in (_BOUND, _MARKED, _FRACTION, _MEDIAN))), None):
            rest = f"{text[: found.start()].rstrip(' _.-:')}{text[found.end() :]}"
            groups[re.sub(r"[(\[]\s*[)\]]", "", rest).strip(" _.-:")][name] = found
    levels = {stem: _levels(group) for stem, group in groups.items()}
    return {stem: dict(sorted(group.items())) for stem, group in levels.items() if len(group) > 1}


def levels_in(labels: Sequence[str], *, stated: bool) -> Floats | None:
    """The level that each label names, or None unless all do. If `stated` to be levels, 10 is 10%.

    >>> levels_in(["0.1", "0.100", "0.9"], stated=False), levels_in(["q90", "q10"], stated=False)
    (array([0.1, 0.1, 0.9]), array([0.9, 0.1]))
    """
    if all(re.fullmatch(_NUMBER, label) for label in labels):
        numbers = np.array(labels, float)
        whole = 1 if numbers.max(initial=0) <= 1 else 100 if stated and numbers.max() <= 100 else 0
        return (numbers / whole).round(7) if whole and len(set(numbers)) > 1 else None
    found = {name: level for group in named_levels(labels).values() for level, name in group.items()}
    return np.array([found[label] for label in labels]) if len(found) == len(labels) else None


def rise(values: Floats) -> bool:
    """Whether values (n, L, …) go up with their level, but for the few crossings that models make."""
    steps = np.diff(values, axis=1)
    return bool(np.count_nonzero(steps > 0) >= 4 * np.count_nonzero(steps < 0))


def _levels(group: dict[str, re.Match[str]]) -> dict[float, str]:
    digits = {
        name: next((part for part in found.groups() if part and part[-1].isdigit()), "")
        for name, found in group.items()
    }
    numbers = sorted(float(text) for text in digits.values() if text)
    if not numbers or (len(numbers) < 99 and numbers[0] <= 1 and set(np.diff(numbers)) == {1}):
        return {}  # p1, p2 and p3 count members
    # q025 and q975 are in thousandths.
    whole = 1 if numbers[-1] <= 1 else 100 if numbers[-1] <= 100 else 1000
    levels = {}
    for name, text in digits.items():
        level = float(text) / (100 if whole == 1000 and len(text) < 3 else whole) if text else 0.5
        if group[name].re is _BOUND:
            level = (1 - level if "l" in group[name][0].lower() else 1 + level) / 2
        levels[round(level, 9)] = name
    return levels if max(levels) <= 1 else {}


def _interpolated(quantiles: Floats, scores: Floats, wanted: Floats) -> Floats:
    quantiles = np.sort(quantiles, axis=1)
    left = np.clip(np.searchsorted(scores, wanted) - 1, 0, len(scores) - 2)
    share = (wanted - scores[left]) / np.diff(scores)[left]
    made = quantiles[:, left] + share * np.diff(quantiles, axis=1)[:, left]
    return np.asarray(np.maximum(made, np.where(quantiles[:, :1] >= 0, 0, -np.inf)))


def _rank_correlation(errors: ArrayLike, d: int) -> Floats:
    from scipy.special import ndtri
    from scipy.stats import rankdata

    past = as_floats(errors, "errors")
    past = past[~np.isnan(past).any(axis=1)] if past.ndim == 2 else past
    if past.shape[1:] != (d,) or len(past) <= d or not np.ptp(past, axis=0).all():
        raise InputError(f"Give more than {d} past errors that vary in each output: shape (cases, {d}).")
    return np.atleast_2d(np.corrcoef(ndtri((rankdata(past, axis=0) - 0.5) / len(past)).T)).round(6)


def _ranks(members: int, correlation: Floats) -> Ints:
    """(M, d): each member's rank in each output, with nearly this correlation (Iman and Conover's way).

    Stacked in order, the members would lie on a line.
    """
    from scipy.special import ndtri

    scores = ndtri((np.arange(members) + 0.5) / members)
    sizes, directions = np.linalg.eigh(correlation)
    root = directions * np.sqrt(sizes.clip(0)) @ directions.T
    # This generator's stream is frozen, so a saved calibration meets the same pattern under any NumPy.
    ranks = np.random.RandomState(0).rand(len(root), members).argsort(axis=1).T
    for _ in range(5):
        left, _, right = np.linalg.svd(scores[ranks], full_matrices=False)
        ranks = (left @ right @ root).round(9).argsort(axis=0, kind="stable").argsort(axis=0)
    return np.asarray(ranks, np.int64)
