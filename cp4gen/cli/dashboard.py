"""Starting the dashboard from any folder."""

from pathlib import Path

import cp4gen


def app_file() -> Path:
    """A wheel holds app.py inside the package; a checkout, beside it."""
    package = Path(cp4gen.__file__).resolve().parent
    packed = package / "_app" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


def start_dashboard(flags: list[str]) -> None:
    from streamlit.web.cli import main

    main(["run", str(app_file()), *flags], prog_name="streamlit")
