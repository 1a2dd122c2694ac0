"""Dates in any common spelling to ISO 8601."""

import re
import warnings

import numpy as np
import pandas as pd

from cp4gen._arrays import Floats
from cp4gen.formats import names

_NUMERIC = r"(\d{1,2})[./-] ?(\d{1,2})[./-] ?(?:\d{4}|\d{2})(?:[ T,].*)?"
_YEAR_FIRST = r"\d{4}[./-]\d{1,2}[./-]\d{1,2}(?:[ Tt].*)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_DAY = r"\d{1,2}\w{0,2}"
_WORDED = rf"(?:[A-Za-z]+,? )?(?:{_DAY}[ ./-]*{_MONTH}|{_MONTH}[ -]{_DAY},?)[ ,/-]*\d{{2,4}}(?:[ ,].*)?"
_COMPACT = r"(?:1[89]|2[01])\d\d[01]\d[0-3]\d(?:T?\d\d){0,3}Z?"


def spelled_as_dates(text: "pd.Series[str]", name: str) -> bool:
    """Digits alone, such as 20250131, count only in a column named for a time."""
    forms = [_YEAR_FIRST, _NUMERIC, _WORDED, *[_COMPACT] * names.has(name, names.TIME)]
    return bool(len(text) and text.str.fullmatch("|".join(f"(?:{form})" for form in forms)).all())


def iso_dates(text: "pd.Series[str]", name: str, dayfirst: bool | None, notes: list[str]) -> "pd.Series[str]":
    """The column in ISO 8601, or as it is where it holds anything else or its day and month could swap."""
    spellings = pd.Series(text[text != ""].unique(), dtype="str")
    if not spelled_as_dates(spellings, name):
        return text
    parts = spellings.str.extract(f"^{_NUMERIC}$").dropna().astype(int)
    if len(parts):
        proven = [first for first, part in ((True, 0), (False, 1)) if (parts[part] > 12).any()]
        example = spellings[parts.index[0]]
        if dayfirst is None and not proven and spellings[parts.index].str.match(r"\d+\.").all():
            proven = [True]  # nobody writes the month first with dots
        if len(proven) == 2 or (dayfirst is None and not proven and (parts[0] != parts[1]).any()):
            notes.append(
                f"Column {name} stays text: in {example} the day or the month could come first. "
                "Say which with dayfirst=True or dayfirst=False."
            )
            return text
        dayfirst = proven[0] if proven else bool(dayfirst)
        notes.append(
            f"Dates in {name}, such as {example}, were read with the {'day' if dayfirst else 'month'} first."
        )
    times = _parsed(spellings, parts.index, bool(dayfirst))
    if times.isna().any():
        notes.append(f"Column {name} stays text: {spellings[times.isna()].iloc[0]} is not a date.")
        return text
    form = "%Y-%m-%d"
    if (times != times.dt.normalize()).any():
        form += "T%H:%M" + ":%S" * bool(times.dt.second.any() or times.dt.microsecond.any())
        form += ".%f" * bool(times.dt.microsecond.any())
        form += "Z" * bool(
            spellings.str.contains(r"(?i)\d(?:z| ?utc| ?gmt)$|:\d\d(?:\.\d+)? ?[+-]\d\d").any()
        )
    return text.map(dict(zip(spellings, times.dt.strftime(form), strict=True))).fillna("").astype("str")


def from_serials(numbers: Floats, name: str, notes: list[str]) -> "pd.Series[str] | None":
    """The day numbers that a spreadsheet leaves of unformatted dates, if the column is named for a date."""
    known = numbers[~np.isnan(numbers)]
    dated = names.has(name, {"date", "datetime"}) or (
        names.has(name, names.VALID) and names.has(name, {"time"})
    )
    if not dated or not ((known > 20_000) & (known < 60_000)).all():
        return None
    notes.append(f"The numbers in {name}, such as {known[0]:g}, were read as a spreadsheet's dates.")
    times = pd.to_datetime(pd.Series(numbers), unit="D", origin="1899-12-30").dt.round("s")
    return iso_dates(times.astype("str").fillna(""), name, None, notes)


def _parsed(
    spellings: "pd.Series[str]", day_and_month: "pd.Index[int]", dayfirst: bool
) -> "pd.Series[pd.Timestamp]":
    spellings = spellings.str.upper().str.replace(re.compile(r"^(\d{8})(\d\d)$"), r"\1T\2", regex=True)
    # Apart, because pandas would apply dayfirst to 2025/01/02 as well.
    groups = (spellings.drop(day_and_month), False), (spellings[day_and_month], dayfirst)
    with warnings.catch_warnings(action="ignore"):  # of unknown time zones, which then give NaT
        parts = [
            pd.to_datetime(part, format="mixed", dayfirst=first, errors="coerce", utc=True)
            for part, first in groups
            if len(part)
        ]
    return pd.concat(parts).sort_index()
