"""The dashboard in Chromium: `python -m benchmarks.dashboard [frames] [controls] [start] [memory]`."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.driving import PATIENCE_MS, ROOT, Server, Tab, serving

_MOVES, _STARTS = 13, 7
DRAWN = '.cp-chart[data-name="against-k"][data-drawn]'
_SWEPT = ".st-key-remark .cp-aside"
_SHOWN = "selector => document.querySelector(selector) !== null"
# From the pointer's release to the frame after the last of the named charts has been redrawn.
_STOPWATCH = """names => {
  const charts = names.map(name => document.querySelector(`.cp-chart[data-name="${name}"]`));
  const before = charts.map(chart => chart.dataset.drawn);
  window.cpTimed = new Promise(resolve => addEventListener('pointerup', ({timeStamp}) => {
    const watcher = new MutationObserver(() => {
      if (charts.some((chart, i) => chart.dataset.drawn === before[i])) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    });
    charts.forEach(chart => watcher.observe(chart, {attributeFilter: ['data-drawn']}));
  }, {once: true, capture: true}));
}"""
# With a thumb held, move it a step as soon as the last step is drawn, and time from one drawn frame
# to the next, which takes in Streamlit's own slider, layout and painting.
_DRAG = """async ([x, y, step, steps]) => {
  const frame = () => new Promise(requestAnimationFrame), chart = document.querySelector('[data-name=sets]');
  const timed = async (count, work) => {
    const times = [];
    for (let i = 0, start = performance.now(); i < count; i++) {
      await work(i);
      times.push(performance.now() - start);
      start += times.at(-1);
    }
    return times;
  };
  await frame();
  const empty = await timed(30, frame), pointer = {pointerId: 1, pointerType: 'mouse', clientY: y};
  let drawn;
  new MutationObserver(() => drawn?.()).observe(chart, {attributeFilter: ['data-frames']});
  return [empty, await timed(steps, (i) => new Promise((done) => {
    drawn = done;
    dispatchEvent(new PointerEvent('pointermove', {...pointer, clientX: x + step * (i + 1)}));
  }))];
}"""


def open_tab(browser: Browser, server: Server, link: str = "/") -> Tab:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    return Tab(page, server.address + link).settle()


def move(tab: Tab, control: str, turn: int) -> float:
    """Set a control to its next new value, and return the milliseconds from release to repaint."""
    if control == "case":
        tab.control("case").get_by_test_id("stNumberInputStepUp").hover()
    else:
        box = tab.control(control).get_by_test_id("stSlider").bounding_box()
        thumb = tab.slider(control).bounding_box()
        assert box
        assert thumb
        level = thumb["y"] + thumb["height"] / 2
        tab.page.mouse.move(box["x"] + box["width"] * (0.25 + 0.055 * turn), level)
    tab.page.evaluate(_STOPWATCH, ["sets"] if control == "case" else ["sets", "against-k"])
    tab.page.mouse.down()
    tab.page.wait_for_timeout(60)
    tab.page.mouse.up()
    elapsed = float(tab.page.evaluate("window.cpTimed"))
    tab.settle()
    return elapsed


def dragged(tab: Tab, control: str) -> tuple[float, list[float]]:
    """The milliseconds of an empty animation frame, and of each step from a slider's start to its end."""
    slider = tab.slider(control)
    low, high, step = (float(slider.get_attribute(name) or 0) for name in ("min", "max", "step"))
    steps, start = round((high - low) / step), (float(slider.input_value()) - low) / (high - low)
    track = tab.hold(control, 0).track(control)
    place = track["x"], track["y"] + track["height"] / 2
    empty, times = tab.page.evaluate(_DRAG, [*place, track["width"] / steps, steps])
    tab.page.mouse.move(track["x"] + start * track["width"], place[1])
    tab.page.mouse.up()
    tab.settle()
    return statistics.median(empty), times


