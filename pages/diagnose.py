"""Can the sets be trusted? One question at a time, and what a threshold for each group costs."""

import streamlit as st

from cp4gen.app.diagnose import backtest, drift, groups, mondrian, overall, probabilities
from cp4gen.app.shell.running import current_study
from cp4gen.app.widgets.controls import choose_question
from cp4gen.app.widgets.notices import THROUGH_TIME, warn_of_drift, warn_of_empty
from cp4gen.app.widgets.text import notice

VIEWS = {
    "Overall": ("Is coverage what is guaranteed?", overall.show),
    "Groups": ("Are some cases missed more than others?", groups.show),
    "Drift": ("Do later cases behave like earlier ones?", drift.show),
    THROUGH_TIME: ("Can the threshold keep up with drift?", backtest.show),
    "Probabilities": ("Can the members' shares be read as chances?", probabilities.show),
    "Mondrian": ("What does it cost to cover every group?", mondrian.show),
}

study = current_study()
show = choose_question(VIEWS, "check")
with st.container(key="warnings"):
    if show not in (probabilities.show, backtest.show):
        notice(study.too_few, "warning")
        warn_of_empty(study)
    if show in (overall.show, groups.show, mondrian.show):
        warn_of_drift(study)
show(study)
