"""The sidebar's choice of data: a generator with its dials, a sample file, or the visitor's own."""

import itertools
from collections.abc import Iterable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cp4gen.app.shell import upload
from cp4gen.app.shell.dataset import UPLOADED, Dataset
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.app.widgets import component
from cp4gen.app.widgets.controls import LINKED, mirror, switch, unseen
from cp4gen.app.widgets.text import aside, notice
from cp4gen.core.errors import InputError
from cp4gen.core.fitters import FITTERS
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.words import counted
from cp4gen.io.datasets.drawn import BRUSHES, EXAMPLE, LETTERS, MOST_LETTERS, Drawing
from cp4gen.io.datasets.generators import GENERATORS, generate, generator_of
from cp4gen.io.datasets.samples import SAMPLES, read_sample
from cp4gen.study.facade import Recipe, Study, affordable

GENERATOR_TITLES = {each.label: name for name, each in GENERATORS.items()}
_SAMPLE_TITLES = {each.title: name for name, each in SAMPLES.items()}
_OWN, _DRAWN = "Your own", "Draw your own"
# By title, which is the value in the link: its section, and what it is good for showing.
_ENTRIES = {
    **{each.title: (each.section, each.shows) for each in SAMPLES.values()},
    **{each.label: (each.section, each.shows) for each in GENERATORS.values()},
    _DRAWN: (_OWN, "Sketch a shape, and see what K it needs."),
}
DEFAULT = SAMPLES["taxi"].title
_MOST_CASES, _MOST_MEMBERS, _MOST_VALUES = 100_000, 2000, 15_000_000
# Anyone can follow a link to a shared server, and Explore then sweeps every K.
_MOST_SECONDS = 30
_OPEN, _CHOICE, _COLUMNS = "data-menu", "data-choice", 3
_READINGS = {"Two outputs": "drawn-2d", "y against x": "drawn-1d"}


def choose(top: DeltaGenerator, below: DeltaGenerator) -> Dataset:
    """The menu and uploader go in `top`, and a generator's dials in `below`."""
    own = visitor().uploaded
    with top:
        title = _menu(_ENTRIES | ({UPLOADED: (_OWN, "The file that you uploaded.")} if own else {}))
        name = _drawn() if title == _DRAWN else GENERATOR_TITLES.get(title)
        upload.uploader()
    if name:
        with below, st.expander("Cases, members and model flaws"):
            dataset = _generated(title, name)
    else:
        dataset = own if own and title == UPLOADED else remembered(_sample, title)
    n, members, d = dataset.data.ensembles.shape
    with top:
        name = f"{dataset.title}: " if title == UPLOADED else ""
        codes = " and ".join(map(str, dataset.data.reading.get("missing", ())))
        sizes = f"{counted(n, 'case')}, {counted(members, 'member')}, {counted(d, 'output')}"
        aside(f"{name}{sizes}{f'. Read as missing: {codes}' if codes else ''}")
    return dataset


def _sample(title: str) -> Dataset:
    name = _SAMPLE_TITLES[title]
    code = f"data = cp4gen.read_sample({name!r})"
    data = read_sample(name)
    first = Study(data, store=visitor().store).diagnosis.typical_case() if title == DEFAULT else 0
    return Dataset(title, data, code, origin=title, story=SAMPLES[name].story, first_case=first)


