"""Numbers such as −999 that stand for no value."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cp4gen.core.arrays import Bools, Floats, spaced
from cp4gen.core.errors import Choice, Message, question
from cp4gen.core.words import counted

_NINES = [round(10.0**digits - step, 2) for digits in range(2, 8) for step in (1, 0.1, 0.01)]
# Runs of nines, the ends of 16-bit integers, and NetCDF's and CMIP's fill values.
_FILLS = -32768.0, -32767.0, 32767.0, 9.969209968386869e36, 9.96921e36, 1e20, -1e20, -1e30, 1e30
_CODES = {np.float32(code): code for code in reversed([*_NINES, *(-nines for nines in _NINES), *_FILLS])}
_VALUE, _ARGUABLE, _CODE = range(3)


def codes_in(
    ensembles: Floats | None,
    outcomes: Floats | None,
    missing: Sequence[float] = (),
    not_missing: Sequence[float] = (),
    *,
    ask: bool = True,
) -> list[float]:
    """The unmistakable codes among members (n, M, d) and outcomes (n, d). An arguable one is a question.

    A code is a conventional number that lies far from the other values of its output. Those in `missing`
    and `not_missing` have been settled.

    >>> codes_in(None, np.array([[12.5], [-999], [-3]])), codes_in(None, np.array([[-120], [-99], [40]]))
    ([-999.0], [])
    """
    parts = [part for part in (ensembles, outcomes) if part is not None and part.size]
    with np.errstate(over="ignore"):  # in float32, which is how many files store a code
        ends = [np.float32(end.reduce(part, axis=None)) for part in parts for end in (np.fmin, np.fmax)]
        low, high = (end.reduce(np.array([np.nan, *ends])) for end in (np.fmin, np.fmax))
        known = np.array([*missing, *not_missing], np.float32)
        possible = [code for code in _CODES if low <= code <= high and code not in known]
        rounded: list[Any] = [part.astype(np.float32) for part in parts] if possible else []
    present = [code for code in possible if any((part == code).any() for part in rounded)]
    verdicts: dict[float, set[int]] = {_CODES[code]: set() for code in present}
    for j in range(parts[0].shape[-1] if present else 0):
        values = np.concatenate([part[..., j].ravel() for part in rounded])
        others = values[np.isfinite(values) & ~np.isin(values, [*present, *known])].astype(np.float64)
        for code in present:
            if count := np.count_nonzero(values == code):
                verdict = _verdict(_CODES[code], int(count), others)
                if not verdict and len(parts) == 2 and _unforeseen(code, *(p[..., j] for p in rounded)):
                    verdict = _ARGUABLE
                verdicts[_CODES[code]].add(verdict)
    sure = [code for code, found in verdicts.items() if _CODE in found and _VALUE not in found]
    arguable = [code for code, found in verdicts.items() if max(found) > _VALUE and code not in sure]
    if arguable and ask:
        cause = f"{_spelled(arguable)} lies far from the other values, and could stand for a missing one."
        choices = [
            Choice("It means missing", {"missing": [*map(_short, [*missing, *arguable])]}),
            Choice("It is a real value", {"not_missing": [*map(_short, [*not_missing, *arguable])]}),
        ]
        raise question(cause, "Say which", ("missing", "not_missing"), choices)
    return sure


def looks_coded(values: Floats) -> Bools:
    """The values that may prove to be codes, which a guess at a file's layout should not lean on."""
    with np.errstate(over="ignore"):
        return np.isin(values.astype(np.float32), [code for code in _CODES if not 0 < code < 999])


def in_both_precisions(codes: Sequence[float]) -> list[float]:
    """Each code, and what float32 makes of it."""
    with np.errstate(over="ignore"):
        return list(dict.fromkeys([*map(float, codes), *np.array(codes, np.float32).tolist()]))


def blanked(values: Floats, codes: Sequence[float]) -> tuple[Floats, int]:
    """With NaN for each code, however many digits of it a file kept, and how many there were."""
    with np.errstate(over="ignore"):
        large = np.array([code for code in codes if abs(code) >= 1e20], np.float32)
        coded = np.isin(values, codes) | (len(large) > 0 and np.isin(values.astype(np.float32), large))
    return np.where(coded, np.nan, values), int(np.count_nonzero(coded))


def cleared(
    ensembles: Floats, outcomes: Floats | None, missing: Sequence[float], not_missing: Sequence[float]
) -> tuple[Floats, Floats | None, list[float], list[str]]:
    """With NaN for the `missing` codes and any unmistakable one. Also those that were found, and a note."""
    found = codes_in(ensembles, outcomes, missing, not_missing)
    if not (codes := in_both_precisions([*missing, *found])):
        return ensembles, outcomes, [], []
    ensembles, count = blanked(ensembles, codes)
    outcomes, more = (None, 0) if outcomes is None else blanked(outcomes, codes)
    cause = f"Read {counted(count + more, 'value')} equal to {_spelled([*missing, *found])} as missing."
    kept = {"It is a real value": [*map(_short, [*not_missing, *found])]}
    note = Message.of(cause, "Change that", "not_missing", kept) if found else cause
    return ensembles, outcomes, found, [note]


def noted(reading: dict[str, Any], codes: Sequence[float]) -> dict[str, Any]:
    """A `reading` with these codes too, so that a calibration applies them to new cases."""
    more = {"missing": [_short(code) for code in codes], "codes": in_both_precisions(codes)}
    return reading | {
        name: list(dict.fromkeys([*reading.get(name, []), *values]))
        for name, values in more.items()
        if values
    }


def _verdict(code: float, count: int, others: Floats) -> int:
    if not len(others):  # a lone 99 or 999 is as likely a count
        return _CODE if code <= -999 or code > 1e6 else _ARGUABLE if code < 0 or code > 1e3 else _VALUE
    low, high = others.min(), others.max()
    width = np.ptp(np.quantile(others[spaced(len(others), 100_000)], [0.01, 0.99]))
    if code > 0:  # real extremes are large and positive, so more is asked of these
        if code >= 999 and code > 10 * max(high, width):
            return _CODE
        return _ARGUABLE if code > 2 * high and code - high > 2 * width else _VALUE
    gap = low - code
    if gap > max(-code / 2, 2 * width) or (low >= 0 and (count > 1 or code <= -999)):
        return _CODE
    return _ARGUABLE if low >= 0 or gap > max(-code / 4, width / 2) else _VALUE


def _unforeseen(code: np.float32, members: Floats, outcomes: Floats) -> bool:
    """Whether outcomes of this value, though within the data's range, miss their members as no other does."""
    errors = np.abs(outcomes - np.fmax.reduce(members, axis=1))
    coded, usual = (errors[rows & ~np.isnan(errors)] for rows in (outcomes == code, outcomes != code))
    return len(coded) > 1 and len(usual) >= 10 and bool(np.median(coded) > 5 * np.quantile(usual, 0.99))


def _short(code: float) -> float:
    return int(code) if float(code).is_integer() and abs(code) < 1e9 else code


def _spelled(codes: Sequence[float]) -> str:
    return " or ".join(f"{code:.9g}" for code in codes)
