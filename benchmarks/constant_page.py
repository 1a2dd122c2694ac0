"""The yardstick for the dashboard: the Explore page's two figures, drawn from constants."""

import gc

import streamlit as st

from cp4gen import Recipe, Study, generate
from cp4gen.app.shell.routes import routes
from cp4gen.app.shell.sources import GENERATOR_TITLES
from cp4gen.app.widgets import sweeps
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.component import VIEWER
from cp4gen.app.widgets.text import size_word
from cp4gen.study.store import SHARED
from cp4gen.viz.figures.curves import Baseline, Curve, draw_curves
from cp4gen.viz.figures.theme import Figure
from cp4gen.viz.viewer.live import case_figure
from cp4gen.viz.viewer.what_if import Case


@st.cache_resource
def figures(title: str, k: int, alpha: float, case: int) -> tuple[Figure, Figure]:
    """The benchmark visits every setting once before it starts timing."""
    data = generate(GENERATOR_TITLES[title])
    study, d = Study(data, Recipe(k=k, alpha=alpha), SHARED), len(data.outputs)
    along = ("x", study.test.features["x"].to_numpy()) if d == 1 else None
    curve = Curve(study.method.name, "CP4Gen, K-means", sweeps.so_far(study)[0])
    curves = draw_curves(
        [curve], [Baseline("PCP", "PCP", study.pcp.measure())], k, 30, alpha, size_word(study)
    )
    gc.freeze()
    return case_figure(study, Case.of(study, case - 1), range(d), along), curves


if __name__ != "__main__":
    app = st.App(__file__, routes=routes())
else:
    st.set_page_config(layout="wide", initial_sidebar_state=290)
    st.html(f"<style>{(VIEWER / 'viewer.css').read_text(encoding='utf-8')}</style>")
    k = st.sidebar.slider("K", 1, 30, 3, key="k")
    alpha = st.sidebar.slider("α", 0.01, 0.5, 0.1, 0.01, key="alpha")
    case = st.number_input("Case", 1, 400, 1, key="case")
    sets, curves = figures(st.query_params.get("data", "Modes (2-d)"), k, round(alpha, 2), case)
    chart(sets, "sets", 376, about="constants")
    chart(curves, "against-k", 212, about="constants")
