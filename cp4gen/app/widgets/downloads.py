"""A predictor and its sets as files, for pages other than Export."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.app.widgets.controls import ButtonKind
from cp4gen.app.widgets.text import aside
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.saving import can_save, dumps
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.export.tables import described
from cp4gen.io.export.writing import sets_text
from cp4gen.study.facade import Predictor, Study

_TYPES = {"csv": "text/csv", "json": "application/json", "html": "text/html", "py": "text/x-python"}
_TYPES |= {"tex": "application/x-tex", "geojson": "application/geo+json"}


def menu() -> DeltaGenerator:
    return st.popover("Download", icon=":material/download:")


def batches(study: Study) -> dict[str, Forecasts]:
    """The test cases, and the cases without an outcome if there are any."""
    return {"test": study.test} | ({"new": study.new} if len(study.new) else {})


def offer_predictor(predictor: Predictor, name: str, cases: dict[str, Forecasts]) -> None:
    def text(data: Forecasts, file: str) -> str:
        return sets_text(predictor.predict(data), file)

    with menu():
        calibration_button("The calibration", f"{name}-calibration.json", predictor)
        for (which, data), kind in itertools.product(cases.items(), ("csv", "json")):
            file = f"{name}-sets-{which}.{kind}"
            button(f"Sets of the {which} cases, {kind.upper()}", file, partial(text, data, file))
        st.caption("The Export page and `cp4gen predict` apply a saved calibration to other files.")


def offer_table(study: Study, label: str, name: str, results: Callable[[Forecasts], pd.DataFrame]) -> None:
    """`results` gives a row for each case, which the file puts after its number and labels."""

    def text(data: Forecasts) -> str:
        return csv_text(described(data, results(data).assign(case=range(len(data)))))

    with menu():
        for which, data in batches(study).items():
            button(f"{label} the {which} cases, CSV", f"{name}-{which}.csv", partial(text, data))


def calibration_button(label: str, name: str, predictor: Predictor, kind: ButtonKind = "secondary") -> None:
    if not can_save(predictor.method):
        st.caption("This method is your own code, which a saved calibration cannot hold.")
    else:
        button(label, name, lambda: dumps(predictor), kind=kind)
        if predictor.holds:
            aside(predictor.holds)


def button(
    label: str, name: str, make: Callable[[], str], hint: str = "", kind: ButtonKind = "secondary"
) -> None:
    """A tertiary one looks like a link, for the foot of a page."""
    mime, key = _TYPES[name.split(".")[-1]], f"download-{name.replace('.', '-')}"
    look: dict[str, Any] = {"icon": ":material/download:"} if kind == "tertiary" else {"width": "stretch"}
    st.download_button(label, make, name, mime, key, hint or None, "ignore", type=kind, **look)
