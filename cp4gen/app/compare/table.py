"""The table of methods over repeated splits, as a paper needs it: on further data sets, and as files."""

import html
import math
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets import downloads
from cp4gen.app.widgets.controls import LINKED, menu
from cp4gen.app.widgets.text import aside, lead, notice, size_word, with_progress
from cp4gen.core.errors import InputError
from cp4gen.io.datasets.generators import GENERATORS, generate
from cp4gen.io.datasets.samples import SAMPLES, read_sample
from cp4gen.io.export.latex import latex_table
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.study.facade import ORACLE, TUNED, Comparison, Recipe, Study
from cp4gen.viz.figures.theme import method_colour, number, percent

# The others' intervals are in the CSV. Here they would push the time off a laptop's screen.
_WITH_INTERVAL = "ratio", "coverage", "volume"
_SOURCES = {each.label: (generate, name) for name, each in GENERATORS.items()}
_SOURCES |= {each.title: (read_sample, name) for name, each in SAMPLES.items()}  # type: ignore[misc]


def show_table(study: Study, rivals: dict[str, Recipe], comparison: Comparison, more: str = "") -> None:
    shown, names = st.container(), [name for name in rivals if name in comparison.splits]
    against = menu("Ratios to", sorted(names, key=lambda name: name != "PCP"), "against", width=220)
    table = study.comparing.table(visitor().dataset.title, comparison, rivals, against)
    with shown:
        _draw(table, size_word(study))
    splits = table["splits"][0]
    words = (
        f"{f'Means over {splits} splits' if splits > 1 else 'One split'}, {study.comparing.split}. Small "
        f"figures are 95% intervals, and ratios are paired. The target is {1 - study.alpha:.0%}. “Worst "
        "tenth” is the lowest coverage among ten groups of cases, from narrow ensembles to wide; chance "
        f"alone would give about {study.comparing.worst_by_chance:.0%}. “Worst slab” is the lowest that a "
        "search of the features finds, measured on other cases."
    )
    if not table["reaches"].all():
        words = f"† Falls short of the target coverage, so its size cannot be compared. {words}"
    if TUNED in names:
        words += " Tuned is tuned afresh on each split, which its time leaves out."
    if TUNED not in rivals:
        words += " Tuned needs more tuning cases than the split has."
    if "HD-PCP" in names:
        words += " HD-PCP ranks members by distance to their 4 nearest, for want of a density. It "
        words += "keeps the share 1 − α of them, so its sets can shrink as the target rises."
    aside(words + more)
    _for_paper(study, {name: rivals[name] for name in names}, table)


def _draw(table: pd.DataFrame, size: str) -> None:
    """One data set's rows of `compare`'s table: those that reach their coverage first, from the smallest."""
    columns: dict[str, tuple[str, Callable[[float], str]]] = {
        "coverage": ("Coverage", percent),
        "ratio": (f"Ratio to {table['against'][0]}", number),
        "volume": (f"Mean {size}", number),
        "median_volume": ("Median", number),
        "worst_coverage": ("Worst tenth", percent),
        "slab_coverage": ("Worst slab", percent),
        "complexity": ("Pieces", number),
        "regions": ("Regions", number),
    }
    columns |= {"empty": ("Empty sets", percent)} if table["empty"].any() else {}
    titles = ["Method", *(title for title, _ in columns.values()), "Time a case"]
    ordered = sorted(
        table.to_dict("records"), key=lambda row: (row["method"] == ORACLE, not row["reaches"], row["volume"])
    )
    rows = (
        f'<tr><th scope="row" style="--method:{method_colour(row["method"])}">{html.escape(row["method"])} '
        f"<small>{html.escape(_note(row, table['units'].nunique() > 1))}</small></th>"
        + "".join(f"<td>{_cell(row, key, write)}</td>" for key, (_, write) in columns.items())
        + f"<td>{_duration(row['seconds'])}</td></tr>"
        for row in ordered
    )
    head = "".join(f'<th scope="col">{html.escape(title)}</th>' for title in titles)
    content = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    st.html(f'<div class="cp-table"><table>{content}</table></div>')


def _note(row: dict[Any, Any], units: bool) -> str:
    notes = row["settings"].removeprefix("tuned "), f"sizes in {row['units']}" if units else ""
    return ", ".join(filter(None, notes))


def _cell(row: dict[Any, float], key: str, write: Callable[[float], str]) -> str:
    value, low, high = (write(row[f"{key}{end}"]) for end in ("", "_low", "_high"))
    value += " †" if key == "coverage" and not row["reaches"] else ""
    if key not in _WITH_INTERVAL or low == high:
        return value
    return f"{value} <small>{low.removesuffix('%')}–{high}</small>"


def _duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "–"
    value, unit = (1e6 * seconds, "µs") if seconds < 1e-3 else (1e3 * seconds, "ms")
    return f"{float(f'{value:.2g}'):,g} {unit}"


def _for_paper(study: Study, rivals: dict[str, Recipe], table: pd.DataFrame) -> None:
    """`table` holds the study's own rows of `compare`'s table, for these `rivals`."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    titles = bar.multiselect(
        "More data sets",
        list(_SOURCES),
        key="more_data",
        placeholder="Add data sets to the table",
        label_visibility="collapsed",
        **LINKED,
    )
    tables = [table]
    for title in (title for title in titles if title != visitor().dataset.title):
        try:
            tables.append(_further(study, rivals, title, table["against"][0]))
        except InputError as error:
            notice(str(error), "warning")
    if tables[1:]:
        aside(
            "Added data sets have their default size and split, and no transform or limits. The files "
            "hold every table."
        )
    whole, name = pd.concat(tables, ignore_index=True), f"comparison-alpha-{study.alpha:g}"
    with bar:
        hint = "A row for each data set and method, with every digit and the intervals' ends."
        downloads.button("CSV", f"{name}.csv", lambda: csv_text(whole), hint, "tertiary")
        downloads.button("LaTeX", f"{name}.tex", lambda: latex_table(whole), "A booktabs table.", "tertiary")


def _further(study: Study, rivals: dict[str, Recipe], title: str, against: str) -> pd.DataFrame:
    own = dict.fromkeys(["order", "groups", "gap", "transform", "lower", "upper"])
    other = study.following(study.recipe.replace(**own), remembered(*_SOURCES[title]))
    allowed = other.rivals()
    methods = {name: each.replace(using=()) for name, each in rivals.items() if name in allowed}
    with with_progress(other, "Fitting the splits…") as watched:
        found = watched.compare(methods)
    table = other.comparing.table(title, found, methods, against if against in methods else None)
    lead(title)
    _draw(table, size_word(other))
    return table
