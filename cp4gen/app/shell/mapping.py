"""The form of what is where in a file. A correction is a keyword of `read`."""

import dataclasses
import math
import re
from collections.abc import Callable
from typing import Any

import streamlit as st

from cp4gen.app.shell.request import Attempt, FileKey, Request
from cp4gen.app.shell.visitor import remembered, visitor
from cp4gen.core.axes import described, readings
from cp4gen.core.errors import InputError
from cp4gen.io.layouts import LAYOUTS, Contents, Layout, as_text, contents, from_text

_GUESS, NONE = "guess", "(none)"
_CHOICES: dict[str, dict[Any, str]] = {
    "layout": {None: _GUESS} | {name: name for name in LAYOUTS},
    "decimal": {None: _GUESS, ".": "point: 1.5", ",": "comma: 1,5"},
    "clock": {None: _GUESS, "utc": "converted to UTC", "local": "kept as clock times"},
    "dayfirst": {None: _GUESS, True: "1 February", False: "2 January"},
}
_MEMBERS = "A pattern for each output, where * is any text and # a number; or the columns of one output."


def contents_of(request: Request, role: str) -> Contents | None:
    """None where the file does not even open."""
    keywords = request.spelling | {"layout": request.keywords.get("layout")}
    if role != "path":
        keywords |= {"layout": "wide", "sheet": None}
    return remembered(_contents, FileKey(request.files[role]), keywords)


def _contents(file: FileKey, keywords: dict[str, Any]) -> Contents | None:
    try:
        return contents(file.files, **keywords)
    except InputError:
        return None


def show(attempt: Attempt, submit: Callable[[Request], None], *, heading: bool = True) -> None:
    request = attempt.request
    layout = attempt.layout if attempt.layout and not request.forest else Layout.of(request.keywords)
    found = contents_of(request, "path")
    form = Form(layout, request.key)
    with st.form("mapping", border=False):
        if heading:
            st.markdown("**What is where**")
        if found:
            _columns(form, request, found)
        spelling(form, request, unfold=found is None)
        with st.container(horizontal=True):
            st.form_submit_button(
                "Read again", type="primary", on_click=lambda: submit(_corrected(request, form))
            )
            st.form_submit_button(
                "Guess again",
                disabled=not request.keywords and not request.forest,
                on_click=lambda: submit(Request(request.files)),
            )


@dataclasses.dataclass
class Form:
    """Fields that start at the layout. Only those that the visitor changes become keywords."""

    layout: Layout
    version: str
    shown: dict[str, Any] = dataclasses.field(default_factory=dict)

    def key(self, keyword: str) -> str:
        return f"{keyword}-{self.version}"

    def names(self, keyword: str, label: str, options: list[str], hint: str, empty: str = "none") -> None:
        chosen = self.shown[keyword] = as_text(keyword, self.layout)
        st.multiselect(
            label,
            list(dict.fromkeys([*chosen, *options])),
            chosen,
            key=self.key(keyword),
            help=hint,
            placeholder=_GUESS if getattr(self.layout, keyword) is None and empty == "none" else empty,
            accept_new_options=True,
            select_all=False,
        )

    def choice(self, keyword: str, label: str) -> None:
        titles = _CHOICES[keyword]
        chosen = self.shown[keyword] = titles[getattr(self.layout, keyword)]
        options = list(titles.values())
        st.selectbox(label, options, options.index(chosen), key=self.key(keyword))

    def axes(self, shape: tuple[int, ...]) -> None:
        """Each reading is offered as the cases, members and outputs that it gives."""
        said = self.layout.axes
        options = list(dict.fromkeys([_GUESS if said is None else said, *readings(shape)]))
        self.shown["axes"] = options[0]
        titles = {each: described(each, shape) for each in readings(shape)}
        hint = f"What each axis of the array, {' × '.join(map(str, shape))}, counts."
        captions = [titles.get(each, "") for each in options]
        st.radio("Axes", options, captions=captions, key=self.key("axes"), help=hint)

    def text(self, keyword: str, label: str, example: str) -> None:
        chosen = self.shown[keyword] = " ".join(as_text(keyword, self.layout))
        st.text_input(label, chosen, key=self.key(keyword), placeholder=example)

    def changes(self) -> dict[str, Any]:
        values = {keyword: st.session_state[self.key(keyword)] for keyword in self.shown}
        return {name: _value(name, value) for name, value in values.items() if value != self.shown[name]}


