"""Home: CP4Gen beside PCP on one case, with coverage, volume and complexity against K."""

import streamlit as st

from cp4gen.ui import against_k, data_view, drift, explore, live, one_case, sweeps
from cp4gen.ui.chart import chart
from cp4gen.ui.controls import switch
from cp4gen.ui.shell import current_study, explain_whole_space
from cp4gen.ui.study import Study

VIEWS = SIDE_BY_SIDE, PLAY = "Beside PCP", "Play through K"


def draw(study: Study) -> None:
    with st.container(key="warnings"):
        explain_whole_space(study)
        data_view.warn_of_grave(study)
        drift.warn(study)
    explore.headline(study)
    draw_case(study)
    if st.session_state["view"] == SIDE_BY_SIDE:
        against_k.show(study, "max(160px, 36vh - 112px)")


@st.fragment
def draw_case(study: Study) -> None:
    with one_case.bar():
        shown = one_case.choose(study, banded=st.session_state.get("view") != PLAY)
        view = switch("View", VIEWS, "view", on_change=st.rerun)
    viewpoint = shown.viewpoint(study)
    if view == SIDE_BY_SIDE:
        figure, label = explore.sets_figure(study, shown), "The case's members, sets and outcome"
        chart(figure, "sets", "max(255px, 64vh - 200px)", label=label, view=viewpoint)
        return
    rows, done = sweeps.sweep(study)
    if done < 1:
        st.progress(done, "Sweeping K…")
        st.rerun()
    figure = explore.play_figure(study, shown, rows)
    chart(figure, "play", "max(440px, 100vh - 295px)", label="The case's set at every K", view=viewpoint)
    st.caption("Drag the slider under the picture: plain CP4Gen goes from one ellipsoid to PCP's balls.")


live.show(draw, current_study())
