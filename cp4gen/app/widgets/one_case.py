"""One case at a time: the controls that pick it, and its sets side by side."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets import find_case
from cp4gen.app.widgets.controls import LINKED, following, keep_within
from cp4gen.app.widgets.tables import telling_labels
from cp4gen.app.widgets.text import aside
from cp4gen.core.arrays import Floats, Ints
from cp4gen.core.forecasts import Forecasts, outcomes_of
from cp4gen.core.geometry.pictures import bands_of
from cp4gen.core.outputs import is_joint, places_in, usual_outputs
from cp4gen.study.facade import Study
from cp4gen.viz.figures.one_case import case_sets, with_analogues
from cp4gen.viz.figures.panel import Panel
from cp4gen.viz.figures.sizes import set_in_words
from cp4gen.viz.figures.theme import Figure

_MEAN = "ensemble mean"
_TYPICAL = (
    "Case {} is typical: with nothing set, all three sets cover it, and of such cases its sets are the "
    "nearest to their median sizes."
)
_PARTS = {
    "test": "",
    "left out": "Left out between parts. ",
    "new": "No outcome yet. ",
    "calibration": "Calibration case. ",
    "tuning": "Tuning case. ",
}


class Shown(NamedTuple):
    """A case counting from 0, the outputs drawn, and in 1-d what the test cases are laid out along.

    Numbers past the test cases are those of `Study.case`.
    """

    case: int
    outputs: list[int]
    along: tuple[str, Floats] | None = None

    def viewpoint(self, study: Study) -> Hashable:
        """A zoom belongs to one case; the 3-d camera suits them all."""
        case = None if is_solid(study.data, self.outputs) else self.case
        return study.split_key, tuple(self.outputs), case, self.along and self.along[0]


def bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", key="case-bar")


def choose(study: Study) -> Shown:
    """Step through the cases, find one, or jump by the test cases' sets. Call it inside `bar`."""
    case = case_number(len(study.data))
    jumps = {
        "Random": lambda: _any_other(case, len(study.test)),
        "Largest set": lambda: study.diagnosis.largest_set() + 1,
    }
    find_case.button(study.data, study.numbering, study.covered, study.transforms, jumps=jumps)
    next_button("Next miss", np.flatnonzero(~study.covered))
    row = study.numbering[case]
    aside(_PARTS[study.roles[row]] + in_words(remembered(telling_labels, study.data).iloc[row]))
    outputs = choose_outputs(study.data)
    return Shown(case, outputs, _choose_along(study) if study.dimensions == 1 else None)


def in_words(labels: "pd.Series[Any]") -> str:
    """A case's labels. A word or a date speaks for itself, but a number needs its label's name."""
    values = {name: str(value)[:40] for name, value in labels.dropna().items()}
    told = (
        f"{name} {value}" if len(value) < 4 or value.isdigit() else value for name, value in values.items()
    )
    return ", ".join(re.sub(r"(?<=\d{4}-\d\d-\d\d)T", " ", each) for each in told)


def case_number(n: int, key: str = "case") -> int:
    """One of n cases, counting from 0."""
    typical = visitor().dataset.first_case + 1 if key == "case" else 1
    first = following(key, min(typical, n))
    keep_within(key, 1, n)
    hint = _TYPICAL.format(typical) if typical > 1 else None
    chosen: int = st.number_input(
        "Case", 1, n, first, key=key, help=hint, width=200 if hint else 170, **LINKED
    )
    return chosen - 1


def next_button(label: str, cases: Ints) -> None:
    """Go to the next of these ascending cases, and from the last to the first."""

    def go() -> None:
        after = np.searchsorted(cases, st.session_state["case"])
        st.session_state["case"] = int(cases[after % len(cases)]) + 1

    st.button(label, on_click=go, disabled=not cases.size)


def choose_outputs(data: Forecasts) -> list[int]:
    """The outputs to draw. Unless they simply fill the axes, the viewer can pick some to project onto."""
    names, usual = data.outputs, usual_outputs(data.outputs, data.lead)
    if len(names) < 3 or (len(names) == 3 and not is_joint(names, data.lead) and not places_in(names)):
        return usual
    with st.popover("Outputs"):
        chosen = st.multiselect(
            "Project onto",
            names,
            max_selections=min(3, len(names) - 1),
            placeholder="All together" if len(usual) == len(names) else ", ".join(names[j] for j in usual),
            key="outputs",
            **LINKED,
        )
    picked = list(dict.fromkeys([*chosen, *names]))[: max(2, len(chosen))]
    picked = picked[::-1] if places_in(picked) == [(1, 0)] and len(picked) == 2 else picked
    return [names.index(name) for name in picked] if chosen else usual


def is_solid(data: Forecasts, outputs: Sequence[int]) -> bool:
    """Whether these outputs are drawn in 3-d."""
    return len(outputs) == 3 and not (len(data.outputs) == 3 and is_joint(data.outputs, data.lead))


def panel(study: Study, shown: Shown, name: str, before: str, after: str = "") -> Panel:
    """The study's set, titled with its size between two phrases. `name` picks the colour."""
    picture, threshold = study.picture(shown.case, shown.outputs), study.threshold
    names = [study.data.outputs[j] for j in shown.outputs]
    title = before + set_in_words(study.case_fit(shown.case).at(threshold), picture, names) + after
    bands = shown.along and bands_of(study.nested(), threshold, shown.along[1], outcomes_of(study.test))
    members = study.case(shown.case).ensembles[0]
    return with_analogues(Panel(picture, name, title, bands), study, members, shown.outputs)


def figure(study: Study, shown: Shown, panels: Sequence[Panel]) -> Figure:
    return case_sets(study, shown.case, panels, shown.outputs, shown.along)


def projection(data: Forecasts, outputs: Sequence[int]) -> str:
    return f" (projection of the {len(data.outputs)}-d set)" if len(outputs) < len(data.outputs) else ""


def _choose_along(study: Study) -> tuple[str, Floats]:
    features = study.test.features
    options = list(dict.fromkeys([*(["x"] if "x" in features else []), _MEAN, *features]))
    name = st.selectbox("Along", options, key="along", width=195, **LINKED)
    return name, features[name].to_numpy() if name in features else study.diagnosis.means[:, 0]


def _any_other(case: int, n: int) -> int:
    return (case + 1 + int(np.random.default_rng().integers(max(n - 1, 1)))) % n + 1
