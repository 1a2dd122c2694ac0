"""CSV, TSV and other delimited text. We find the separator, and pandas reads the rows."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pandas as pd
from charset_normalizer import from_bytes

from cp4gen.core.errors import InputError
from cp4gen.io.files.frames import as_text, rebuilt
from cp4gen.io.files.limits import check_values
from cp4gen.io.files.numbers import Spelling
from cp4gen.io.files.sheet import FIRST_ROWS, Sheet

# Given every code page to choose from, the guess goes wrong on the few letters in a table of numbers.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
# Any other word for a gap leaves its column as text, which is then converted.
_USUAL_GAPS = ["", "NA", "NaN", "nan", "N/A", "null", "NULL"]
_MANY_CELLS, _WHOLE_ROWS, _FIRST_CHARACTERS = 300, 21, 300


def load(content: bytes, spelling: Spelling) -> Sheet:
    notes = []
    if not content.isascii() or b"\0" in content:  # ASCII is UTF-8 already, and decoding it takes a while
        decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=10).best()
        if decoded is None:
            raise InputError("The file is not text. Save it as CSV in UTF-8, or give it its format's ending.")
        content = str(decoded).replace("\0", "").encode()
        if decoded.encoding == "cp1252":
            notes.append(
                "The text was read as Western Windows. If letters look wrong, save the file in UTF-8."
            )
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    separator = _separator(content[: 2**19].decode(errors="ignore"))
    rows = _Rows(_with_plain_comments(content, separator) if b"#" in content else content, separator)
    rows.check_end()
    return Sheet(rows.first(), rows.body, spelling, separator, notes)


@dataclass
class _Rows:
    text: bytes  # UTF-8
    separator: str
    position: int = 0

    def cells(self, text: bytes, offset: int = 0) -> Iterator[list[str]]:
        """The rows one by one, which is for looking at a few. `position` is where the next one starts."""

        def lines() -> Iterator[str]:
            while (start := self.position) < len(text):
                self.position = text.find(b"\n", start) + 1 or len(text)
                line = text[start : self.position].decode(errors="ignore")
                yield line.replace("\t", " ").strip() if self.separator == " " else line

        self.position, count = offset, 0
        try:
            for row in csv.reader(lines(), delimiter=self.separator, skipinitialspace=True):
                count += 1
                yield row
        except csv.Error as error:  # a cell of more than 131,072 characters
            raise _unclosed(count + 1) from error

    def first(self) -> list[list[str]]:
        """The first rows. Far down a very wide table only the first cells matter, which may name a row."""
        rows, wide = [], 0
        for row in islice(self.cells(self.text), FIRST_ROWS):
            rows.append(row)
            if (wide := wide + (len(row) > _MANY_CELLS)) == _WHOLE_ROWS:
                room = FIRST_ROWS - len(rows)
                lines = self.text[self.position :].split(b"\n", room)[:room]
                return rows + [next(self.cells(line[:_FIRST_CHARACTERS]), []) for line in lines]
        return rows

    def body(self, start: int, texts: Mapping[int, str] | None, decimal: str) -> pd.DataFrame:
        list(islice(self.cells(self.text), start))
        offset = self.position if start else 0
        width = max(map(len, islice(self.cells(self.text, offset), 20)))
        blank_end = len(tail := self.text[-1000:]) - len(tail.rstrip(b"\n"))
        rows = self.text.count(b"\n", offset) + 1 - blank_end
        check_values(rows, width)
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
                frame = self._parsed(offset, width, texts, decimal, regular=True)
        except (pd.errors.ParserError, pd.errors.DtypeWarning):
            frame = pd.DataFrame()
        if len(frame) != rows:  # a blank line, a longer row, a word among numbers or an open quotation mark
            frame = self._irregular(offset, start, width, texts, decimal)
        frame.index = pd.RangeIndex(start + 1, start + 1 + len(frame))
        others = [j for j, dtype in frame.dtypes.items() if dtype.kind not in "fi"]
        frame = rebuilt(frame, {j: as_text(frame[j]) for j in others})
        if frame[0].hasnans and frame.iloc[:, -1].hasnans and (empty := frame.isna().all(axis=1)).any():
            # A row of NA is a row, which a blank one is not.
            pairs = zip(empty, self.cells(self.text, offset), strict=False)
            frame = frame[[not gaps or bool("".join(row).strip()) for gaps, row in pairs]]
        return frame

    def _irregular(
        self, offset: int, start: int, width: int, texts: Mapping[int, str] | None, decimal: str
    ) -> pd.DataFrame:
        try:
            return self._parsed(offset, width, texts, decimal, regular=False)
        except pd.errors.ParserError as error:
            lengths = [len(row) for row in self.cells(self.text, offset)]
            if max(lengths) <= width:
                raise _unclosed(start + len(lengths)) from error
        check_values(len(lengths), max(lengths))
        return self._irregular(offset, start, max(lengths), texts, decimal)

    def _parsed(
        self, offset: int, width: int, texts: Mapping[int, str] | None, decimal: str, *, regular: bool
    ) -> pd.DataFrame:
        """`regular` is twice as quick, but loses count of blank lines and types each chunk on its own."""
        kept = dict.fromkeys(range(width), "object") if texts is None else dict(texts)
        # Among words, NA may be Namibia.
        gaps: Any = {j: [""] if j in kept else _USUAL_GAPS for j in range(width)}
        file = io.BytesIO(self.text)
        file.seek(offset)
        return pd.read_csv(
            file,
            sep=r"\s+" if self.separator == " " else self.separator,
            header=None,
            names=range(width),
            dtype=kept,
            decimal=decimal,
            keep_default_na=False,
            na_values=gaps,
            skipinitialspace=b'"' in self.text and f"{self.separator} ".encode() in self.text,
            skip_blank_lines=regular,
            low_memory=regular,
        )

    def check_end(self) -> None:
        """A last row that is short and has no line break was cut off, unless other rows are ragged too."""
        if self.text.endswith(b"\n"):
            return
        *others, last = list(self.cells(b"\n".join(self.text.rsplit(b"\n", 200)[-200:]))) or [[]]
        lengths = {len(row) for row in others}
        has_number = any(re.fullmatch(r"[-+\d.,]+", cell) for cell in last)
        if len(others) > 1 and len(lengths) == 1 and len(last) < min(lengths) and has_number:
            row = self.text.count(b"\n") + 1
            raise InputError(
                f"The file stops in the middle of row {row:,}, so it seems to be cut off. "
                "Copy it again, or end that row with a line break."
            )


def _unclosed(row: int) -> InputError:
    return InputError(f"A quotation mark in row {row:,} is never closed. Close or remove it.")


def _with_plain_comments(text: bytes, separator: str) -> bytes:
    """A comment's lone quotation mark would swallow the lines after it. Quoted cells are passed over."""
    if not re.search(rb'(?m)^#[^"\n]*"', text):
        return text
    either = rf'(?m)^#.*|(?:^|(?<=[{separator}])) *+"[^"]*+(?:""[^"]*+)*+"'.encode()
    return re.sub(either, lambda hit: hit[0].replace(b'"', b"") if hit[0].count(b'"') % 2 else hit[0], text)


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
