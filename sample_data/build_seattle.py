"""Rebuild the Seattle samples: `pip install vega_datasets && python sample_data/build_seattle.py`."""

from pathlib import Path

import numpy as np
import pandas as pd
from vega_datasets import local_data

MEMBERS = 30
FIRST_CASE = "2014-01-01"
FILES = {
    "seattle_1d.csv": ["temp_max"],
    "seattle_rain_1d.csv": ["precipitation"],
    "seattle_2d.csv": ["temp_max", "wind"],
    "seattle_3d.csv": ["temp_max", "temp_min", "wind"],
}


def main() -> None:
    weather = local_data.seattle_weather()
    today, tomorrow = weather[:-1].reset_index(drop=True), weather[1:].reset_index(drop=True)
    # No day is both part of an analogue and part of a case.
    library, cases = (tomorrow.date < FIRST_CASE).to_numpy(), (today.date >= FIRST_CASE).to_numpy()
    season = 2 * np.pi * today.date.dt.day_of_year / 365.25
    state = np.column_stack(
        [
            today.temp_max,
            today.temp_min,
            today.wind,
            np.log1p(today.precipitation),
            np.cos(season),
            np.sin(season),
        ]
    )
    state /= state[library].std(axis=0)
    distances = np.linalg.norm(state[cases, None] - state[library], axis=-1)
    analogues = np.argsort(distances, axis=1, kind="stable")[:, :MEMBERS]
    for name, outputs in FILES.items():
        columns = {
            "date": tomorrow.date[cases].dt.strftime("%Y-%m-%d").to_numpy(),
            "sky_day_before": today.weather[cases].to_numpy(),
            "warmth_day_before": today.temp_max[cases].to_numpy(),
        }
        for output in outputs:
            members = tomorrow[output].to_numpy()[library][analogues]
            if output.startswith("temp"):  # temperature persists, so borrow the analogue's change
                now = today[output].to_numpy()
                members = members + now[cases, None] - now[library][analogues]
            columns[f"{output}_obs"] = tomorrow[output].to_numpy()[cases]
            columns |= {f"{output}_m{i + 1:02}": members[:, i].round(1) + 0.0 for i in range(MEMBERS)}
        pd.DataFrame(columns).to_csv(Path(__file__).with_name(name), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
