"""The rules that reach into Streamlit's markup still match it."""

import re
from importlib.resources import files


def test_every_selector_matches_something(visit):
    rules = re.sub(
        r"/\*.*?\*/", "", (files("cp4gen.ui.shell") / "streamlit.css").read_text("utf-8"), flags=re.S
    )
    groups = [group for group in re.findall(r"([^{}]+)\{", rules) if "@" not in group]
    selectors = [
        each.strip().removesuffix("::after") for group in groups for each in re.split(r",(?![^(]*\))", group)
    ]
    page = visit("/?data=Moons+(1-d)").page
    assert len(selectors) > 5
    assert [selector for selector in selectors if not page.locator(selector).count()] == []
