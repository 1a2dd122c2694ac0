"""Home: CP4Gen beside K = 1 and PCP on one case, with coverage, volume and complexity against K."""

import streamlit as st

from cp4gen.app.explore import against_k, sets
from cp4gen.app.shell import live
from cp4gen.app.shell.running import current_study
from cp4gen.app.widgets.notices import warn_of_drift, warn_of_empty, warn_of_severe
from cp4gen.app.widgets.text import notice
from cp4gen.study.facade import Study


def draw(study: Study) -> None:
    with st.container(key="warnings"):
        notice(study.too_few, "warning")
        warn_of_severe(study)
        warn_of_drift(study)
        warn_of_empty(study)
    sets.headline(study)
    sets.show(study)
    (against_k.show_own if study.recipe.is_own else against_k.show)(study)


live.show(draw, current_study())
