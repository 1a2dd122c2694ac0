"""Words on the page. Streamlit reads labels and alerts as Markdown, so users' text goes through here."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.core.errors import as_message
from cp4gen.study.facade import Study
from cp4gen.viz.figures.sizes import size_unit
from cp4gen.viz.figures.summary import Card, cards_html, lead_html
from cp4gen.viz.figures.summary import Stat as Stat
from cp4gen.viz.figures.theme import number

# Where the dashboard has each of the library's keywords.
_SPELLING = "Missing values, decimals and dates"
_FIELDS = {
    "layout": "Layout",
    "members": "Members",
    "outcome": "Outcome",
    "member_id": "Member id",
    "output_id": "Output id",
    "outputs": "Outputs to keep",
    "on": "Join on",
    "test": "Separate test files",
    "k": "Clusters K",
    "scale": "Scale the outputs",
} | dict.fromkeys(["missing", "sheet", "decimal", "dayfirst"], _SPELLING)


def worded(message: object) -> str:
    """A message of the library, with its remedy as the name of a field."""
    said = as_message(message)
    if said.remedy is None:
        return said.cause
    fields = " and ".join(dict.fromkeys(_FIELDS.get(keyword, keyword) for keyword in said.remedy.keywords))
    return f"{said.cause} {said.remedy.action} under {fields}."


def as_label(text: str) -> str:
    """A user's text as a button's label: as it is where Markdown would leave it alone."""
    plain = re.fullmatch(r"[^\W\d_](?:[^\W_]|[ ,'+()]|(?<=[^\W_])_(?=[^\W_])|: |(?<=\d)\.(?=\d))*", text)
    return text if plain else literal(text)


def size_word(study: Study) -> str:
    """Length, area or volume, with its unit where that is not the data's. See `in_shown_unit`."""
    return size_unit(study)[1]


@contextmanager
def with_progress(study: Study, words: str) -> Iterator[Study]:
    """A copy of the study, whose long work shows a bar."""
    bar, watched = st.empty(), study.replace()
    watched.progress = lambda done: bar.progress(done, words)
    try:
        yield watched
    finally:
        bar.empty()


def literal(text: object) -> str:
    """A user's text inside Markdown, such as a widget's label: a code span that it cannot close."""
    line = " ".join(str(text).split()) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def menu_label(title: str) -> str:
    """A method's or fitter's title on a button. Plain ones stay as they are, since links hold them."""
    return title if re.fullmatch(r"[A-Za-z][A-Za-z0-9 -]*", title) else literal(title)


def notice(message: object, kind: Literal["info", "warning", "error"] = "info") -> None:
    """An alert whose text is shown as it is, if there is any."""
    if message:
        role = "status" if kind == "info" else "alert"
        st.html(f'<div class="cp-notice cp-{kind}" role="{role}">{html.escape(worded(message))}</div>')


def remedied(words: str, kind: Literal["warning", "error"] = "warning") -> DeltaGenerator:
    """An alert. Returns the room beside it, for its remedy."""
    with (row := st.container(horizontal=True, vertical_alignment="center", wrap=False)):
        notice(words, kind)
    return row


def lead(sentence: str, note: str = "") -> None:
    """The page's one computed sentence, with an optional quieter one. Both are shown as they are."""
    st.html(lead_html(sentence, note))


def aside(words: str) -> None:
    """A caption that may hold users' text."""
    st.html(f'<p class="cp-aside">{html.escape(worded(words))}</p>')


def size_stat(study: Study, volume: float, average: str = "mean", note: str = "") -> Stat:
    """A volume of the study's, in the unit in which they are shown."""
    unit, word = size_unit(study)
    return Stat(number(unit * volume), f"{average} {word}", note)


def cards(groups: Sequence[Card]) -> None:
    st.html(cards_html(groups))
