"""Show a figure. Unlike `st.plotly_chart`, it redraws in place and keeps the zoom and the 3-d camera."""

from collections.abc import Callable, Hashable
from importlib.resources import files
from typing import Any

import streamlit as st
import streamlit.components.v1 as components
from plotly.io.json import to_json_plotly

from cp4gen.plots import theme
from cp4gen.plots.theme import Figure

# The height of a chart that shares the screen with a row of controls, a sentence and cards.
TALL = "max(320px, 100vh - 400px)"

_SCRIPT = (files("cp4gen.ui") / "chart.js").read_text(encoding="utf-8")
_STYLE = ".cp-chart { width: 100%; contain: strict } .cp-clicks .nsewdrag { cursor: pointer !important }"
_LIBRARY = str(files("plotly") / "package_data")
_COLOURS = [(theme.INK, "--st-text-color"), (theme.PAPER, "--st-background-color")]
_CONFIG = {
    "displaylogo": False,
    "doubleClick": "reset",
    "showTips": False,
    "modeBarButtons": [["toImage", "zoom2d", "pan2d"]],
    "toImageButtonOptions": {"scale": 2, "filename": "cp4gen"},
}


def chart(
    figure: Figure,
    name: str,
    height: int | str = 380,
    *,
    label: str = "",
    view: Hashable = None,
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """`name` is unique on the page, `height` is in pixels or CSS, and `label` is for screen readers.

    The viewer's zoom and camera last while `view` stays the same. `on_click` gets a clicked point's x.
    """
    key = f"chart-{name}"
    mount, library = _component()
    flat = "scene" not in figure["layout"] and figure["layout"].get("dragmode") is not False
    data = {
        "figure": to_json_plotly(figure, engine="orjson"),
        "name": name,
        "label": label or name,
        "height": f"{height}px" if isinstance(height, int) else height,
        "view": str(hash(view)),
        "start": figure["layout"].get("sliders", [{}])[0].get("active"),
        "clicks": on_click is not None,
        "config": _CONFIG if flat else _CONFIG | {"modeBarButtons": [["toImage"]]},
        "colours": _COLOURS,
        "library": library,
    }

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("point")) is not None:
            on_click(point)

    mount(key=key, data=data, on_point_change=clicked)


def _component() -> tuple[Callable[..., Any], str]:
    """The component, and the address at which this server serves the plotly.js of the Python package."""
    if "_chart" not in st.session_state:
        served = components.declare_component("plotly", path=_LIBRARY)
        mount = st.components.v2.component("chart", js=_SCRIPT, css=_STYLE, isolate_styles=False)
        st.session_state["_chart"] = mount, f"component/{served.name}/plotly.min.js"
    found: tuple[Callable[..., Any], str] = st.session_state["_chart"]
    return found
