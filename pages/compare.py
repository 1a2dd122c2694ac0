"""Methods side by side on one case and over repeated splits, with a verdict that presumes no winner."""

import streamlit as st

from cp4gen.app.compare import views
from cp4gen.app.shell.running import current_study
from cp4gen.app.widgets.controls import switch
from cp4gen.app.widgets.notices import warn_of_drift
from cp4gen.app.widgets.text import notice

SIDE_BY_SIDE, _, RAW, CROSS = VIEWS = "Side by side", "All methods", "Raw ensemble", "Cross conformal"

study = current_study()
bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
with bar:
    view = switch("View", VIEWS, "comparing")

if view == CROSS and study.is_searched:
    notice("Cross conformal measures a set for each row and case, too many for a method from a score.")
elif view == CROSS:
    from cp4gen.app.compare import cross

    cross.show(study)
else:
    with st.container(key="warnings"):
        notice(study.too_few, "warning")
        warn_of_drift(study)
    if view == RAW:
        views.raw_ensemble(study)
    else:
        with bar:
            rivals = views.choose_rivals(study)
        (views.side_by_side if view == SIDE_BY_SIDE else views.all_methods)(study, rivals)
