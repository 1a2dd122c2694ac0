"""From the launch to the first screen."""

import os

import psutil

from benchmarks.driving import PATIENCE_MS, Tab, serving

# Everything that is said, and any grey bar that can be seen, as the page changes.
WATCH = """window.seen = new Set();
new MutationObserver(() => {
  if (!document.body) return;
  seen.add(getComputedStyle(document.body, '::after').content);
  seen.add(document.querySelector('.cp-starting')?.textContent);
  for (const bar of document.querySelectorAll('[data-testid$=Skeleton]'))
    seen.add(bar.checkVisibility({visibilityProperty: true}) ? 'a grey bar' : 'a hidden bar');
}).observe(document, {subtree: true, childList: true});"""
# The server then does not work ahead.
HIDDEN = "Object.defineProperty(document, 'hidden', {value: true})"


def test_a_start_under_a_base_path_is_told_in_words_that_then_go(browser, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "class")
    with serving() as server, browser.new_page() as page:
        page.add_init_script(WATCH + HIDDEN)
        Tab(page, f"{server.address}/class/?data=Arc (2-d)&cases=100&members=5").settle()
        seen = page.evaluate("[...seen]")
        assert {'"Loading the dashboard…"', "a hidden bar"} <= set(seen) and "a grey bar" not in seen
        assert page.evaluate("getComputedStyle(document.body, '::after').content") == "none"
        assert not page.locator(".cp-starting").count()


def test_the_first_start_ever_draws_before_it_compiles_and_then_only_fills_in(browser, tmp_path):
    with serving(env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) as server, browser.new_page() as page:
        page.add_init_script(HIDDEN)
        tab = Tab(page, server.address)
        page.wait_for_selector('.cp-chart[data-name="against-k"][data-drawn]', timeout=PATIENCE_MS)
        assert len(list(tmp_path.rglob("*.nbi"))) < 8
        shown = [page.locator(each).text_content() for each in (".cp-lead", ".cp-cards")]
        page.get_by_text("compiling the numerical kernels").wait_for()
        page.get_by_text("separate tuning cases chose").wait_for(timeout=PATIENCE_MS)
        for child in psutil.Process(server.pid).children():  # the kernels that no screen here needs
            child.kill()
        tab.settle()
        assert [page.locator(each).text_content() for each in (".cp-lead", ".cp-cards")] == shown
        assert not page.locator(".cp-starting").count()
