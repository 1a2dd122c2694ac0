"""Send the browser what it needs to follow a drag, once the page itself has been drawn."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from cp4gen.app.shell.live import is_first_look
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets import component
from cp4gen.study.facade import Recipe, Study, k_grid
from cp4gen.viz.viewer import ahead
from cp4gen.viz.viewer.packing import pack
from cp4gen.viz.viewer.payload import Payload
from cp4gen.viz.viewer.what_if import Case

_FIRST_KS = 7


def send_case(study: Study, shown: Case) -> None:
    if st.context.url and not is_first_look():
        _send("case", ahead.case, ahead.family_of(study), shown, tuple(ahead.followed_ks(study)))


def send_curves(curves: Mapping[str, Study]) -> None:
    """The first curve is the one in use. Call this once their sweeps are done."""
    if not st.context.url:
        return
    study = next(iter(curves.values()))
    family, title = ahead.family_of(study), visitor().dataset.title
    recipes = tuple((label, ahead.family_of(each).recipe) for label, each in curves.items())
    ks, followed = tuple(sorted({*study.ks, study.k})), tuple(ahead.followed_ks(study))
    if study.dimensions == 1:
        _send("bands", ahead.bands, family, followed)

    every = tuple(sorted({*ahead.ALPHAS, study.alpha}))
    few = tuple(sorted({*k_grid(study.members, _FIRST_KS), study.k} & set(ks)))

    def send(kind: str, *ranges: tuple[float, ...]) -> None:
        _send(kind, _table, family, recipes, title, *ranges)

    def turn(patience: float) -> bool:
        """K follows at once, alpha as soon as the charts have a few Ks, and then with them all."""
        wanted = ahead.follows_alpha(study, len(curves))
        begun = wanted and ahead.measure(curves, few, every, patience)
        done = begun and ahead.measure(curves, ks, every, patience)
        send("table", ks, every if done else (study.alpha,), followed)
        if begun and not done:
            send("first-table", few, every, (study.k,))
        return done or not wanted

    component.in_turns(turn)


def _table(study: Study, recipes: tuple[tuple[str, Recipe], ...], *ranges: Any) -> Payload:
    return ahead.table({label: study.following(recipe) for label, recipe in recipes}, *ranges)


def _send(kind: str, make: Callable[..., Payload], study: Study, *arguments: Any) -> None:
    component.mount(f"unseen-{kind}", remembered(_packed, kind, make, study, *arguments))


def _packed(kind: str, make: Callable[..., Payload], *arguments: Any) -> bytes:
    return pack(make(*arguments) | {"kind": kind})
