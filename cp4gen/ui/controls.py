"""Controls that several pages use."""

from typing import Any

import numpy as np
import streamlit as st

from cp4gen.sets import Method
from cp4gen.ui.study import Study

# A widget with these keeps its value in the link and across pages. Its key names the parameter.
LINKED: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def keep_within(key: str, low: int, high: int) -> None:
    """Move a control's value into its new range, which Streamlit would otherwise reset."""
    value = st.session_state.get(key)
    if value is not None and not low <= value <= high:
        st.session_state[key] = min(max(value, low), high)


def case_number(n: int) -> int:
    """The test case shown, counting from 0."""
    keep_within("case", 1, n)
    number: int = st.number_input("Case", 1, n, 1, key="case", width=170, **LINKED)
    return number - 1


def choose_case(study: Study, method: Method | None = None) -> int:
    """Step through the test cases, or jump. Call it inside a horizontal container."""
    n = len(study.parts.test)
    case = case_number(n)
    misses = np.flatnonzero(study.trial(method).test_scores > study.threshold(method)) + 1

    def go(jump: str) -> None:
        here = st.session_state["case"]
        if jump == "random":
            there = (here + np.random.default_rng().integers(max(n - 1, 1))) % n + 1
        elif jump == "miss":
            there = misses[np.searchsorted(misses, here, side="right") % len(misses)]
        else:
            there = _largest(study, method) + 1
        st.session_state["case"] = int(there)

    st.button("Random", on_click=go, args=("random",))
    st.button("Next miss", on_click=go, args=("miss",), disabled=not misses.size)
    st.button("Largest set", on_click=go, args=("largest",))
    return case


def choose_outputs(study: Study) -> list[int]:
    """The outputs to draw. Above three, the viewer picks two or three to see the sets' shadows on."""
    names = list(study.parts.data.outputs)
    if len(names) <= 3:
        return list(range(len(names)))
    with st.popover("Outputs"):
        chosen = st.multiselect(
            "Draw shadows on", names, names[:2], max_selections=3, key="outputs", **LINKED
        )
    return [names.index(name) for name in list(dict.fromkeys([*chosen, *names]))[: max(2, len(chosen))]]


def _largest(study: Study, method: Method | None) -> int:
    sets = study.trial(method).nested.at(study.threshold(method))
    leaders = np.argsort(-sets.rough_volume().values, kind="stable")[:30]
    return int(leaders[sets[leaders].volume().argmax()])
