"""How many steps an outcome takes to arrive, as the data's lead times suggest."""

import re

import numpy as np
import pandas as pd

from cp4gen.forecasts import Forecasts, column_of


def suggested_delay(
    data: Forecasts, time: str, dates: list[str], leads: tuple[float, ...], in_hours: bool
) -> int:
    """One step more than the longest lead, from the outputs' `leads`, other `dates` or a column horizon."""
    times = _hours(column_of(data, time))
    distinct = np.unique(times[np.isfinite(times)])
    spacing = float(np.median(np.diff(distinct))) if len(distinct) > 1 else np.inf
    longest = [0.0, *(lead / spacing if in_hours else lead for lead in leads)]
    # A date of the data's own release, such as as_of, does not move with the forecasts' time.
    gaps = (np.abs(_hours(column_of(data, name)) - times) for name in dates if name != time)
    longest += [gap.max() / spacing for gap in gaps if gap.max() < np.ptp(distinct) / 2]
    for name, values in pd.concat([data.labels, data.features], axis=1).items():
        if re.fullmatch("horizons?", str(name), re.IGNORECASE):
            longest.append(pd.to_numeric(values, errors="coerce").fillna(0).max())
    return int(np.nanmax(longest)) + 1


def _hours(values: "pd.Series[str]") -> np.ndarray:
    dates = pd.to_datetime(values.astype(str), format="ISO8601", errors="coerce", utc=True)
    return np.asarray((dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(hours=1), dtype=float)
