"""Saved calibrations and recipes. Older versions are converted here as they load, and nowhere else."""

import json
import os
from pathlib import Path
from typing import Any

from cp4gen.calibrate.case_keys import is_status, respelled
from cp4gen.calibrate.predictor import Predictor
from cp4gen.calibrate.record import counted_off
from cp4gen.core.errors import InputError
from cp4gen.core.saving import FORMAT, VERSION, decode

Document = dict[str, Any]
RECIPE_FORMAT, RECIPE_VERSION = "cp4gen-recipe", 2
_DAMAGE = ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError


def load(path: str | os.PathLike[str]) -> Predictor:
    """Read a predictor of any procedure, from the JSON that `save`, a command or the dashboard wrote.

    Examples
    --------
    >>> import cp4gen, pathlib, tempfile
    >>> predictor = cp4gen.SplitConformal(cp4gen.PCP()).conformalize(cp4gen.generate("moons", cases=50))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     predictor.save(path := pathlib.Path(folder, "calibration.json"))
    ...     load(path).threshold == predictor.threshold
    True
    """
    return load_bytes(content_of(path))


def load_bytes(content: bytes) -> Predictor:
    document, version = _opened(content, FORMAT, VERSION, "calibration")
    try:
        fields = document["predictor"]
        predictor = decode(_calibration_3(fields) if version < 3 else fields)
    except _DAMAGE as error:
        raise InputError(
            f"The saved calibration is damaged ({str(error.args[0])[:200]}). Save it again."
        ) from None
    if not isinstance(predictor, Predictor):
        raise InputError("The file holds no calibration. Choose a saved one.")
    return predictor


def is_online_state(content: bytes) -> bool:
    """Of any version, and even if it is damaged."""
    return FORMAT.encode() in content[:200] and b'"online-state"' in content[:200]


def recipe_settings(content: str | bytes) -> Document:
    settings, version = _opened(content, RECIPE_FORMAT, RECIPE_VERSION, "recipe")
    return _recipe_2(settings) if version < 2 else settings


def content_of(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _opened(content: str | bytes, kind: str, newest: int, name: str) -> tuple[Document, int]:
    try:
        document = json.loads(content)
        known, version = document.pop("format") == kind, int(document.pop("version"))
    except _DAMAGE:
        known = False
    if not known:
        raise InputError(
            f"This is not a saved cp4gen {name}, or it was cut short. The Export page saves one."
        )
    if version > newest:
        raise InputError(f"The {name} was saved by a later cp4gen, as version {version}. Upgrade cp4gen.")
    return document, version


def _calibration_3(fields: Document) -> Document:
    """Before version 3, a schema could stand for logs."""
    fields = _online_3(fields) if fields["type"] == "online-state" else fields
    if fields["schema"].pop("log_scale"):
        fields["method"] = {"type": "transformed", "method": fields["method"], "transform": ["log1p"]}
        if features := fields.get("feature_map"):
            of_logs = {
                f"ensemble {kind} of {name}": f"ensemble {kind} of log1p({name})"
                for kind in ("mean", "spread")
                for name in fields["schema"]["outputs"]
            }
            features["columns"] = [of_logs.get(name, name) for name in features["columns"]]
    return fields


def _online_3(fields: Document) -> Document:
    """A state held its procedure and no members, trusted its first misses, and took any label for a key."""
    record = fields["record"]
    names = [json.loads(name) for name in record.pop("names")]
    times, columns = record.pop("times"), dict(zip(record["keys"], zip(*names, strict=True), strict=False))
    keys = {
        key: respelled(each, each, times) for key, each in columns.items() if not is_status(key, set(each))
    }
    record |= {
        "keys": list(keys),
        "cases": [*map(list, counted_off(zip(times, *keys.values(), strict=True)))],
    }
    return {**fields.pop("procedure"), **fields, "patience": 0}


def _recipe_2(settings: Document) -> Document:
    """Version 1 split at random unless told otherwise, and had a static threshold that pooled groups."""
    settings = (
        {"order": False, "online": False, "pooled": True} | settings | {"gap": settings.get("gap") or 0}
    )
    if settings.get("method") == "cp4gen-em":
        settings |= {"method": "cp4gen", "fitter": "em"}
    if settings.get("tuning") == 0 and not settings.get("nugget"):
        settings["nugget"] = 0.01
    return settings
