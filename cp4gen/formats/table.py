"""Named columns of cells, read as numbers, labels or features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cp4gen._arrays import Bools, Floats
from cp4gen._words import counted
from cp4gen.errors import InputError
from cp4gen.formats import header, names
from cp4gen.formats.dates import from_serials, iso_dates, spelled_as_dates
from cp4gen.formats.grid import Cells, Grid, grid_of
from cp4gen.formats.layout import Layout, some


@dataclass(frozen=True)
class Table:
    """Named columns of cells. `notes` is the reading's own list, which every step adds to."""

    grid: Grid
    names: list[str]
    headed: bool
    turned: bool
    dayfirst: bool | None
    notes: list[str]

    def __len__(self) -> int:
        return len(self.grid.lines)

    @cached_property
    def _position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    @cached_property
    def numeric(self) -> list[str]:
        """The columns of mostly numbers, or of nothing. `numbers` refuses what else they hold."""
        mostly = self.grid.worded.sum(axis=0) <= (~np.isnan(self.grid.numbers)).sum(axis=0)
        return [name for name, is_numeric in zip(self.names, mostly, strict=True) if is_numeric]

    def rows(self, keep: Any) -> "Table":
        return replace(self, grid=self.grid.take(keep))

    def rows_with_members(self, keep: Bools) -> "Table":
        if not keep.all():
            self.notes.append(
                f"Left out {counted((~keep).sum(), 'column' if self.turned else 'row')} without a member's "
                f"value; the first is {self.where(int(keep.argmin()))}."
            )
        return self.rows(keep)

    def called(self, *keys: str) -> list[str]:
        """The columns with these names, whatever their case and punctuation."""
        return [name for name in self.names if names.key(name) in keys]

    def where(self, row: int) -> str:
        return f"{'column' if self.turned else 'row'} {self.grid.lines[row]:,}"

    def text(self, name: str) -> "pd.Series[str]":
        return self.grid.text(slice(None), self._position[name])

    def numbers(self, columns: Sequence[str], *, strict: bool = True) -> Floats:
        """(rows, columns), with NaN for gaps."""
        part = self.grid.take(columns=[self._position[name] for name in columns])
        if strict and part.worded.any():
            row, column = np.argwhere(part.worded)[0]
            raise InputError(
                f"{columns[column]} holds “{some(part.text(row, column))}” in {self.where(row)}, which is "
                "not a number. Correct it, or list it in `missing` if it stands for no value."
            )
        return part.numbers

    def column(self, name: str) -> "pd.Series[Any]":
        """Numbers where the column measures something; otherwise text, with dates in ISO 8601."""
        part = self.grid.take(columns=[self._position[name]])
        text, numbers, gap = self.text(name), part.numbers[:, 0], part.gap[:, 0]
        if spelled_as_dates(text[~gap], name):
            return iso_dates(text.mask(gap, ""), name, self.dayfirst, self.notes)
        if part.worded.any() or gap.all():
            if 0 < part.worded.sum() < np.isfinite(numbers).sum() / 2 and not _identifies(name):
                row = int(part.worded.argmax())
                self.notes.append(
                    f"Column {name} is kept as text: {self.where(row)} has “{some([text[row]])}”."
                )
            return text.str.lower() if names.key(name) == "split" else text
        if (dates := from_serials(numbers, name, self.notes)) is not None:
            return dates
        if text.str.fullmatch(r"0\d+|\d{16,}").any():
            return text.mask(gap, "")
        if _identifies(name) and (numbers[~gap] == np.round(numbers[~gap])).all():
            return pd.Series(numbers).map("{:.0f}".format).astype("str").mask(gap, "")
        return pd.Series(numbers)

    def columns(self, which: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name) for name in which}, index=pd.RangeIndex(len(self)))


def table_of(cells: Cells, layout: Layout, notes: list[str]) -> Table:
    notes += cells.notes
    grid = header.without_remarks(grid_of(cells, layout, notes), notes)
    turned = layout.layout == "transposed" or (layout.layout is None and header.is_transposed(grid))
    given, body = (header.turned_parts if turned else header.parts)(grid, notes)
    if not len(body.lines):
        raise InputError("The file has no rows of data below its header. Choose one with ensembles in it.")
    titles = given or [""] * body.at.shape[1]
    used = np.flatnonzero(~body.empty.all(axis=0) | (np.array(titles) != ""))
    titles = [titles[j] or f"column {i + 1}" for i, j in enumerate(used)]
    if twice := [name for name, count in Counter(titles).items() if count > 1]:
        raise InputError(f"More than one column is named {some(twice)}. Give each column its own name.")
    return Table(body.take(columns=used), titles, given is not None, turned, layout.dayfirst, notes)


def _identifies(name: str) -> bool:
    return (
        name.startswith("column ")
        or any(word in names.IDENTIFIER for word in names.words(name)[-1:])
        or names.only(name, names.IDENTIFIER | {"number"})
    )
