"""The Data page's transform and physical limits for each output."""

from typing import Any

import numpy as np
import streamlit as st

from cp4gen.app.shell import units
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.controls import mirror
from cp4gen.app.widgets.text import aside, notice
from cp4gen.study.facade import Study

_TITLES = {None: "Plain", "log1p": "Log", "sqrt": "Square root"}
_MOST_UNFOLDED = 3


def show(study: Study) -> None:
    names, space = study.data.outputs, study.space
    lowest = study.diagnosis.lowest
    with st.expander("Transforms and limits", len(names) <= _MOST_UNFOLDED), st.container(gap="xsmall"):
        for j, name in enumerate(names):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                with st.container(width=90):
                    aside(name)
                control = _control("transform", j, name, _TITLES[space.transforms[j]])
                st.segmented_control(
                    "Transform",
                    list(_TITLES.values()),
                    required=True,
                    disabled=bool(lowest[j] < 0),
                    **control,
                )
                for word, side, limit in ("from", "lower", space.lower[j]), ("to", "upper", space.upper[j]):
                    st.caption(word, width="content")
                    control = _control(side, j, name, limit if np.isfinite(limit) else None)
                    st.number_input(
                        f"{side.title()} limit",
                        value=None,
                        format="%g",
                        placeholder="no limit",
                        width=85,
                        **control,
                    )
        aside("A transform suits errors that grow with the value, and needs values of 0 or more.")
    with st.container(key="data-limits"):
        notice(visitor().refusals.pop("units", None), "error")
        if open_ended := [
            name for j, name in enumerate(names) if lowest[j] >= 0 and space.lower[j] == -np.inf
        ]:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice(
                    f"Nothing is negative in {', '.join(open_ended)}. If it cannot be, sets can stop at 0."
                )
                st.button("Stop at 0", on_click=units.change, args=("lower", dict.fromkeys(open_ended, 0.0)))


def _control(setting: str, j: int, name: str, shown: object) -> dict[str, Any]:
    """It shows what the study has, so a refused value does not linger."""
    named = {title: each for each, title in _TITLES.items()}
    return mirror(f"{setting}-{j}", shown, lambda new: units.change(setting, {name: named.get(new, new)}))
