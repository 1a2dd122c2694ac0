"""The Explore page's charts against K, and the K that the tuning cases recommend."""

import dataclasses

import streamlit as st

from cp4gen.fitters import FITTERS
from cp4gen.plots.curves import Curve, Level, draw_curves
from cp4gen.ui import sweeps
from cp4gen.ui.chart import chart
from cp4gen.ui.controls import LINKED
from cp4gen.ui.study import Study
from cp4gen.ui.text import aside


def show(study: Study, height: int | str) -> None:
    """On large data this draws what is ready and runs the page again for more."""
    place, footer = st.container(), st.container(horizontal=True, vertical_alignment="center", wrap=False)
    with footer:
        advice = st.container(horizontal=True, vertical_alignment="center", wrap=False)
        others = [name for name in FITTERS if name != study.plain.fitter]
        both = st.toggle(f"Add {' and '.join(FITTERS[name].title for name in others)}", key="both", **LINKED)
    curves = []
    shares: list[float] = []
    for fitter in [study.plain.fitter, *(others if both else [])]:
        rows, done = sweeps.sweep(study, fitter, patience=sweeps.PATIENCE * all(s == 1 for s in shares))
        if fitter == study.plain.fitter and all(row["k"] != study.plain.k for row in rows):
            rows = sorted(
                [*rows, {"k": study.plain.k} | study.measure(study.plain)], key=lambda row: row["k"]
            )
        name = dataclasses.replace(study.plain, fitter=fitter).name
        curves.append(Curve(name, f"CP4Gen, {FITTERS[fitter].title}", rows))
        shares.append(done)
    levels = [Level("PCP", "PCP", study.measure(study.pcp))]
    if study.tuned_for:
        levels.append(Level("Tuned", "Tuned", study.measure()))
    k = None if study.tuned_for else study.plain.k
    with place:
        figure = draw_curves(curves, levels, k, study.members, study.alpha, study.size_word)
        chart(figure, "against-k", height, label="Coverage, volume and complexity against K", on_click=_set_k)
    best, done = sweeps.recommendation(study, sweeps.PATIENCE * all(share == 1 for share in shares))
    with advice:
        if min(done, *shares) < 1:
            st.progress(
                (done / 2 + sum(shares)) / (0.5 + len(shares)), "Sweeping K. The charts fill in as it goes."
            )
            st.rerun()
        _advise(study, best)


def _advise(study: Study, best: int | None) -> None:
    tuning, test = len(study.parts.tuning), len(study.parts.test)
    if best is None:
        words = f"{tuning} tuning cases are too few to recommend a K."
    else:
        in_use = best == study.plain.k and not study.tuned_for
        st.button(f"Recommended: K = {best}", on_click=_set_k, args=(best,), disabled=in_use)
        words = f"Chosen on {tuning:,} separate tuning cases."
    words += f" The charts show {test:,} test cases: click to set K, "
    words += "but picking K from them forfeits the guarantee."
    if (measured := len(study.measured_cases())) < test:
        words += f" Volumes and pieces are averaged over {measured:,} of them."
    if len(ks := sweeps.ks_of(study)) < study.members:
        words += f" {len(ks)} values of K are swept."
    aside(words)


def _set_k(k: float) -> None:
    st.session_state["k"] = round(k)
    st.session_state["tuned"] = False
    st.rerun()  # the sidebar too, not only the part that was clicked
