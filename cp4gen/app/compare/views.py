"""The Compare page's controls and its views of the methods."""

import dataclasses
import re

import streamlit as st

from cp4gen.app.compare.table import show_table
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets import one_case
from cp4gen.app.widgets.chart import caption, chart
from cp4gen.app.widgets.controls import LINKED, following, unseen
from cp4gen.app.widgets.tables import show_intervals
from cp4gen.app.widgets.text import lead, menu_label, notice, size_word, with_progress
from cp4gen.core.fitters import FITTERS
from cp4gen.core.words import counted
from cp4gen.study.facade import EVEN, RAW, TUNED, Comparison, Recipe, Study, against_raw, k_grid, verdict
from cp4gen.viz.figures.intervals import draw_interval_scores
from cp4gen.viz.figures.panel import Panel, stack_captions
from cp4gen.viz.figures.sizes import in_shown_unit, size_unit
from cp4gen.viz.figures.summary import family_name
from cp4gen.viz.figures.theme import escaped, method_colour, percent
from cp4gen.viz.figures.tradeoffs import draw_tradeoffs

MOST_SIDE_BY_SIDE = 4
_CURVE_KS = 8
_MOST_DRAWN = 6


def choose_rivals(study: Study) -> dict[str, Recipe]:
    """Every method, with the settings that all share. Call it inside a horizontal container."""
    learnable = len(study.tuning) > 0
    corrected = st.toggle(
        "Correct every method's bias",
        key="corrected",
        disabled=not learnable,
        help="Shift the members by a linear function of their mean, learned on the tuning cases, as the "
        "tuned method may. Scaling, in the sidebar, also applies to every method alike.",
        **LINKED,
    )
    # As in the sidebar, the tuned method stays fixed while alpha moves.
    tuned_for = study.recipe.tuned_for or _fixed_alpha(study.alpha)
    if learnable and not study.recipe.tuned_for and tuned_for != study.alpha:
        st.button(
            f"Tune again for α = {study.alpha:g}",
            on_click=setattr,
            args=(visitor(), "compared_for", study.alpha),
        )
    return study.replace(corrected=corrected and learnable).rivals(tuned_for)


def _fixed_alpha(alpha: float) -> float:
    """The alpha at which the page was first opened. The link names it once alpha has moved on."""
    me = visitor()
    if me.compared_for:
        st.session_state["compared_for"] = "" if me.compared_for == alpha else f"{me.compared_for:g}"
    linked = unseen("compared_for")
    me.compared_for = (
        float(linked) if re.fullmatch(r"0\.(0[1-9]|[1-4][0-9]?)[0-9]{0,2}|0\.5", linked) else alpha
    )
    return me.compared_for


def side_by_side(study: Study, rivals: dict[str, Recipe]) -> None:
    """Two to four methods on one case, and over repeated splits."""
    sentence = st.container(key="verdict")
    usual = [label for label in (TUNED, _own_label(study), "PCP") if label in rivals]
    usual += [study.recipe.method] if study.recipe.method in rivals else []
    usual += [EVEN] if study.recipe.even_for else []
    following("methods", usual)
    chosen = st.pills(
        "Methods", list(rivals), selection_mode="multi", default=usual, key="methods", format_func=menu_label,
        label_visibility="collapsed", **LINKED,
    )  # fmt: skip
    labels = [label for label in rivals if label in chosen[-MOST_SIDE_BY_SIDE:]]
    with st.container(key="choice"):
        if len(labels) < 2:
            notice("Pick two to four methods to compare.")
            return
        if len(chosen) > MOST_SIDE_BY_SIDE:
            notice("Only the last four picked fit side by side. “All methods” has them all.")
    studies = {label: study.following(study.comparing.as_compared(rivals[label])) for label in labels}
    with one_case.bar():
        shown = one_case.choose(studies[labels[0]])
    figure = stack_captions(
        one_case.figure(study, shown, [_panel(studies[name], shown, name) for name in labels])
    )
    viewpoint = shown.viewpoint(study), len(labels)
    height = f"max(300px, 100vh - {350 + 26 * len(labels)}px)"
    if one_case.is_solid(study.data, shown.outputs):
        # A scene is as wide as it is tall, and would be cut off in a narrow panel.
        height = f"min({height}, (100vw - 350px) / {len(labels)} + 20px)"
    ours = study.following(rivals[_own_label(study)])
    settings = family_name(ours), "bias corrected" if ours.recipe.corrected else "no bias correction"
    about = caption(f"case {shown.case + 1}", *settings, f"α = {study.alpha:g}", f"split {study.splitting}")
    chart(figure, "rivals", height, label="Each method's set for one case", view=viewpoint, about=about)
    with sentence:
        comparison = _compare(study, {label: rivals[label] for label in labels})
        lead(*verdict(comparison))
    show_table(study, rivals, comparison)


