"""The Learn page's parts: moving between lessons, their controls, the guess, and the way to the explorer."""

from typing import Any

import streamlit as st

from cp4gen.datasets.generators import GENERATORS
from cp4gen.lessons import LESSONS
from cp4gen.lessons.lesson import Lesson, Scene
from cp4gen.ui.shell.frame import page
from cp4gen.ui.shell.sidebar import PLAIN_SETTINGS
from cp4gen.ui.shell.visitor import visitor
from cp4gen.ui.widgets.controls import LINKED
from cp4gen.ui.widgets.text import notice

_PRESENTING = """<style>
[data-testid="stSidebar"], [data-testid="stHeader"], .st-key-lesson-notes { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: 0.7rem; padding-bottom: 0; }
html { font-size: 18px; }
</style>"""


def choose_lesson() -> tuple[int, bool]:
    """The lesson's number, and whether it is being presented."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        title = st.container()
        number = st.segmented_control(
            "Lesson",
            list(LESSONS),
            default=1,
            required=True,
            key="lesson",
            label_visibility="collapsed",
            **LINKED,
        )
        presenting = st.toggle(
            "Present", key="present", help="Larger type and no sidebar, for a projector.", **LINKED
        )
    with title:
        st.header(LESSONS[number].question, anchor=False)
    if presenting:
        st.html(_PRESENTING)
    return number, presenting


def scene_of(number: int, seed: int, values: dict[str, float | str]) -> Scene:
    return LESSONS[number].scene(seed, **values)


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


def guess(number: int, lesson: Lesson, scene: Scene) -> bool:
    """Ask for a guess, and then give the answer. Returns whether it is shown."""
    guesses = visitor().guesses
    st.markdown(f"**{lesson.prompt}**")
    if number not in guesses:
        with st.container(horizontal=True, gap="xsmall"):
            for option in lesson.guesses:
                st.button(option, on_click=guesses.__setitem__, args=(number, option))
        st.button("Just show me", on_click=guesses.__setitem__, args=(number, None), type="tertiary")
        return False
    mine = guesses[number]
    remark = "" if mine is None else " As you guessed." if mine == scene.answer else f" You guessed: {mine}."
    st.markdown(f":primary[**{scene.answer}.**]{remark}")
    notice(scene.takeaway)
    return True


def onward(number: int, scene: Scene, answered: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if number + 1 in LESSONS:
            st.button(
                "Next lesson",
                on_click=st.session_state.__setitem__,
                args=("lesson", number + 1),
                type="primary" if answered else "secondary",
            )
        if st.button("Open in the explorer", on_click=_adopt, args=(scene,), type="tertiary"):
            st.switch_page(page("explore"))
        if answered:
            st.button(
                "Hide the answer",
                on_click=_forget,
                args=(number,),
                type="tertiary",
            )


def _forget(number: int) -> None:
    visitor().guesses.pop(number, None)


def _adopt(scene: Scene) -> None:
    setup = scene.setup
    same = {
        name: getattr(setup, name) for name in ("cases", "members", "seed", "bias", "spread", "k", "alpha")
    }
    others = {
        "data": GENERATORS[setup.generator].label,
        "outliers": round(100 * setup.outliers),
        "case": scene.case + 1,
    }
    visitor().units.pop(GENERATORS[setup.generator].label, None)
    st.session_state.update(PLAIN_SETTINGS | same | others)