def frames(browser: Browser) -> None:
    print("| Data | Control | Median frame | Slowest tenth | Empty frames | Of a round trip |")
    print("|---|---|---|---|---|---|")
    with serving() as server:
        for data in "S-curve (1-d)", "Modes (2-d)", "Modes (3-d)", "New York taxi (2-d)":
            tab = open_tab(browser, server, f"/?data={data}")
            drags = {control: dragged(tab, control) for control in ("k", "alpha")}
            for control, (empty, times) in drags.items():
                trip = statistics.median(move(tab, control, turn) for turn in range(3))
                usual, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
                ratios = f"{usual / empty:.1f} of {empty:.0f} ms | {usual / trip:.2f} of {trip:.0f} ms"
                print(f"| {data} | {control} | {usual:.0f} ms | {slow:.0f} ms | {ratios} |")
            tab.page.close()


def controls(browser: Browser) -> None:
    print("| Data | Control | Dashboard | From constants | Ratio | At most |\n|---|---|---|---|---|---|")
    with serving() as real, serving(ROOT / "benchmarks" / "constant_page.py") as constant:
        for data in ("S-curve (1-d)", "Modes (2-d)", "Modes (3-d)"):
            for control, limit in ("k", 1.5), ("case", 1.5), ("alpha", 2):
                tabs = [open_tab(browser, server, f"/?data={data}") for server in (constant, constant, real)]
                # The first tab makes each constant just before the second is timed. Taking turns evens
                # out the machine's moods.
                moves = [[move(tab, control, turn) for tab in tabs] for turn in range(_MOVES)]
                _, floor, ours = map(statistics.median, zip(*moves, strict=True))
                for tab in tabs:
                    tab.page.close()
                times = f"{ours:.0f} ms | {floor:.0f} ms"
                print(f"| {data} | {control} | {times} | {ours / floor:.2f}× | {limit}× |")


def seconds_to_show(
    browser: Browser, script: Path, selectors: Sequence[str], env: dict[str, str] | None = None
) -> list[float]:
    """From launching the server until each of these has shown, in turn."""
    page, start = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
    times = []
    with serving(script, env) as server:
        page.goto(server.address)
        for selector in selectors:
            page.wait_for_function(_SHOWN, arg=selector, polling=50, timeout=PATIENCE_MS)
            times.append(time.perf_counter() - start)
        page.close()
        while psutil.Process(server.pid).children():  # the kernels that the first screen does not need
            time.sleep(0.2)
    return times


def start(browser: Browser) -> None:
    turns, parts = [], [DRAWN.replace("against-k", "sets"), DRAWN, _SWEPT]
    with tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty.py")
        empty.write_text("import streamlit as st\nst.text('empty')\n")
        for turn in range(_STARTS):
            env = dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, str(turn))))
            runs = (empty, ["[data-testid=stText]"]), (ROOT / "app.py", parts), (ROOT / "app.py", parts)
            turns.append([each for run in runs for each in seconds_to_show(browser, *run, env)])
    floor, *medians = map(statistics.median, zip(*turns, strict=True))
    cells = [f"{seconds:.1f} s, {seconds / floor:.1f}×" for seconds in medians]
    print(f"An empty Streamlit app shows after {floor:.2f} s")
    print("| Start | The sets | The charts too | At most | Every K |\n|---|---|---|---|---|")
    print("| First | {} | {} | 4× | {} |\n| Later | {} | {} | 2.5× | {} |".format(*cells))


def memory(browser: Browser) -> None:
    with serving() as server:
        tab = open_tab(browser, server)
        tab.page.get_by_text("Cases, members and model flaws").click()
        for change in range(1, 201):
            if change % 2:
                tab.after(tab.control("seed").get_by_test_id("stNumberInputStepUp").click)
            else:
                tab.step(("k", "alpha")[change // 2 % 2], "ArrowRight" if change <= 100 else "ArrowLeft")
            if change % 25 == 0:
                print(
                    f"After {change} changes: {psutil.Process(server.pid).memory_info().rss / 2**20:.0f} MB"
                )


def main() -> None:
    parts = {"frames": frames, "controls": controls, "start": start, "memory": memory}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in sys.argv[1:] or parts:
            parts[name](browser)


if __name__ == "__main__":
    main()
