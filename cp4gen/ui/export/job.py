"""The Export page's choices: which calibration, applied to which cases."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from cp4gen.calibration.predictor import Predictor, load_bytes
from cp4gen.errors import InputError
from cp4gen.export.prediction import Prediction, predict
from cp4gen.forecasts import Forecasts
from cp4gen.layouts import SUFFIXES, read_to_predict
from cp4gen.schema import Schema
from cp4gen.sets import Method, NestedSets
from cp4gen.study.fits import Fits
from cp4gen.study.store import kept
from cp4gen.study.study import Study
from cp4gen.ui.shell import upload
from cp4gen.ui.shell.dataset import Dataset
from cp4gen.ui.shell.request import File, arguments
from cp4gen.ui.shell.visitor import visitor
from cp4gen.ui.widgets.controls import LINKED
from cp4gen.ui.widgets.text import notice

PREVIEWED = 50


@dataclasses.dataclass(frozen=True)
class Job:
    """`saved` names the file of a `predictor` that is not the study's. The cases' `code` is an expression."""

    study: Study
    predictor: Predictor
    saved: str | None
    cases: Dataset

    def predict(self, start: int = 0, stop: int | None = None) -> Prediction:
        """The sets of some cases within one block of PREVIEWED, or of all."""
        fits, data, method = self.study.fits, self.cases.data, self.predictor.method
        if self.cases.code == "study.test" and self.saved is None:
            nested = fits.fit(method, "test").nested[start:stop]
        elif stop is None:
            nested = None
        else:
            first = start - start % PREVIEWED
            nested = _fit(fits, method, self.predictor.schema, data[first : first + PREVIEWED])
            nested = nested[start - first : stop - first]
        return predict(self.predictor, data[start:stop], nested)


@kept
def _fit(_: Fits, method: Method, schema: Schema, cases: Forecasts) -> NestedSets:
    return method.fit(schema.ensembles_of(cases))


def choose_calibration(study: Study) -> tuple[Study, Predictor, str | None] | None:
    studies = {"CP4Gen, as in the sidebar": study, "PCP": study.pcp} if study.parts.can_calibrate else {}
    loaded = visitor().calibration
    title = _menu("Calibration", "export_calibration", [*studies, *([f"From {loaded[0]}"] if loaded else [])])
    _file_input("a saved calibration", "calibration", _load_calibration, [".json"])
    if title in studies:
        return studies[title], studies[title].predictor, None
    return (study, loaded[1], loaded[0]) if loaded else None


def choose_cases(study: Study) -> Dataset:
    me, data, offered = visitor(), study.data, list[Dataset]()
    if len(study.new):
        offered.append(Dataset("Cases without an outcome", study.new, "study.new"))
    if len(study.test):
        offered.append(Dataset("Test cases", study.test, "study.test"))
    if len(study.parts.observed):
        offered.append(Dataset("All cases", data, "data"))
    # Other data starts at its own first choice, which is the cases to predict if it has any.
    if me.exported != data.digest:
        me.exported, st.session_state["export_cases"] = data.digest, None
    titles = {each.title: each for each in [*offered, me.new_cases] if each}
    title = _menu("Apply it to", "export_cases", list(titles))
    _file_input("a file of new cases", "cases", _load_cases)
    return titles[str(title)]


def _menu(label: str, key: str, options: list[str]) -> str | None:
    if options and st.session_state.get(key) not in options:
        st.session_state[key] = options[0]
    title: str | None = st.selectbox(label, options, key=key, placeholder="none yet", **LINKED)
    return title


def _file_input(
    label: str, name: str, load: Callable[[File], None], endings: Sequence[str] = SUFFIXES
) -> None:
    def receive(file: File) -> None:
        try:
            load(file)
        except InputError as error:
            visitor().refusals[name] = str(error)

    upload.file_input(label, name, receive, endings)
    if problem := visitor().refusals.pop(name, None):
        notice(problem, "error")


def _load_calibration(file: File) -> None:
    visitor().calibration = file[0], load_bytes(file[1])
    st.session_state["export_calibration"] = f"From {file[0]}"


def _load_cases(file: File) -> None:
    """A new file is likely laid out like the visitor's first, so their corrections hold for it too."""
    attempt = upload.latest()
    said = attempt.request.keywords if attempt and not attempt.problem else {}
    keywords = {name: value for name, value in said.items() if name not in ("outcome", "on", "sheet")}
    data = read_to_predict(file, **keywords)
    none: dict[str, Any] = {"outcome": []} if data.observations is None else {}
    visitor().new_cases = Dataset(
        f"Cases in {file[0]}", data, f"cp4gen.read({file[0]!r}{arguments(keywords | none)})"
    )
    st.session_state["export_cases"] = f"Cases in {file[0]}"
