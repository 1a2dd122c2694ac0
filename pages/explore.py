"""Home: CP4Gen beside PCP on one case, with coverage, volume and complexity against K."""

import streamlit as st

from cp4gen.ui import against_k, data_view, drift, explore, live, sweeps
from cp4gen.ui.chart import chart
from cp4gen.ui.controls import LINKED, choose_case, choose_outputs
from cp4gen.ui.shell import current_study, explain_whole_space
from cp4gen.ui.study import Study
from cp4gen.ui.text import aside

VIEWS = SIDE_BY_SIDE, PLAY = "Beside PCP", "Play through K"


def draw(study: Study) -> None:
    with st.container(key="warnings"):
        explain_whole_space(study)
        data_view.warn_of_grave(study)
        drift.warn(study)
    explore.headline(study)
    one_case(study)
    if st.session_state["view"] == SIDE_BY_SIDE:
        against_k.show(study, "max(160px, 36vh - 112px)")


@st.fragment
def one_case(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="case-bar"):
        case = choose_case(study)
        aside(explore.case_labels(study, case))
        outputs = choose_outputs(study)
        banded = study.dimensions == 1 and st.session_state.get("view") != PLAY
        along = explore.choose_along(study) if banded else None
        view = st.segmented_control(
            "View",
            VIEWS,
            default=SIDE_BY_SIDE,
            required=True,
            key="view",
            on_change=st.rerun,
            label_visibility="collapsed",
            **LINKED,
        )
    # A zoom belongs to one case; the 3-d camera suits them all.
    viewpoint = study.parts.key, tuple(outputs), case if len(outputs) < 3 else None
    if view == SIDE_BY_SIDE:
        figure = explore.sets_figure(study, case, outputs, along)
        label = "The case's members, sets and outcome"
        chart(figure, "sets", "max(255px, 64vh - 200px)", label=label, view=(viewpoint, along and along[0]))
        return
    rows, done = sweeps.sweep(study)
    if done < 1:
        st.progress(done, "Sweeping K…")
        st.rerun()
    figure = explore.play_figure(study, case, outputs, rows)
    chart(figure, "play", "max(440px, 100vh - 295px)", label="The case's set at every K", view=viewpoint)
    st.caption("Drag the slider under the picture: plain CP4Gen goes from one ellipsoid to PCP's balls.")


live.show(draw, current_study())
