"""The data that a calibration was made for, to which new cases are matched."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, instance_of
from numpy.typing import ArrayLike

from cp4gen.core.arrays import as_floats, complete_members, member_counts
from cp4gen.core.axes import by_name
from cp4gen.core.codes import cleared, noted
from cp4gen.core.errors import InputError, question
from cp4gen.core.forecasts import Forecasts, has_outcome
from cp4gen.core.saving import saved_as
from cp4gen.core.words import counted


@saved_as("schema")
@attrs.frozen
class Schema:
    """What a predictor was calibrated on. `outputs` is None after bare arrays.

    `members` is the fewest and the most members of a case, where known, and `reading` is the data's
    `reading` as JSON.
    """

    dimensions: int = attrs.field(validator=[instance_of(int), ge(1)])
    outputs: tuple[str, ...] | None = None
    members: tuple[int, int] | None = None
    reading: str = ""

    def __attrs_post_init__(self) -> None:
        named = self.outputs is None or [type(name) for name in self.outputs] == [str] * self.dimensions
        counts = self.members is None or [type(count) for count in self.members] == [int, int]
        if not (named and counts and isinstance(self.told.get("missing", []), list)):
            raise InputError("the outputs and members are not described")

    @classmethod
    def of(cls, data: Forecasts, named: bool = True) -> "Schema":
        known = has_outcome(data)
        counts = member_counts(data.ensembles)[known if known.any() else slice(None)]
        reading = json.dumps(data.reading, default=str) if data.reading else ""
        return cls(len(data.outputs), data.outputs if named else None, _range(counts), reading)

    @property
    def told(self) -> dict[str, Any]:
        """The keywords that the calibration's file was read with."""
        return dict(json.loads(self.reading or "{}"))

    @property
    def is_named(self) -> bool:
        """Whether the outputs have names of their own. y1 and y2 are only positions."""
        return self.outputs not in (None, ("y",), tuple(f"y{j + 1}" for j in range(self.dimensions)))

    def align(self, cases: Forecasts | ArrayLike) -> Forecasts:
        """The cases with the calibration's outputs, and without its missing-value codes."""
        data = cases if isinstance(cases, Forecasts) else as_new_cases(cases, self.dimensions, self.outputs)
        check_made_alike(told := self.told, data.reading)
        if data is not cases:  # an array's outputs are in the calibration's order
            self._check_dimensions(len(data.outputs))
            data = data._with(outputs=self.outputs)
        data, codes = self.in_own_outputs(data), told.get("codes")
        parts = {"ensembles": data.ensembles, "observations": data.observations} if codes else {}
        changes = {
            name: np.where(coded, np.nan, part)
            for name, part in parts.items()
            if part is not None and (coded := np.isin(part, codes or ())).any()
        }
        data = data._with(**changes) if changes else data
        return data if isinstance(cases, Forecasts) else _without_codes(data, told.get("not_missing", ()))

    def in_own_outputs(self, data: Forecasts) -> Forecasts:
        """The calibration's outputs are taken by name, and in its order."""
        order = self.check_outputs(data.outputs)
        if self.outputs is None or data.outputs == self.outputs:
            return data
        outcomes = None if data.observations is None else data.observations[:, order]
        return data._with(ensembles=data.ensembles[:, :, order], observations=outcomes, outputs=self.outputs)

    def check_outputs(self, outputs: Sequence[str]) -> list[int]:
        """Where the calibration's outputs are among these."""
        if not self.is_named or len(outputs) < self.dimensions:
            self._check_dimensions(len(outputs))
        wanted = self.outputs or outputs
        # Names that differ only in letter case are the same output, unless case tells two apart.
        clear = all(len({name.casefold() for name in names}) == len(names) for names in (wanted, outputs))
        key = str.casefold if clear else str
        places = {key(name): place for place, name in enumerate(outputs)}
        if not set(map(key, wanted)) <= set(places):
            raise InputError(
                f"The calibration is for the outputs {', '.join(wanted)}, but the data has "
                f"{', '.join(outputs)}. Use data with the same outputs, or calibrate again."
            )
        return [places[key(name)] for name in wanted]

    def with_own_members(self, data: Forecasts) -> Forecasts:
        """Scores depend on the number of members. A few cases that lack a member or two are let pass."""
        if self.members is None or not len(data):
            return data
        counts, (fewest, most) = member_counts(data.ensembles), self.members
        if (short := counts < fewest).mean() > 0.5 or counts.min() < 0.75 * fewest:
            which = "These cases have" if short.all() else f"Of these cases, {short.sum():,} have"
            raise question(
                f"{which} {_members(_range(counts[short]))}, but the calibration's had "
                f"{_members(self.members)}, "
                "so their sets would miss too often.",
                "Calibrate on ensembles of their size, or ask for sets without a guarantee",
                "any_members",
            )
        if counts.max() <= most:
            return data
        # A fixed shuffle, since a file's members may be sorted.
        members = data.ensembles[:, np.random.default_rng(0).permutation(data.ensembles.shape[1])]
        kept = np.argsort(~complete_members(members), axis=1, kind="stable")[:, :most, None]
        return data._with(ensembles=np.take_along_axis(members, kept, axis=1))

    def _check_dimensions(self, d: int) -> None:
        if d != self.dimensions:
            names = "" if self.outputs is None else f" ({', '.join(self.outputs)})"
            raise InputError(
                f"The calibration is for {counted(self.dimensions, 'output')}{names}, but the data has {d}. "
                "Use data with the same outputs, or calibrate again."
            )


