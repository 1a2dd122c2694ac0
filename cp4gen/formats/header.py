"""Where a grid's header and data are: past titles, comments, units and footers, and turned if need be."""

import re

import numpy as np

from cp4gen._arrays import Bools
from cp4gen._words import counted
from cp4gen.errors import InputError
from cp4gen.formats import names
from cp4gen.formats.families import numbered_families
from cp4gen.formats.grid import Grid, has_fractions
from cp4gen.formats.layout import some

_TOTAL = r"(?i)(grand )?(totals?|sum|mean|average):?"
ALL = slice(None)


def without_remarks(grid: Grid, notes: list[str]) -> Grid:
    """Leave out comments and lone cells of text, and the empty columns left of the table."""
    filled, has_number = (~grid.empty).sum(axis=1), ~np.isnan(grid.numbers).all(axis=1)
    usual = np.median(filled[has_number]) if has_number.any() else 0
    comment = grid.text(ALL, 0).str.startswith("#").to_numpy(bool) & (filled < usual)
    remark = comment | ((filled == 1) & grid.worded.any(axis=1) & (usual > 1))
    grid = _leave_out(grid, remark, "without values", notes)
    return grid.take(columns=slice(int(grid.empty.all(axis=0).argmin()), None))


def is_transposed(grid: Grid) -> bool:
    """Whether the first column names the members or the outcome, and no row near the top does."""
    down = grid.text(ALL, 0)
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
    # With a word beside it, the corner is part of a header.
    below = down[1:] if grid.worded[0, 1:].any() or _counts(grid, 0) else down
    outcome = any(names.has(name, names.OUTCOME) and not names.describes_case(name) for name in below[:999])
    return in_families > len(down) / 2 or names.only(down[0], names.MEMBER) or outcome


def turned_parts(grid: Grid, notes: list[str]) -> tuple[list[str], Grid]:
    """The names down the first column, and the rest with a row for each case."""
    filled = (~grid.empty).sum(axis=1)
    grid = _leave_out(grid, np.cumsum(filled > np.median(filled) / 2) == 0, "above the data", notes)
    corner, *titles = grid.text(ALL, 0)
    if not corner or names.only(corner, names.MEMBER | names.OUTPUT_ID):
        corner = "case"
    titles = [corner, *(f"member {title}" if title.isdigit() else title for title in titles)]
    return titles, grid.transposed().take(slice(1, None))


def parts(grid: Grid, notes: list[str]) -> tuple[list[str] | None, Grid]:
    """The columns' names, or None without a header, and the rows of data."""
    header, first = _header(grid)
    body, above, titles = grid.take(slice(first, None)), np.arange(len(grid.lines)) < first, None
    if header is not None:
        titles, used = _titles(grid, header, first)
        above[used] = False
        titles = _fitted(titles, body)
        again = (body.text(ALL, 0) == grid.text(header, 0)[0]).to_numpy() & np.isnan(body.numbers).all(axis=1)
        body = _leave_out(body, again & (body.worded == grid.worded[header]).all(axis=1), "of headers", notes)
    _leave_out(grid, above, "above the data", notes)
    if len(body.lines) > 2 and re.fullmatch(_TOTAL, body.text(-1, 0)[0]):
        total = body.text(ALL, 0).str.fullmatch(_TOTAL).to_numpy(bool)
        body = _leave_out(body, total & (total.sum() == 1), "of totals", notes)
    return titles, body


def _leave_out(grid: Grid, rows: Bools, why: str, notes: list[str]) -> Grid:
    if not rows.any():
        return grid
    first = int(rows.argmax())
    start = some([" ".join(grid.text(first, ~grid.empty[first])[:8])])
    notes.append(f"Left out {counted(rows.sum(), 'row')} {why}, from row {grid.lines[first]:,}: “{start}”.")
    return grid.take(~rows)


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
    if (named and not has_fractions(grid.numbers[first])) or (
        _counts(grid, first) and not _counts(grid, first + 1)
    ):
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
    counting = np.array_equal(body.numbers[:, 0], np.arange(len(body.lines)) + 1)
    if titles[0] and longer.all() and body.empty[:, width + 1 :].all() and counting:
        return ["", *titles[:-1]]
    raise InputError(
        f"Row {body.lines[longer.argmax()]:,} has more cells than the header has names. Name every column, "
        "and put quotation marks around cells that hold the separator."
    )
