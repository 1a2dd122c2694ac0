"""The Explore page's look at the nugget: the published one as a curve, why it swells, and the map."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.app.shell.sidebar import CHOSEN
from cp4gen.app.widgets import one_case, sweeps
from cp4gen.app.widgets.chart import chart
from cp4gen.app.widgets.controls import LINKED
from cp4gen.app.widgets.text import notice, size_word
from cp4gen.core.words import counted, round_number, short_number
from cp4gen.study.facade import NUGGET, Study
from cp4gen.viz.figures import theme
from cp4gen.viz.figures.point import point_at
from cp4gen.viz.figures.tradeoffs import draw_landscape


def other(study: Study) -> Study | None:
    """The study with the published nugget, or with the chosen one if it has that, when it is switched on."""
    published = study.recipe.nugget == NUGGET and not study.recipe.tuned_for
    label = "Add the chosen nugget" if published else "Add the published nugget"
    on = st.toggle(label, key="other_nugget", **LINKED)
    return study.replace(nugget=None if published else NUGGET, tuned_for=None) if on else None


def explain(drawn: list[Study], place: DeltaGenerator) -> None:
    """Say in `place` why a curve swells, if a nugget below the chosen one makes it, and show a flat piece."""
    named = [each for each in drawn if each.recipe.nugget and not each.recipe.tuned_for]
    if not named:
        return
    small = min(named, key=lambda each: each.nugget or 0)
    chosen = small.replace(nugget=None)
    if not small.nugget or not chosen.nugget or small.nugget >= chosen.nugget:
        return
    (rows, _), (usual, done) = sweeps.so_far(small), sweeps.so_far(chosen)
    if done < 1:
        st.rerun()
    which = f"the {'published ' if small.nugget == NUGGET else ''}nugget, {round_number(small.nugget)},"
    if not (factors := small.nuggets.swollen(rows, usual)):
        with place:
            notice(
                f"On this data {which} does little harm: at no K does it make the sets half as large again."
            )
        return
    worst = max(factors, key=factors.__getitem__)
    few = "one member" if small.dimensions == 1 else f"{small.dimensions} members or fewer"
    words = (
        f"With {which} a cluster of {few} is flat. "
        "Outcomes beside it score enormously, so the threshold rises and the other pieces swell: at "
        f"K = {worst} the sets are {theme.number(factors[worst])} times as large as with the chosen nugget."
    )
    with place:
        notice(f"{words} A case is below.")
    k = small.k if small.k in factors else min(factors, key=lambda k: abs(factors[k] - 3))
    _show_flat(small.replace(k=k), in_use=small.recipe.nugget == drawn[0].recipe.nugget)


def _show_flat(small: Study, in_use: bool) -> None:
    """As on the charts, the nugget that is in use has the method's colour."""
    if (flat := small.nuggets.flat_piece()) is None:
        return
    shown = one_case.Shown(flat.case, list(range(min(small.dimensions, 2))))
    panels = []
    for each in small, small.replace(nugget=None):
        name = each.method.name if (each is small) == in_use else "Other nugget"
        title = f"<b>Nugget {round_number(each.nugget or 0)}</b>, K = {each.k}, case {flat.case + 1}: "
        panels.append(one_case.panel(each, shown, name, title, one_case.projection(each.data, shown.outputs)))
    words = f"a flat piece: {counted(flat.members, 'member')}"
    figure = point_at(one_case.figure(small, shown, panels), flat.centre[shown.outputs], words)
    chart(figure, "flat-piece", 420, label="A case with a flat piece", view=(shown.viewpoint(small), small.k))


def show_map(study: Study) -> float:
    """Returns the share of the map that is ready."""
    ratios, chosen = study.nuggets.landscape(sweeps.PATIENCE), study.replace(nugget=None).nugget
    if chosen is None:
        notice("With no tuning cases, each case takes its own nugget, so there is no chosen one to map.")
        return 1.0
    if not 0 < study.pcp.measure()["volume"] < np.inf:
        notice("PCP's sets have no finite volume to compare with.")
        return 1.0

    def go(column: float, row: float) -> None:
        nugget = ratios.index[round(row)]
        st.session_state["k"] = int(ratios.columns[round(column)])
        st.session_state["nugget"] = CHOSEN if nugget == chosen else short_number(nugget)
        st.rerun()

    figure = draw_landscape(ratios, chosen, (study.k, study.nugget or chosen), size_word(study))
    chart(figure, "landscape", 50 + 19 * len(ratios), label="Volume over K and the nugget", on_click=go)
    return float(ratios.notna().to_numpy().mean())
