"""The files in sample_data/."""

from typing import NamedTuple

from cp4gen.core.app_folder import APP_FOLDER
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.io.layouts import read


class Story(NamedTuple):
    """What is forecast, and what a member and the outcome are, in a stranger's words."""

    question: str = ""
    member: str = "one guess"
    outcome: str = "what happened"


NO_STORY = Story()


class Sample(NamedTuple):
    """A row of the data menu. `title` is also its value in a link, and `shows` says what it is for."""

    title: str
    shows: str
    story: Story = NO_STORY
    section: str = "Real data"


_RIDE = Story("Where will this taxi ride end?", "where a similar ride ended", "where this one ended")
_STORM = Story("Where will this storm go?", "a similar storm's track", "its own track")
_SEA = Story("How warm will Peru's sea be?", "made from the model's quantiles")
_DAY = Story("What will tomorrow bring?", "what followed a similar day")
SAMPLES = {
    "taxi": Sample("New York taxi (2-d)", "Where will this ride end? Here clusters pay.", _RIDE),
    "hurricanes": Sample(
        "Hurricanes (6-d)", "Where will it be in 24, 48 and 72 hours? One joint set.", _STORM
    ),
    "chronos": Sample(
        "El Niño by Chronos (3-d)", "A neural model's quantiles, one to three months ahead.", _SEA
    ),
    "seattle_1d": Sample("Seattle warmth (1-d)", "Tomorrow's high: a plain interval is enough.", _DAY),
    "seattle_rain_1d": Sample("Seattle rain (1-d)", "Mostly zeros: tied members, and uneven coverage.", _DAY),
    "seattle_2d": Sample("Seattle weather (2-d)", "Warmth and wind: two units, so the scale matters.", _DAY),
    "seattle_3d": Sample("Seattle weather (3-d)", "High, low and wind: one ellipsoid is enough.", _DAY),
}


def read_sample(name: str) -> Forecasts:
    """Real outcomes, with a neural model's forecasts or with what followed in similar cases as members.

    "taxi" is where a New York ride ends. "hurricanes" is a storm's longitude and latitude after 24, 48 and
    72 hours, and splits by storm. "chronos" is Chronos-Bolt's quantiles of a sea temperature, one to three
    months ahead. "seattle_1d", "seattle_rain_1d", "seattle_2d" and "seattle_3d" are the next day's weather.
    Every case has its outcome. sample_data/README.md gives the sources and credits.

    Examples
    --------
    >>> read_sample("taxi")
    Forecasts(1,500 cases, 60 members, outputs ['longitude', 'latitude'])
    """
    if name not in SAMPLES:
        raise InputError(f"There is no sample named {name}. Choose from {', '.join(SAMPLES)}.")
    return read(APP_FOLDER / "sample_data" / f"{name}.csv")