def as_new_cases(cases: Any, dimensions: int, outputs: Sequence[str] | None) -> Forecasts:
    """An array, with its outputs in the calibration's order. (M, d) is one case, where d is 2 or more."""
    if hasattr(cases, "dims") and cases.ndim == 3:  # xarray's, whose outputs may have names
        data = Forecasts(cases, reading={})
        named = outputs is not None and set(data.outputs) == set(outputs)
        cases = data.ensembles[:, :, [*map(data.outputs.index, outputs or ())] if named else slice(None)]
    elif dimensions > 1:
        values = as_floats(by_name(cases, outputs), "ensembles")
        cases = values[None] if values.shape[1:] == (dimensions,) else values
    return Forecasts(cases, reading={}, copy=False)  # the calibration's codes come first


def check_made_alike(calibrated: Mapping[str, Any], reading: Mapping[str, Any]) -> None:
    """Refuse members that were made in another way than the calibration's, as the two `reading`s show."""
    ours, theirs = (each.get("forest", {}).get("fingerprint") for each in (calibrated, reading))
    if ours and theirs and ours != theirs:
        raise InputError(
            "These members come from another forest than the calibration's, so its guarantee does not hold "
            "for them. Make them from the first table with the same settings, or calibrate again."
        )
    ours, theirs = (each.get("quantiles") for each in (calibrated, reading))
    if ours and theirs and ours["correlation"] != theirs["correlation"]:
        raise InputError(
            "These quantiles were coupled in another way than the calibration's, so its guarantee does not "
            "hold for them. Give from_quantiles the same `errors`, or calibrate again."
        )


def _without_codes(data: Forecasts, not_missing: Sequence[float]) -> Forecasts:
    """An array may hold codes that the calibration never met."""
    ensembles, outcomes, found, said = cleared(data.ensembles, data.observations, [], not_missing)
    changes = {"notes": [*data.notes, *said], "reading": noted(data.reading, found)}
    return data._with(ensembles=ensembles, observations=outcomes, **changes) if found else data


def _range(counts: np.ndarray) -> tuple[int, int] | None:
    return (int(counts.min()), int(counts.max())) if len(counts) else None


def _members(counts: tuple[int, int] | None) -> str:
    fewest, most = counts or (0, 0)
    return counted(most, "member") if fewest == most else f"{fewest:,} to {most:,} members"
