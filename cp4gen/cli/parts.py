"""Tuning, calibration and test cases for a command."""

from typing import Any, NamedTuple

from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts
from cp4gen.study.splitting import given_test

TUNING_SHARE = 0.2


class Parts(NamedTuple):
    tuning: Forecasts
    calibration: Forecasts
    test: Forecasts


def parts_of(data: Forecasts, *, tune: bool, test: bool, **how: Any) -> Parts:
    """Cases labelled test in a column `split` are the test part; otherwise it is as large as calibration.

    `how` holds the seed, order and groups of `Forecasts.split`.
    """
    how["order"] = how["order"] or False
    tuning = TUNING_SHARE * tune
    if (marked := given_test(data)) is not None:
        first, second = data[~marked].split(tuning, 1 - tuning, **how)
        parts = Parts(first, second, data[marked])
    else:
        held = (1 - tuning) / 2 * test
        parts = Parts(*data.split(tuning, 1 - tuning - held, held, **how))
    if not len(parts.calibration) or (tune and len(parts.tuning) < 2) or (test and not len(parts.test)):
        remedy = "Give more cases" + ", or fix K and leave out --scale" * tune
        raise InputError(f"There are {len(data)} cases with an outcome, too few to split. {remedy}.")
    return parts
