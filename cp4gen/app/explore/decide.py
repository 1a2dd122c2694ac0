"""The decision that one switch adds to the picture: a route round the set, or the range of a total."""

import math
import re

import streamlit as st

from cp4gen.app.widgets import component
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.controls import LINKED, switch, unseen
from cp4gen.app.widgets.one_case import Shown
from cp4gen.app.widgets.text import aside, notice
from cp4gen.core.errors import InputError
from cp4gen.core.outputs import places_in
from cp4gen.study.facade import Study, Total, Trip
from cp4gen.viz.figures.decisions import decision_in_words, draw_decision

_ROUTE, _RANGE = "Route", "Range of a total"


def toggle(study: Study) -> bool:
    return study.recipe.has_k and not study.recipe.is_own and st.toggle("Decide", key="decide", **LINKED)


def choose(study: Study, shown: Shown) -> Total | Trip:
    with st.container(horizontal=True, vertical_alignment="center", key="decision"):
        trip = study.decisions.trip(shown.outputs)
        if trip and switch("Decision", [_ROUTE, _RANGE], "decision_kind") == _ROUTE:
            return _trip(study, shown, trip)
        if len(names := study.data.outputs) == 1:
            return Total((1.0,))
        # Longitudes and latitudes have no sum.
        usual = [float(not j or not places_in(names)) for j in range(len(names))]
        start, key = ", ".join(f"{each:g}" for each in usual), f"weights-{len(names)}"
        text = st.text_input("Weights", start, key=key, width=260, label_visibility="collapsed", **LINKED)
        weights = _numbers(text, len(names))
        told = f"Weights of {', '.join(names) if len(names) < 7 else f'{names[0]} to {names[-1]}'}"
        if weights is None:
            notice(
                f"Give a number for each of the {len(names)} outputs. Until then they are {start}.", "warning"
            )
        aside(told)
        return Total(weights or tuple(usual))


def show(study: Study, decision: Total | Trip, case: int) -> None:
    try:
        with st.spinner("Deciding on the test cases"):
            figure, words = draw_decision(study, decision, case), decision_in_words(study, decision, case)
    except InputError as error:
        notice(str(error), "warning")
        return
    aside(words)
    chart(figure, "decision", 190, label="The decision's cost, failures and work against K")


def _trip(study: Study, shown: Shown, usual: Trip) -> Trip:
    def moved(ends: list[float]) -> None:
        st.session_state["trip"] = "_".join(f"{each:g}" for each in ends)

    key, step = f"margin-{study.data.digest[:6]}", usual.margin / 2
    margin = st.number_input(
        "Margin",
        0.0,
        None,
        usual.margin,
        step,
        "%g",
        key=key,
        width=150,
        label_visibility="collapsed",
        **LINKED,
    )
    in_km = study.decisions.grounds(usual, [shown.case])[0].in_km
    unit = "the outputs' scale" if study.scale else "the outputs' units"
    aside(f"Margin to keep from the set, in {'km' if in_km else unit}")
    component.mount("unseen-trip", {"kind": "trip"}, moved)
    return usual._replace(margin=margin, ends=_numbers(unseen("trip"), 4) or usual.ends)


def _numbers(text: str, count: int) -> tuple[float, ...] | None:
    try:
        numbers = tuple(map(float, re.findall(r"[^\s,_]+", text.replace("−", "-"))))
    except ValueError:
        return None
    return numbers if len(numbers) == count and math.hypot(*numbers) < 1e12 else None
