"""The Data page's view of the data in use: its picture, what will make sets huge, its split and its cases."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cp4gen.app.shell import questions, upload
from cp4gen.app.shell.request import Request
from cp4gen.app.shell.sidebar import BY_GROUPS, IN_TIME, SPLITS, split_options
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets.chart import caption, chart
from cp4gen.app.widgets.controls import mirror, setter
from cp4gen.app.widgets.tables import preview, telling_labels
from cp4gen.app.widgets.text import aside, lead, notice, remedied
from cp4gen.core.words import counted
from cp4gen.study.facade import SEVERE, Study
from cp4gen.viz.figures.cautions import KINDS
from cp4gen.viz.figures.data import draw_outcomes, draw_ranks, draw_split

_MOST_OUTPUTS, _IN_A_ROW, _MOST_ROWS, _MOST_STRIPES = 5, 3, 500, 600
_SPLIT_NOTES = {
    IN_TIME: "No time is in two parts. If the data drifts, coverage can miss its target.",
    BY_GROUPS: "Cases that are alike within a group make coverage vary more, and its bands allow for that.",
}


def headline(study: Study) -> None:
    n, known = len(study.data), len(study.observed)
    outcomes = (
        "all with outcomes" if known == n else f"{known:,} with outcomes" if known else "without outcomes"
    )
    shape = f"{counted(n, 'case')} of {counted(study.members, 'member')}"
    shape += f" and {counted(study.dimensions, 'output')}"
    found = ", ".join(dict.fromkeys(KINDS[finding.kind].lower() for finding in study.findings))
    verdict = f"Found: {found}." if found else "No check finds a fault."
    lead(f"{visitor().dataset.title}: {shape}, {outcomes}.", verdict if known or found else "")


def picture(study: Study) -> None:
    data, shown = study.data, range(min(study.dimensions, _MOST_OUTPUTS))
    tables = [study.diagnosis.members(j) for j in shown]
    figure = draw_outcomes(tables, data.outputs[:_MOST_OUTPUTS], study.transforms)
    chart(
        figure,
        "outcomes",
        290,
        label="Each case's members against its outcome",
        view=study.split_key,
        about=caption(),
    )
    words = "A line spans one case's members, and a mark is their mean."
    if len(study.observed):
        words += " The diagonal is a perfect forecast."
    if len(tables[0]) < len(data):
        words += f" {len(tables[0]):,} of {len(data):,} cases are drawn."
    aside(words + _first_outputs(study))


def ranks(study: Study) -> None:
    names = study.data.outputs[:_MOST_OUTPUTS]
    columns = st.columns(min(len(names), _IN_A_ROW))
    for j, name in enumerate(names):
        with columns[j % _IN_A_ROW]:
            chart(draw_ranks(study.diagnosis.ranks(j), name), f"ranks-{j}", 290, label="The outcomes' ranks")
    aside(
        "Where each outcome falls among its members, with ties shared out. Bars on the dashed line are "
        f"right; a U is too little spread, a hump too much, and a slope a bias.{_first_outputs(study)}"
    )


def _first_outputs(study: Study) -> str:
    return f" The first {_MOST_OUTPUTS} outputs are shown." if study.dimensions > _MOST_OUTPUTS else ""


def checks(study: Study, *, severe: bool) -> None:
    """One notice for each kind of finding that is `severe`, or is not, with any one-step remedy."""
    if len(study.observed) and not severe:
        notice(study.too_few, "warning")
    own, found = _own_request(), [finding for finding in study.findings if (finding.kind in SEVERE) == severe]
    for kind, code in dict.fromkeys((finding.kind, finding.code) for finding in found):
        first, *others = [finding for finding in found if (finding.kind, finding.code) == (kind, code)]
        where = "" if kind == "magnitude" or study.dimensions == 1 else f" in {', '.join(first.outputs)}"
        also = f" Likewise in {', '.join(other.outputs[0] for other in others)}." if others else ""
        kept = [name for name in study.data.outputs if name not in first.outputs]
        with remedied(f"{KINDS[kind]}{where}. {first.message}{also}", "error" if severe else "warning"):
            if code is not None and own:
                questions.offer_code(code, own, upload.submit)
            elif kind in ("flat", "constant") and own and not own.forest and kept:
                label = "Leave it out" if len(first.outputs) == 1 else "Leave them out"
                st.button(
                    label, type="primary", on_click=upload.submit, args=(own.with_keywords(outputs=kept),)
                )
            elif kind == "magnitude":
                setter("Use the log scale", {"log": True}, "primary")
            elif kind == "bias" and not study.recipe.tuned_for:
                setter("Tune to correct it", {"tuned": True, "tuned_for": study.alpha})


def notes(study: Study) -> None:
    questions.notes(study.data.notes, _own_request(), upload.submit)


def _own_request() -> Request | None:
    """The request behind the data in use, if that is the visitor's own and can be read again."""
    attempt = upload.latest()
    return attempt.request if attempt and attempt.dataset is visitor().dataset else None


def split(study: Study) -> None:
    """These controls mirror the sidebar's."""
    options = split_options(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Split**", width="content")
        how = st.segmented_control("Split", SPLITS, required=True, **_mirror("split"))
        if how == IN_TIME:
            st.selectbox("Ordered by", options["order"], width=190, **_mirror("order"))
        elif how == BY_GROUPS and options["groups"]:
            st.selectbox("Grouped by", options["groups"], width=190, **_mirror("groups"))
    part = _part_of_each(study)
    stripes = np.unique(np.linspace(0, len(part) - 1, _MOST_STRIPES).round().astype(int))
    figure = draw_split(stripes + 1, part[stripes], pd.Series(part).value_counts().to_dict())
    chart(
        figure, "split", 84, label="The part that each case belongs to, in the data's order", about=caption()
    )
    aside(f"{study.split_in_words} {'' if study.splitting.named else _SPLIT_NOTES.get(how, '')}")


def cases(study: Study) -> None:
    data = study.data[:_MOST_ROWS]
    columns = {"part": _part_of_each(study)[:_MOST_ROWS]}
    for j, name in enumerate(data.outputs):
        table = study.diagnosis.members(j, _MOST_ROWS)
        shown = {"outcome": "outcome", "low": "lowest", "mean": "mean", "high": "highest"}
        columns |= {f"{name} {word}": table[key].to_numpy() for key, word in shown.items()}
    table = pd.concat([remembered(telling_labels, data), pd.DataFrame(columns), data.features], axis=1)
    table = table.loc[:, ~table.columns.duplicated()].dropna(axis=1, how="all")
    more = f" (the first {_MOST_ROWS})" if len(study.data) > _MOST_ROWS else ""
    st.markdown(f"**Cases**{more}")
    preview(table)


def _part_of_each(study: Study) -> np.ndarray:
    return np.where(study.roles == "new", "to predict", study.roles)


def _mirror(key: str) -> dict[str, Any]:
    return mirror(f"mirror-{key}", st.session_state[key], lambda value: st.session_state.update({key: value}))
