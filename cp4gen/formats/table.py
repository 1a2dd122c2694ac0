"""A grid to named columns: past titles, comments, units and footers, and turned if it is transposed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cp4gen._arrays import Bools, Floats
from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.dates import iso_dates, spelled_as_dates
from cp4gen.formats.families import numbered_families
from cp4gen.formats.grid import Cells, Grid, grid_of
from cp4gen.formats.layout import Layout, counted, some

_TOTAL = r"(?i)(grand )?(totals?|sum|mean|average):?"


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
                f"{columns[column]} holds “{some(part.text(row, column))}” in {self.where(row)}, which is not a "
                "number. Correct it, or list it in `missing` if it stands for no value."
            )
        return part.numbers

    def column(self, name: str) -> "pd.Series[Any]":
        """Numbers where the column measures something; otherwise text, with dates in ISO 8601."""
        part = self.grid.take(columns=[self._position[name]])
        text, numbers, gap = self.text(name), part.numbers[:, 0], part.gap[:, 0]
        if spelled_as_dates(text[~gap], name):
            return iso_dates(text.mask(gap, ""), name, self.dayfirst, self.notes)
        if part.worded.any() or gap.all():
            return text.str.lower() if names.key(name) == "split" else text
        whole = (numbers[~gap] % 1 == 0).all() if np.isfinite(numbers[~gap]).all() else False
        if whole and (text.str.fullmatch(r"0\d+|\d{16,}").any() or _identifies(name)):
            return text.mask(gap, "").str.replace(r"[.,]0+$", "", regex=True)
        return pd.Series(numbers)

    def columns(self, which: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name) for name in which}, index=pd.RangeIndex(len(self)))


def _identifies(name: str) -> bool:
    return (
        name.startswith("column ")
        or any(word in names.IDENTIFIER for word in names.words(name)[-1:])
        or names.only(name, names.IDENTIFIER | {"number"})
    )


def table_of(cells: Cells, layout: Layout, notes: list[str]) -> Table:
    notes += cells.notes
    grid = _without_remarks(grid_of(cells, layout, notes), notes)
    turned = layout.layout == "transposed" or (layout.layout is None and _is_transposed(grid))
    if turned:
        filled = (~grid.empty).sum(axis=1)
        grid = _leave_out(
            grid, np.cumsum(filled > np.median(filled) / 2) == 0, "above the table", notes
        ).transposed()
    header, first = (0, 1) if turned else _header(grid)
    body = grid.take(slice(first, None))
    if header is None:
        titles = [""] * grid.at.shape[1]
    else:
        titles, used = _titles(grid, header, first)
        titles = _as_members(titles) if turned else _fitted(titles, body)
        _leave_out(
            grid,
            (np.arange(len(grid.lines)) < first) & ~np.isin(np.arange(len(grid.lines)), used),
            "above the data",
            notes,
        )
        again = (body.text(slice(None), 0) == grid.text(header, 0)[0]).to_numpy() & (
            body.worded == grid.worded[header]
        ).all(axis=1)
        body = _leave_out(
            body,
            again & grid.worded[header, 1:].any() & np.isnan(body.numbers).all(axis=1),
            "repeating the header",
            notes,
        )
    if header is None:
        _leave_out(grid, np.arange(len(grid.lines)) < first, "above the data", notes)
    if (
        len(body.lines) > 2
        and re.fullmatch(_TOTAL, body.text(-1, 0)[0])
        and body.text(slice(None), 0).str.fullmatch(_TOTAL).sum() == 1
    ):
        body = _leave_out(body, body.lines == body.lines[-1], "of totals", notes)
    if not len(body.lines):
        raise InputError("The file has no rows of data below its header. Choose one with ensembles in it.")
    used_columns = np.flatnonzero(~body.empty.all(axis=0) | (np.array(titles) != ""))
    titles = [titles[j] or f"column {i + 1}" for i, j in enumerate(used_columns)]
    if twice := [name for name, count in Counter(titles).items() if count > 1]:
        raise InputError(f"More than one column is named {some(twice)}. Give each column its own name.")
    return Table(body.take(columns=used_columns), titles, header is not None, turned, layout.dayfirst, notes)


def _leave_out(grid: Grid, rows: Bools, why: str, notes: list[str]) -> Grid:
    if not rows.any():
        return grid
    first = int(rows.argmax())
    start = some([" ".join(grid.text(first, ~grid.empty[first])[:8])])
    notes.append(f"Left out {counted(rows.sum(), 'row')} {why}, from row {grid.lines[first]:,}: “{start}”.")
    return grid.take(~rows)


def _without_remarks(grid: Grid, notes: list[str]) -> Grid:
    grid = grid.take(columns=slice(int(grid.empty.all(axis=0).argmin()), None))
    filled = (~grid.empty).sum(axis=1)
    usual = np.median(filled[~np.isnan(grid.numbers).all(axis=1)]) if not np.isnan(grid.numbers).all() else 0
    comment = grid.text(slice(None), 0).str.startswith("#").to_numpy(bool) & (filled < usual)
    remark = comment | ((filled == 1) & grid.worded.any(axis=1) & (usual > 1))
    grid = _leave_out(grid, remark, "without values", notes)
    return grid.take(columns=slice(int(grid.empty.all(axis=0).argmin()), None))


def _is_transposed(grid: Grid) -> bool:
    """Whether the first column names the members, and no row near the top does."""
    down = grid.text(slice(None), 0)
    if len(down) < 3 or down.duplicated().any():
        return False
    for row in range(min(len(down), 10)):
        across = grid.text(row, slice(1, None))[grid.worded[row, 1:]].tolist()
        if any(names.has(name, names.OUTCOME) or names.only(name, names.FORECAST) for name in across):
            return False
        if any(family.worded for family in numbered_families(across)):
            return False
    named = down[grid.worded[:, 0]].tolist()
    in_families = sum(len(family.columns) for family in numbered_families(named) if family.worded)
    outcome = any(names.has(name, names.OUTCOME) for name in named[1:] or named * (grid.worded[0].sum() == 1))
    return (
        in_families > len(down) / 2
        or names.only(down[0], names.MEMBER)
        or (
            outcome
            and len(named) > 1
            and not numbered_families(
                grid.text(0, slice(None)).tolist(), but=names.IDENTIFIER | names.TIME | {""}
            )
        )
    )


def _as_members(titles: list[str]) -> list[str]:
    corner = "case" if not titles[0] or names.only(titles[0], names.MEMBER | names.OUTPUT_ID) else titles[0]
    return [corner, *(f"member {title}" if title.isdigit() else title for title in titles[1:])]


def _header(grid: Grid) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    number, worded = ~np.isnan(grid.numbers), grid.worded
    if not number.any():
        if len(number) > 1:
            raise InputError(
                "The file holds no numbers. Choose one with ensembles in it, written as plain numbers."
            )
        return 0, 1
    numeric = number.sum(axis=0) >= np.maximum(worded.sum(axis=0), 1)
    filled = (~grid.empty).sum(axis=1)
    usual = np.median(filled[number.any(axis=1)])
    numbers, words = number[:, numeric].sum(axis=1), worded[:, numeric].sum(axis=1)
    first = int(((numbers >= np.maximum(words, 1)) & (filled > usual / 2)).argmax())
    if first and filled[:first].max() > max(usual / 2, filled[first] - 2):
        header = int(filled[:first].argmax())
        # Rows with words where numbers belong give units; any other is a case.
        return header, header + 1 + int(np.append(words[header + 1 : first] > 0, False).argmin())
    named = worded[first].any() and words[first] > 0 and words[first + 1 :].sum() == 0
    if named or (_counts(grid, first) and not _counts(grid, first + 1)):
        return first, first + 1
    if first and filled[:first].max() > 1 and words[:first].max() > 1:
        return int(filled[:first].argmax()), first
    return None, first


def _counts(grid: Grid, row: int) -> bool:
    """Whether a row's numbers go 1, 2, 3…, as members' or years' do in a header."""
    numbers = grid.numbers[row : row + 1][~np.isnan(grid.numbers[row : row + 1])]
    return len(numbers) > 1 + (not grid.worded[row : row + 1].any()) and bool(
        (np.diff(numbers) == 1).all() and numbers[0] % 1 == 0
    )


