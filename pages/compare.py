"""Methods side by side on one case and over repeated splits, with a verdict that presumes no winner."""

import streamlit as st

from cp4gen.ui import compare
from cp4gen.ui.controls import switch
from cp4gen.ui.shell import current_study, explain_whole_space

SIDE_BY_SIDE, ALL_METHODS, CROSS = VIEWS = "Side by side", "All methods", "Cross conformal"

study = current_study()
bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
with bar:
    view = switch("View", VIEWS, "comparing")

if view == CROSS:
    from cp4gen.ui import cross

    cross.show(study)
else:
    with bar:
        contest = compare.choose_contest(study)
    with st.container(key="warnings"):
        explain_whole_space(study)
    if view == SIDE_BY_SIDE:
        compare.side_by_side(contest)
    else:
        compare.all_methods(contest)
