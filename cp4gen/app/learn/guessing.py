"""A lesson's guess. It belongs to the question that was asked, and is kept in the link."""

import html
from collections.abc import Mapping

import streamlit as st

from cp4gen.app.widgets.controls import setter
from cp4gen.viz.lessons.lesson import Lesson, Scene

# In place of a guess. It holds for all of a lesson's questions.
SHOWN = "shown"


def key_of(number: int) -> str:
    """Of the control that holds the lesson's latest guess, with its question."""
    return f"l{number}_guess"


def guess_at(lesson: Lesson, values: Mapping[str, float | str], latest: str) -> str | None:
    """The guess at this question, SHOWN, or None while the question is open."""
    options = {_written(lesson, values, option): option for option in lesson.guesses}
    return SHOWN if latest == SHOWN else options.get(latest)


def ask(number: int, lesson: Lesson, values: Mapping[str, float | str]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for option in lesson.guesses:
            setter(option, {key_of(number): _written(lesson, values, option)})
    setter("Just show me", {key_of(number): SHOWN}, "tertiary")


def answer_html(scene: Scene, mine: str | None) -> str:
    if mine is None:
        return ""
    remark = "" if mine == SHOWN else " As you guessed." if mine == scene.answer else f" You guessed: {mine}."
    return (
        f"<p><b>{html.escape(scene.answer)}.</b>{html.escape(remark)}</p>"
        f'<div class="cp-notice cp-info" role="status">{html.escape(scene.takeaway)}</div>'
    )


def _written(lesson: Lesson, values: Mapping[str, float | str], option: str) -> str:
    return "_".join([*(str(values[control.name]) for control in lesson.controls if control.asks), option])
