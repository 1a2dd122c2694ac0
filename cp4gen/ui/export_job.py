"""The Export page's choices: which calibration, applied to which cases."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from cp4gen.calibration.conditional import ConditionalPredictor
from cp4gen.calibration.predictor import Predictor, load_bytes
from cp4gen.errors import InputError
from cp4gen.export import script
from cp4gen.export.prediction import Prediction
from cp4gen.forecasts import Forecasts, has_outcome
from cp4gen.formats import SUFFIXES, read_to_predict
from cp4gen.sets import Method, NestedSets
from cp4gen.ui import cache, upload
from cp4gen.ui.request import File, arguments
from cp4gen.ui.study import Study
from cp4gen.ui.text import notice

PREVIEWED = 50


class Calibration(NamedTuple):
    """`method` is None for one that was loaded. `code` makes the method, or loads the predictor."""

    predictor: Predictor
    method: Method | None
    code: str


class Cases(NamedTuple):
    """`code` is an expression for `data`, and `key` changes whenever that does."""

    data: Forecasts
    code: str
    key: Hashable


@dataclasses.dataclass(frozen=True)
class Job:
    study: Study
    calibration: Calibration
    cases: Cases

    @property
    def predictor(self) -> Predictor:
        return self.calibration.predictor

    def preview(self) -> Prediction:
        return self._predict(self.cases.data[:PREVIEWED], self._fitted(0))

    def one(self, case: int) -> tuple[Prediction, NestedSets]:
        """A case's set, and the nested sets that it is one of."""
        place = case % PREVIEWED
        nested = self._fitted(case - place)[place]
        return self._predict(self.cases.data[case], nested), nested

    def _fitted(self, start: int) -> NestedSets:
        """Kept a block at a time, so that neither alpha nor the case shown refits."""
        method, schema = self.predictor.method, self.predictor.schema
        return cache.cached(
            ("export fit", self.cases.key, method, schema, start),
            lambda: method.fit(schema.ensembles_of(self.cases.data[start : start + PREVIEWED])),
        )

    def _predict(self, data: Forecasts, nested: NestedSets) -> Prediction:
        predictor: Any = self.predictor
        data, varies = predictor.schema.align(data), isinstance(predictor, ConditionalPredictor)
        return Prediction(
            predictor, data, nested.at(predictor.thresholds(data) if varies else predictor.threshold)
        )


def choose_calibration(study: Study) -> Calibration | None:
    methods: dict[str, tuple[Method, str]] = {}
    if study.can_calibrate:
        ours = script.tuned_method(study.tuned_for) if study.tuned_for else script.plain_method(study.plain)
        methods = {
            "CP4Gen, as in the sidebar": (study.method, ours),
            "PCP": (study.pcp, script.pcp_beside(study.plain)),
        }
    loaded = st.session_state.get("_calibration")
    title = _menu("Calibration", "export_calibration", [*methods, *([loaded[0]] if loaded else [])])
    _file_input("a saved calibration", "calibration", _load_calibration, [".json"])
    if title in methods:
        return Calibration(study.predictor(methods[title][0]), *methods[title])
    return loaded[1] if loaded else None


def choose_cases(study: Study, calibration: Calibration | None) -> Cases:
    """A loaded calibration brings its own scale, so it gets the data as that was read."""
    parts, loaded = study.parts, calibration is not None and calibration.method is None
    data = study.dataset.data if loaded else parts.data
    known = has_outcome(data)
    rows: dict[str, tuple[Any, str]] = {}
    if not known.all():
        rows["Cases without an outcome"] = (
            ~known,
            "data[np.isnan(data.observations).any(axis=1)]" if known.any() else "data",
        )
    if len(parts.test):
        rows["Test cases"] = np.flatnonzero(known)[parts.positions[2]], "test"
    if known.any():
        rows["All cases"] = slice(None), "data"
    # Other data starts at its own first choice, which is the cases to predict if it has any.
    cache.held("export", study.dataset.data.digest, lambda: st.session_state.update(export_cases=None))
    new = st.session_state.get("_new_cases")
    title = _menu("Apply it to", "export_cases", [*rows, *([new[0]] if new else [])])
    _file_input("a file of new cases", "cases", _load_cases)
    if new and title not in rows:
        cases: Cases = new[1]
        return cases
    chosen, code = rows[str(title)]
    key = parts.key, title, loaded
    return Cases(study.cached("export", title, loaded, compute=lambda: data[chosen]), code, key)


def _menu(label: str, key: str, options: list[str]) -> str | None:
    if options and st.session_state.get(key) not in options:
        st.session_state[key] = options[0]
    title: str | None = st.selectbox(label, options, key=key, persist_state="session", placeholder="none yet")
    return title


def _file_input(
    label: str, name: str, load: Callable[[File], None], endings: Sequence[str] = SUFFIXES
) -> None:
    def receive(file: File) -> None:
        try:
            load(file)
        except InputError as error:
            st.session_state[f"_refused {name}"] = str(error)

    upload.file_input(label, name, receive, endings)
    if problem := st.session_state.pop(f"_refused {name}", None):
        notice(problem, "error")


def _load_calibration(file: File) -> None:
    calibration = Calibration(load_bytes(file[1]), None, f"predictor = cp4gen.load({file[0]!r})\n")
    st.session_state["_calibration"] = f"From {file[0]}", calibration
    st.session_state["export_calibration"] = f"From {file[0]}"


def _load_cases(file: File) -> None:
    """A new file is likely laid out like the visitor's first, so their corrections hold for it too."""
    attempt = upload.latest()
    said = attempt.request.keywords if attempt and not attempt.problem else {}
    keywords = {name: value for name, value in said.items() if name not in ("outcome", "on", "sheet")}
    data = read_to_predict(file, **keywords)
    none: dict[str, Any] = {"outcome": []} if data.observations is None else {}
    cases = Cases(data, f"cp4gen.read({file[0]!r}{arguments(keywords | none)})", data.digest)
    st.session_state["_new_cases"] = f"Cases in {file[0]}", cases
    st.session_state["export_cases"] = f"Cases in {file[0]}"
