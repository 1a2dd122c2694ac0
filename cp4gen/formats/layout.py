"""What a user can say about a file, and what a layout hands back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from cp4gen._arrays import Floats
from cp4gen.errors import InputError

Names = str | Sequence[str]
LAYOUTS = "wide", "long", "transposed"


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

    def __post_init__(self) -> None:
        for keyword, choices in ("layout", LAYOUTS), ("decimal", (".", ",")):
            if (value := getattr(self, keyword)) not in (None, *choices):
                raise InputError(
                    f"`{keyword}` must be one of {', '.join(map(repr, choices))}, not {value!r}."
                )


@dataclass
class Cases:
    """A layout's result: (n, M, d) and (n, d) with NaN for gaps, other columns, and the layout it used."""

    ensembles: Floats
    observations: Floats | None
    outputs: list[str]
    layout: Layout
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)


class AmbiguousError(InputError):
    """A file that can be read in more than one way. `keyword` is the one of `read` that settles it."""

    def __init__(self, message: str, keyword: str = "") -> None:
        super().__init__(message)
        self.keyword = keyword


def listed(names: Names | Mapping[str, object] | None) -> list[str]:
    """One name or several, as a list."""
    if names is None:
        return []
    return (
        [str(name) for name in names]
        if isinstance(names, Iterable) and not isinstance(names, str)
        else [str(names)]
    )


def find(name: str, among: Iterable[str], what: str = "column") -> str:
    """A name as the file spells it, whatever its letter case."""
    known = list(among)
    same = (
        [name] if name in known else [other for other in known if other.casefold() == name.strip().casefold()]
    )
    if len(same) != 1:
        raise InputError(f"There is no {what} named {name}. Choose from: {some(known, 12) or 'none'}.")
    return same[0]


def kept_outputs(names: Sequence[str], layout: Layout) -> list[int]:
    """The positions of the outputs that `outputs` asks for."""
    return [names.index(find(name, names, "output")) for name in listed(layout.outputs) or names]


def one_each(outcomes: Sequence[str], outputs: Sequence[str]) -> None:
    if outcomes and len(outcomes) != len(outputs):
        raise InputError(
            f"`outcome` names {some(outcomes)}, but the outputs are {some(outputs)}. Name one for each."
        )


def some(names: Iterable[object], most: int = 6) -> str:
    """The first few names, for a message."""
    shown = [text if len(text := str(name)) <= 60 else text[:59] + "…" for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
