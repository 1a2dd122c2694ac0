"""The Compare page's controls and its two views of the methods."""

import pandas as pd
import streamlit as st

from cp4gen._words import counted
from cp4gen.calibration.ranks import cases_needed
from cp4gen.evaluation.compare import ORACLE, Comparison
from cp4gen.evaluation.verdict import verdict
from cp4gen.plots.panel import Panel
from cp4gen.plots.rivals import stack_captions
from cp4gen.plots.tradeoffs import draw_tradeoffs
from cp4gen.study.splitting import given_test
from cp4gen.ui import compare_table, one_case
from cp4gen.ui.chart import chart
from cp4gen.ui.contest import TUNED, Contest, label_of
from cp4gen.ui.controls import LINKED
from cp4gen.ui.study import Study
from cp4gen.ui.text import aside, lead, notice

MOST_SIDE_BY_SIDE = 4
_ALPHAS = 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02
_CURVE_SPLITS = 3


def choose_contest(study: Study) -> Contest:
    """The settings that all methods share. Call it inside a horizontal container."""
    learnable = len(study.parts.tuning) > 0
    corrected = st.toggle(
        "Correct every method's bias",
        key="corrected",
        disabled=not learnable,
        help="Shift the members by a linear function of their mean, learned on the tuning cases, as the "
        "tuned method may. Scaling, in the sidebar, also applies to every method alike.",
        **LINKED,
    )
    # As in the sidebar, the tuned method stays frozen while alpha moves.
    tuned_for = study.tuned_for or st.session_state.setdefault("_compare_tuned_for", study.alpha)
    if learnable and not study.tuned_for and tuned_for != study.alpha:
        again = {"_compare_tuned_for": study.alpha}
        st.button(f"Tune again for α = {study.alpha:g}", on_click=st.session_state.update, args=(again,))
    return Contest(study, corrected and learnable, tuned_for)


def side_by_side(contest: Contest) -> None:
    """Two to four methods on one case, and over repeated splits."""
    study, entrants = contest.study, contest.entrants
    sentence = st.container(key="verdict")
    usual = [label for label in (TUNED, label_of(study.plain), "PCP") if label in entrants]
    chosen = st.pills(
        "Methods", list(entrants), selection_mode="multi", default=usual, key="methods",
        label_visibility="collapsed", **LINKED,
    )  # fmt: skip
    labels = [label for label in entrants if label in chosen[-MOST_SIDE_BY_SIDE:]]
    with st.container(key="choice"):
        if len(labels) < 2:
            notice("Pick two to four methods to compare.")
            return
        if len(chosen) > MOST_SIDE_BY_SIDE:
            notice("Only the last four picked fit side by side. “All methods” has them all.")
    with one_case.bar():
        shown = one_case.choose(study, contest.method(labels[0]))
    figure = stack_captions(one_case.figure(study, shown, [_panel(contest, shown, name) for name in labels]))
    viewpoint = shown.viewpoint(study), len(labels)
    height = f"max(300px, 100vh - {350 + 26 * len(labels)}px)"
    if len(shown.outputs) == 3:  # a scene is as wide as it is tall, and would be cut off in a narrow panel
        height = f"min({height}, (100vw - 350px) / {len(labels)} + 20px)"
    chart(figure, "rivals", height, label="Each method's set for one case", view=viewpoint)
    with sentence:
        comparison = contest.compare({label: entrants[label] for label in labels}, study.alpha)
        lead(verdict(comparison))
    _table(contest, comparison.table())


def all_methods(contest: Contest) -> None:
    """Every method, and what each trades for its size."""
    study, entrants, ks = contest.study, contest.entrants, contest.along_k()
    swept = {f"{label_of(study.plain)} at {k}": entrant for k, entrant in ks.items()}
    with st.container(key="verdict"):
        everyone = contest.compare(entrants | swept, study.alpha)
        names = [name for name in everyone.splits if name not in swept]
        by_target = _by_target(contest, names)
        lead(verdict(Comparison({name: everyone.splits[name] for name in names}, everyone.reuse)))
    table = everyone.table()
    along_k = table.loc[list(swept)].assign(k=list(ks))
    figure = draw_tradeoffs(table.loc[names], along_k, by_target, study.alpha, study.size_word)
    label = "Volume against pieces, and against the target coverage"
    chart(figure, "tradeoffs", "max(300px, 100vh - 470px)", label=label, view=(study.parts.key, study.alpha))
    _table(
        contest,
        table.loc[names],
        f" The right-hand chart averages {counted(min(_CURVE_SPLITS, contest.splits), 'split')}.",
    )


def _by_target(contest: Contest, names: list[str]) -> pd.DataFrame:
    """Mean volumes at the targets that the calibration cases can reach."""
    calibration = len(contest.study.parts.calibration)
    volumes = {
        1 - alpha: [
            splits["volume"].mean()
            for splits in contest.compare(contest.entrants, alpha, _CURVE_SPLITS).splits.values()
        ]
        for alpha in _ALPHAS
        if cases_needed(alpha) <= calibration
    }
    return pd.DataFrame.from_dict(volumes, orient="index", columns=names)


def _panel(contest: Contest, shown: one_case.Shown, label: str) -> Panel:
    study, method = contest.study, contest.method(label)
    k = getattr(getattr(method, "method", method), "k", None)
    title = (
        f"<b>{label}</b>{f', K = {k}' * bool(k)}{', shadow' * (len(shown.outputs) < study.dimensions)}<br>"
    )
    return one_case.panel(study, shown, method, label, title)


def _table(contest: Contest, table: pd.DataFrame, more: str = "") -> None:
    study = contest.study
    notes = {str(name): f"K = {study.plain.k}" for name in table.index if str(name).startswith("CP4Gen")}
    notes |= {TUNED: f"for α = {contest.tuned_for:g}", ORACLE: "knows the true density"}
    compare_table.show(table, study.size_word, notes)
    total = len(study.parts.observed)
    cases = counted(total, "case") if contest.cases == total else f"{contest.cases:,} of the {total:,} cases"
    if contest.splits == 1:
        words = f"One split of {cases}: time has only one order, so there are no intervals."
    else:
        words = (
            f"Means over {contest.splits} splits of {cases}, with 95% intervals that allow for shared cases."
        )
        if given_test(study.parts.observed) is not None:
            words += " The data's own test cases are the same in every split."
    words += f" The target is {1 - study.alpha:.0%}."
    if TUNED in table.index:
        words += " Tuned is tuned afresh on each split, which its time leaves out."
    if TUNED not in contest.entrants:
        words += " Tuned needs more tuning cases than the split has."
    if "HD-PCP" in table.index:
        words += " HD-PCP ranks members by distance to their 4 nearest, for want of a density."
    aside(words + more)
