"""The Export page's choices: which calibration, applied to which cases."""

import dataclasses

import pandas as pd
import streamlit as st

from cp4gen.app.export import new_cases, weekly
from cp4gen.app.shell import upload
from cp4gen.app.shell.dataset import Dataset
from cp4gen.app.shell.request import Attempt, File
from cp4gen.app.shell.sidebar import USUAL, names_a_method
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.controls import LINKED, menu
from cp4gen.app.widgets.notices import offer_even, warn_of_drift, warn_of_severe
from cp4gen.app.widgets.text import notice, with_progress
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.schema import Schema
from cp4gen.io.saved import load_bytes
from cp4gen.study.facade import (
    TUNED,
    ConditionalPredictor,
    OnlinePredictor,
    Prediction,
    Predictor,
    Study,
    empty_sets,
)

PREVIEWED, _CHECKED = 50, 2000
_A_FILE, _TUNED = "A file of new cases", "Tuned CP4Gen"


@dataclasses.dataclass(frozen=True)
class Job:
    """`saved` names the file of a `predictor` that is not the study's. The cases' `code` is an expression."""

    study: Study
    predictor: Predictor
    saved: str | None
    cases: Dataset
    # Those that tell the cases apart. Downloads are made on a thread that cannot reach the visitor's cache.
    labels: pd.DataFrame
    # The code of what has been done to an online state.
    updates: tuple[str, ...] = ()

    def predict(self, start: int = 0, stop: int | None = None) -> Prediction:
        return self.study.predict(self.cases.data, self.predictor, slice(start, stop))

    def one(self, case: int) -> Prediction:
        """From its block of PREVIEWED, so that stepping through the cases seldom fits any."""
        row = slice(i := case % PREVIEWED, i + 1)
        block = self.predict(case - i, case - i + PREVIEWED)
        return Prediction(self.predictor, block.data[row], block.nested[row], block.thresholds[row])

    @property
    def is_own_file(self) -> bool:
        return self.cases.code.startswith("cp4gen.")


def warn(job: Job) -> None:
    """What the user of these sets should know."""
    study, predictor = job.study, job.predictor
    if isinstance(predictor, OnlinePredictor):
        if job.saved and not job.is_own_file:
            notice("These cases do not join the state. To add some, give a file of new cases.")
    else:
        if not job.saved:
            warn_of_drift(study)
        if (job.saved or job.is_own_file) and (shifted := study.diagnosis.shift(predictor, job.cases.data)):
            notice(f"{shifted} Diagnose's Through time view tries a threshold that keeps up.", "warning")
    if not job.saved:
        warn_of_severe(study)
        if study.too_few:
            notice(study.too_few, "warning")
            return
    # A conditional calibration solves a program for each case.
    checked = job.predict(0, PREVIEWED if isinstance(predictor, ConditionalPredictor) else _CHECKED)
    for warning in checked.warnings:
        notice(warning, "warning")
    if not job.saved and empty_sets(checked.sets):
        offer_even(study)


def choose_calibration(study: Study) -> tuple[Study, Predictor, str | None] | None:
    """As in `cp4gen calibrate`, the method is tuned unless the visitor has chosen one."""
    studies, loaded = dict[str, Study](), visitor().calibration
    if len(study.calibration) and len(study.test):
        if TUNED in study.rivals() and not names_a_method(study):
            studies[_TUNED] = study.following(study.recipe.tuned())
        ours = f"{study.recipe.method if study.recipe.is_own else 'CP4Gen'}, as in the sidebar"
        studies |= {ours: study, "PCP": study.pcp}
    options = [*studies, *([f"From {loaded[0]}"] if loaded else [])]
    title = menu("Calibration", options, "export_calibration", width="stretch") if options else None
    switch = st.container()
    upload.file_input("a saved calibration", "calibration", _load_calibration, ".json")
    notice(visitor().refusals.pop("calibration", None), "error")
    if title not in studies:
        return (study, loaded[1], loaded[0]) if loaded else None
    with with_progress(studies[title], f"Tuning on {len(study.tuning):,} cases…") as watched:
        online = isinstance(watched.for_new_cases, OnlinePredictor)
    hint = "Dated cases get an online threshold, which follows the misses. A static one never moves."
    if online and not switch.toggle("Static threshold", key="static", help=hint, **LINKED):
        return studies[title], studies[title].for_new_cases, None
    chosen = studies[title].replace(online=False) if online else studies[title]
    with switch:
        chosen = _as_asked(chosen, picked=studies[title] is study and _is_picked(study))
    return chosen, chosen.for_new_cases, None


