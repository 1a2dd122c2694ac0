"""What a user can say about a file, and what a layout hands back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats, Ints
from cp4gen.core.codes import in_both_precisions
from cp4gen.core.errors import InputError, question
from cp4gen.io.files.choosing import find, some
from cp4gen.io.files.numbers import Spelling, as_numbers

Names = str | Sequence[str]
LAYOUTS = "wide", "long", "transposed", "draws", "quantiles"
NO_OUTCOME = "There is no outcome"


@dataclass(frozen=True)
class Layout:
    """The keywords of `read` that say where things are. None leaves one to be guessed."""

    layout: str | None = None
    members: Names | Mapping[str, Names] | None = None
    outcome: Names | None = None
    member_id: Names | None = None
    output_id: Names | None = None
    outputs: Names | None = None
    on: Names | Mapping[str, str] | None = None
    sheet: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    missing: Sequence[float | str] = ()
    lead: str | None = None
    axes: str | None = None
    not_missing: Sequence[float | str] = ()
    clock: str | None = None
    pairing: str | None = None
    where: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        for keyword, choices in ("layout", LAYOUTS), ("decimal", (".", ",")), ("clock", ("utc", "local")):
            if (value := getattr(self, keyword)) not in (None, *choices):
                raise InputError(
                    f"`{keyword}` must be one of {', '.join(map(repr, choices))}, not {value!r}."
                )

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Layout":
        if unknown := set(keywords) - {field.name for field in fields(cls)}:
            raise InputError(f"`{min(unknown)}` is not a keyword of read.")
        given = {name: value for name, value in keywords.items() if value is not None}
        given |= {name: dict(value) for name, value in given.items() if isinstance(value, Mapping)}
        for name in {"missing", "not_missing"} & set(given):
            given[name] = (given[name],) if np.isscalar(given[name]) else tuple(given[name])
        given |= {name: " ".join(listed(given[name])) for name in {"lead", "axes"} & set(given)}
        return cls(**given)

    @property
    def spelling(self) -> Spelling:
        return Spelling(self.sheet, self.decimal, self.missing)

    @property
    def codes(self) -> list[float]:
        """The missing-value codes that are numbers, each also as float32 stores it."""
        return in_both_precisions(as_numbers(self.missing))

    def kept(self, outputs: Sequence[str]) -> list[int]:
        """The positions of the outputs that are asked for."""
        return [outputs.index(find(name, outputs, "output")) for name in listed(self.outputs) or outputs]

    def refuse_unused(self, keywords: Sequence[str], why: str) -> None:
        """A keyword is obeyed or refused, never passed over."""
        for keyword in keywords:
            if given := listed(getattr(self, keyword)):
                raise question(f"{why}, so {some(given)} has no use.", "Clear what was given", keyword)


class Conventions(NamedTuple):
    """What a file states: its columns' roles ("start", "lead" or "valid"), leads' units, and the calendar."""

    roles: Mapping[str, str] = {}
    units: Mapping[str, str] = {}
    calendar: str = ""


class Wanted(NamedTuple):
    """The outcomes to look up in a second file: one for each row of `keys` and each of `stems`.

    `case` is each row's case, and `slot` (rows, stems) each outcome's output, or −1 to leave it out. Where
    rows differ in their output, `level` names each row's.
    """

    keys: pd.DataFrame
    stems: list[str]
    case: Ints
    slot: Ints
    level: Any = None


@dataclass
class Cases:
    """A layout's result: (n, M, d) and (n, d) with NaN for gaps, other columns, and the layout it used.

    `units` are the members', for each stem. Without `wanted`, outcomes are joined on `columns`. With
    `levels`, the members are those quantiles.
    """

    ensembles: Floats
    observations: Floats | None
    outputs: list[str]
    layout: Layout
    columns: pd.DataFrame
    units: Sequence[str] = ()
    wanted: Callable[[], Wanted] | None = None
    conventions: Conventions = field(default_factory=Conventions)
    levels: Floats | None = None

    def rows(self, keep: Ints) -> "Cases":
        outcomes = None if self.observations is None else self.observations[keep]
        return replace(
            self, ensembles=self.ensembles[keep], observations=outcomes, columns=self.columns.iloc[keep]
        )


def listed(names: Names | Mapping[str, object] | None) -> list[str]:
    """One name or several, as a list."""
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return [] if names is None else [str(name) for name in (names if several else [names])]


def slots_of(kept: list[int], outputs: Sequence[str]) -> Ints:
    """Each output's place among those that are kept, or −1."""
    return np.array([kept.index(j) if j in kept else -1 for j in range(len(outputs))])


def one_each(outcomes: Sequence[str], outputs: Sequence[str]) -> None:
    if outcomes and len(outcomes) != len(outputs):
        cause = f"The outcomes are {some(outcomes)}, but the outputs are {some(outputs)}."
        raise question(cause, "Name one outcome for each output", "outcome")


def which_outcome(
    what: str, candidates: Sequence[str], *, one: bool = True, optional: bool = True
) -> InputError:
    """`one` says that a single name settles it, and `optional` that the cases may have no outcomes."""
    choices: dict[str, Any] = {name: name for name in candidates[:8] if one}
    cause = f"It is not evident which {what}; candidates are {some(candidates) or 'none'}."
    choices |= {NO_OUTCOME: []} if optional else {}
    return question(cause, "Name it" if one else "Name them", "outcome", choices)


def from_text(keyword: str, items: Sequence[str]) -> Any:
    """A keyword's value, where left=right stands for an entry of a dict.

    >>> from_text("members", ["t=a", "t=b"]), from_text("on", ["site", "valid=date"])
    ({'t': ['a', 'b']}, {'site': 'site', 'valid': 'date'})
    """
    items = [item for item in items if item]
    if keyword in ("on", "where"):
        return {item.split("=")[0].strip(): item.split("=")[-1].strip() for item in items}
    if keyword == "members" and items and all(item.find("=") > 0 for item in items):
        pairs = [item.split("=", 1) for item in items]
        return {output: [part for other, part in pairs if other == output] for output, _ in pairs}
    return items


def as_text(keyword: str, layout: Layout) -> list[str]:
    """The other way round."""
    value = getattr(layout, keyword)
    if not isinstance(value, Mapping):
        return listed(value)
    if keyword in ("on", "where"):
        return [left if left == right else f"{left}={right}" for left, right in value.items()]
    if len(value) == 1 or all(isinstance(part, str) for part in value.values()):
        return [item for part in value.values() for item in listed(part)]
    return [f"{output}={item}" for output, part in value.items() for item in listed(part)]
