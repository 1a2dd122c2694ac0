"""The explorer and the lessons as single files, opened from disk with no network."""

import re

import numpy as np
import pytest

import cp4gen
from benchmarks.driving import PATIENCE_MS
from cp4gen.viz.figures.theme import number, percent
from cp4gen.viz.lessons import LESSONS
from cp4gen.viz.lessons.saved import lessons_page

DRAWN = "() => document.querySelector('.cp-chart[data-drawn]') && !document.querySelector('[aria-busy=true]')"


@pytest.fixture(scope="module")
def context(browser, tmp_path_factory):
    """As in `window`, an idle tab keeps alive the one process, which compiles Plotly only once."""
    (idle := tmp_path_factory.mktemp("idle") / "idle.html").write_text("<p>")
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.new_page().goto(idle.as_uri())
        yield context


@pytest.fixture
def offline(context):
    """offline(path, "#k=2") opens a file. The test fails if the page asks for anything or has an error."""
    pages, faults = [], []

    def open_file(path, state=""):
        pages.append(page := context.new_page())
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda asked: asked.url.startswith(("file:", "data:")) or faults.append(asked.url))
        page.goto(path.as_uri() + state)
        return page

    yield open_file
    for page in pages:
        page.close()
    assert not faults


def cards(page):
    page.wait_for_function(DRAWN)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(".cp-card dd").all_inner_texts()


def expected(study):
    rows = [each.measure() for each in (study.replace(k=1), study, study.pcp)]
    return [
        text for r in rows for text in (percent(r["coverage"]), number(r["volume"]), number(r["complexity"]))
    ]


@pytest.mark.parametrize("name", ["moons", "arc", "helix"])
def test_the_saved_explorer_gives_the_study_s_numbers_at_any_setting(offline, tmp_path, name):
    data = cp4gen.generate(name, 100, 6)
    cp4gen.explorer(data, title="<b>mine</b>").save(tmp_path / "page.html")
    page, study = offline(tmp_path / "page.html"), cp4gen.Study(data)
    assert cards(page) == expected(study)
    assert "<b>mine</b>: at K = 3" in page.inner_text("body")
    assert "This file holds your data" in page.inner_text("body")
    assert page.get_by_label("Case", exact=True).locator("option").count() == 36

    page.get_by_role("slider", name="Clusters K").press("ArrowRight")
    page.get_by_role("slider", name="Miss rate α").press("End")
    page.get_by_role("button", name="Next miss").click()
    study = study.replace(k=4, alpha=0.5)
    assert cards(page) == expected(study)
    case = int(page.url.rpartition("case=")[2]) - 1
    assert not study.covered[case]
    assert re.search(r"CP4Gen misses \d+ of this page's 36 cases", page.inner_text("main"))
    title, verdict = page.locator("[data-name=sets] .cp-label").all_inner_texts()[3:5]
    assert "missed" in verdict
    assert float(title.split()[2].rstrip(",")) == pytest.approx(study.sets[case].volume()[0], rel=0.02)
    drawn = page.locator("[data-name=against-k]").evaluate("plot => Array.from(plot.data[0].y)")
    assert drawn == study.sweep()["coverage"].tolist()
    page.evaluate("location.hash = 'k=2&alpha=0.3'")
    assert cards(page) == expected(study.replace(k=2, alpha=0.3))


def test_the_saved_explorer_warns_as_the_app_does_and_suits_a_phone(offline, tmp_path, open_app, words):
    rng = np.random.default_rng(0)
    values = 10 ** rng.exponential(1, (100, 1)) * rng.normal(size=(100, 7))
    data = cp4gen.Forecasts(values[:, 1:], values[:, 0])
    cp4gen.explorer(data, cp4gen.Recipe(nugget=1e-9)).save(tmp_path / "page.html")
    page = offline(tmp_path / "page.html", "#k=1&alpha=0.01")
    page.set_viewport_size({"width": 390, "height": 844})
    for alpha, warning in (0.01, "whole space"), (0.3, "are empty"):
        page.evaluate(f"location.hash = 'k=1&alpha={alpha}'")
        cards(page)
        said, shown = (
            page.locator(".cp-warning").all_inner_texts(),
            words(open_app(uploaded=data, k=1, nugget="1e-9", alpha=alpha)),
        )
        assert warning in "".join(said) and all(each in shown for each in said)
    page.locator("[data-name=sets] .cp-label", has_text="PCP").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 300 and page.get_by_role("slider").first.bounding_box()["y"] > 0


