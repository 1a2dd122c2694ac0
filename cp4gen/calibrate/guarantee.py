"""What a calibration guarantees. Its procedure makes a claim, and its `Basis` says whether that holds."""

import dataclasses

import attrs

from cp4gen.core.forecasts import Forecasts
from cp4gen.core.saving import saved_as
from cp4gen.core.splitting import splitting_of
from cp4gen.core.words import counted


@dataclasses.dataclass(frozen=True)
class Guarantee:
    """What is guaranteed, from how many calibration cases, and assuming what: a predictor's `guarantee`.

    The `promise` is the claim itself, as a sentence. The `assumption` says what must hold of the calibration
    `cases` and of new ones, and is "" where nothing is guaranteed. Printed, it says all three.

    Examples
    --------
    >>> from cp4gen import PCP, SplitConformal, generate
    >>> guarantee = SplitConformal(PCP()).conformalize(generate("moons", cases=50)).guarantee
    >>> guarantee.cases, guarantee.promise.split(",")[0]
    (50, "A new case's outcome is in its set with probability at least 90%")
    """

    promise: str
    cases: int
    assumption: str = "new cases are exchangeable with them, and no setting was chosen by looking at them"

    def __str__(self) -> str:
        if not self.assumption:
            return f"{self.promise} It was calibrated on {counted(self.cases, 'case')}."
        return (
            f"{self.promise} This rests on {counted(self.cases, 'calibration case')}, and holds if "
            f"{self.assumption}."
        )


@saved_as("basis")
@attrs.frozen(kw_only=True)
class Basis:
    """How a calibration was made."""

    # The columns that date and that group its cases, and how many groups each counted once; 0 if none did.
    time: str | None = None
    groups: str | None = None
    counted_groups: int = 0
    # How many other cases a study fixed the method on. Nothing is known of a method that the caller made.
    tuned_on: int | None = None
    # Whether a setting was picked from the charts, so that the test cases calibrate.
    by_eye: bool = False
    # Whether the cases are weighted for a covariate shift: True, or the column that holds the weights.
    weights: str | bool = False
    # Whether the user has asked for sets from any number of members.
    any_members: bool = False

    @classmethod
    def of(cls, cases: Forecasts) -> "Basis":
        """What the cases themselves declare."""
        found = splitting_of(cases, gap=0)
        return cls(time=found.order if isinstance(found.order, str) else None, groups=found.groups)

    def guarantee(self, claim: str, target: str, cases: int, independent: bool = False) -> Guarantee:
        """The `claim`, where this basis bears it out, and otherwise only its `target`."""
        if why := self.flaw:
            return Guarantee(f"The target is {target}, but that is not guaranteed: {why}.", cases, "")
        like = "independent draws from one distribution with" if independent else "exchangeable with"
        holds = f"new cases are {like} them"
        if self.counted_groups:
            holds = (
                f"new groups of {self.groups} are {like} their {self.counted_groups:,}, which count once each"
            )
        if self.weights:
            holds = "the weights are how much likelier each case's inputs are among new cases than among them"
        if self.by_eye:
            made = ". Settings were picked by eye, so these are the test cases, whose outcomes set no size"
        elif self.tuned_on is None:
            made = ", and no setting was chosen by looking at them"
        else:
            made = (
                f". The method was fixed on {counted(self.tuned_on, 'other case')}" if self.tuned_on else ""
            )
        return Guarantee(claim, cases, holds + made)

    @property
    def flaw(self) -> str:
        """Why nothing can be guaranteed of new cases, or ""."""
        if self.any_members:
            return "these ensembles may have another number of members than the calibration's"
        if self.groups and not self.counted_groups:
            return f"the cases of one {self.groups} are alike, and were counted as if they were independent"
        if self.time and not self.groups:
            return "the cases are dated, and a static threshold does not follow errors that drift"
        return ""


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"
