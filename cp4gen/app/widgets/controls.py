"""Controls that several pages use."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.text import aside
from cp4gen.study.facade import Study

_Value = TypeVar("_Value")
ButtonKind = Literal["primary", "secondary", "tertiary"]

# A widget with these keeps its value in the link and across pages. Its key names the parameter.
LINKED: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def preset(**values: Any) -> None:
    """Set controls that may not be on screen yet. Streamlit alone would leave those out of the link."""
    st.session_state.update(values)
    visitor().presets |= values.keys()


def setter(label: str, values: dict[str, Any], kind: ButtonKind = "secondary") -> bool:
    """A button that sets controls, by their keys."""
    return st.button(label, on_click=st.session_state.update, args=(values,), type=kind)


def mirror(key: str, shown: object, changed: Callable[[Any], None]) -> dict[str, Any]:
    """Keywords for a control that shows a value held elsewhere, and hands each new one to `changed`."""
    st.session_state[key] = shown
    return {"key": key, "on_change": lambda: changed(st.session_state[key]), "label_visibility": "collapsed"}


def keep_within(key: str, low: int, high: int) -> None:
    """Move a control's value into its new range, which Streamlit would otherwise reset."""
    value = st.session_state.get(key)
    if value is not None and not low <= value <= high:
        st.session_state[key] = min(max(value, low), high)


def row() -> DeltaGenerator:
    """For controls whose labels stand above them."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def switch(
    label: str,
    options: Sequence[_Value],
    key: str,
    start: int = 0,
    *,
    hint: str | None = None,
    on_change: Callable[[], None] | None = None,
) -> _Value:
    """One of a few options. Only a switch with a hint shows its label."""
    chosen: _Value = st.segmented_control(
        label,
        options,
        default=options[start],
        required=True,
        wrap=True,
        key=key,
        help=hint,
        on_change=on_change,
        label_visibility="visible" if hint else "collapsed",
        **LINKED,
    )
    return chosen


def choose_question(views: Mapping[str, tuple[str, _Value]], key: str) -> _Value:
    """`views` gives each short name its question and the view that answers it."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        question, view = views[switch("Question", list(views), key)]
        aside(question)
    return view


def following(key: str, default: _Value) -> _Value:
    """A control that was left at its default follows when that changes, as it would on a fresh visit."""
    defaults = visitor().defaults
    if defaults.get(key, default) != default and key in st.session_state:
        st.session_state[key] = default if st.session_state[key] == defaults[key] else st.session_state[key]
    defaults[key] = default
    return default


def menu(label: str, options: Sequence[str], key: str, *, hint: str | None = None, width: Any = 300) -> str:
    """The first option is the default."""
    following(key, options[0])
    chosen: str = st.selectbox(label, options, key=key, help=hint, width=width, **LINKED)
    return chosen


def choose_output(names: Sequence[str]) -> int:
    return names.index(menu("Output", names, "output", width=170)) if names[1:] else 0


def level_input(study: Study, label: str, name: str, start: float) -> float:
    """Other data gets a fresh control. A level that was typed stays when a new split moves the default."""
    key = f"level-{study.data.digest[:6]}-{name}"
    step = 10.0 ** math.floor(math.log10(abs(following(key, start)) or 10) - 1)
    return float(st.number_input(label, value=start, step=step, format="%g", key=key, width=150, **LINKED))


def unseen(key: str, default: str = "") -> str:
    """Text that is kept in the link like a control's value. Callbacks and the browser's viewer set it."""
    return st.text_input(f"In the link: {key}", default, key=key, **LINKED) or default