def all_methods(study: Study, rivals: dict[str, Recipe]) -> None:
    """Every method, and what each trades for its size."""
    own, ks = _own_label(study), [k for k in k_grid(min(study.members, 30), _CURVE_KS) if k < study.members]
    swept = {f"{own} at {k}": rivals[own].replace(k=k) for k in ks}
    with st.container(key="verdict"):
        everyone = _compare(study, rivals | swept)
        names = [name for name in everyone.splits if name not in swept]
        with with_progress(study, "Fitting the splits…") as watched:
            by_target = size_unit(study)[0] * watched.comparing.by_target(rivals, visitor().dataset.generator)
        comparison = dataclasses.replace(everyone, splits={name: everyone.splits[name] for name in names})
        lead(*verdict(comparison))
    table = in_shown_unit(everyone.table(), study)
    along_k = table.loc[list(swept)].assign(k=ks)
    figure = draw_tradeoffs(
        table.loc[names], along_k, by_target.reindex(columns=names), study.alpha, size_word(study)
    )
    label = "Volume against pieces, and against the target coverage"
    ours = study.comparing.table("", comparison, rivals).to_dict("records")[names.index(own)]
    settings = f"{own}: {ours['settings']}", ours["correction"], f"α = {study.alpha:g}"
    about = caption(*settings, f"{counted(ours['splits'], 'split')} {study.splitting}")
    view = study.split_key, study.alpha
    chart(figure, "tradeoffs", "max(370px, 100vh - 520px)", label=label, view=view, about=about)
    averaged = counted(study.comparing.curve_splits, "split")
    show_table(study, rivals, comparison, f" The right-hand chart averages {averaged}.")


def raw_ensemble(study: Study) -> None:
    """Calibrated intervals against the raw ensemble's own."""
    name = "Tuned CP4Gen" if study.recipe.tuned_for else f"CP4Gen at K = {study.k}"
    with st.spinner("Calibrating each output alone…"):
        table = study.diagnosis.against_ensemble(name)
    coverage = table[table["method"] == RAW]["coverage"].mean()
    lead(
        against_raw(table, name),
        f"The raw interval covers {percent(coverage)} on {counted(len(study.test), 'test case')}, "
        "with no guarantee.",
    )
    drawn = table[table["output"].isin(study.data.outputs[:_MOST_DRAWN])]
    colours = {name: method_colour(study.method.name), "PCP": method_colour("PCP")}
    figure = draw_interval_scores(drawn, colours)
    chart(figure, "interval-scores", 150 + 26 * len(drawn), label="Interval scores beside the raw ensemble's")
    show_intervals(table, study.alpha)


def _own_label(study: Study) -> str:
    return f"CP4Gen {FITTERS[study.recipe.fitter].title}"


def _compare(study: Study, recipes: dict[str, Recipe]) -> Comparison:
    with with_progress(study, "Fitting the splits…") as watched:
        return watched.compare(recipes, generator=visitor().dataset.generator)


def _panel(study: Study, shown: one_case.Shown, label: str) -> Panel:
    k = f", K = {study.k}" if study.recipe.has_k else ""
    projection = ", projection" if len(shown.outputs) < study.dimensions else ""
    return one_case.panel(study, shown, label, f"<b>{escaped(label)}</b>{k}{projection}<br>")
