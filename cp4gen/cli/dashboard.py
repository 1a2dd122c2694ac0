"""Starting the dashboard from any folder."""

from cp4gen._app_folder import APP_FOLDER


def start_dashboard(flags: list[str]) -> None:
    from streamlit.web.cli import main

    main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")
