"""The controls that every page shares. Their keys and labels are the link's parameters: keep them."""

from typing import Any

import streamlit as st

from cp4gen._words import counted
from cp4gen.errors import InputError
from cp4gen.fitters import FITTERS
from cp4gen.forecasts import Forecasts
from cp4gen.methods.cp4gen import CP4Gen, nugget_advice
from cp4gen.study.splitting import Splitting, given_test
from cp4gen.ui import cache, live, sources, tuning
from cp4gen.ui.controls import LINKED, keep_within
from cp4gen.ui.study import Parts, Study
from cp4gen.ui.text import aside, notice

AT_RANDOM, IN_TIME, BY_GROUPS = SPLITS = "At random", "In time order", "By whole groups"
FILE_ORDER = "(order in the file)"
# Puts the controls that say nothing of the data, K or alpha back to their defaults.
PLAIN_SETTINGS = {
    "fitter": "kmeans",
    "tuned": False,
    "split": AT_RANDOM,
    "tuning": 20,
    "test": 40,
    "split_seed": 0,
    "log": False,
    "scale": True,
    "nugget": "1e-6",
}
_NUGGETS = [f"1e-{power}" for power in range(9, 0, -1)]


def sidebar() -> Study:
    """Draw the controls and return what they describe. Settings that fail are explained on the page."""
    problems: list[str] = []
    live.forget()
    with st.sidebar:
        top, middle = st.container(), st.container()
        dials, folded = st.container(), st.expander("Split, scale and nugget")
        dataset = sources.choose(top, dials)
        with folded:
            parts = _parts(dataset.data, problems)
            scaled = st.toggle(
                "Scale the outputs",
                True,
                key="scale",
                help="Measure each output in its spread on the tuning cases, for every method alike.",
                **LINKED,
            )
            nugget = st.select_slider(
                "Nugget", _NUGGETS, "1e-6", key="nugget", help="Added to every cluster's variance.", **LINKED
            )
        with middle:
            k, fitter, alpha = _method_controls(dataset.data.ensembles.shape[1])
            plain = CP4Gen(k, fitter, float(nugget), parts.tuning_scale if scaled else None)
            tuned_for = tuning.switch(alpha, folded)
        with folded:
            sizes = (f"{len(part):,}" for part in (parts.tuning, parts.calibration, parts.test))
            aside("{} cases tune, {} calibrate and {} test.".format(*sizes))
    if nugget_advice(plain, parts.data.ensembles):
        problems.append(
            "The members' spread is near √nugget, so the nugget shapes the sets. Scale the outputs."
        )
    # Always one element, so that what follows keeps its place and its charts their view.
    with st.container(key="problems"):
        for problem in problems:
            notice(problem, "warning")
        return tuning.applied(Study(dataset, parts, alpha, plain, plain), tuned_for)


def _method_controls(members: int) -> tuple[int, str, float]:
    most = max(members, 3)  # the slider needs a range, and must hold its default
    if members < most:
        st.session_state.setdefault("k", members)
    keep_within("k", 1, members)
    tuned = bool(st.session_state.get("tuned"))
    k = st.slider(
        "Clusters K",
        1,
        most,
        3,
        key="k",
        on_change=live.refresh,
        disabled=members == 1 or tuned,
        help=f"A set has at most K pieces. At K = M, here {counted(members, 'member')}, CP4Gen is PCP.",
        **LINKED,
    )
    alpha = st.slider(
        "Miss rate α",
        0.01,
        0.5,
        0.1,
        0.01,
        key="alpha",
        on_change=live.refresh,
        help="A set should hold the outcome with probability 1 − α, the target.",
        **LINKED,
    )
    fitter = st.segmented_control(
        "Fitter",
        list(FITTERS),
        default="kmeans",
        required=True,
        format_func=lambda name: FITTERS[name].title,
        key="fitter",
        disabled=tuned,
        width="stretch",
        help="K-means puts each member in one cluster. EM shares members between clusters.",
        **LINKED,
    )
    return min(k, members), fitter, round(alpha, 4)


def _parts(data: Forecasts, problems: list[str]) -> Parts:
    how = st.selectbox("Split the cases", SPLITS, key="split", **LINKED)
    columns = list(dict.fromkeys([*data.labels, *data.features]))
    by: dict[str, Any] = {}
    if how == IN_TIME:
        dates = [name for name in columns if "date" in name.lower() or "time" in name.lower()]
        options = list(dict.fromkeys([*dates, FILE_ORDER, *columns]))
        column = st.selectbox("Ordered by", options, key="order", **LINKED)
        by["order"] = column == FILE_ORDER or column
    elif how == BY_GROUPS and columns:
        by["groups"] = st.selectbox("Grouped by", columns, key="groups", **LINKED)
    elif how == BY_GROUPS:
        problems.append("The data has no column to group by, so it is split at random.")
    tune = st.slider("Tuning cases", 0, 45, 20, 5, "%d%%", key="tuning", **LINKED)
    test = st.slider("Test cases", 10, 50, 40, 5, "%d%%", key="test", **LINKED)
    if cache.held("given test", data.digest, lambda: given_test(data) is not None):
        aside("The data names its own test cases; the others tune and calibrate.")
    seed = st.number_input("Split seed", 0, 10**6, 0, key="split_seed", **LINKED)
    log = st.toggle("Log scale", key="log", help="Work on log(1 + value): for counts and amounts.", **LINKED)

    def divide() -> tuple[Parts, list[str]]:
        scaled, found = log, []
        try:
            data.log1p() if log else None
        except InputError as error:
            scaled, found = False, [f"{error} The plain scale is shown."]
        try:
            return Parts.of(data, scaled, Splitting(tune / 100, test / 100, seed, **by)), found
        except InputError as error:
            found.append(f"{error} The cases are split at random.")
            return Parts.of(data, scaled, Splitting(tune / 100, test / 100, seed)), found

    parts, found = cache.held("parts", (data.digest, log, tune, test, seed, *by.items()), divide)
    problems += found
    return parts
