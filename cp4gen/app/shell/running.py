"""How every page is run: with the study, and with errors as messages."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st

from cp4gen.app.shell.frame import link, navigation
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.text import aside, notice
from cp4gen.core.errors import CP4GenWarning, InputError
from cp4gen.core.quantiles import origin
from cp4gen.core.words import counted
from cp4gen.study.facade import Study

_through_app = ContextVar("through_app", default=False)


@contextmanager
def explained() -> Iterator[None]:
    """Show a refusal as a message. The pages say in their own words what the core would warn of."""
    warnings.filterwarnings("ignore", category=CP4GenWarning)
    try:
        yield
    except InputError as error:
        notice(error, "error")


def run(chosen: st.Page) -> None:
    token = _through_app.set(True)
    try:
        chosen.run()
    finally:
        _through_app.reset(token)
        visitor().is_new = False


def current_study(needs_outcomes: bool = True, *, shows_data: bool = True) -> Study:
    """The first line of every page. By default the page stops here unless there are cases to calibrate.

    A cold server runs a linked page without app.py; declaring the navigation sends it through there.
    """
    if not _through_app.get():
        navigation()
        st.rerun()
    study = visitor().study
    if shows_data and (words := origin(study.data.reading, study.dimensions)):
        aside(words)
    if needs_outcomes and not (len(study.calibration) and len(study.test)):
        notice(
            f"This data has {counted(len(study.observed), 'case')} with an outcome: too few to calibrate and "
            "test. Add outcomes on the Data page, or apply a saved calibration on the Export page."
        )
        with st.container(horizontal=True):
            link("data", "Add outcomes")
            link("export", "Apply a saved calibration")
        st.stop()
    return study
