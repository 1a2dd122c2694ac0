"""All that the dashboard remembers of one visitor, apart from the values of their controls."""

import dataclasses
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from cp4gen.app.shell.dataset import Dataset
from cp4gen.app.shell.request import Attempt, Request
from cp4gen.study.facade import Predictor, Study
from cp4gen.study.store import SHARED, BoundedStore, Key, Store, cached_call

_Value = TypeVar("_Value")
# A recipe's `transform`, `lower` and `upper`, each by output.
Units = dict[str, dict[str, Any]]


class Step(NamedTuple):
    """One update of an online state: a file of cases, of outcomes or both; or labels to withdraw."""

    cases: Request | None = None
    outcomes: Request | None = None
    far_dates: bool = False
    withdrawn: tuple[tuple[str, str], ...] = ()
    outcomes_only: bool = False

    @property
    def key(self) -> Hashable:
        return self.outcomes and self.outcomes.key, *self[2:]


@dataclasses.dataclass
class Updates:
    """The `earlier` steps, what has been given since, and as `latest` the part of that which worked."""

    earlier: list[Step] = dataclasses.field(default_factory=list)
    outcomes: Request | None = None
    far_dates: bool = False
    latest: Step = dataclasses.field(default_factory=Step)


@dataclasses.dataclass(repr=False)
class Visitor:
    store: Store = dataclasses.field(default_factory=lambda: BoundedStore(sharing=SHARED))
    # The sidebar sets these two on every run, before any page.
    dataset: Dataset = dataclasses.field(init=False)
    study: Study = dataclasses.field(init=False)
    # Their own data, the request behind it, and a later one that failed.
    uploaded: Dataset | None = None
    succeeded: Attempt | None = None
    failed: Attempt | None = None
    # By uploader: the files that it has handed over, and why the last was refused.
    uploads: dict[str, int] = dataclasses.field(default_factory=dict)
    refusals: dict[str, str] = dataclasses.field(default_factory=dict)
    # By the data's origin: its units, and every output that it has had.
    units: dict[Hashable, Units] = dataclasses.field(default_factory=dict)
    outputs: dict[Hashable, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    origin: Hashable = None
    # By control: the default that it started from.
    defaults: dict[str, object] = dataclasses.field(default_factory=dict)
    # Whether this is their first page.
    is_new: bool = True
    # The settings at which Explore's live part was last drawn.
    live: object = None
    # What was last tuned, which is () for nothing and None before the first run.
    tuned_on: Hashable = None
    # Makes the saved explorer of what that part shows.
    page: Callable[[], str] = dataclasses.field(init=False)
    # The link's parameters that no control has answered yet, and what went wrong with the others.
    asked: dict[str, list[str]] | None = None
    complaints: list[str] = dataclasses.field(default_factory=list)
    upload_lost: bool = False
    # Controls that were set before they were drawn, and so are not in the link yet.
    presets: set[str] = dataclasses.field(default_factory=set)
    compared_for: float | None = None
    # On the Diagnose page: what Groups last grouped by, in how many bins, and what Mondrian last took up.
    grouping: tuple[str, int] | None = None
    conditioned: tuple[str, int] | None = None
    # On the Export page: a calibration with its file's name, the latest request for new cases, the last
    # one that worked, and the data last shown.
    calibration: tuple[str, Predictor] | None = None
    new_cases: Request | None = None
    good_cases: Request | None = None
    exported: str = ""
    # What has been done there to an online state, and whether sets were asked for from fewer members.
    updates: Updates = dataclasses.field(default_factory=Updates)
    any_members: bool = False


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = Visitor()
    found: Visitor = st.session_state["visitor"]
    return found


def remembered(function: Callable[..., _Value], *arguments: Any) -> _Value:
    """`function(*arguments)` from the visitor's cache: for files, labels and what the browser is sent."""
    return cached_call(visitor().store, function, *arguments)


@contextmanager
def provisional() -> Iterator[None]:
    """A new visitor, whose results are shared with nobody and forgotten afterwards."""
    results = dict[Key, Any]()
    me = st.session_state["visitor"] = Visitor(results)
    try:
        yield
    finally:
        results.clear()
        me.store, me.live = BoundedStore(sharing=SHARED), None
