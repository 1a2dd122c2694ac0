"""The dashboard's side of the viewer: viz/viewer/dashboard/main.js, and the installed plotly.js."""

import itertools
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly
import streamlit as st

VIEWER = Path(__file__).parents[2] / "viz" / "viewer"
# Their addresses change with their contents, so a browser never keeps stale ones.
SCRIPTS = f"viewer-{max(file.stat().st_mtime_ns for file in VIEWER.rglob('*.js'))}"
PLOTLY = f"plotly-{plotly.__version__}.js"
_TURN = 0.2
# shell/routes.py serves these. Pages are one level below the app's root, so relative addresses also work
# under a base path.
LOAD = f"""window.cp4genViewer ??= Promise.all([
  import(new URL("{SCRIPTS}/dashboard/main.js", document.baseURI)),
  new Promise((onload, onerror) => document.head.append(
    Object.assign(document.createElement("script"), {{ src: "{PLOTLY}", onload, onerror }}))),
])"""


def mount(key: str, data: dict[str, Any] | bytes, on_sent: Callable[[Any], None] | None = None) -> None:
    """`data` has a "kind" that main.js knows, or is packed. `on_sent` is a callback for its answers.

    A key that starts with "unseen-" takes no room.
    """

    def answered() -> None:
        if on_sent and (value := st.session_state[key].get("sent")) is not None:
            on_sent(value)

    _declared()(key=key, data=data, on_sent_change=answered)


def in_turns(turn: Callable[[float], bool]) -> None:
    """Work on after the page is drawn, and leave the server free for the visitor in between.

    `turn` is given the seconds that it may take, at first none, and returns whether it is done. Until then,
    the browser asks for another.
    """
    turns, run = itertools.count(), uuid.uuid4().hex

    @st.fragment
    def part() -> None:
        count = next(turns)
        if not turn(_TURN if count else 0):
            mount("unseen-again", {"kind": "again", "turn": f"{run}-{count}"})

    with st.container(key="unseen-turns"):
        part()


@st.cache_resource(scope="session", show_spinner=False)
def _declared() -> Callable[..., Any]:
    script = f"export default (mount) => void ({LOAD}).then(([viewer]) => viewer.default(mount));\n"
    return st.components.v2.component("viewer", js=script, isolate_styles=False)
