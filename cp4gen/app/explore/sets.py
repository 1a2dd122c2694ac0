"""The Explore page's headline, and one case's sets with the controls that pick and change it."""

import streamlit as st

from cp4gen.app.explore import ahead, decide, what_if
from cp4gen.app.shell.presenting import set_dials
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets import component, downloads, one_case
from cp4gen.app.widgets.chart import caption, chart
from cp4gen.app.widgets.controls import switch
from cp4gen.study.facade import Study
from cp4gen.viz.explorer import explorer_page
from cp4gen.viz.figures.guide import intro_html, invitation, key_html
from cp4gen.viz.figures.summary import Figures, shows_single, summary_html
from cp4gen.viz.viewer.ahead import family_of, stamp
from cp4gen.viz.viewer.live import case_figure, with_trip

VIEWS = SIDE_BY_SIDE, PLAY = "Beside PCP", "Play through K"


def headline(study: Study) -> None:
    shows = f'data-stamp="{stamp(family_of(study).key)}" data-k="{study.k}" data-alpha="{study.alpha}"'
    summary = summary_html(study, visitor().dataset.title, Figures.of(study))
    st.html(f'{intro_html(study, visitor().dataset.story)}<div class="cp-summary" {shows}>{summary}</div>')


@st.fragment
def show(study: Study) -> None:
    playing = study.recipe.has_k and st.session_state.get("view", st.query_params.get("view")) == PLAY
    picture = st.container()
    _guide(study)
    with one_case.bar():
        shown = one_case.choose(study)
        what_if.button(study, shown.case)
        deciding = decide.toggle(study)
        if playing:
            component.mount("play", {"kind": "play", "ks": study.ks}, set_dials)
        if study.recipe.has_k:
            switch("View", VIEWS, "view", on_change=st.rerun)
    case = what_if.case(study, shown.case)
    with st.container(key="deciding"):
        decision = decide.choose(study, shown) if deciding else None
    figure = case_figure(study, case, shown.outputs, shown.along, rival=not playing)
    label = "The case's members, sets and outcome"
    with picture:
        chart(
            with_trip(figure, study, decision, shown.case),
            "sets",
            "max(250px, 46vh - 52px)",
            label=label,
            view=shown.viewpoint(study),
            about=caption(f"case {shown.case + 1}", study.method.name, f"α = {study.alpha:g}"),
        )
    if not study.recipe.is_own:  # the browser need not know how to draw it
        ahead.send_case(study, case)
    title, story = visitor().dataset.title, visitor().dataset.story
    visitor().page = lambda: explorer_page(study, title, *shown, story=story, decision=decision).html
    with st.container(key="decided"):
        if decision:
            decide.show(study, decision, shown.case)


def _guide(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="guide"):
        st.html(key_html(study, visitor().dataset.story))
        if shows_single(study):
            st.html(f'<p class="cp-invite">{invitation(study)}</p>', width="content")
        st.page_link("pages/learn.py", label="New here? Lesson 1 →", width="content")


def offer_page() -> None:
    me = visitor()  # asked at the click, since the case changes without this button
    hint = (
        "This explorer as one HTML file, which needs no Python or network. It holds three dozen of the cases."
    )
    downloads.button("Take it home", "explorer.html", lambda: me.page(), hint, "tertiary")