def _titles(grid: Grid, header: int, first: int) -> tuple[list[str], list[int]]:
    """The columns' names and the rows they came from: two, where outputs stand above members."""
    titles = grid.text(header, slice(None)).str.replace(r"\s+", " ", regex=True)
    titles[0] = titles[0].removeprefix("#").strip() or titles[0]
    if not titles[titles != ""].duplicated().any() or first < 2:
        return titles.tolist(), [header]
    rows = [header, header + 1] if header + 1 < first else [header - 1, header]
    upper, lower = (grid.text(row, slice(None)) for row in rows)
    return (upper.mask(upper == "").ffill().fillna("") + " " + lower).str.strip().tolist(), rows


def _fitted(titles: list[str], body: Grid) -> list[str]:
    """Check that no row is longer than the header, except by the row names that R leaves untitled."""
    width = max(j for j, title in enumerate(titles) if title) + 1
    longer = ~body.empty[:, width:].all(axis=1)
    if not longer.any():
        return titles
    if (
        longer.all()
        and body.empty[:, width + 1 :].all()
        and titles[0]
        and body.text(slice(None), 0).is_unique
        and (body.worded[:, 0].all() or (body.numbers[:, 0] % 1 == 0).all())
    ):
        body_names = ["", *titles[:-1]]
        return body_names
    raise InputError(
        f"Row {body.lines[longer.argmax()]:,} has more cells than the header has names. Name every column, "
        "and put quotation marks around cells that hold the separator."
    )
