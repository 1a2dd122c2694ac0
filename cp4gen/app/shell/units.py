"""Each data source's transforms and limits: in the visitor's state, in the link, and behind Log scale."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cp4gen.app.shell.dataset import Dataset
from cp4gen.app.shell.visitor import Units, visitor
from cp4gen.app.widgets.controls import LINKED
from cp4gen.core.errors import InputError

# The link has a parameter for each output that is set, as in lower=rain:0.
_PARSERS: dict[str, Callable[[str], Any]] = {"transform": str, "lower": float, "upper": float}


def choose(dataset: Dataset) -> dict[str, Any]:
    """Draw the Log scale switch. Settings belong to one source, so other data starts without them."""
    me, names = visitor(), dataset.data.outputs
    units = me.units.get(dataset.origin, {parameter: {} for parameter in _PARSERS})
    if me.origin is None:  # a fresh link
        units = {parameter: _linked(parameter) for parameter in _PARSERS}
    elif me.origin != dataset.origin and me.dataset.generator is None:
        st.session_state["log"] = _is_logs(units, names)
    me.origin, me.dataset, me.units[dataset.origin] = dataset.origin, dataset, units
    hint = "Work on log(1 + value): for counts and amounts. The Data page sets each output, and its limits."
    logs = st.toggle("Log scale", key="log", help=hint, **LINKED)
    if logs or _is_logs(units, names):
        units["transform"] = dict.fromkeys(names, "log1p") if logs else {}
    for parameter, values in units.items():
        pairs = [] if logs and parameter == "transform" else [f"{name}:{v}" for name, v in values.items()]
        if pairs != st.query_params.get_all(parameter):
            st.query_params[parameter] = pairs
    return _settings(units, names)


def _settings(units: Units, outputs: tuple[str, ...]) -> dict[str, Any]:
    """For a recipe. Only values of 0 or more are transformed, so such outputs' limit is 0 by default."""
    given = units | {"lower": dict.fromkeys(units["transform"], 0.0) | units["lower"]}
    return {name: {key: v for key, v in values.items() if key in outputs} for name, values in given.items()}


def change(setting: str, values: dict[str, Any]) -> None:
    """A callback that sets some outputs, or with None clears them. It refuses what the data rules out."""
    me = visitor()
    merged = {name: v for name, v in (me.units[me.origin][setting] | values).items() if v is not None}
    units = me.units[me.origin] | {setting: merged}
    try:
        me.study.replace(**_settings(units, me.study.data.outputs))
    except InputError as error:
        me.refusals["units"] = str(error)
    else:
        me.units[me.origin], st.session_state["log"] = units, _is_logs(units, me.study.data.outputs)


def _is_logs(units: Units, outputs: tuple[str, ...]) -> bool:
    return all(units["transform"].get(name) == "log1p" for name in outputs)


def _linked(parameter: str) -> dict[str, Any]:
    values = {}
    for name, _, value in (pair.rpartition(":") for pair in st.query_params.get_all(parameter)):
        try:
            values[name] = _PARSERS[parameter](value)
        except ValueError:
            visitor().refusals["link"] = f"The link's {parameter} limit of {name} is not a number."
    return values
