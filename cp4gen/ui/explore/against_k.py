"""The Explore page's charts against K, and the K that the tuning cases recommend."""

import streamlit as st

from cp4gen.calibration.ranks import cases_needed
from cp4gen.fitters import FITTERS
from cp4gen.plots.curves import Curve, Level, draw_curves
from cp4gen.study.study import Study
from cp4gen.study.sweeps import ks_of
from cp4gen.ui.widgets import sweeps
from cp4gen.ui.widgets.chart import chart
from cp4gen.ui.widgets.controls import LINKED
from cp4gen.ui.widgets.text import aside, size_word
from cp4gen.ui.widgets.verdict import family_name


def show(study: Study, height: int | str) -> None:
    """On large data this draws what is ready and runs the page again for more."""
    place, footer = st.container(), st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with footer:
        advice = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        others = [name for name in FITTERS if name != study.recipe.fitter]
        both = st.toggle(f"Add {' and '.join(FITTERS[name].title for name in others)}", key="both", **LINKED)
    curves = []
    shares: list[float] = []
    for each in [study, *(study.replace(fitter=name, tuned_for=None) for name in others if both)]:
        rows, done = sweeps.so_far(each, fitting=all(share == 1 for share in shares))
        if each is study and all(row["k"] != study.k for row in rows):
            rows = sorted([*rows, {"k": study.k} | study.measure()], key=lambda row: row["k"])
        curves.append(Curve(each.method.name, family_name(each), rows))
        shares.append(done)
    levels = [Level("PCP", "PCP", study.pcp.measure())]
    with place:
        figure = draw_curves(curves, levels, study.k, study.members, study.alpha, size_word(study))
        chart(figure, "against-k", height, label="Coverage, volume and complexity against K", on_click=_set_k)
    best, done = None, 1.0
    if len(study.tuning) >= cases_needed(study.alpha):
        done = sweeps.so_far(study, "tuning", all(share == 1 for share in shares))[1]
        best = study.replace(k=None).k if done == 1 else None
    with advice:
        if min(done, *shares) < 1:
            st.progress(
                (done / 2 + sum(shares)) / (0.5 + len(shares)), "Sweeping K. The charts fill in as it goes."
            )
            st.rerun()
        _advise(study, best)


def _advise(study: Study, best: int | None) -> None:
    tuning, test = len(study.tuning), len(study.test)
    if best is None:
        words = f"{tuning} tuning cases are too few to recommend a K."
    else:
        in_use = best == study.k
        st.button(f"Recommended: K = {best}", on_click=_set_k, args=(best,), disabled=in_use)
        words = f"Chosen on {tuning:,} separate tuning cases."
    words += f" The charts show {test:,} test cases: click to set K, "
    words += "but picking K from them forfeits the guarantee."
    if (measured := len(study.fits.measured_cases())) < test:
        words += f" Volumes and pieces are averaged over {measured:,} of them."
    if len(ks := ks_of(study.fits)) < study.members:
        words += f" {len(ks)} values of K are swept."
    aside(words)


def _set_k(k: float) -> None:
    st.session_state["k"] = round(k)
    st.session_state["tuned"] = False
    st.rerun()  # the sidebar too, not only the part that was clicked
