"""The browser's side of every chart: chart.js, and the plotly.js of the installed Python package."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import streamlit as st
import streamlit.components.v1 as components

_SCRIPT = (files(__package__) / "chart.js").read_text(encoding="utf-8")
_STYLE = ".cp-chart { width: 100%; contain: strict } .cp-clicks .nsewdrag { cursor: pointer !important }"
_LIBRARY = str(files("plotly") / "package_data")


def mount(key: str, data: dict[str, Any], on_click: Callable[[], None] | None = None) -> None:
    """Without a figure in `data`, the browser only loads plotly.js."""
    component, library = _declared()
    component(key=key, data=data | {"library": library}, on_point_change=on_click)


@st.cache_resource(scope="session", show_spinner=False)
def _declared() -> tuple[Callable[..., Any], str]:
    served = components.declare_component("plotly", path=_LIBRARY)
    component = st.components.v2.component("chart", js=_SCRIPT, css=_STYLE, isolate_styles=False)
    return component, f"component/{served.name}/plotly.min.js"