def _value(keyword: str, typed: Any) -> Any:
    if keyword in _CHOICES:
        return next(value for value, title in _CHOICES[keyword].items() if title == typed)
    if keyword == "missing":
        # A comma between digits is a decimal one; any other separates two codes.
        return re.findall(r"[^\s,;]+", re.sub(r"(?<=\d),(?=\d)", ".", typed)) or None
    if keyword in ("sheet", "lead", "axes", "pairing"):
        return typed.strip() or None
    typed = [item for item in typed if item != NONE]
    return from_text(keyword, typed) or ([] if keyword in ("outcome", "member_id", "output_id") else None)


def _corrected(request: Request, form: Form) -> Request:
    changes = form.changes()
    # What was said of another layout, sheet or set of members no longer holds.
    lapsed = ["outputs"] if {"members", "output_id"} & set(changes) else []
    if {"layout", "sheet"} & set(changes):
        lapsed = ["members", "member_id", "output_id", "outputs", "axes"]
    return Request(request.files, request.keywords).with_keywords(**dict.fromkeys(lapsed) | changes)


def _columns(form: Form, request: Request, found: Contents) -> None:
    long = form.layout.layout in ("long", "quantiles")
    if found.kind == "table":
        form.choice("layout", "Layout")
    elif found.kind == "arrays":
        stated = [found.shapes[name] for name in as_text("members", form.layout) if name in found.shapes]
        form.axes(max(stated or found.shapes.values(), key=math.prod, default=()))
    if found.kind == "table" and not long:
        form.names("members", "Members", [*found.patterns, *found.numeric], _MEMBERS)
    else:
        form.names("members", "Members", found.numeric, "What holds the members' values.")
    if long or found.kind == "dimensions":
        axes = found.dimensions or found.names
        form.names("member_id", "Member id", axes, "What tells a case's members apart.")
        form.names("output_id", "Output id", axes, "Its values become outputs, to be covered together.")
    second = contents_of(request, "observations") if "observations" in request.files else None
    form.names(
        "outcome",
        "Outcome",
        second.numeric if second else [*found.numeric, NONE],
        "One for each output, in the outputs' order.",
    )
    if second and second.kind != "arrays":
        shared = [
            name for name in found.dimensions or found.names if name in (second.dimensions or second.names)
        ]
        form.names("on", "Join on", shared, "Type a pair as valid_time=date, with the outcomes' column last.")
    # Outputs that were left out stay on offer.
    me, origin = visitor(), hash(request.files["path"])
    if (
        me.uploaded
        and me.uploaded.origin == origin
        and form.layout.members is not None
        and not form.layout.outputs
    ):
        me.outputs[origin] = me.uploaded.data.outputs
    outputs = list(me.outputs.get(origin, ()))
    if len(outputs) > 1 or form.layout.outputs or form.layout.members is None:
        form.names("outputs", "Outputs to keep", outputs, "Fewer outputs give smaller sets.", empty="all")


def spelling(form: Form, request: Request, *, unfold: bool) -> None:
    with st.expander("Missing values, decimals and dates", expanded=unfold):
        form.text("missing", "Missing-value codes", "such as -99 -9999")
        if ".xls" in request.name.lower():
            form.text("sheet", "Sheet", _GUESS)
        form.choice("decimal", "Decimal mark")
        form.choice("dayfirst", "01/02/2025 is")
        form.choice("clock", "Times with an offset are")
        form.text("pairing", "Pairing of the outcomes", "such as 1 later, or reversed")
        form.text("lead", "Lead time", "such as days, or 14 days")
