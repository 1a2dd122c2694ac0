"""One case at a time: the controls that pick it, and its sets side by side."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen._arrays import Floats, Ints
from cp4gen._words import counted
from cp4gen.forecasts import outcomes_of
from cp4gen.geometry.pictures import bands_of
from cp4gen.plots.bands import Along
from cp4gen.plots.panel import Panel
from cp4gen.plots.sets import draw_sets
from cp4gen.plots.theme import Figure, number
from cp4gen.sets import PredictionSets
from cp4gen.study.fits import Fits
from cp4gen.study.store import kept
from cp4gen.study.study import Study
from cp4gen.ui.widgets.controls import LINKED, keep_within
from cp4gen.ui.widgets.tables import telling_labels
from cp4gen.ui.widgets.text import aside, size_word

_MEAN = "ensemble mean"


class Shown(NamedTuple):
    """A test case counting from 0, the outputs drawn, and in 1-d what all the cases are laid out along."""

    case: int
    outputs: list[int]
    along: tuple[str, Floats] | None = None

    def viewpoint(self, study: Study) -> Hashable:
        """A zoom belongs to one case; the 3-d camera suits them all."""
        case = self.case if len(self.outputs) < 3 else None
        return study.parts.key, tuple(self.outputs), case, self.along and self.along[0]


def bar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", key="case-bar")


def choose(study: Study, banded: bool = True) -> Shown:
    """Step through the test cases, or jump by the study's sets. Call it inside `bar`."""
    test = study.test
    case = case_number(len(test))
    misses = np.flatnonzero(~study.covered)
    st.button("Random", on_click=_go_anywhere, args=(len(test),))
    next_button("Next miss", misses)
    st.button("Largest set", on_click=_go_to_largest, args=(study,))
    labels = telling_labels(study.fits, test)
    aside(", ".join(f"{name} {value}" for name, value in labels.iloc[case].items()))
    outputs = choose_outputs(test.outputs)
    return Shown(case, outputs, _choose_along(study) if banded and study.dimensions == 1 else None)


def case_number(n: int, key: str = "case") -> int:
    """One of n cases, counting from 0."""
    keep_within(key, 1, n)
    chosen: int = st.number_input("Case", 1, n, 1, key=key, width=170, **LINKED)
    return chosen - 1


def next_button(label: str, cases: Ints) -> None:
    """Go to the next of these ascending cases, and from the last to the first."""

    def go() -> None:
        st.session_state["case"] = (
            int(cases[np.searchsorted(cases, st.session_state["case"]) % len(cases)]) + 1
        )

    st.button(label, on_click=go, disabled=not cases.size)


def choose_outputs(names: Sequence[str]) -> list[int]:
    """The outputs to draw. Above three, the viewer picks two or three to see the sets' shadows on."""
    if len(names) <= 3:
        return list(range(len(names)))
    with st.popover("Outputs"):
        chosen = st.multiselect(
            "Draw shadows on", names, names[:2], max_selections=3, key="outputs", **LINKED
        )
    return [names.index(name) for name in list(dict.fromkeys([*chosen, *names]))[: max(2, len(chosen))]]


def panel(study: Study, shown: Shown, name: str, before: str, after: str = "") -> Panel:
    """The study's set, titled with its size between two phrases. `name` picks the colour."""
    nested, threshold = study.nested(), study.threshold
    title = before + size(study, nested[shown.case].at(threshold)) + after
    bands = shown.along and bands_of(nested, threshold, shown.along[1], outcomes_of(study.test))
    return Panel(study.picture(shown.case, shown.outputs), name, title, bands)


def figure(study: Study, shown: Shown, panels: Sequence[Panel]) -> Figure:
    case, outputs, along = shown
    here = along and Along(along[0], float(along[1][case]))
    return draw_sets(
        panels, [study.data.outputs[j] for j in outputs], units=units(study, outputs), along=here
    )


def units(study: Study, outputs: Sequence[int]) -> list[float] | None:
    """The outputs' units for drawing, in which balls are round."""
    return None if study.scale is None else [study.scale[j] for j in outputs]


def shadow(study: Study, shown: Shown) -> str:
    return f" (shadow of the {study.dimensions}-d set)" if len(shown.outputs) < study.dimensions else ""


def size(study: Study, one: PredictionSets) -> str:
    value, error = float(one.volume()[0]), float(one.volume_error()[0])
    # A smaller error cannot move the three digits that are shown.
    volume = number(value) + (f" ± {float(f'{error:.1g}'):g}" if error > 1e-4 * value else "")
    return f"{size_word(study)} {volume}, {counted(int(one.complexity()[0]), 'piece')}"


def _choose_along(study: Study) -> tuple[str, Floats]:
    test = study.test
    features = test.features
    options = list(dict.fromkeys([*(["x"] if "x" in features else []), _MEAN, *features]))
    name = st.selectbox("Along", options, key="along", width=195, **LINKED)
    if name in features:
        return name, features[name].to_numpy()
    return name, _means(study.fits)


@kept
def _means(fits: Fits) -> Floats:
    return np.asarray(np.nanmean(fits.parts.test.ensembles[:, :, 0], axis=1))


def _go_anywhere(n: int) -> None:
    step = int(np.random.default_rng().integers(max(n - 1, 1)))
    st.session_state["case"] = (st.session_state["case"] + step) % n + 1


def _go_to_largest(study: Study) -> None:
    sets = study.sets
    leaders = np.argsort(-sets.rough_volume().values, kind="stable")[:30]
    st.session_state["case"] = int(leaders[sets[leaders].volume().argmax()]) + 1
