"""Named columns, read as numbers, labels or features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cp4gen.core import names
from cp4gen.core.arrays import MAX_MAGNITUDE, Bools, Floats, Ints
from cp4gen.core.errors import InputError, naming, question
from cp4gen.core.words import counted
from cp4gen.io.files.choosing import some
from cp4gen.io.files.frames import EXCEL_EPOCH, as_text, is_text, levels, relabelled, spread, trimmed
from cp4gen.io.files.numbers import CODE, fits, has_fractions
from cp4gen.io.layouts import dates, keys
from cp4gen.io.layouts.layout import Layout

_T = TypeVar("_T")


def _remembered(method: "Callable[[Table, Any], _T]") -> "Callable[[Table, Any], _T]":
    """In the table itself, since functools.cache would keep every table alive."""

    def remembered(table: "Table", argument: Any) -> Any:
        if (key := (method, repr(argument))) not in table._known:
            table._known[key] = method(table, argument)
        return table._known[key]

    return remembered


@dataclass(frozen=True)
class Table:
    """`frame`'s index is each row's number in its file. `notes` is the reading's own list.

    Rows from several files have `source`, the name of each one's file. `index` is as in `Typed`.
    `outcomes` are the columns that a dataset says hold them, each with its unit.
    """

    frame: pd.DataFrame
    name: str
    layout: Layout
    notes: list[str]
    headed: bool = True
    turned: bool = False
    epoch: str = EXCEL_EPOCH
    source: "pd.Series[Any] | None" = None
    index: Any = None
    outcomes: dict[str, str] = field(default_factory=dict)
    _known: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    @cached_property
    def _kinds(self) -> dict[str, str]:
        return {name: dtype.kind for name, dtype in zip(self.names, self.frame.dtypes, strict=True)}

    @cached_property
    def _plain(self) -> dict[str, Any]:
        """The columns that hold numbers alone, as arrays: pandas is slow to hand out thousands of them."""
        plain = [name for name, kind in self._kinds.items() if kind in "fiu"]
        columns = (
            self.frame[plain].to_numpy(float).T if plain[300:] else (self.frame[n].values for n in plain)
        )
        return dict(zip(plain, columns, strict=True))

    @cached_property
    def numeric(self) -> list[str]:
        """The columns of mostly numbers, or of nothing. `numbers` refuses what else they hold."""
        return [name for name, kind in self._kinds.items() if kind in "fiu" or self._mostly_numbers(name)]

    @cached_property
    def measured(self) -> list[str]:
        """The numeric columns that do not say which case a row is."""
        return [name for name in self.numeric if not (names.describes_case(name) or self.numbers_rows(name))]

    def rows(self, keep: Any) -> "Table":
        source = None if self.source is None else self.source.iloc[keep]
        return replace(self, frame=self.frame.iloc[keep], source=source)

    def without(self, columns: Sequence[str]) -> "Table":
        return replace(self, frame=self.frame.drop(columns=list(columns))) if columns else self

    def rows_with_members(self, keep: Bools) -> "Table":
        if keep.all():
            return self
        self.notes.append(
            f"Left out {counted((~keep).sum(), 'column' if self.turned else 'row')} without a member's "
            f"value; the first is {self.where(int(keep.argmin()))}."
        )
        return self.rows(keep)

    def called(self, *wanted: str) -> list[str]:
        """The columns with these names, whatever their case and punctuation."""
        return [name for name in self.names if names.key(name) in wanted]

    def where(self, row: int) -> str:
        file = "" if self.source is None else f" of {self.source.iloc[row]}"
        return f"{'column' if self.turned else 'row'} {self.frame.index[row]:,}{file}"

    def text(self, name: str) -> "pd.Series[Any]":
        """As categories."""
        column = self.frame[name]
        return column if is_text(column) else as_text(column)

    def says(self, name: str, words: Sequence[str] | frozenset[str]) -> Bools:
        """The rows that hold one of these words, in any letter case."""
        text = self.text(name)
        return np.asarray(spread(text, levels(text).str.lower().isin(words), False))

    def blank(self, name: str) -> Bools:
        gaps = self.frame[name].isna().to_numpy()
        return gaps | self.says(name, self.layout.spelling.gap_words) if is_text(self.frame[name]) else gaps

    def is_whole(self, name: str) -> bool:
        """Whether a column could count or name things: it has no fractions."""
        if self._kinds[name] in "iuM":
            return True
        values = self.values(name)
        return not (has_fractions(values[:1000]) or has_fractions(values))

    def numbers_rows(self, name: str) -> bool:
        """Whether a column is an index that was saved with the table. R reads one back as X or V1."""
        if name in ("X", "V1") and name == self.names[0]:
            return bool((np.diff(self.values(name)) == 1).all())
        return names.numbers_rows(name) and self.is_whole(name)

    def values(self, name: str) -> Floats:
        """A column's numbers, with NaN for anything else."""
        if name in self._plain:
            return np.asarray(self._plain[name], np.float64)
        if is_text(column := self.frame[name]):
            return np.asarray(spread(column, self._parsed(name)[0], np.nan))
        return np.full(len(self), np.nan)

    def numbers(self, columns: Sequence[str | None]) -> Floats:
        """(rows, columns), with NaN for gaps and for None. A word is refused."""
        for name in filter(None, columns):
            if self._kinds[name] not in "fiu" and (worded := self._worded(name)).any():
                row = int(worded.argmax())
                cause = (
                    f"{name} holds “{some([self.frame[name].iloc[row]])}” in {self.where(row)}, not a number."
                )
                with naming(self.name):
                    raise question(cause, "Correct it or, if it stands for no value, say so", "missing")
        parts = [self.values(name) if name else np.full(len(self), np.nan) for name in columns]
        values = np.empty((len(self), len(parts))) if parts[1:] else parts[0][:, None]
        for start in range(0, len(self), 2048) if parts[1:] else ():  # in blocks that stay in the cache
            values[start : start + 2048] = np.array([part[start : start + 2048] for part in parts]).T
        return values

    def refuse_infinite(self, columns: Sequence[str]) -> None:
        for name in columns:
            values = self.values(name)
            huge = np.flatnonzero(np.abs(values) > MAX_MAGNITUDE)
            for row in huge[~np.isin(values[huge], self.layout.codes)][:1] if len(huge) else ():
                cause = f"{name} is infinite or beyond ±{MAX_MAGNITUDE:g} in {self.where(row)}."
                with naming(self.name):
                    raise InputError(f"{cause} Correct it, or leave the cell empty.")

    @_remembered
    def column(self, name: str) -> "pd.Series[Any]":
        """Numbers where the column measures something; otherwise categories, with dates in ISO 8601."""
        column = self.frame[name].reset_index(drop=True)
        return self._label(name, trimmed(column)) if is_text(column) else self._number(name, column)

    def columns(self, which: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name) for name in which}, pd.RangeIndex(len(self)), copy=False)

    @_remembered
    def key(self, name: str) -> Ints:
        return keys.coded(self.column(name) if is_text(self.frame[name]) else self.frame[name])

    @_remembered
    def groups(self, columns: Sequence[str]) -> Ints:
        """A number for each distinct row of these columns, in order of appearance."""
        return keys.groups(map(self.key, columns), len(self))

    def distinct(self, columns: Sequence[str]) -> int:
        return keys.count(self.groups(columns))

    @_remembered
    def _parsed(self, name: str) -> tuple[Floats, Bools]:
        return self.layout.spelling.parsed(levels(self.frame[name]))

    def _worded(self, name: str) -> Bools:
        column = self.frame[name]
        if not is_text(column):
            return column.notna().to_numpy()
        return np.asarray(spread(column, self._parsed(name)[1], False))

    def _mostly_numbers(self, name: str) -> bool:
        if not is_text(column := self.frame[name]):
            return False
        # At random, since evenly spaced rows may all be of one member.
        rows = np.random.default_rng(0).integers(len(self), size=2000) if len(self) > 2000 else slice(None)
        codes = column.array.codes[rows]
        used, counts = np.unique(codes[codes >= 0], return_counts=True)
        numbers, worded = self.layout.spelling.parsed(levels(column)[used])
        return bool(counts[worded].sum() <= counts[~np.isnan(numbers)].sum())

    def _label(self, name: str, column: "pd.Series[Any]") -> "pd.Series[Any]":
        text = levels(column)
        gap = text.str.lower().isin(self.layout.spelling.gap_words)
        if dates.spelled_as_dates(text[~gap], name):
            known = relabelled(column, text.where(~gap, ""))
            return relabelled(known, dates.iso_dates(levels(known), name, self.layout, self.notes))
        if gap.all() or name not in self.numeric:
            return relabelled(column, text.str.lower()) if names.key(name) == "split" else column
        if (worded := self._worded(name)).any():
            if worded.sum() < np.isfinite(self.values(name)).sum() / 2 and not names.identifies(name):
                row = int(worded.argmax())
                word = some([column[row]])
                self.notes.append(f"Column {name} is kept as text: {self.where(row)} has “{word}”.")
            return column
        if fits(text, CODE).any():
            numbers = pd.Series(self.values(name))
            timed = self._dates(name, numbers) if fits(text, r"\d{16,}").any() else None
            return relabelled(column, text.where(~gap, "")) if timed is None else timed
        return self._number(name, pd.Series(self.values(name)))

    def _number(self, name: str, column: "pd.Series[Any]") -> "pd.Series[Any]":
        if column.dtype.kind == "M":
            codes, times = pd.factorize(column)
            if column.dt.tz is None:
                return _dated(codes, dates.in_iso(times.to_numpy()))
            return _dated(codes, dates.iso_dates(times.astype("str"), name, self.layout, self.notes))
        if (timed := self._dates(name, column)) is not None:
            return timed
        long = column.dtype.kind in "iu" and column.abs().max() >= 1e15
        if long or column.isna().all() or (names.identifies(name) and self.is_whole(name)):
            return as_text(column)
        return column.astype(np.float64)

    def _dates(self, name: str, numbers: "pd.Series[Any]") -> "pd.Series[Any] | None":
        if not dates.is_time(name):
            return None
        codes, distinct = pd.factorize(numbers.to_numpy(np.float64))
        text = dates.from_numbers(distinct, name, self.epoch, self.notes) if len(distinct) else None
        return None if text is None else _dated(codes, text)


def _dated(codes: Any, text: "pd.Index[str]") -> "pd.Series[Any]":
    return relabelled(pd.Series(pd.Categorical.from_codes(codes, pd.RangeIndex(len(text)))), text)
