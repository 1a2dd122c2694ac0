"""Rows of cells, as text files and workbooks hold them, to a typed table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Bools
from cp4gen.core.errors import InputError
from cp4gen.io.files import header
from cp4gen.io.files.frames import (
    EXCEL_EPOCH,
    NO_ROWS,
    Typed,
    as_text,
    levels,
    rebuilt,
    spread,
    text_columns,
    texts_in,
    titled,
    with_numbers,
)
from cp4gen.io.files.header import Rows, Top
from cp4gen.io.files.limits import check_values
from cp4gen.io.files.numbers import CODE, Spelling, evident_mark, fits, numbers_in, settled_mark

FIRST_ROWS = 1000
_TOTAL = r"(?i)(grand )?(totals?|sum|mean|average):?"
# From a row's position, the types of the columns of text (None: all) and the decimal mark, the rows from
# there on that are not blank. Columns are numbered from 0, and rows as in the file.
Body = Callable[[int, Mapping[int, str] | None, str], pd.DataFrame]


@dataclass
class Sheet:
    """`rows` are the first ones, as text. They say where `body` starts, and how it is spelled."""

    rows: Rows
    body: Body
    spelling: Spelling
    separator: str = ""
    notes: list[str] = field(default_factory=list)
    epoch: str = EXCEL_EPOCH

    @cached_property
    def _all_top(self) -> Top:
        top = header.top_of(self.rows, self.spelling)
        if not len(top.lines):
            raise InputError("The file is empty. Choose one with ensembles in it.")
        return top

    @cached_property
    def top(self) -> Top:
        return header.without_preface(header.without_remarks(self._all_top))

    def table(self) -> Typed:
        """With the names in a header, or without any."""
        top = self.top
        at, first = header.header_of(top)
        titles, used = ([], []) if at is None else header.titles_of(top, at, first)
        if first >= len(top.lines):
            raise InputError(NO_ROWS)
        notes = self._notes(top.lines[first], top.lines[used])
        sample = top[first:]
        cells = pd.Index(pd.unique(sample.text.ravel()), dtype="str")
        mark = self.spelling.decimal or evident_mark(cells, self.separator)
        # Until the mark is known, 1.234 must stay as it was written.
        unsure = not mark and (self.separator == ";" or bool(fits(cells, r"-?\d+,\d+").any()))
        frame = self.body(top.lines[first], None if unsure else _kept_as_text(sample, titles), mark or ".")
        frame = _without_remarks(frame, None if at is None else top.text[at], self.spelling, notes)
        return self._typed(frame, _fitted(titles, frame) if titles else [], mark, notes, headed=bool(titles))

    def turned(self, rename: Callable[[list[str]], list[str]]) -> Typed:
        """With the names down the first column, and a column for each row of the table."""
        top = self.top
        first = int((top.filled > np.median(top.filled) / 2).argmax())
        notes = self._notes(start := top.lines[first], [])
        cells = self.body(start, None, ".").to_numpy(object)
        filled = pd.notna(cells)
        hashed = np.array([str(cell).startswith("#") for cell in cells[:, 0]])
        kept = ~header.is_remark(filled.sum(axis=1), filled[:, 0], hashed, np.median(filled.sum(axis=1)))
        if not kept.all():
            row = int(kept.argmin())
            notes.append(header.left_out(int((~kept).sum()), "without values", start + row + 1, cells[row]))
        used = np.flatnonzero(filled[kept].any(axis=0))
        names: list[str] = [
            "" if pd.isna(cell) else " ".join(str(cell).split()) for cell in cells[kept, used[0]]
        ]
        frame = pd.DataFrame(cells[kept][:, used[1:]].T, used[1:] + 1)
        frame = rebuilt(frame, {j: as_text(frame[j]) for j in frame})
        return self._typed(frame, rename(names), self.spelling.decimal, notes, turned=True)

    def _notes(self, start: int, used: Any) -> list[str]:
        above = self._all_top[(self._all_top.lines < start) & ~np.isin(self._all_top.lines, used)]
        if not len(lines := above.lines):
            return list(self.notes)
        return [*self.notes, header.left_out(len(lines), "above the data", lines[0] + 1, above.text[0])]

    def _typed(
        self, frame: pd.DataFrame, titles: list[str], mark: str | None, notes: list[str], **how: bool
    ) -> Typed:
        mark = mark or settled_mark(texts_in(frame), self.separator)
        if mark == ",":
            notes.append("Numbers were read with a decimal comma.")
        titles = [*titles, *[""] * (frame.shape[1] - len(titles))]
        used = [j for j in range(frame.shape[1]) if titles[j] or frame[j].notna().any()]
        frame = with_numbers(frame if len(used) == frame.shape[1] else frame[used], mark, self.spelling)
        frame = frame.set_axis(titled([titles[j] for j in used]), axis=1)
        return Typed(frame, notes=notes, epoch=self.epoch, **how)


def sheet_of(rows: Sequence[Sequence[Any]], spelling: Spelling) -> Sheet:
    """From cells that are numbers, text or None."""
    check_values(len(rows), max(map(len, rows), default=0))
    first = [["" if cell is None else str(cell) for cell in row] for row in rows[:FIRST_ROWS]]
    return Sheet(first, partial(_body_of, rows), spelling)


def _body_of(rows: Sequence[Sequence[Any]], start: int, _: Mapping[int, str] | None, __: str) -> pd.DataFrame:
    width = max(map(len, rows[start:]))
    padded = [[*row, *[None] * (width - len(row))] for row in rows[start:]]
    frame = pd.DataFrame(padded, np.arange(start, len(rows)) + 1)
    texts = {j: as_text(frame[j]) for j in frame if frame[j].dtype.kind not in "fiu"}
    return rebuilt(frame, texts).dropna(how="all")


def _kept_as_text(sample: Top, titles: list[str]) -> dict[int, str]:
    """Words, and whole numbers that may turn out to be codes such as 02. Numbered columns are not codes."""
    codes, distinct = pd.factorize(sample.text.ravel())
    coded = fits(pd.Index(distinct, dtype="str"), CODE)[codes].reshape(sample.text.shape).any(axis=0)
    whole = ~np.asarray((np.floor(sample.numbers) < sample.numbers).any(axis=0))
    plain = [bool(title) and not any(map(str.isdigit, title)) for title in titles or [""] * len(whole)]
    # A column that has had a 7 does not write 07.
    whole &= ~(np.abs(sample.numbers) < 10).any(axis=0)
    # Categories are quickest, but pandas makes numbers of them where none is a word.
    digits = dict.fromkeys(np.flatnonzero(coded | (whole & plain)).tolist(), "object")
    return digits | dict.fromkeys(np.flatnonzero(sample.worded.any(axis=0)).tolist(), "category")


def _without_remarks(frame: pd.DataFrame, titles: Any, spelling: Spelling, notes: list[str]) -> pd.DataFrame:
    """Leave out comments, footers, repeats of the header and a row of totals. Each holds some text."""

    def leave_out(rows: Bools, why: str) -> None:
        if (rows := rows & kept).any():
            row = int(rows.argmax())
            notes.append(header.left_out(int(rows.sum()), why, frame.index[row], frame.iloc[row].tolist()))
            kept[rows] = False

    def starts(pattern: str) -> Bools:
        return np.asarray(spread(left, fits(levels(left), pattern), False))

    if not (texts := text_columns(frame)):
        return frame
    kept, left = np.ones(len(frame), bool), frame[texts[0]]
    hashed = starts("(?s)#.*") & (texts[0] == 0)
    # A full row is no remark, and two columns are enough to rule out nearly all.
    rows = np.flatnonzero(hashed | np.any([frame[j].isna() for j in frame.columns[-2:]], axis=0))
    if len(rows):
        usual = float(np.median(frame.iloc[:: max(1, len(frame) // 20)].notna().to_numpy().sum(axis=1)))
        part, remark = frame.iloc[rows], np.zeros(len(frame), bool)
        worded, numbers = np.zeros(len(rows), bool), part.drop(columns=texts).notna().to_numpy().sum(axis=1)
        for j in texts:
            parsed, words = spelling.parsed(levels(part[j]))
            worded |= spread(part[j], words, False)
            numbers += spread(part[j], ~np.isnan(parsed), False)
        filled = part.notna().to_numpy().sum(axis=1)
        remark[rows] = header.is_remark(filled, worded, hashed[rows], usual) | (hashed[rows] & (numbers == 0))
        leave_out(remark, "without values")
    if titles is not None and texts[0] < len(titles):
        again = spread(left, levels(left) == titles[texts[0]], False)
        for j in [j for j in texts[1:3] if j < len(titles) and titles[j]] if again.any() else []:
            again &= spread(frame[j], levels(frame[j]) == titles[j], False)
        leave_out(again & (len(texts) > 1 or frame.shape[1] == 1), "of headers")
    if kept.sum() > 2 and (total := starts(_TOTAL)).sum() == 1 and total[kept][-1]:
        leave_out(total, "of totals")
    return frame if kept.all() else frame[kept]


def _fitted(titles: list[str], body: pd.DataFrame) -> list[str]:
    """Check that no row is longer than the header, except by the row names that R leaves untitled."""
    width = max((j for j, title in enumerate(titles) if title), default=-1) + 1
    beyond = body.iloc[:, width:].notna().to_numpy()
    if not (longer := beyond.any(axis=1)).any():
        return titles[:width]
    if titles[0] and longer.all() and not beyond[:, 1:].any() and _counts_rows(body[0]):
        return ["", *titles[:width]]
    raise InputError(
        f"Row {body.index[int(longer.argmax())]:,} has more cells than the header has names. "
        "Name every column, and put quotation marks around cells that hold the separator."
    )


def _counts_rows(column: "pd.Series[Any]") -> bool:
    """1, 2, 3…, or what a filter has left of that."""
    text = as_text(column)
    numbers = spread(text, numbers_in(levels(text)), np.nan)
    return bool(1 <= numbers[0] < 10_000 and (numbers % 1 == 0).all() and (np.diff(numbers) > 0).all())