def _generated(title: str, name: str) -> Dataset:
    cases = st.number_input("Cases", 10, _MOST_CASES, 1000, 100, key="cases", **LINKED)
    members = st.number_input("Members M", 1, _MOST_MEMBERS, 30, 5, key="members", **LINKED)
    seed = st.number_input("Seed", 0, 10**6, 0, key="seed", **LINKED)
    hint = "Shifts the members, in widths of the noise."
    bias = st.slider("Bias", 0.0, 3.0, 0.0, 0.1, "%.1f", key="bias", help=hint, **LINKED)
    hint = "Below 1, the model is too narrow."
    spread = st.slider("Spread", 0.1, 2.0, 1.0, 0.1, "%.1f×", key="spread", help=hint, **LINKED)
    outliers = st.slider(
        "Outliers", 0, 30, 0, 1, "%d%%", key="outliers", help="The share of members thrown far off.", **LINKED
    )
    dimensions = generator_of(name).dimensions
    if cases > (room := _MOST_VALUES // (members * dimensions)):
        cases = room
        notice(f"A generator makes at most {_MOST_VALUES:,} values, so {room:,} cases here.", "warning")
    # The controls come later, and a link names a fitter by its title.
    titles = {each.title: key for key, each in FITTERS.items()}
    fitter = st.session_state.get("fitter") or titles.get(st.query_params.get("fitter", ""), Recipe().fitter)
    if st.session_state.get("both", st.query_params.get("both") == "true"):  # Explore's Add EM
        fitter = "em"
    if (fewer := affordable(cases, members, dimensions, fitter, _MOST_SECONDS)) != (cases, members):
        visitor().refusals["work"] = (
            f"{FITTERS[fitter].title} on {cases:,} cases of {members:,} members would keep the server busy "
            f"for too long, so {fewer[0]:,} cases of {fewer[1]:,} members are used. Python has no such limit."
        )
        cases, members = fewer
    dials = {"bias": round(bias, 4), "spread": round(spread, 4), "outliers": outliers / 100}
    turned = "".join(f", {dial}={value}" for dial, value in dials.items() if value != (dial == "spread"))
    code = f"data = cp4gen.generate({name!r}, cases={cases}, members={members}, seed={seed}{turned})"
    data = remembered(_generate, name, cases, members, seed, dials)
    return Dataset(title, data, code, name, origin=title)


def _generate(name: str, cases: int, members: int, seed: int, dials: dict[str, float]) -> Forecasts:
    return generate(name, cases, members, seed, **dials)


def _menu(entries: dict[str, tuple[str, str]]) -> str:
    titles, captions = list(entries), [shows for _, shows in entries.values()]
    # The link's own control. Back would reset one in a closed popover, which the browser has not built.
    with st.container(key="unseen-data"):
        title: str = st.radio("In the link: data", titles, titles.index(DEFAULT), key="data", **LINKED)
    with st.popover(title, icon=":material/database:", width="stretch", key=_OPEN, on_change="rerun"):
        st.html(f"<style>{_headings(section for section, _ in entries.values())}</style>")
        control = mirror(_CHOICE, title, lambda new: st.session_state.update({"data": new, _OPEN: False}))
        st.radio("Data", titles, captions=captions, **control)
    return title


def _headings(sections: Iterable[str]) -> str:
    """Streamlit's menus have no sections, so each one's first entry is given its heading by a style."""
    rules, place = [], 1
    for column, (section, group) in enumerate(itertools.groupby(sections)):
        first = f'.st-key-{_CHOICE} [role="radiogroup"] > :nth-child({place})'
        start = "column" if column < _COLUMNS else "auto"
        rules.append(f'{first} {{ --section: "{section}"; break-before: {start}; }}')
        place += len(list(group))
    return "\n".join(rules)


def _drawn() -> str:
    """Draw the pad, and return the name under which `generate` samples from it."""
    drawing = unseen("drawing", EXAMPLE)
    try:
        Drawing.of(drawing)
    except InputError as error:
        notice(f"{error} An example is shown.", "warning")
        drawing = EXAMPLE
    pad = {"kind": "pad", "drawing": drawing, "letters": LETTERS, "brushes": BRUSHES, "most": MOST_LETTERS}
    component.mount("pad", pad, lambda drawn: st.session_state.update(drawing=str(drawn)))
    return f"{_READINGS[switch('Read the drawing as', list(_READINGS), 'drawn_as')]}:{drawing}"
