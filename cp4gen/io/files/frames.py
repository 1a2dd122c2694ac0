"""The typed table that every table format gives: numbers, times, or text as categories."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core.errors import InputError
from cp4gen.io.files.choosing import some
from cp4gen.io.files.numbers import CODE, Spelling, cleaned, fits, numbers_in, plainly

NO_ROWS = "The file has no rows of data below its header. Choose one with ensembles in it."
EXCEL_EPOCH = "1899-12-30"


@dataclass
class Typed:
    """`frame`'s index is each row's number in the file. `epoch` is day 0 of unformatted dates.

    `index` is the integer index of a pandas frame, which is no column.
    """

    frame: pd.DataFrame
    headed: bool = True
    turned: bool = False
    notes: list[str] = field(default_factory=list)
    epoch: str = EXCEL_EPOCH
    index: Any = None


def is_text(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def levels(column: "pd.Series[Any]") -> "pd.Index[str]":
    """A text column's distinct values. Work is done on these, and then spread over the rows."""
    return column.cat.categories


def spread(column: "pd.Series[Any]", per_level: Any, blank: Any) -> Any:
    """An array with the entry of each row's level."""
    return np.append(per_level, blank).take(column.array.codes)


def relabelled(column: "pd.Series[Any]", texts: "pd.Index[str]") -> "pd.Series[Any]":
    """A text column with new levels, which may coincide. The empty text is no value."""
    if texts.dtype == levels(column).dtype and texts.equals(levels(column)) and not (texts == "").any():
        return column
    codes, distinct = texts.where(texts != "").factorize()
    return pd.Series(pd.Categorical.from_codes(spread(column, codes, -1), pd.Index(distinct)), column.index)


def trimmed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Without the levels that no row has. Quicker than remove_unused_categories, which sorts the rows."""
    used = np.zeros(len(levels(column)) + 1, bool)
    codes = column.array.codes
    used[codes[:: len(codes) // 20_011 + 1]] = True  # a sample nearly always has them all
    if not used[:-1].all():
        used[codes] = True
    return column if used[:-1].all() else relabelled(column, levels(column).where(used[:-1], ""))


def as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Any column as clean text, with durations in ISO 8601."""
    if not is_text(column):
        codes, distinct = pd.factorize(column)
        column = pd.Series(pd.Categorical.from_codes(codes, distinct), column.index)
    values: Any = levels(column)
    if values.dtype.kind == "f":
        values = values.map(lambda number: repr(float(number)).removesuffix(".0"))
    elif values.dtype.kind == "m":
        values = values.map(iso_duration)
    texts = values.astype("str")
    return relabelled(column, cleaned(texts.str.lower() if values.dtype.kind == "b" else texts))


def iso_duration(duration: pd.Timedelta) -> str:
    """
    >>> iso_duration(pd.Timedelta(days=2)), iso_duration(pd.Timedelta(hours=-30))
    ('P2D', '-P1DT6H')
    """
    seconds = abs(duration.total_seconds())
    parts = zip((seconds % 86400 // 3600, seconds % 3600 // 60, seconds % 60), "HMS", strict=True)
    time = "".join(f"{amount:g}{unit}" for amount, unit in parts if amount)
    days = f"{seconds // 86400:.0f}D" if seconds >= 86400 or not time else ""
    return f"{'-' if duration < pd.Timedelta(0) else ''}P{days}{'T' if time else ''}{time}"


def texts_in(frame: pd.DataFrame, most: int | None = None) -> "pd.Index[str]":
    """Each column's distinct texts, or the first `most` of them."""
    return pd.Index([], dtype="str").append([levels(frame[j])[:most] for j in text_columns(frame)])


def with_numbers(frame: pd.DataFrame, decimal: str, spelling: Spelling) -> pd.DataFrame:
    return rebuilt(frame, {j: _typed(frame[j], decimal, spelling) for j in text_columns(frame)})


def _typed(column: "pd.Series[Any]", decimal: str, spelling: Spelling) -> "pd.Series[Any]":
    """Text that is all numbers becomes numbers. Among mostly numbers, a word stays, to be refused by row."""
    column = trimmed(column)
    text = levels(column)
    # Names and dates are by far the commonest text, and a few of them settle it.
    if len(text) > 200 and np.isnan(numbers_in(text[:: len(text) // 100], decimal)).all():
        return column
    (numbers, worded), code = spelling.parsed(text, decimal), fits(text, CODE)
    if not (worded | code).any():
        return pd.Series(spread(column, numbers, np.nan), column.index)
    if decimal == "," and worded.sum() < np.isfinite(numbers).sum():
        return relabelled(column, text.where(np.isnan(numbers) | code, plainly(text, decimal)))
    return column


def titled(titles: Sequence[str]) -> list[str]:
    """A name for every column. Three or more of one name are its members."""
    titles = [title or f"column {j + 1}" for j, title in enumerate(titles)]
    counts, seen = Counter(titles), Counter[str]()
    for j, title in enumerate(titles):
        seen[title] += 1
        titles[j] = f"{title} member {seen[title]}" if counts[title] > 2 else title
    if twice := [name for name, count in Counter(titles).items() if count > 1]:
        raise InputError(f"More than one column is named {some(twice)}. Give each column its own name.")
    return titles


def rebuilt(frame: pd.DataFrame, changed: dict[Any, Any]) -> pd.DataFrame:
    """With some columns replaced, and no copy of the others."""
    frame = frame.copy(deep=False)
    for name, column in changed.items():
        frame[name] = column
    return frame


def text_columns(frame: pd.DataFrame) -> list[Any]:
    return [name for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
