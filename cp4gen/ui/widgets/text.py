"""Words on the page. Streamlit reads labels and alerts as Markdown, so users' text goes through here."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from cp4gen.plots import theme
from cp4gen.plots.cards import Card, cards_html, lead_html
from cp4gen.plots.cards import Stat as Stat
from cp4gen.plots.sizes import is_placed
from cp4gen.study.study import Study


def size_word(study: Study) -> str:
    """Length, area or volume, saying so where it is in working units or in degrees."""
    word = theme.size_word(study.parts.space.transforms)
    return f"{word} in square degrees" if is_placed(study) else word


@contextmanager
def progress_bar(words: str) -> Iterator[Callable[[float], object]]:
    """Nothing shows unless the function is called, with the share of the work that is done."""
    bar = st.empty()
    try:
        yield lambda done: bar.progress(done, words)
    finally:
        bar.empty()


def literal(text: object) -> str:
    """A user's text inside Markdown, such as a widget's label: a code span that it cannot close."""
    line = " ".join(str(text).split()) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def notice(message: object, kind: Literal["info", "warning", "error"] = "info") -> None:
    """An alert whose text is shown as it is."""
    role = "status" if kind == "info" else "alert"
    st.html(f'<div class="cp-notice cp-{kind}" role="{role}">{html.escape(str(message))}</div>')


def lead(sentence: str, note: str = "") -> None:
    """The page's one computed sentence, with an optional quieter one. Both are shown as they are."""
    st.html(lead_html(sentence, note))


def aside(words: str) -> None:
    """A caption that may hold users' text."""
    st.html(f'<p class="cp-aside">{html.escape(words)}</p>')


def cards(groups: Sequence[Card]) -> None:
    st.html(cards_html(groups))
