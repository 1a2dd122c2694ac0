"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
from charset_normalizer import from_bytes

from cp4gen.errors import InputError
from cp4gen.formats.grid import Cells, cells_of
from cp4gen.formats.layout import Layout
from cp4gen.formats.limits import check_values

# Given every code page to choose from, the guess goes wrong on the few letters in a table of numbers.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def load(content: bytes, layout: Layout) -> Cells:
    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=10).best()
    if decoded is None:
        raise InputError("The file is not text. Save it as CSV in UTF-8, or give it its format's ending.")
    text = str(decoded)
    separator = _separator(text[: 2**21])
    # Spaces come in runs, so there a row's cells are counted on the last line.
    last = text[-(2**20) :].strip().rpartition("\n")[2]
    check_values(text.count("\n") * len(last.split()) if separator == " " else text.count(separator))
    lines = io.StringIO(text, newline=None)
    # A comment may hold a lone quote, which would swallow the lines after it.
    kept = (line.replace('"', "") if line.startswith("#") else line for line in lines)
    rows = csv.reader(
        map(_spaced, kept) if separator == " " else kept, delimiter=separator, skipinitialspace=True
    )
    cells = cells_of(rows)
    lengths = (cells.at < len(cells.text) - 1).sum(axis=1)
    if len(lengths) > 2 and not text.endswith(("\n", "\r")) and _cut_off(cells, lengths):
        raise InputError(
            f"The file stops in the middle of row {len(lengths):,}, so it seems to be cut off. "
            "Copy it again, or end that row with a line break."
        )
    if len(lengths) and "\n" in cells.text.iloc[-2] and text.count('"') % 2:
        raise InputError(f"A quotation mark in row {len(lengths):,} is never closed. Close or remove it.")
    notes = ("The text was read as Western Windows. If letters look wrong, save the file in UTF-8.",)
    return replace(cells, separator=separator, notes=notes * (decoded.encoding == "cp1252"))


def _spaced(line: str) -> str:
    return line.replace("\t", " ").strip()


def _cut_off(cells: Cells, lengths: np.ndarray) -> bool:
    others = lengths[-200:-1]
    numbers = cells.text.iloc[cells.at[-1]].str.fullmatch(r"[-+\d.,]+").any()
    return bool(numbers and lengths[-1] < others.min() == others.max())


def _separator(start: str) -> str:
    """The mark that splits most lines. csv.Sniffer is misled by titles, decimal commas and ragged rows."""
    lines = (line for line in io.StringIO(start, newline=None) if line.strip() and not line.startswith("#"))
    sample = [re.sub(r'"[^"]*"', "q", line).strip(" \n") for line in islice(lines, 200)]
    share = Counter(mark for line in sample for mark in "\t;|, " if mark in line)
    if (
        share[" "] >= share[","]
        and sum(bool(re.search(r"\d,\d+ +-?\d+,\d+ ", line)) for line in sample) > share[","] / 2
    ):
        return " "
    # Commas and spaces occur inside cells; the other marks rarely do.
    for mark in "\t;|,":
        if share[mark] > len(sample) / 2 and (share[mark] >= share[","] or _steady(mark, sample)):
            return mark
    return max(",\t;| ", key=lambda mark: share[mark])


def _steady(mark: str, sample: list[str]) -> bool:
    """Whether the header has the mark too, and not only the rows of a column such as `a;b`."""
    commas = Counter(line.count(",") for line in sample).most_common(1)[0][0]
    return not any(mark not in line and line.count(",") == commas > 1 for line in sample)
