"""Risk control: the smallest threshold whose mean loss can be certified to meet a target."""

import dataclasses
import math
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.guarantee import Basis, Guarantee
from cp4gen.calibrate.procedure import refuse_if_seen
from cp4gen.calibrate.ranks import cases_needed
from cp4gen.calibrate.risk_bounds import BOUNDS, hoeffding_bentkus, least_rejected, wsr_test
from cp4gen.calibrate.risk_predictor import PROCEDURES, RiskPredictor, certified
from cp4gen.core.arrays import Bools, Floats, Ints, as_floats, as_share, frozen
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.schema import Schema
from cp4gen.core.sets import Method
from cp4gen.core.splitting import clusters_of, numbered, splitting_of

# Our names for the family-wise corrections, and MAPIE's.
_FWER = {"bonferroni": "bonferroni", "holm": "bonferroni_holm", "fixed_sequence": "fixed_sequence"}


def control_risk(
    losses: ArrayLike,
    thresholds: ArrayLike,
    target_risk: float,
    procedure: str,
    delta: float = 0.1,
    bound: str = "wsr",
    fwer: str = "holm",
    *,
    counted: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> "RiskControl":
    """Certify the thresholds whose mean loss on new cases is at most a target.

    Parameters
    ----------
    losses : array of shape (n, len(thresholds))
        The calibration cases' losses, from 0 to 1, as `set_losses` gives them.
    thresholds : array
        The candidates, in ascending order.
    target_risk : float
        The most that the mean loss should be.
    procedure : {"crc", "rcps", "ltt"}
        "crc" keeps the target on average over calibrations, and the others in 1 − delta of them. Only "ltt"
        takes a loss that can rise with the threshold. Where "crc" certifies none, its threshold is inf:
        the whole space, whose loss is 0. Its average holds only with that.
    delta : float
        For "rcps" and "ltt": the share of calibrations that may break the target.
    bound : {"wsr", "hoeffding", "bernstein"}
        For "rcps". "wsr" reads the rows in turn, so they are shuffled for it, always in the same way.
    fwer : {"holm", "bonferroni", "fixed_sequence"}
        For "ltt". The fixed sequence starts at the largest threshold.
    counted : array of bool, shaped like `losses`, optional
        Marks the losses that count, for a rate such as precision, whose cases differ from one threshold to
        the next. Only "ltt" can control that.
    groups : array of shape (n,), optional
        Cases that share their luck, such as one date's stations. Each group counts once, by its mean loss.

    Examples
    --------
    >>> scores = thresholds = np.arange(1, 20)
    >>> control_risk(scores[:, None] > thresholds, thresholds, 0.1, "crc").threshold
    18.0
    """
    _check_choice("procedure", procedure, PROCEDURES)
    _check_choice("bound", bound, BOUNDS)
    _check_choice("fwer", fwer, _FWER)
    table, grid = as_floats(losses, "losses"), as_grid(thresholds)
    if table.ndim != 2 or table.shape[1] != len(grid):
        raise InputError(
            f"The losses have shape {table.shape}. Give a row for each case and a column for each of "
            f"the {len(grid)} thresholds."
        )
    mask = np.ones(table.shape, dtype=bool) if counted is None else np.array(counted, dtype=bool)
    if mask.shape != table.shape:
        raise InputError(f"counted has shape {mask.shape}. Give it the losses' shape, {table.shape}.")
    table = np.where(mask, table, 0)
    if table.size and not 0 <= table.min() <= table.max() <= 1:
        case, column = np.argwhere(~((table >= 0) & (table <= 1)))[0]
        raise InputError(
            f"Case {case + 1} has the loss {table[case, column]:g}. Losses must lie from "
            "0 to 1: cap them, and divide by the cap."
        )
    if procedure != "ltt":
        _check_monotone(table, mask, grid, procedure)
    settings = as_share(target_risk, "target_risk"), procedure, as_share(delta, "delta"), bound, fwer
    if groups is not None and np.shape(groups) != (len(table),):
        raise InputError(f"Give one group for each of the {len(table)} cases.")
    numbers = None if groups is None else numbered(groups)
    return RiskControl(frozen(table), frozen(mask), grid, *settings, numbers)


@dataclasses.dataclass(frozen=True, eq=False)
class RiskControl:
    """What `control_risk` found for n cases and T thresholds, with the arguments that it was given.

    The `losses` (n, T) are 0 where they are not `counted`.

    Examples
    --------
    >>> control = control_risk(np.arange(1, 20)[:, None] > [10, 18], [10, 18], 0.1, "crc")
    >>> control.upper, control.certified, control.threshold
    (array([0.5, 0.1]), array([False,  True]), 18.0)
    """

    losses: Floats = dataclasses.field(repr=False)
    counted: Bools = dataclasses.field(repr=False)
    thresholds: Floats = dataclasses.field(repr=False)
    target_risk: float
    procedure: str
    delta: float
    bound: str
    fwer: str
    groups: Ints | None = dataclasses.field(default=None, repr=False)

    @cached_property
    def counts(self) -> Floats:
        """(T,): the number of cases, or of groups, behind each threshold's risk."""
        return np.asarray((~np.isnan(self._draws)).sum(axis=0, dtype=float))

    @property
    def threshold(self) -> float | None:
        """The smallest certified threshold, or else None, or inf for CRC.

        `advice` then says what would help.
        """
        if self.certified.any():
            return float(self.thresholds[self.certified][0])
        return math.inf if self.procedure == "crc" else None

    @property
    def risk(self) -> Floats:
        """(T,): the mean calibration loss at each threshold; NaN where no case counts."""
        return np.asarray(self._totals / np.where(self.counts > 0, self.counts, np.nan))

    @cached_property
    def certified(self) -> Bools:
        """(T,): whether each threshold carries the guarantee."""
        n, size = self._draws.shape
        if not n:
            return np.zeros(size, dtype=bool)
        if self.procedure == "ltt":
            from mapie.risk_control import control_fwer

            p_values = hoeffding_bentkus(self._totals, self.counts, self.target_risk)
            # MAPIE's fixed sequence starts at the first p-value, and ours at the largest threshold.
            kept = control_fwer(p_values[::-1], self.delta, _FWER[self.fwer])
            return frozen(np.isin(np.arange(size), size - 1 - kept))
        if self.procedure == "crc":
            passed = self._totals + 1 <= float(Fraction(str(self.target_risk)) * (n + 1))
        elif self.bound == "wsr":
            passed = wsr_test(self._shuffled, self.delta)(np.full(size, self.target_risk))
        else:
            passed = self.upper < self.target_risk
        return frozen(np.logical_and.accumulate(passed[::-1])[::-1])

    @cached_property
    def upper(self) -> Floats:
        """(T,): what the procedure holds against the target at each threshold: the risk plus its margin."""
        n, size = self._draws.shape
        if self.procedure == "crc" or not n:
            return frozen(np.asarray((self._totals + 1) / (n + 1)))
        if self.procedure == "rcps":
            return frozen(np.minimum(BOUNDS[self.bound](self._shuffled, self.delta), 1))
        shared = {"bonferroni": size, "holm": max(size - self.certified.sum(), 1), "fixed_sequence": 1}
        level = self.delta / shared[self.fwer]
        return frozen(
            least_rejected(lambda r: hoeffding_bentkus(self._totals, self.counts, r) <= level, size)
        )

    @property
    def table(self) -> pd.DataFrame:
        """A row for each `threshold`: its `cases`, `risk`, `upper` and whether it is `certified`."""
        columns = {"threshold": self.thresholds, "cases": self.counts.astype(int), "risk": self.risk}
        return pd.DataFrame(columns | {"upper": self.upper, "certified": self.certified})

    @property
    def guarantee(self) -> Guarantee | None:
        """What is guaranteed at `threshold`, or None where none is certified."""
        if self.threshold is None:
            return None
        claim = f"mean loss of new cases is at most {self.target_risk:g}"
        return certified(self._basis(Basis()), claim, self.procedure, self.delta, len(self.losses))

    def _basis(self, declared: Basis) -> Basis:
        """What the cases `declared`, with the groups that were counted here."""
        if self.groups is None or (declared.time and not declared.groups):
            return declared
        return attrs.evolve(declared, groups=declared.groups or "cases", counted_groups=len(self._draws))

    @property
    def advice(self) -> str:
        """Why no threshold is certified and what would help, or "" where one is."""
        if self.certified.any():
            return ""
        start, target = "No threshold can be certified", self.target_risk
        if not self.counts.any():
            return f"{start}: no calibration case counts towards this risk. Add cases that do."
        best = int(np.nanargmin(self.risk))
        if self.risk[best] >= target and len(self._draws) >= cases_needed(target):
            return (
                f"{start}: the risk on the calibration cases never falls below {self.risk[best]:.3g}, and "
                f"the target is {target:g}. Ask for less, improve the forecasts, or try larger thresholds."
            )
        if self.procedure == "ltt" and self.fwer == "fixed_sequence" and self.upper.min() < target:
            return f"{start}: the fixed sequence stops at the largest threshold, which fails. Use Holm."
        remedy = "Add calibration cases, ask for less, or accept a larger δ."
        if self.procedure == "crc":
            remedy = f"Ask for less, or add cases: CRC needs {cases_needed(target)} even with no loss at all."
        return (
            f"{start}: the calibration {'cases' if self.groups is None else 'groups'} are too few to show "
            f"a risk below {target:g}. The least that they show is {self.upper.min():.3g}. {remedy}"
        )

    def predictor(self, method: Method, calibration: Forecasts, loss: str = "loss") -> RiskPredictor:
        """The method, whose losses these were on those cases, at the certified threshold.

        Groups that the cases declare count once each, which can raise it. The guarantee calls the loss
        `loss`. Without a threshold, it raises `InputError` with the `advice`.
        """
        if not isinstance(calibration, Forecasts) or len(calibration) != len(self.losses):
            raise InputError(f"Give the Forecasts of the {len(self.losses)} cases that the losses came from.")
        refuse_if_seen(method, calibration)
        groups = clusters_of(calibration, splitting_of(calibration)) if self.groups is None else self.groups
        control = self if groups is self.groups else dataclasses.replace(self, groups=groups)
        if control.threshold is None:
            raise InputError(control.advice)
        settings = control.threshold, loss, self.target_risk, self.procedure, self.delta, len(calibration)
        return RiskPredictor(
            method, Schema.of(calibration), *settings, basis=control._basis(Basis.of(calibration))
        )

    @cached_property
    def _shuffled(self) -> Floats:
        """The bettor stops at its first success, so in a sorted file it would see only the easy cases."""
        return np.asarray(self._draws[np.random.default_rng(0).permutation(len(self._draws))])

    @cached_property
    def _totals(self) -> Floats:
        return np.asarray(np.nansum(self._draws, axis=0))

    @cached_property
    def _draws(self) -> Floats:
        """The independent losses: each case's, or each group's mean. NaN where none counts."""
        losses = np.where(self.counted, self.losses, np.nan)
        return losses if self.groups is None else pd.DataFrame(losses).groupby(self.groups).mean().to_numpy()


def as_grid(thresholds: ArrayLike) -> Floats:
    """Candidate thresholds, as a copy of our own."""
    grid = as_floats(thresholds, "thresholds")
    if grid.ndim != 1 or not grid.size or np.isnan(grid).any() or (grid[1:] < grid[:-1]).any():
        raise InputError("Give the thresholds as a list of numbers in ascending order, with no NaN.")
    return frozen(grid.copy())


def _check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def _check_monotone(losses: Floats, counted: Bools, thresholds: Floats, procedure: str) -> None:
    remedy = 'Use procedure="ltt", which takes any loss.'
    if not counted.all():
        raise InputError(f"{procedure.upper()} needs every case to count at every threshold. {remedy}")
    rising = losses[:, 1:] > losses[:, :-1] + 1e-12
    if rising.any():
        case, column = np.argwhere(rising)[0]
        raise InputError(
            f"{procedure.upper()} needs a monotone loss, one that never rises with the threshold, but that "
            f"of case {case + 1} rises after {thresholds[column]:g}. {remedy}"
        )
