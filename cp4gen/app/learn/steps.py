"""The Learn page's parts: moving between lessons, their controls and notes, and the way to the explorer."""

import functools
from typing import Any

import streamlit as st

from cp4gen.app.learn import guessing
from cp4gen.app.shell.frame import page
from cp4gen.app.shell.sidebar import PLAIN_SETTINGS
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets import component, downloads
from cp4gen.app.widgets.controls import LINKED, preset, setter, switch
from cp4gen.viz.lessons import LESSONS
from cp4gen.viz.lessons.lesson import Lesson, Scene
from cp4gen.viz.lessons.saved import lessons_page


def choose_lesson() -> int:
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-heading"):
        title = st.container(key="lesson-question")
        number = switch("Lesson", list(LESSONS), "lesson")
    with title:
        st.header(LESSONS[number].question, anchor=False)
        component.mount("unseen-top", {"kind": "top", "of": number})  # another lesson starts at its top
    return number


def notes(number: int, lesson: Lesson) -> int:
    """What a class need not see. Returns the seed."""
    with st.container(key="lesson-notes"):
        with st.expander("The formula and the Python"):
            st.latex(lesson.formula)
            st.code(f"import cp4gen\n{lesson.code}")
            seed: int = st.number_input(
                "Seed of the lessons' data", 0, 10**6, 0, key="lesson_seed", width=200, **LINKED
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Lesson {number}: {lesson.title.rstrip('?')}.")
            hint = "All ten as one HTML file for a course page. It takes a minute to make."
            downloads.button("Download the class", "lessons.html", lambda: _page(seed), hint, "tertiary")
    return seed


@functools.lru_cache(2)
def _page(seed: int) -> str:
    return lessons_page(LESSONS, seed).html


def controls(number: int, lesson: Lesson) -> dict[str, float | str]:
    values: dict[str, Any] = {}
    for name, label, options, default in lesson.controls:
        key, choices = f"l{number}_{name}", list(options)
        if isinstance(default, str):
            values[name] = st.pills(
                label, choices, default=default, required=True, key=key, wrap=True, **LINKED
            )
        else:
            values[name] = st.select_slider(label, choices, default, key=key, **LINKED)
    return values


def onward(number: int, scene: Scene, answered: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if number + 1 in LESSONS:
            setter("Next lesson", {"lesson": number + 1}, "primary" if answered else "secondary")
        if st.button("Open in the explorer", on_click=_adopt, args=(scene,), type="tertiary"):
            st.switch_page(page("explore"))
        if answered:
            setter("Hide the answer", {guessing.key_of(number): ""}, "tertiary")


def _adopt(scene: Scene) -> None:
    setup = scene.setup
    same = {
        name: getattr(setup, name) for name in ("cases", "members", "seed", "bias", "spread", "k", "alpha")
    }
    visitor().units.pop(setup.title, None)
    preset(
        **PLAIN_SETTINGS, **same, data=setup.title, outliers=round(100 * setup.outliers), case=scene.case + 1
    )
