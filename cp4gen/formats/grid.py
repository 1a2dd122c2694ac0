"""Cells as a file holds them, and their numbers however those are spelled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cp4gen._arrays import Bools, Floats, Ints
from cp4gen.errors import InputError
from cp4gen.formats.layout import AmbiguousError, Layout
from cp4gen.formats.limits import check_values

GAPS = [
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "<na>",
    "nan",
    "-nan",
    "null",
    "none",
    "missing",
    "-",
    "--",
    "–",
    "—",
    ".",
    "?",
]
_EXPONENT = r"(?:[eEdD][+-]?[0-9]+)?"
_PLAIN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))"
_POINT = rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[, '’][0-9]{{3}})+)(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}"
_COMMA = rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[. '’][0-9]{{3}})+)(?:,[0-9]*)?|,[0-9]+){_EXPONENT}"
_EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


@dataclass(frozen=True)
class Cells:
    """What a table format gives: every cell's text, and `at`, (rows, columns), their positions in it."""

    text: "pd.Series[str]"
    at: Ints
    separator: str = ""
    notes: tuple[str, ...] = ()


def cells_of(rows: Iterable[Sequence[str]]) -> Cells:
    """Rows of any lengths. Short ones are filled up with the empty text, which comes last."""
    source = iter(rows)
    lengths: list[int] = []
    chunks, width = [], 1
    while batch := list(islice(source, 64)):
        lengths += map(len, batch)
        width = max(width, *map(len, batch))
        check_values(len(lengths), width)
        chunks.append(pa.array([cell for row in batch for cell in row], pa.large_string()))
    at = np.full((len(lengths), width), sum(lengths))
    at[np.arange(width) < np.array(lengths)[:, None]] = np.arange(sum(lengths))
    return Cells(as_text(chunks), at)


def as_text(chunks: list[Any]) -> "pd.Series[str]":
    return pd.Series(pa.concat_arrays([*chunks, pa.array([""], pa.large_string())]), dtype="str")


@dataclass(frozen=True)
class Grid:
    """Cells with, for each: its number or NaN, whether it is empty, and whether it stands for no value."""

    cells: "pd.Series[str]"
    at: Ints
    numbers: Floats
    empty: Bools
    gap: Bools
    lines: Ints  # each row's number in the file, for messages

    @property
    def worded(self) -> Bools:
        return np.asarray(np.isnan(self.numbers) & ~self.gap)

    def text(self, rows: Any, columns: Any) -> "pd.Series[str]":
        return self.cells.iloc[np.atleast_1d(self.at[rows, columns])].reset_index(drop=True)

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> "Grid":
        parts = {name: getattr(self, name)[rows][:, columns] for name in ("at", "numbers", "empty", "gap")}
        return replace(self, lines=self.lines[rows], **parts)

    def transposed(self) -> "Grid":
        lines = np.arange(self.at.shape[1]) + 1
        return Grid(self.cells, self.at.T, self.numbers.T, self.empty.T, self.gap.T, lines)


def grid_of(cells: Cells, layout: Layout, notes: list[str]) -> Grid:
    """The cells, without the rows that are empty."""
    text = cells.text.str.replace("\u00a0", " ").str.strip()
    plain = text.str.fullmatch(_PLAIN).to_numpy(bool)
    numbers, gap = np.full(len(text), np.nan), np.zeros(len(text), bool)
    numbers[plain] = _floats(text[plain])
    rest = text[~plain]
    gap[~plain] = rest.str.lower().isin([*GAPS, *(str(code).strip().lower() for code in layout.missing)])
    rest = rest.mask(~rest.str.isascii(), rest[~rest.str.isascii()].str.normalize("NFKC"))
    rest = rest.str.replace("[−–]", "-", regex=True)
    rest = rest[rest.str.fullmatch(f"{_POINT}|{_COMMA}")]
    if len(rest) or cells.separator == ";" or layout.decimal == ",":
        spelled = pd.concat([rest, text[plain & text.str.contains(".", regex=False).to_numpy(bool)]])
        numbers[spelled.index] = _respelled(spelled, layout.decimal, cells.separator, notes)
    gap &= np.isnan(numbers)
    at, empty = cells.at, (text == "").to_numpy(bool)[cells.at]
    if empty.all():
        raise InputError("The file is empty. Choose one with ensembles in it.")
    return Grid(text, at, numbers[at], empty, gap[at], np.arange(len(at)) + 1).take(~empty.all(axis=1))


def has_fractions(numbers: Floats) -> bool:
    return bool((np.floor(numbers) < numbers).any())


def _floats(text: "pd.Series[str]") -> Floats:
    return np.asarray(pa.array(text).cast(pa.float64()))


def _respelled(text: "pd.Series[str]", decimal: str | None, separator: str, notes: list[str]) -> Floats:
    """Numbers with decimal commas or thousands marks. Those such as 1,234 follow the rest of the file."""
    either = text.str.fullmatch(_EITHER)
    point, comma = text.str.fullmatch(_POINT), text.str.fullmatch(_COMMA)
    commas, points = int((comma & ~point).sum()), int((point & ~comma).sum())
    undecided = commas == points or (commas and points and separator != ",")
    if decimal is None and undecided and either.any():
        example = text[either].iloc[0]
        decimal = {(";", ","): ",", (",", "."): ".", ("", "."): "."}.get((separator, example[-4]))
        if decimal is None:
            raise AmbiguousError(
                f"The number {example} could have a decimal mark or a thousands mark. "
                'Say which mark is the decimal one with decimal="." or decimal=",".',
                "decimal",
            )
    if (decimal := decimal or ("," if commas > points else ".")) == ",":
        notes.append("Numbers were read with a decimal comma.")
    with_comma = comma & (~point | (decimal == ","))
    text = text.mask(with_comma, text.str.replace(".", "").str.replace(",", "."))
    return _floats(text.str.replace("[, '’]", "", regex=True).str.replace("[dD]", "e", regex=True))
