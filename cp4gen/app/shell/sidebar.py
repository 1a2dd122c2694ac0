"""The controls that every page shares. Their keys and labels are the link's parameters: keep them."""

from typing import Any

import streamlit as st

from cp4gen.app.shell import live, sources, tuning, units
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets.controls import LINKED, keep_within, menu
from cp4gen.app.widgets.text import aside, menu_label, notice
from cp4gen.core.errors import InputError
from cp4gen.core.fitters import FITTERS
from cp4gen.core.words import counted, round_number, short_number
from cp4gen.study.facade import METHODS, NUGGET, Recipe, Study

AT_RANDOM, IN_TIME, BY_GROUPS = SPLITS = "At random", "In time order", "By whole groups"
FILE_ORDER, CHOSEN = "(order in the file)", "chosen"
USUAL = Recipe()
# Puts the controls that say nothing of a generator's data, K or alpha back to their defaults.
PLAIN_SETTINGS: dict[str, Any] = {
    "fitter": USUAL.fitter,
    "tuned": False,
    "even": False,
    "split": AT_RANDOM,
    "tuning": round(100 * USUAL.tuning),
    "test": round(100 * USUAL.test),
    "split_seed": USUAL.seed,
    "log": False,
    "scale": USUAL.scale,
    "nugget": CHOSEN,
}
_USUAL_K = USUAL.k or 1
_NUGGETS = [float(f"1e-{power}") for power in range(9, 0, -1)]


def sidebar() -> None:
    """Draw the controls, and give the visitor the study that they describe. Its problems head the page."""
    me, problems = visitor(), list[str]()
    me.live = None
    with st.sidebar:
        top, middle, switches = st.container(), st.container(), st.container()
        dials, folded = st.container(), st.expander("Split, scale and nugget")
        dataset = sources.choose(top, dials)
        study = Study(dataset.data, USUAL.replace(reading=dataset.reading), me.store)
        with folded:
            splitting = _splitting(study, problems)
            space = units.choose(dataset)
            hint = "Measure each output in its spread on the tuning cases, for every method alike."
            study = study.replace(scale=st.toggle("Scale the outputs", USUAL.scale, "scale", hint, **LINKED))
    # Settings that the data refuses are left out, and the others still hold.
    for settings, instead in (space, "The plain scale is shown."), (splitting, "The usual split is shown."):
        try:
            study = study.replace(**settings)
        except InputError as error:
            problems.append(f"{error} {instead}")
    toggles = switches.container(horizontal=True, gap="small")
    # Always one element, so that what follows keeps its place and its charts their view.
    heading = st.container(key="problems")
    with heading:
        winner = tuning.winner(study, toggles, folded)
    with middle:
        chosen = _method_controls(study.members, winner)
    study = study.following((winner or study.recipe).replace(**chosen))
    study = study.replace(even_for=tuning.even_for(toggles, folded))
    with switches:
        tuning.offer_again(study)
    with folded:
        me.study = study = study.replace(nugget=_nugget(study))
        aside(study.split_in_words)
    with heading:
        for problem in me.refusals.pop("link", None), me.refusals.pop("work", None), *problems:
            notice(problem, "warning")


def _nugget(study: Study) -> float | None:
    """None leaves it to the tuning cases."""
    named = sorted({*_NUGGETS, *study.nuggets.offered})
    source = "With no tuning cases, each case takes its own from its members."
    if study.nugget:
        source = f"The tuning cases choose {round_number(study.nugget)}, for every K."
    chosen = st.select_slider(
        "Nugget",
        [CHOSEN, *map(short_number, named)],
        CHOSEN,
        key="nugget",
        disabled=study.recipe.tuned_for is not None,
        help=f"Added to every cluster's variance, so that none is flat. {source} The published method has "
        f"{short_number(NUGGET)}.",
        **LINKED,
    )
    return None if chosen == CHOSEN else float(chosen)


def names_a_method(study: Study) -> bool:
    """Whether the visitor has moved any of the controls that choose one."""
    usual = USUAL.replace(k=min(_USUAL_K, study.members))
    settings = "method", "k", "fitter", "nugget", "tuned_for"
    return any(getattr(study.recipe, name) != getattr(usual, name) for name in settings)


