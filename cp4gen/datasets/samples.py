"""The files in sample_data/."""

from cp4gen._app_folder import APP_FOLDER
from cp4gen.errors import InputError
from cp4gen.forecasts import Forecasts
from cp4gen.formats import read

SAMPLES = {
    "seattle_1d": "Seattle warmth (1-d)",
    "seattle_rain_1d": "Seattle rain (1-d)",
    "seattle_2d": "Seattle weather (2-d)",
    "seattle_3d": "Seattle weather (3-d)",
}


def read_sample(name: str) -> Forecasts:
    """Analogue forecasts of Seattle's weather, with NOAA's observations.

    >>> read_sample("seattle_2d")
    Forecasts(729 cases, 30 members, outputs ['temp_max', 'wind'])
    """
    if name not in SAMPLES:
        raise InputError(f"There is no sample named {name}. Choose from {', '.join(SAMPLES)}.")
    return read(APP_FOLDER / "sample_data" / f"{name}.csv")
