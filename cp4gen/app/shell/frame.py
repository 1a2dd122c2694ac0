"""What the browser gets first: navigation and style."""

from importlib.resources import files

import streamlit as st

from cp4gen.app.widgets import component
from cp4gen.core.app_folder import APP_FOLDER

# File names are the pages' addresses. The first is home.
PAGES = "explore", "data", "compare", "diagnose", "risk", "learn", "export"
_SHEETS = (
    component.VIEWER / "viewer.css",
    files(__package__) / "style.css",
    files(__package__) / "streamlit.css",
)
_STYLE = "".join(sheet.read_text(encoding="utf-8") for sheet in _SHEETS)
_LOGO = (files(__package__) / "logo.svg").read_text(encoding="utf-8")


def page(name: str) -> st.Page:
    """A page by its file's name, for `st.page_link` and `st.switch_page`."""
    return st.Page(APP_FOLDER / "pages" / f"{name}.py", title=name.title(), default=name == PAGES[0])


def link(name: str, label: str) -> None:
    st.page_link(page(name), label=label, icon=":material/arrow_forward:")


def navigation() -> st.Page:
    return st.navigation([page(name) for name in PAGES], position="top")


def dress() -> None:
    st.set_page_config("cp4gen", _LOGO, "wide", initial_sidebar_state=290)
    st.logo(_LOGO, size="medium")
    st.html(f"<style>{_STYLE}</style>")
