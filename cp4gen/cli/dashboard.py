"""Starting the dashboard from any folder."""

import runpy
import sys

from cp4gen._app_folder import APP_FOLDER


def start_dashboard(flags: list[str]) -> None:
    sys.argv[1:] = ["run", str(APP_FOLDER / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