def test_the_panels_verdicts_keep_apart_on_a_phone(offline, tmp_path):
    cp4gen.explorer(cp4gen.generate("arc", 100, 5)).save(tmp_path / "page.html")
    page = offline(tmp_path / "page.html")
    page.set_viewport_size({"width": 360, "height": 844})
    page.reload()
    page.wait_for_function(DRAWN)
    verdicts = page.locator(".annotation-text", has_text=re.compile("◆ covered|✖ missed")).all()
    ends = [
        end
        for box in (each.bounding_box() for each in verdicts)
        for end in (box["x"], box["x"] + box["width"])
    ]
    assert len(ends) == 6 and [0, *ends] == sorted([0, *ends])


def test_a_notebook_shows_it_whole_and_a_sweep_fits_its_cell(offline, tmp_path):
    study = cp4gen.Study(cp4gen.generate("arc", 100, 5))
    cells = (
        cp4gen.plot_sweep(study.sweep()).to_html(full_html=False),
        cp4gen.explorer(study.data)._repr_html_(),
    )
    (path := tmp_path / "notebook.html").write_text('<meta charset="utf-8">' + "".join(cells), "utf-8")
    page = offline(path)
    frame = page.locator("iframe").element_handle().content_frame()
    frame.get_by_role("slider", name="Clusters K").press("Home")
    assert cards(frame) == expected(study.replace(k=1))
    for width in 1100, 620:
        page.set_viewport_size({"width": width, "height": 2000})
        page.wait_for_function(f"document.querySelector('.main-svg').clientWidth === {width - 16}")
        frame.wait_for_function("() => Math.abs(document.body.offsetHeight + 1 - innerHeight) <= 1")
    titles = [note.bounding_box() for note in page.locator(".annotation").all()]
    ends = [edge for box in titles for edge in (box["x"], box["x"] + box["width"])]
    assert len(titles) == 3 and [*ends, width] == sorted([*ends, width])


def test_the_dashboard_s_button_saves_what_is_on_screen(visit, offline, tmp_path):
    tab = visit("/?cases=100&members=6&k=2&alpha=0.2").click("Next miss")
    tab.page.get_by_role("button", name="More").click()
    page = offline(tab.download("Take it home", tmp_path))
    assert cards(page) == tab.page.locator(".cp-card dd").all_inner_texts()
    assert page.url.endswith(f"case={tab.link['case']}")


def test_saved_lessons_ask_answer_and_follow_their_controls(offline, tmp_path):
    lessons_page({number: LESSONS[number] for number in (1, 4)}).save(tmp_path / "class.html")
    page, scene = offline(tmp_path / "class.html"), LESSONS[1].scene()
    page.get_by_role("button", name=scene.answer).click()
    assert f"As you guessed.\n\n{scene.takeaway}" in page.inner_text("main")
    page.get_by_role("slider").press("End")
    assert "guessed" not in page.inner_text("main")
    page.get_by_role("group", name="Lesson").get_by_role("button", name="4").click()
    page.get_by_role("button", name="Just show me").click()
    page.get_by_role("slider").press("End")
    again = offline(tmp_path / "class.html", "#" + page.url.partition("#")[2])
    again.wait_for_function(DRAWN)
    assert LESSONS[4].scene(target=99).takeaway in again.inner_text("main")
    assert again.locator("math").count() == 1
