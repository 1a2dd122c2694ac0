"""The Explore page's charts of the trade-off, and the K that the tuning cases recommend."""

import math

import streamlit as st

from cp4gen.app.explore import ahead, nugget, sets
from cp4gen.app.shell.live import is_first_look
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets import sweeps
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.controls import LINKED, switch
from cp4gen.app.widgets.text import aside
from cp4gen.core.fitters import BUILT_IN, FITTERS
from cp4gen.core.words import counted
from cp4gen.study.facade import Study, k_grid
from cp4gen.viz.figures.curves import Baseline, Curve, draw_curves, draw_frontier
from cp4gen.viz.figures.sizes import in_unit, size_unit
from cp4gen.viz.figures.summary import family_name
from cp4gen.viz.figures.theme import escaped
from cp4gen.viz.viewer.live import live

BY_K, BY_COMPLEXITY, BY_NUGGET = "By K", "By complexity", "By nugget"
_HEIGHT, _LABEL = "max(150px, 30vh - 92px)", "Coverage, volume and complexity against K"
_FIRST_KS = 5
_SWEEPING = "Sweeping K. The charts fill in as it goes."


def show(study: Study) -> None:
    """On large data this draws what is ready and runs the page again for more."""
    reason, place = st.container(key="swelling"), st.container()
    with st.container(horizontal=True, vertical_alignment="center", key="under-charts"):
        advice, remark, switches = st.empty(), st.container(key="remark"), st.container(width="content")
        more = st.popover("More")
    with more:
        views = [BY_K, BY_COMPLEXITY, *([] if study.recipe.tuned_for else [BY_NUGGET])]
        view = switch("Charts", views, "charts")
        drawn = [(study.method.name, study), *([] if view == BY_NUGGET else _other_fitters(study))]
        sets.offer_page()
    with switches:
        if view != BY_NUGGET and (other := nugget.other(study)):
            drawn.append(("Other nugget", other))
    if view == BY_NUGGET:
        with place:
            shares = [nugget.show_map(study)]
    else:
        curves, shares = _curves(study, drawn)
        with place:
            _draw(study, curves, view)
    if is_first_look():
        st.progress(0, _SWEEPING)
        return
    done = 1.0
    if len(study.tuning) >= study.cases_needed and not study.recipe.tuned_for:
        done = sweeps.so_far(study, "tuning", min(shares) == 1)[1]
    if min(done, *shares) < 1:
        st.progress((done / 2 + sum(shares)) / (0.5 + len(shares)), _SWEEPING)
        st.rerun()
    with advice:
        words = _recommend(study)
    if view == BY_K and any(row["complexity"] < 0.7 * row["k"] for row in curves[0].rows):
        words += " A cluster under the threshold gives no piece, so the count can lag K, or jump."
    if view == BY_K and _jumps_to_pcp(study, curves[0]):
        words += " The size jumps at K = M because members repeat, and PCP alone ignores how often."
    with remark:
        aside(f"{words} {_caution(study, view)}")
    if view != BY_NUGGET:
        with st.container():  # always one element, so that what follows keeps its place
            nugget.explain([each for _, each in drawn], reason)
    ahead.send_curves({family_name(each): each for _, each in drawn})


def _other_fitters(study: Study) -> list[tuple[str, Study]]:
    """The untuned curves that are switched on, each with the name that gives its colour."""
    untuned = study.replace(tuned_for=None)
    fitters = [name for name in BUILT_IN if name != study.recipe.fitter or study.recipe.tuned_for]
    title = "untuned" if study.recipe.tuned_for else " and ".join(FITTERS[name].title for name in fitters)
    if not st.toggle(f"Add {title}", key="both", **LINKED):
        return []
    return [((each := untuned.replace(fitter=name)).method.name, each) for name in fitters]


