"""Sets as one JSON document."""

import json
from typing import Any

import numpy as np
import orjson

from cp4gen.calibrate.prediction import Prediction
from cp4gen.core.sets.level_sets import is_searched
from cp4gen.core.sets.transforms import in_working_units

FORMAT, VERSION = "cp4gen-sets", 2
_PIECE = "A piece is the set of y with (y - centre)' inverse(shape) (y - centre) <= radius^2."
_WORKING = " Centres, shapes and volumes are in {}; bounds, intervals and outcomes are in plain values."
_LIMITS = " A set stops at the limits, which are plain values."


def sets_json(prediction: Prediction) -> str:
    """Strict JSON, a case to a line. A number that is infinite or unknown is null."""
    data, predictor, transforms = prediction.data, prediction.predictor, prediction.transforms
    logs = set(transforms) == {"log1p"}
    limited = in_working_units(prediction.nested, len(transforms))[0].limits is not None
    reading = _PIECE if prediction.ellipsoids else "A set is the box of its bounds."
    if is_searched(prediction.nested):
        reading = "A set lies within its bounds, but need not fill them. Only its score describes it."
    if any(transforms):
        reading += _WORKING.format("log(1 + value)" if logs else "the units of each output's transform")
    about = {
        "format": FORMAT,
        "version": VERSION,
        "method": predictor.method.name,
        "guarantee": str(predictor.guarantee),
        "warning": predictor.basis.flaw or None,
        "outputs": data.outputs,
        "log_scale": logs,
        "transforms": transforms,
        "limits": _strict(prediction.nested.limits) if limited else None,
        "reading": reading + _LIMITS if limited else reading,
    }
    cases = ",\n".join(json.dumps(_strict(case), allow_nan=False) for case in _cases(prediction))
    return json.dumps(about, indent=1).removesuffix("\n}") + f',\n "cases": [\n{cases}\n]}}\n'


def _cases(prediction: Prediction) -> list[dict[str, Any]]:
    data, sets = prediction.data, prediction.sets
    labels, features = data.labels.to_dict("index"), data.features.to_dict("index")
    volumes, errors, pieces = sets.volume(), sets.volume_error(), sets.complexity()
    infinite = np.isinf(sets.bounds())
    cases = []
    for i in range(len(data)):
        case = {
            "case": i + 1,
            "labels": labels.get(i, {}),
            "features": features.get(i, {}),
            "empty": pieces[i] == 0,
            "unbounded": infinite[i].any(),
            "volume": volumes[i],
            "volume_error": errors[i],
            "bounds": dict(zip(data.outputs, prediction.bounds[i], strict=True)),
        }
        if prediction.outcomes is not None:
            case |= {"outcome": prediction.outcomes[i], "covered": prediction.covered[i]}
        if prediction.intervals is not None:
            case["intervals"] = prediction.intervals[i]
        if prediction.ellipsoids is not None:
            centres, shapes, radii = (part[i] for part in prediction.ellipsoids)
            case["pieces"] = [
                {"centre": centres[k], "shape": shapes[k], "radius": radii[k]}
                for k in np.flatnonzero(radii >= 0)
            ]
        cases.append(case)
    return cases


def _strict(value: Any) -> Any:
    """As plain Python values, with None for a number that is not finite."""
    return orjson.loads(orjson.dumps(value, lambda it: it.tolist() if hasattr(it, "tolist") else str(it)))
