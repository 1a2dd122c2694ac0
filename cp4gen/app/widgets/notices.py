"""Warnings that belong on every page that shows sets."""

import streamlit as st

from cp4gen.app.widgets.controls import preset, setter
from cp4gen.app.widgets.text import aside, notice, remedied
from cp4gen.core.app_folder import APP_FOLDER
from cp4gen.study.facade import Study, empty_sets
from cp4gen.viz.figures import cautions

THROUGH_TIME = "Through time"


def warn_of_empty(study: Study) -> None:
    """Of the study's test cases' sets. Offers the Even switch."""
    if not (words := empty_sets(study.sets)):
        return
    reason = "One threshold for all leaves wide ensembles too little."
    if even_for := study.recipe.even_for:
        reason = f"The coverage was evened for α = {even_for:g}."
    with remedied(f"{words} {'A lower α makes every set larger.' if even_for == study.alpha else reason}"):
        offer_even(study)


def offer_even(study: Study) -> None:
    offer = f"Even it for α = {study.alpha:g}" if study.recipe.even_for else "Even the coverage"
    if study.recipe.even_for != study.alpha and setter(offer, {"even": True, "even_for": study.alpha}):
        st.rerun()


def warn_of_severe(study: Study) -> None:
    for words in cautions.severe(study):
        notice(f"{words} See the Data page.", "warning")


def warn_of_drift(study: Study) -> None:
    if not (words := cautions.drift(study)):
        return
    if study.splitting.is_random:
        aside(f"{words} Diagnose can back-test them.")
    else:
        with remedied(words):
            offer_backtest(study)


def offer_backtest(study: Study) -> None:
    chosen = {"check": THROUGH_TIME}
    if study.time and st.button("Back-test a cure", on_click=preset, kwargs=chosen):
        st.switch_page(APP_FOLDER / "pages" / "diagnose.py")
