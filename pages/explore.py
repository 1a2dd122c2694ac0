"""Home: CP4Gen beside PCP on one case, with coverage, volume and complexity against K."""

import streamlit as st

from cp4gen.study.study import Study
from cp4gen.ui.explore import against_k, sets
from cp4gen.ui.shell import live
from cp4gen.ui.shell.running import current_study
from cp4gen.ui.widgets import one_case, sweeps
from cp4gen.ui.widgets.chart import chart
from cp4gen.ui.widgets.controls import switch
from cp4gen.ui.widgets.notices import explain_whole_space, warn_of_drift, warn_of_grave

VIEWS = SIDE_BY_SIDE, PLAY = "Beside PCP", "Play through K"


def draw(study: Study) -> None:
    with st.container(key="warnings"):
        explain_whole_space(study)
        warn_of_grave(study)
        warn_of_drift(study)
    sets.headline(study)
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
        figure, label = sets.sets_figure(study, shown), "The case's members, sets and outcome"
        chart(figure, "sets", "max(255px, 64vh - 200px)", label=label, view=viewpoint)
        return
    rows, done = sweeps.so_far(study)
    if done < 1:
        st.progress(done, "Sweeping K…")
        st.rerun()
    figure = sets.play_figure(study, shown, rows)
    chart(figure, "play", "max(440px, 100vh - 295px)", label="The case's set at every K", view=viewpoint)
    st.caption("Drag the slider under the picture: the set goes from one ellipsoid to one for each member.")


live.show(draw, current_study())