def _own_method(winner: Recipe | None) -> str:
    """There is a menu only if `cp4gen --with` has added to it. Its fitters go with the other fitters."""
    own = [name for name, spec in METHODS.items() if spec.is_own]
    if not own:
        return str(USUAL.method)
    title = st.selectbox("Method", ["CP4Gen", *own], key="method", disabled=winner is not None, **LINKED)
    return title if title in own and winner is None else str(USUAL.method)


def _method_controls(members: int, winner: Recipe | None) -> dict[str, Any]:
    method = _own_method(winner)
    most = max(members, _USUAL_K)  # the slider needs a range, and must hold its default
    if members < most:
        st.session_state.setdefault("k", members)
    keep_within("k", 1, members)
    k = st.slider(
        "Clusters K",
        1,
        most,
        winner.k if winner else _USUAL_K,
        key="k",
        on_change=live.refresh,
        disabled=members == 1 or "k" not in METHODS[method].parameters,
        help=f"A set has at most K pieces. At K = M, here {counted(members, 'member')}, CP4Gen is PCP.",
        **LINKED,
    )
    alpha = st.slider(
        "Miss rate α",
        0.01,
        0.5,
        USUAL.alpha,
        0.01,
        key="alpha",
        on_change=live.refresh,
        help="A set should hold the outcome with probability 1 − α, the target.",
        **LINKED,
    )
    fitter = st.segmented_control(
        "Fitter",
        list(FITTERS),
        default=USUAL.fitter,
        required=True,
        format_func=lambda name: menu_label(FITTERS[name].title),
        key="fitter",
        disabled=winner is not None or "fitter" not in METHODS[method].parameters,
        width="stretch",
        help="K-means puts each member in one cluster. EM shares members between clusters.",
        **LINKED,
    )
    return {"method": method, "k": min(k, members), "fitter": fitter, "alpha": round(alpha, 4)}


def split_options(usual: Study) -> dict[str, list[str]]:
    """What each menu of the split offers, by its key. The data's own way comes first."""
    data, own = usual.data, usual.splitting
    how = BY_GROUPS if own.groups else IN_TIME if own.order else AT_RANDOM
    columns = [*data.labels, *data.features]
    options = {
        "split": [how, *SPLITS],
        "order": [*data.dates, FILE_ORDER, *columns],
        "groups": [*filter(None, [own.groups]), *columns],
    }
    return {key: list(dict.fromkeys(values)) for key, values in options.items()}


def _splitting(usual: Study, problems: list[str]) -> dict[str, Any]:
    """Only what departs from the `usual` study's split is set, so that the recipe suits other files too."""
    own, options = usual.splitting, split_options(usual)
    how = menu(
        "Split what the file leaves open" if own.named else "Split the cases", options["split"], "split"
    )
    order: str | bool = False
    groups = gap = None
    if how == IN_TIME:
        column = menu("Ordered by", options["order"], "order")
        order = column == FILE_ORDER or column
        gap = st.number_input(
            "Times left out between parts",
            0,
            1000,
            USUAL.gap,
            key="gap",
            placeholder="as many as the lead spans",
            help="Leave some out where a forecast reaches past the start of the next one.",
            **LINKED,
        )
    elif how == BY_GROUPS and options["groups"]:
        groups = menu("Grouped by", options["groups"], "groups")
    elif how == BY_GROUPS:
        problems.append("The data has no column to group by, so it is split at random.")
    shares = {
        key: st.slider(label, least, most, PLAIN_SETTINGS[key], 5, "%d%%", key=key, **LINKED) / 100
        for key, label, least, most in (("tuning", "Tuning cases", 0, 45), ("test", "Test cases", 10, 50))
    }
    seed = st.number_input("Split seed", 0, 10**6, USUAL.seed, key="split_seed", **LINKED)
    by = {} if (order, groups) == (own.order, own.groups) else {"order": order, "groups": groups}
    return by | shares | {"gap": gap, "seed": seed}
