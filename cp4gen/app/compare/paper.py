"""The comparison as a paper needs it: on further data sets, and as files."""

import pandas as pd
import streamlit as st

from cp4gen.app.compare.table import show_table
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets import downloads
from cp4gen.app.widgets.controls import LINKED
from cp4gen.app.widgets.text import aside, lead, notice, size_word, with_progress
from cp4gen.core.errors import InputError
from cp4gen.io.datasets.generators import GENERATORS, generate
from cp4gen.io.datasets.samples import SAMPLES, read_sample
from cp4gen.io.export.latex import latex_table
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.study.facade import Recipe, Study

_SOURCES = {each.label: (generate, name) for name, each in GENERATORS.items()}
_SOURCES |= {each.title: (read_sample, name) for name, each in SAMPLES.items()}  # type: ignore[misc]


def show(study: Study, rivals: dict[str, Recipe], table: pd.DataFrame) -> None:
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
        downloads.quiet("CSV", f"{name}.csv", lambda: csv_text(whole), hint)
        downloads.quiet("LaTeX", f"{name}.tex", lambda: latex_table(whole), "A booktabs table.")


def _further(study: Study, rivals: dict[str, Recipe], title: str, against: str) -> pd.DataFrame:
    own = dict.fromkeys(["order", "groups", "gap", "transform", "lower", "upper"])
    other = study.following(study.recipe.replace(**own), remembered(*_SOURCES[title]))
    allowed = other.rivals()
    methods = {name: each.replace(using=()) for name, each in rivals.items() if name in allowed}
    with with_progress(other, "Fitting the splits…") as watched:
        found = watched.compare(methods)
    table = other.comparing.table(title, found, methods, against if against in methods else None)
    lead(title)
    show_table(table, size_word(other))
    return table
