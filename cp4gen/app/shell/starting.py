"""Get the libraries and kernels ready while the browser loads Streamlit, and say so in words."""

import functools
import gc
import importlib
import os
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import streamlit as st
from streamlit import delta_generator
from streamlit.delta_generator import DeltaGenerator
from streamlit.web.server import server_util

_COMPILING = "Just this once, compiling the numerical kernels: {} of {} done. The controls will then answer."
_LINE = '<p class="cp-starting" role="status">{}</p>'
_READING = _LINE.format("Reading the data and fitting the first sets…")
# Imports and the compiler run a tenth faster if garbage is collected only after this many new objects.
_RARELY = 200_000
# At Python's usual 5 ms, the server would wait for its turn many times over for each file that it sends.
_TURN_SECONDS = 0.0005
# The compiler leaves the cores to the browser for this long after a screen is sent.
_BROWSER_SECONDS = 1
_drawing = threading.Lock()


class _Start(threading.Thread):
    words, must_compile = "Loading the numerical libraries…", False

    def run(self) -> None:
        threshold, turn = gc.get_threshold(), sys.getswitchinterval()
        gc.set_threshold(_RARELY)
        sys.setswitchinterval(_TURN_SECONDS)
        try:
            from cp4gen.app.shell import first_start

            importlib.import_module("cp4gen.app.shell.sidebar")
            if first_start.compiled() < len(first_start.FIRST):
                self.must_compile = True
                with _drawing:  # a screen that is on its way goes first
                    pass
                for done in first_start.compile_in_shares():
                    self.words = _COMPILING.format(done, len(first_start.FIRST))
            first_start.load()
        finally:
            gc.freeze()  # the libraries' objects never die, so collections need not visit them
            gc.set_threshold(*threshold)
            sys.setswitchinterval(turn)


@functools.cache
def _started() -> _Start:
    (start := _Start(daemon=True)).start()
    return start


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Streamlit leaves it to an `st.App` to open the browser."""
    # Its check that it is not in a REPL would look up the file of every module that we import.
    delta_generator._use_warning_has_been_displayed = True
    # Each OpenBLAS thread would otherwise spin for a tenth of a second after it is loaded.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    _started()
    if not st.get_option("server.headless"):
        host = server_util.get_display_address(st.get_option("server.address") or "localhost")
        threading.Thread(target=webbrowser.open, args=[server_util.get_url(host)], daemon=True).start()
    yield


@contextmanager
def ready(page: st.Page) -> Iterator[DeltaGenerator]:
    """Say what is going on until the page can be drawn. Gives the line, to be emptied once the data is read.

    The opening screen does not wait for the compiler: it is drawn by stand-ins, and then again.
    """
    start, line, is_new = _started(), st.empty(), "visitor" not in st.session_state
    if start.is_alive() and is_new and st.context.url and not (page.url_path or st.query_params):
        with _drawing:
            _wait(line, lambda: start.is_alive() and not start.must_compile)
            if stood_in := start.is_alive():
                from cp4gen.app.shell.first_start import standing_in
                from cp4gen.app.shell.visitor import provisional

                with provisional(), standing_in():
                    yield line.html(_READING)
                time.sleep(_BROWSER_SECONDS)
        if stood_in:
            _wait(line, start.is_alive)
            st.rerun()
    _wait(line, start.is_alive)
    yield line.html(_READING) if is_new else line


def _wait(line: DeltaGenerator, waiting: Callable[[], bool]) -> None:
    start, said = _started(), ""
    while waiting():
        if said != start.words:
            line.html(_LINE.format(said := start.words))
        start.join(0.05)
