"""Bring your own data: see how it was read, correct that, check it and split it."""

import streamlit as st

from cp4gen.ui import data_files, data_view
from cp4gen.ui.shell import current_study

study = current_study(needs_outcomes=False)
files, view = st.columns([3, 7], gap="medium")

with files:
    data_files.show()

with view:
    with st.container(key="data-refusal"):
        data_files.problem()
    data_view.headline(study)
    data_view.picture(study)
    with st.container(key="data-findings"):
        data_view.checks(study)
    with st.container(key="data-notes"):
        data_view.notes(study)
    data_view.split(study)
    data_view.cases(study)
