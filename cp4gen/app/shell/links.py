"""What a link asked for and did not get. Each complaint heads the page until it is dismissed."""

import re

import streamlit as st

from cp4gen.app.shell.dataset import UPLOADED
from cp4gen.app.shell.sources import DEFAULT
from cp4gen.app.shell.visitor import visitor
from cp4gen.app.widgets import component
from cp4gen.app.widgets.text import notice

# Links outlive labels: an old parameter, or an old value of it, with what it is called now.
_RENAMED = {"remedy": "conditional"}
_RELABELLED = {("check", "Remedy"): "Mondrian", ("strategy", "Steered window"): "Online"}
_DIALS = {"cases", "members", "seed", "bias", "spread", "outliers"}


def note_request() -> None:
    """Before any control is drawn, since Streamlit drops from the link whatever its control refuses."""
    me = visitor()
    if me.asked is None:
        _convert()
        me.asked = {key: st.query_params.get_all(key) for key in st.query_params}


def lacks_upload() -> bool:
    """Whether the link is of an uploaded file that is not here. Until one is, the link is kept whole."""
    me, named = visitor(), st.query_params.get("data")
    me.upload_lost = me.uploaded is None and (named == UPLOADED or (me.upload_lost and named is None))
    if me.upload_lost and named is None:  # a change of page has stripped it
        st.query_params.update((me.asked or {}) | {"data": UPLOADED})
    return me.upload_lost


def forget() -> None:
    """A callback that gives up on the link."""
    st.query_params.clear()
    visitor().asked, visitor().upload_lost, visitor().failed = {}, False, None
    st.rerun()


def _convert() -> None:
    """Controls read the link that their run began with, so an old one is rewritten and run again."""
    link, given = st.query_params, st.query_params.to_dict()
    if link.pop("upload", None):  # it stood for an upload that was lost
        link["data"] = given.get("data", UPLOADED)
    # Links used to open on a generator, and on case 1.
    if "data" not in link and given.keys() & _DIALS:
        link["data"] = "Modes (2-d)"
    if given.get("data") == DEFAULT and "case" not in given:
        link["case"] = "1"
    for key, text in given.items():
        if key in _RENAMED or (key, text) in _RELABELLED:
            del link[key]
            link[_RENAMED.get(key, key)] = _RELABELLED.get((key, text), text)
    if link.to_dict() != given:
        st.rerun()


def _check() -> bool:
    """Compare the controls drawn so far with the link. Returns whether there is a new complaint."""
    me = visitor()
    asked, before = me.asked or {}, len(me.complaints)
    for key in [key for key in asked if key in st.session_state]:
        texts, value = asked.pop(key), st.session_state[key]
        if texts != st.query_params.get_all(key) and not _means(texts, value):
            shown = ", ".join(map(str, value)) if isinstance(value, list) else value
            instead = "so it is left out" if shown in (None, "") else f"so {key} is {shown}"
            me.complaints.append(f"The link's {key}={', '.join(texts)[:80]} is not on offer here, {instead}.")
    return len(me.complaints) > before


def complain() -> None:
    """After the sidebar. Always one element, so that what follows keeps its place."""
    _check()
    with st.container(key="complaints"):
        if complaints := visitor().complaints:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice("\n".join(complaints), "warning")
                st.button("Dismiss", on_click=complaints.clear)


def complain_of_page() -> None:
    """After the page, whose own controls have now had their say."""
    me = visitor()
    if _check():
        st.rerun()
    me.asked = {}
    if me.presets:
        component.mount("unseen-presets", {"kind": "echo"}, _link_presets)


def _link_presets(_: object) -> None:
    """Streamlit writes a value into the link only once the browser has answered for its control."""
    keys, visitor().presets = visitor().presets, set()
    st.session_state.update({key: st.session_state[key] for key in keys if key in st.session_state})


def _means(texts: list[str], value: object) -> bool:
    """A default is dropped from the link too, and a number is written again in its own way."""
    values = value if isinstance(value, list) else [value]
    return len(texts) == len(values) and all(map(_same, texts, values))


def _same(text: str, value: object) -> bool:
    try:
        return float(text) == float(str(value))
    except ValueError:
        label, name = (re.sub(r"[\W_]", "", each).lower() for each in (text, str(value)))
        # An option's label, such as "Distance to the set", may say more than its value.
        return label == name or (isinstance(value, str) and value.islower() and name in label)
