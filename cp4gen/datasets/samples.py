"""The files in sample_data/, which lies beside the package in a checkout and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent

SAMPLES = {
    title: APP_FOLDER / "sample_data" / name
    for title, name in {
        "Seattle warmth (1-d)": "seattle_1d.csv",
        "Seattle rain (1-d)": "seattle_rain_1d.csv",
        "Seattle weather (2-d)": "seattle_2d.csv",
        "Seattle weather (3-d)": "seattle_3d.csv",
    }.items()
}
