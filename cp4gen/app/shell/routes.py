"""What the server offers beside Streamlit's own addresses."""

from importlib.resources import files

import streamlit as st
from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from cp4gen.app.shell.frame import PAGES
from cp4gen.app.widgets.component import LOAD, PLOTLY, SCRIPTS, VIEWER


def routes() -> list[BaseRoute]:
    """The viewer, plotly.js, and Streamlit's document, which gets our style and fetches those two at once."""
    document = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
    style = (files(__package__) / "starting.css").read_text(encoding="utf-8")
    ours = document.replace("</head>", f'<style>{style}</style><script type="module">{LOAD}</script></head>')
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        Mount(f"{base}/{SCRIPTS}", StaticFiles(directory=VIEWER)),
        Route(f"{base}/{PLOTLY}", _plotly),
        *(
            Route(f"{base}/{name}", lambda _: HTMLResponse(ours, headers={"Cache-Control": "no-cache"}))
            for name in ("", *PAGES)
        ),
    ]


def _plotly(_: object) -> FileResponse:
    """Naming an encoding keeps Streamlit from gzipping 5 MB for every visitor."""
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), headers=headers)