def _curves(study: Study, drawn: list[tuple[str, Study]]) -> tuple[list[Curve], list[float]]:
    curves, shares = [], list[float]()
    for name, each in drawn:
        if is_first_look():
            each.sweep(k_grid(each.members, _FIRST_KS)[:-1], patience=sweeps.PATIENCE)
        rows, done = sweeps.so_far(each, fitting=not is_first_look() and all(share == 1 for share in shares))
        if each is study and all(row["k"] != study.k for row in rows):
            rows = sorted([*rows, {"k": study.k} | study.measure()], key=lambda row: row["k"])
        curves.append(Curve(name, family_name(each), rows))
        shares.append(done)
    return curves, shares


def _draw(study: Study, curves: list[Curve], view: str) -> None:
    unit, size = size_unit(study)
    pcp = Baseline("PCP", "PCP", in_unit(study.pcp.measure(), unit))
    curves = [curve._replace(rows=[in_unit(row, unit) for row in curve.rows]) for curve in curves]
    if view == BY_K:
        figure = draw_curves(curves, [pcp], study.k, study.members, study.alpha, size)
        chart(live(figure, study), "against-k", _HEIGHT, label=_LABEL, on_click=_set_k)
    else:
        oracle = study.comparing.oracle_volume(visitor().dataset.generator)
        figure = draw_frontier(curves, pcp, oracle and unit * oracle, study.k, study.members, size)
        label = "Volume against pieces, and against regions"
        chart(live(figure, study), "frontier", 300, label=label, on_click=_set_k)


def _recommend(study: Study) -> str:
    if len(study.tuning) < study.cases_needed and not study.recipe.tuned_for:
        return f"{len(study.tuning)} tuning cases are too few to recommend a K."
    best = study.replace(k=None).k
    if best != study.k:
        st.button(f"Recommended: K = {best}", on_click=_set_k, args=(best,))
    nugget_too = "" if study.recipe.nugget or study.recipe.tuned_for else " and the nugget"
    return f"{len(study.tuning):,} separate tuning cases chose K = {best}{nugget_too}."


def _jumps_to_pcp(study: Study, curve: Curve) -> bool:
    if study.recipe.tuned_for or len(curve.rows) < 3:
        return False
    before, last = curve.rows[-2:]
    repeated = last["k"] == study.members and last["complexity"] < 0.9 * study.members
    return repeated and not math.isclose(before["volume"], last["volume"], rel_tol=0.1)


def _caution(study: Study, view: str) -> str:
    settings = "K and the nugget" if view == BY_NUGGET else "K"
    words = f"The charts show {len(study.test):,} test cases: click to set {settings}, "
    words += "and Export will then calibrate on cases that did not sway you."
    if study.cases_measured < len(study.test):
        words += f" Volumes and pieces are averaged over {study.cases_measured:,} of them."
    if view != BY_NUGGET and len(ks := study.ks) < study.members:
        words += f" {len(ks)} values of K are swept."
    return words


def _set_k(k: float, _: object = None) -> None:
    st.session_state["k"] = round(k)
    st.rerun()  # the sidebar too, not only the part that was clicked


def show_own(study: Study) -> None:
    """A user's method: its curve if it has a K, or else its level beside CP4Gen's curve."""
    name, swept, (unit, size) = study.recipe.method, study.recipe.has_k, size_unit(study)
    rows, done = sweeps.so_far(study if swept else study.replace(method="cp4gen"))
    title = name if swept else study.replace(method="cp4gen").sweep([]).attrs["name"]
    curves = [Curve(title, escaped(title), [in_unit(row, unit) for row in rows])] if rows else []
    flat = {"PCP": study.pcp} | ({} if swept else {name: study})
    levels = [Baseline(label, escaped(label), in_unit(each.measure(), unit)) for label, each in flat.items()]
    figure = draw_curves(curves, levels, study.k if swept else None, study.members, study.alpha, size)
    chart(figure, "against-k", _HEIGHT, label=_LABEL)
    if done < 1:
        st.progress(done, _SWEEPING)
        st.rerun()
    aside(
        f"The charts show {counted(len(study.test), 'test case')}. Choosing from them forfeits the guarantee."
    )