def _is_picked(study: Study) -> bool:
    """Whether a setting is neither the default nor what the tuning cases choose."""
    recipe = study.recipe
    if not recipe.tuned_for and (recipe.nugget or recipe.fitter != USUAL.fitter):
        return True
    usual = not recipe.has_k or (not recipe.tuned_for and study.k == min(USUAL.k or 1, study.members))
    # For one alpha, so that moving it refits nothing.
    chosen = study.replace(k=None, alpha=study.recipe.tuned_for or USUAL.alpha)
    return not usual and (len(study.tuning) < chosen.cases_needed or study.k != chosen.k)


def _as_asked(study: Study, *, picked: bool) -> Study:
    """With the settings that only a static threshold has."""
    hint = "Picking from the charts favours a luckily low threshold, so the test cases calibrate instead."
    by_eye = picked and st.toggle("Settings were picked by eye", True, "by_eye", hint, **LINKED)
    features, weights = study.observed.features, None
    if columns := [str(name) for name, values in features.items() if (values >= 0).all() and values.any()]:
        hint = "How much likelier each case's inputs are among new cases. Their file needs the column too."
        with st.expander("Covariate shift", expanded=bool(st.session_state.get("weights"))):
            weights = st.selectbox(
                "Weights", columns, None, key="weights", help=hint, placeholder="none", **LINKED
            )
    return study.replace(by_eye=by_eye, weights=weights)


def choose_cases(study: Study, predictor: Predictor, *, saved: bool) -> Dataset | Attempt | None:
    """The visitor's file of new cases comes as the attempt to read it. None while one is awaited."""
    me, data, offered = visitor(), study.data, list[Dataset]()
    schema = predictor.schema
    if len(study.new):
        offered.append(Dataset("Cases without an outcome", study.new, "study.new"))
    if len(study.test):
        offered.append(Dataset("Test cases", study.test, "study.test"))
    # An online state has no threshold for the earliest cases.
    if len(study.observed) and not isinstance(predictor, OnlinePredictor):
        offered.append(Dataset("All cases", data, "data"))
    titles: dict[str, Dataset | None] = {each.title: each for each in offered}
    if saved and (me.dataset is not me.uploaded or isinstance(predictor, OnlinePredictor)):
        # The sidebar's data is a demonstration that the visitor may never have chosen, or a past season.
        fitting = {f"{each.title} of {me.dataset.title}": each for each in offered if _fits(schema, data)}
        titles = ({} if me.new_cases else {_A_FILE: None}) | fitting
    # Other data starts at its own first choice, which is the cases to predict if it has any.
    if me.exported != data.digest:
        me.exported, st.session_state["export_cases"] = data.digest, None
    own = [new_cases.title_of(me.new_cases)] if me.new_cases else []
    if own and st.session_state.get("export_cases") not in titles:
        st.session_state["export_cases"] = own[0] if saved or st.session_state.get("export_cases") else None
    if (options := [*titles, *own]) and st.session_state.get("export_cases") not in options:
        st.session_state["export_cases"] = options[0]
    title = st.selectbox("Apply it to", options, key="export_cases", **LINKED)
    upload.file_input("a file of new cases", "cases", weekly.give_cases)
    return new_cases.latest(schema) if title in own else titles.get(title)


def _fits(schema: Schema, data: Forecasts) -> bool:
    try:
        schema.check_outputs(data.outputs)
    except InputError:
        return False
    return True


def _load_calibration(file: File) -> None:
    try:
        loaded = load_bytes(file[1])
    except InputError as error:
        visitor().refusals["calibration"] = error.cause
    else:
        me = visitor()
        # What was done to one state is not done to the next.
        if me.updates.earlier or (me.calibration and isinstance(me.calibration[1], OnlinePredictor)):
            weekly.forget()
        me.calibration, me.any_members = (file[0], loaded), False
        st.session_state["export_calibration"] = f"From {file[0]}"
