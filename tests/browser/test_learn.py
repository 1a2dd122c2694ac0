from urllib.parse import urlparse

from cp4gen.lessons import LESSONS


def test_a_lesson_fits_a_projector_and_opens_in_the_explorer(visit):
    tab = visit("/learn?lesson=5&present=true&l5_k=2", viewport={"width": 1280, "height": 720})
    takeaway = LESSONS[5].scene(k=2).takeaway
    assert not tab.page.get_by_test_id("stSidebar").is_visible()
    assert takeaway not in tab.text
    assert takeaway in tab.click("A few").text
    assert tab.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight + 1")
    tab.click("Open in the explorer")
    assert urlparse(tab.page.url).path == "/"
    assert "At K = 2" in tab.text
    assert "60 members" in tab.page.get_by_test_id("stSidebar").inner_text()
    assert all(part in tab.page.url for part in ("k=2", "members=60"))
