"""A predictor and its sets as files, for pages other than Export."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from cp4gen._saving import dumps
from cp4gen.calibration.predictor import Predictor
from cp4gen.export.document import sets_json
from cp4gen.export.prediction import predict
from cp4gen.export.spreadsheet import csv_text
from cp4gen.export.tables import sets_table
from cp4gen.forecasts import Forecasts, has_outcome
from cp4gen.ui.study import Study

_TYPES = {"csv": "text/csv", "json": "application/json", "html": "text/html", "py": "text/x-python"}


def batches(study: Study) -> dict[str, Forecasts]:
    """The test cases, and the cases without an outcome if there are any."""
    data, found = study.parts.data, {"test": study.parts.test}
    if len(study.parts.observed) < len(data):
        found["new"] = study.cached("new cases", compute=lambda: data[~has_outcome(data)])
    return found


def offer_predictor(predictor: Predictor, name: str, cases: dict[str, Forecasts]) -> None:
    with st.popover("Download", icon=":material/download:"):
        button("The calibration", f"{name}-calibration.json", lambda: dumps(predictor))
        for which, data in cases.items():
            for kind in ("csv", "json"):
                label, file = f"Sets of the {which} cases, {kind.upper()}", f"{name}-sets-{which}.{kind}"
                button(label, file, partial(_sets, predictor, data, kind))
        st.caption("The Export page and `cp4gen predict` apply a saved calibration to other files.")


def button(label: str, name: str, make: Callable[[], str], hint: str = "", *, primary: bool = False) -> None:
    st.download_button(
        label,
        make,
        name,
        _TYPES[name.split(".")[-1]],
        key=f"download-{name.replace('.', '-')}",
        help=hint or None,
        on_click="ignore",
        type="primary" if primary else "secondary",
        width="stretch",
    )


def _sets(predictor: Predictor, data: Forecasts, kind: str) -> str:
    prediction = predict(predictor, data)
    return csv_text(sets_table(prediction)) if kind == "csv" else sets_json(prediction)


def described(data: Forecasts, results: pd.DataFrame) -> pd.DataFrame:
    """A row of results for each case, after its number and labels."""
    numbered = results.assign(case=results.index + 1)
    table = data.labels.join(numbered, lsuffix="_label")
    return table[["case", *table.columns.drop("case")]]
