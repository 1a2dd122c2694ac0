"""The Export page's updates of an online state. They add up through a visit, on whichever state is chosen."""

from typing import Literal, NamedTuple

import streamlit as st

from cp4gen.app.export import new_cases
from cp4gen.app.shell import questions, upload
from cp4gen.app.shell.request import Files, Request, arguments, spelled
from cp4gen.app.shell.visitor import Step, Updates, remembered, visitor
from cp4gen.app.widgets.tables import preview
from cp4gen.app.widgets.text import as_label, aside, notice
from cp4gen.core.errors import InputError, Message, as_message
from cp4gen.core.forecasts import Forecasts
from cp4gen.study.facade import OnlinePredictor, Update, changes, updated


class Progress(NamedTuple):
    """The `state` after every step that worked, the `code` that repeats them, and what did not work."""

    state: OnlinePredictor
    code: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    problems: tuple[tuple[Literal["cases", "outcomes", "earlier"], Message], ...] = ()

    @property
    def refuses_cases(self) -> bool:
        return any(part == "cases" for part, _ in self.problems)


def carried_out(state: OnlinePredictor) -> Progress:
    """The earlier steps, and then the latest files. One of those that fails does not hold up the other."""
    me, found = visitor(), Progress(state)
    for step in me.updates.earlier:
        found = _tried(found, step, "earlier")
    cases = me.new_cases if (read := new_cases.latest(state.schema)) and read.dataset else None
    step, before = Step(cases, None, me.updates.far_dates), found._replace(notes=())
    if (found := _tried(before, step, "cases")).refuses_cases:
        step, before = Step(), found
    if me.updates.outcomes:
        both = _tried(before, step._replace(outcomes=me.updates.outcomes), "outcomes")
        if both.problems == before.problems:
            step, found = step._replace(outcomes=me.updates.outcomes), both
        else:
            found = found._replace(problems=both.problems)
    me.updates.latest = step
    return found


def _tried(found: Progress, step: Step, part: Literal["cases", "outcomes", "earlier"]) -> Progress:
    code, cases = list(found.code), None
    try:
        if step.cases:
            read = new_cases.read(step.cases, found.state.schema)
            if read.dataset is None:
                raise InputError(read.problem)
            cases = read.dataset.data
            code.append(f"state.update({read.dataset.code}{', far_dates=True' * step.far_dates})")
        if step.outcomes:
            given = f"{spelled(step.outcomes.files['path'])}, state{arguments(step.outcomes.keywords)}"
            code.append(f"state.update(cp4gen.read_outcomes({given}))")
        if step.withdrawn:
            code.append(f"state.withdraw({dict(step.withdrawn)!r}, outcomes_only={step.outcomes_only})")
        update = remembered(_taken, found.state, cases, step)
    except InputError as error:
        return found._replace(problems=(*found.problems, (part, as_message(error))))
    return Progress(update.state, tuple(code), update.notes, found.problems)


def _taken(state: OnlinePredictor, cases: Forecasts | None, step: Step) -> Update:
    if step.withdrawn:
        return Update(state.withdraw(dict(step.withdrawn), step.outcomes_only), None, ())
    outcomes, keywords = (
        (step.outcomes.files["path"], step.outcomes.keywords) if step.outcomes else (None, {})
    )
    return updated(state, cases, outcomes, keywords, step.far_dates)


def give_cases(files: Files) -> None:
    """The files before it stay in the record."""
    _close()
    me = visitor()
    me.updates.far_dates, me.any_members = False, me.any_members and bool(me.updates.earlier)
    new_cases.submit(Request({"path": files}))


def controls(found: Progress) -> None:
    upload.file_input("a file of outcomes", "outcomes", _give_outcomes)
    record, columns = found.state.record, [found.state.record.time, *found.state.record.keys]
    with st.expander("Withdraw cases or outcomes"), st.form("withdraw", clear_on_submit=True, border=False):
        for place, column in enumerate(columns):
            values = list(dict.fromkeys(name[place] for name in reversed(record.cases)))
            if not place or (len(values) > 1 and not column.startswith("ensemble mean of ")):
                options = sorted(values) if place else values
                st.selectbox(as_label(column), options, None, key=f"withdraw-{place}", placeholder="any")
        for label, outcomes_only in ("Withdraw these cases", False), ("Withdraw just their outcomes", True):
            st.form_submit_button(label, on_click=_withdraw, args=(columns, outcomes_only), width="stretch")


def show(found: Progress, before: OnlinePredictor) -> None:
    """What went wrong, and what saving would now keep."""
    for number, (part, problem) in enumerate(found.problems):
        _show_problem(number, part, problem)
    for note in found.notes:
        if note.startswith("Warning: "):
            notice(note.removeprefix("Warning: "), "warning")
    notice(found.state.overdue(), "warning")
    if not found.code:
        return
    table = remembered(changes, before, found.state)
    save = " Save the calibration to keep that." * bool(len(table))
    notice(remembered(OnlinePredictor.news, found.state, before) + save)
    with st.expander("What changed, by date"):
        if len(table):
            preview(table[::-1], 5)
        for number, note in enumerate(map(as_message, found.notes)):
            aside(note.cause)
            if request := visitor().updates.outcomes:
                questions.choices(note, request, _correct_outcomes, f"outcome-note-{number}", "secondary")
        st.button("Undo every change", on_click=forget)


def _show_problem(number: int, part: str, problem: Message) -> None:
    updates, remedy = visitor().updates, problem.remedy
    if part == "earlier":
        notice(
            f"An earlier change does not fit this calibration, and is left out. {problem.cause}", "warning"
        )
        return
    notice(problem.cause, "warning" if remedy else "error")
    with st.container(horizontal=True, gap="xsmall"):
        if part == "outcomes" and updates.outcomes:
            questions.choices(problem, updates.outcomes, _correct_outcomes, "outcome-answer")
        elif remedy and "far_dates" in remedy.keywords:
            st.button("The date is right", on_click=setattr, args=(updates, "far_dates", True))
        else:
            new_cases.offer_any_members(problem)
        owner, field = (updates, "outcomes") if part == "outcomes" else (visitor(), "new_cases")
        st.button("Discard the file", key=f"discard-{number}", on_click=setattr, args=(owner, field, None))


def forget() -> None:
    me = visitor()
    me.updates, me.new_cases, me.good_cases, me.any_members = Updates(), None, None, False


def _close() -> None:
    updates = visitor().updates
    if updates.latest.cases or updates.latest.outcomes:
        updates.earlier.append(updates.latest)
    updates.latest = Step()


def _give_outcomes(files: Files) -> None:
    if visitor().updates.latest.outcomes:
        _close()
    _correct_outcomes(Request({"path": files}))


def _correct_outcomes(request: Request) -> None:
    visitor().updates.outcomes = request


def _withdraw(columns: list[str], outcomes_only: bool) -> None:
    """The latest files are set aside, or they would bring the cases back."""
    chosen = ((column, st.session_state.get(f"withdraw-{place}")) for place, column in enumerate(columns))
    if where := tuple((column, value) for column, value in chosen if value is not None):
        _close()
        me = visitor()
        me.updates.earlier.append(Step(withdrawn=where, outcomes_only=outcomes_only))
        me.updates.outcomes = me.new_cases = me.good_cases = None
