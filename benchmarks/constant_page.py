"""The yardstick for the dashboard: the Explore page's two figures, drawn from constants."""

import gc

import streamlit as st

from cp4gen import CP4Gen, generate
from cp4gen.plots.curves import Curve, Level, draw_curves
from cp4gen.plots.theme import Figure
from cp4gen.study.splitting import Splitting
from cp4gen.ui import explore, sweeps
from cp4gen.ui.chart import chart
from cp4gen.ui.dataset import Dataset
from cp4gen.ui.one_case import Shown
from cp4gen.ui.sources import DEFAULT, GENERATOR_TITLES
from cp4gen.ui.study import Parts, Study


@st.cache_resource
def figures(title: str, k: int, alpha: float, case: int) -> tuple[Figure, Figure]:
    """The benchmark visits every setting once before it starts timing."""
    data = generate(GENERATOR_TITLES[title])
    parts = Parts.of(data, False, Splitting())
    method, d = CP4Gen(k, scale=parts.tuning_scale), len(data.outputs)
    study = Study(Dataset(title, data, ""), parts, alpha, method, method)
    along = ("x", parts.test.features["x"].to_numpy()) if d == 1 else None
    curve = Curve(method.name, "CP4Gen, K-means", sweeps.sweep(study, patience=1e9).rows)
    curves = draw_curves(
        [curve], [Level("PCP", "PCP", study.measure(study.pcp))], k, 30, alpha, study.size_word
    )
    gc.freeze()
    return explore.sets_figure(study, Shown(case - 1, list(range(d)), along)), curves


st.set_page_config(layout="wide", initial_sidebar_state=290)
k = st.sidebar.slider("K", 1, 30, 3, key="k")
alpha = st.sidebar.slider("α", 0.01, 0.5, 0.1, 0.01, key="alpha")
case = st.number_input("Case", 1, 400, 1, key="case")
sets, curves = figures(st.query_params.get("data", DEFAULT), k, round(alpha, 2), case)
chart(sets, "sets", 376)
chart(curves, "against-k", 212)
