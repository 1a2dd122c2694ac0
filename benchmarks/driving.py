"""Start the dashboard and drive it in a browser. The browser tests use this too."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlparse

from playwright.sync_api import FloatRect, Locator, Page
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).resolve().parents[1]
PATIENCE_MS = 120_000

_SETTLED = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const charts = all('.cp-chart');
  return document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && all('[data-testid=stMain] [data-testid=stElementContainer]').length > 0
    && !all('[data-testid=stSkeleton], [data-stale=true], .st-key-unseen-rest').length
    && charts.length >= all('[class*=st-key-chart-]').length
    && charts.every(chart => chart.dataset.drawn)
    && !all('[class*=st-key-] [aria-busy=true]').length
    && (document.hidden || !all('.st-key-unseen-again').length);
}"""
# Streamlit draws what it has received after a timer of its own, so the wait is on the page's clock too.
_STILL_SETTLED = f"""async () => {{
  await new Promise(done => setTimeout(done, 30));
  await new Promise(done => requestAnimationFrame(() => requestIdleCallback(done, {{timeout: 200}})));
  return ({_SETTLED})();
}}"""
_TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Server(NamedTuple):
    address: str
    pid: int


@contextmanager
def serving(script: Path = ROOT / "app.py", env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """A fresh server on a free local port."""
    with socket.socket() as probe:
        probe.bind(("localhost", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    # Another checkout's app must import its own package, and Python looks in the working folder first.
    folder = script.parent if script.name == "app.py" else ROOT
    process = subprocess.Popen(
        [*command, "--server.headless=true"], cwd=folder, env=env, stdout=subprocess.DEVNULL
    )
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("localhost", port)) == 0:
                    break
            if process.poll() is not None:
                raise RuntimeError("The server stopped while starting.")
            time.sleep(0.02)
        yield Server(f"http://localhost:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


class Tab:
    """A page of the dashboard, with waits that know when Streamlit and Plotly are done."""

    def __init__(self, page: Page, address: str) -> None:
        self.page = page
        self.runs = self.sent = 0
        self._asked = False
        # Counted on the wire: a quick run can start and end without the page ever showing it as running.
        page.on("websocket", lambda stream: stream.on("framereceived", self._count_run))
        page.on("websocket", lambda stream: stream.on("framesent", self._count_message))
        page.goto(address)

    def _count_message(self, frame: bytes | str) -> None:
        assert isinstance(frame, bytes)
        self.sent += 1
        self._asked |= BackMsg.FromString(frame).HasField("rerun_script")

    def _count_run(self, frame: bytes | str) -> None:
        assert isinstance(frame, bytes)
        message = ForwardMsg.FromString(frame)
        if (
            message.HasField("script_finished")
            and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        ):
            self.runs, self._asked = self.runs + 1, False

    def settle(self) -> "Tab":
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:  # a run may ask for another
            # Not at each frame: that would make the browser paint all the while that it waits.
            self.page.wait_for_function(_SETTLED, timeout=PATIENCE_MS, polling=30)
            runs = self.runs
            if self.page.evaluate(_STILL_SETTLED) and runs == self.runs and not self._asked:
                break
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.page.url} did not settle.")
        if self.page.get_by_test_id("stException").count():
            raise AssertionError(f"{self.page.url} shows an exception.")
        return self

    def after(self, action: Callable[[], object]) -> "Tab":
        """Do something that reruns the page, and wait for the result."""
        self.page.wait_for_timeout(0)  # takes in frames that are waiting, so that they count as earlier runs
        runs, deadline = self.runs, time.monotonic() + PATIENCE_MS / 1000
        action()
        while self.runs == runs:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.page.url} did not run again.")
            self.page.wait_for_timeout(20)
        return self.settle()

    def control(self, key: str) -> Locator:
        return self.page.locator(f".st-key-{key}")

    def slider(self, key: str) -> Locator:
        return self.control(key).get_by_role("slider")

    def step(self, key: str, press: str = "ArrowRight") -> "Tab":
        return self.after(lambda: self.slider(key).press(press))

    def track(self, key: str) -> FloatRect:
        box = self.slider(key).locator("xpath=../../..").bounding_box()
        assert box
        return box

    def hold(self, key: str, *shares: float) -> "Tab":
        """Drag a slider to these shares of its length in turn, and keep hold of it."""
        track, thumb = self.track(key), self.slider(key).locator("xpath=../..").bounding_box()
        assert thumb
        level = thumb["y"] + thumb["height"] / 2
        self.page.mouse.move(thumb["x"] + thumb["width"] / 2, level)
        self.page.mouse.down()
        for share in shares:
            self.page.mouse.move(track["x"] + share * track["width"], level, steps=2)
            self.frames()
        self.page.wait_for_function("() => !document.querySelector('.cp-chart[aria-busy=true]')")
        return self

    def release(self) -> "Tab":
        return self.after(self.page.mouse.up)

    def click(self, text: str) -> "Tab":
        return self.after(self.page.get_by_text(text, exact=True).locator("visible=true").first.click)

    def go(self, title: str) -> "Tab":
        """To another page, by the navigation bar."""
        return self.after(self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click)

    def download(self, label: str, folder: Path) -> Path:
        with self.page.expect_download(timeout=PATIENCE_MS) as started:
            self.page.get_by_role("button", name=label).locator("visible=true").first.click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def frames(self) -> "Tab":
        """Let the page draw what it has been asked to."""
        self.page.evaluate(_TWO_FRAMES)
        return self

    def upload(self, path: Path) -> "Tab":
        self.after(lambda: self.page.get_by_test_id("stSidebar").locator("[type=file]").set_input_files(path))
        return self

    def chart(self, name: str) -> Locator:
        return self.page.locator(f'.cp-chart[data-name="{name}"]')

    def plotted(self, name: str, expression: str) -> Any:
        """A JavaScript expression of `plot`, the chart's Plotly div."""
        return self.chart(name).evaluate(f"plot => {expression}")

    @property
    def link(self) -> dict[str, str]:
        return dict(parse_qsl(urlparse(self.page.url).query))

    @property
    def text(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text()
