"""Show a figure. Unlike `st.plotly_chart`, it redraws in place and keeps the zoom and the 3-d camera."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st
from plotly.io.json import to_json_plotly

from cp4gen.plots import theme
from cp4gen.plots.theme import Figure
from cp4gen.ui.widgets import chart_component

# The height of a chart that shares the screen with a row of controls, a sentence and cards.
TALL = "max(320px, 100vh - 400px)"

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
    on_click: Callable[[Any, Any], None] | None = None,
) -> None:
    """`name` is unique on the page, `height` is in pixels or CSS, and `label` is for screen readers.

    The viewer's zoom and camera last while `view` stays the same. `on_click` gets a clicked point's x,
    or its `customdata` if it has any, and its y.
    """
    key = f"chart-{name}"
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
    }

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("point")) is not None:
            on_click(*point)

    chart_component.mount(key, data, clicked)
