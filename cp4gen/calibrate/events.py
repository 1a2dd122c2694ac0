"""Warnings as multi-label classification: each output above its level is an event."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.calibrate.guarantee import Basis, Guarantee, percent
from cp4gen.calibrate.risk import RiskControl, control_risk
from cp4gen.calibrate.risk_predictor import certified
from cp4gen.core.arrays import Bools, Floats, as_count, as_floats, as_share, complete_members
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts, outcomes_of, output_index
from cp4gen.core.schema import Schema
from cp4gen.core.splitting import clusters_of, splitting_of

RATES = {
    "recall": "share of events that are warned of, over cases with an event",
    "precision": "share of warnings that come true, over cases with a warning",
}
_MOST_CUTOFFS = 50


def member_shares(data: Forecasts, levels: ArrayLike) -> Floats:
    """(n, d): the share of each case's members above each output's level."""
    heights, complete = _as_levels(levels, len(data.outputs)), complete_members(data.ensembles)[:, :, None]
    return np.asarray(((data.ensembles > heights) & complete).sum(axis=1) / complete.sum(axis=1))


def exceedances(data: Forecasts, levels: ArrayLike) -> tuple[Floats, Bools]:
    """(n, d) each: the members' shares, and whether the outcome was above the level."""
    return member_shares(data, levels), outcomes_of(data) > _as_levels(levels, len(data.outputs))


def control_warnings(
    calibration: Forecasts,
    levels: ArrayLike,
    rate: str,
    target: float,
    procedure: str | None = None,
    *,
    output: str | None = None,
    **settings: Any,
) -> "WarningRule":
    """Choose the share of members at which to warn, so that recall or precision is at least `target`.

    Parameters
    ----------
    calibration : Forecasts
        Every case needs an outcome.
    levels : number or array of shape (d,)
        One for all outputs, or one for each. An outcome above its level is an event.
    rate : {"recall", "precision"}
        The share of events that are warned of, over cases with an event; or the share of warnings that come
        true, over cases with a warning.
    target : float
        The least that the rate should be.
    procedure : {"rcps", "crc", "ltt"}, optional
        Recall takes any, and "rcps" by default. Precision takes only "ltt".
    output : str, optional
        Make the guarantee for this output alone. By default it is for all together, and one output's rate can
        be far lower.
    **settings
        `delta`, `bound`, `fwer` and `groups`, as for `control_risk`. The groups default to the data's own.

    Examples
    --------
    >>> from cp4gen import generate
    >>> calibration, test = generate("moons").split(0.5, 0.5)
    >>> rule = control_warnings(calibration, levels=0, rate="recall", target=0.8)
    >>> bool(rule.predict(test)[test.observations > 0].mean() >= 0.8)
    True
    """
    if rate not in RATES:
        raise InputError(f"The rate must be 'recall' or 'precision', not {rate!r}.")
    procedure = procedure or ("rcps" if rate == "recall" else "ltt")
    if rate == "precision" and procedure != "ltt":
        raise InputError('Precision is not monotone in the cutoff, so it needs procedure="ltt".')
    steps = min(calibration.ensembles.shape[1], _MOST_CUTOFFS)
    # Risk control wants the safe end last: warning always for recall, and seldom for precision.
    cutoffs = (np.arange(steps, -1, -1) if rate == "recall" else np.arange(1, steps + 1)) / steps
    risk = round(1 - as_share(target, "The target"), 12)
    losses, counted = _losses(*_exceedances(calibration, levels, output), cutoffs, rate)
    cases = counted.any(axis=1)
    groups = settings.pop("groups", clusters_of(calibration, splitting_of(calibration)))
    settings |= {"counted": counted[cases], "groups": None if groups is None else np.asarray(groups)[cases]}
    control = control_risk(losses[cases], np.arange(len(cutoffs)), risk, procedure, **settings)
    schema = Schema.of(calibration)
    return WarningRule(
        rate, _as_levels(levels, schema.dimensions), cutoffs, control, schema, output, Basis.of(calibration)
    )


@dataclasses.dataclass(frozen=True, eq=False)
class WarningRule:
    """Warn of an output where the share of members above its level is `cutoff` or more.

    `control_warnings` returns one, with the `rate`, `levels` (d,) and `output` that it was given. `cutoffs`
    are the candidates. The thresholds of its `control` are positions among them, and the risk is 1 − the
    rate. New cases are matched to the `schema`, as by a `Predictor`.

    Examples
    --------
    >>> from cp4gen import generate
    >>> rule = control_warnings(generate("moons"), levels=0, rate="recall", target=0.8)
    >>> rule.predict(Forecasts([[1, 2, 3], [-1, -2, -3]]))
    array([[ True],
           [False]])
    """

    rate: str
    levels: Floats
    cutoffs: Floats = dataclasses.field(repr=False)
    control: RiskControl
    schema: Schema
    output: str | None = None
    _declared: Basis = dataclasses.field(default=Basis(), repr=False)

    @property
    def cutoff(self) -> float | None:
        """The share of members at which to warn, or None where none can be certified."""
        place = self.control.threshold  # past the last cutoff, CRC warns always
        return None if place is None else float(self.cutoffs[int(min(place, len(self.cutoffs) - 1))])

    @property
    def advice(self) -> str:
        """Why no cutoff is certified and what would help, or "" where one is."""
        if self.cutoff is not None:
            return ""
        start, control = "No cutoff can be certified", self.control
        kind = "an event" if self.rate == "recall" else "a warning"
        if not control.counts.any():
            return f"{start}: no calibration case has {kind}. Lower the level."
        best = int(np.nanargmin(control.risk))
        if control.risk[best] >= control.target_risk:
            remedy = "Ask for less, lower the level, or improve the forecasts."
            return f"{start}: the calibration's {self.rate} is {1 - control.risk[best]:.1%} at best. {remedy}"
        best = int(control.upper.argmin())
        if control.upper[best] < control.target_risk and control.fwer == "fixed_sequence":
            return (
                f"{start}: the fixed sequence stops at its first cutoff, which has too few cases. Use Holm."
            )
        shown = np.floor(100 * (1 - control.upper[best]))
        return (
            f"{start}: there are too few calibration cases with {kind}. They show a {self.rate} of "
            f"{shown:.0f}% at most. Ask for less, add cases or lower the level."
        )

    @property
    def guarantee(self) -> Guarantee | None:
        """What is guaranteed of the rate, or None where no cutoff is certified."""
        control = self.control
        if control.guarantee is None:
            return None
        which = "" if self.levels.size == 1 else f" for {self.output or 'all outputs together'}"
        least = percent(1 - control.target_risk)
        claim = f"{self.rate}{which} (the mean {RATES[self.rate]}) is at least {least}"
        return certified(
            control._basis(self._declared), claim, control.procedure, control.delta, len(control.losses)
        )

    def predict(self, data: Forecasts) -> Bools:
        """(n, d): new cases' warnings, for the calibration's outputs or the rule's one `output`.

        Without a certified cutoff, it raises `InputError` with the `advice`.
        """
        if self.cutoff is None:
            raise InputError(self.advice)
        data = self.schema.align(data)
        return member_shares(data, self.levels)[:, _columns(data, self.output)] >= self.cutoff

    def rates(self, data: Forecasts, output: str | None = None) -> pd.DataFrame:
        """At each `cutoff`: the `recall`, `precision` and share `warned` of, in all outputs or in one."""
        shares, events = _exceedances(self.schema.align(data), self.levels, output or self.output)
        table = {"cutoff": self.cutoffs, "warned": (shares[:, :, None] >= self.cutoffs).mean(axis=(0, 1))}
        for rate in RATES:
            losses, counted = _losses(shares, events, self.cutoffs, rate)
            table[rate] = 1 - losses.sum(axis=0) / np.where(counted.any(axis=0), counted.sum(axis=0), np.nan)
        return pd.DataFrame(table)

    def breach_rates(self, data: Forecasts, cases: int, repeats: int = 200, seed: int = 0) -> pd.DataFrame:
        """How often the target is broken by this procedure, and by the cutoff that just meets it.

        `data`, all with outcomes, stands for the whole population. Each repeat draws so many calibration
        `cases` from it, and picks a cutoff both ways. The rows are "naive" and the procedure. The columns are
        the shares of repeats that `found` a cutoff and that `broke` the target, and the `mean` true rate of
        those found.
        """
        control, random = self.control, np.random.default_rng(seed)
        shares, events = _exceedances(self.schema.align(data), self.levels, self.output)
        losses, counted = _losses(shares, events, self.cutoffs, self.rate)
        draws = cases
        if control.groups is not None and (groups := clusters_of(data, splitting_of(data))) is not None:
            means = pd.DataFrame(np.where(counted, losses, np.nan)).groupby(groups).mean()
            losses, counted = means.fillna(0).to_numpy(), means.notna().to_numpy()
            draws = round(cases * len(means) / len(data))
        truth = losses.sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
        risks = np.full((as_count(repeats, "The number of repeats"), 2), np.nan)
        for row in risks:
            drawn = random.integers(len(losses), size=draws)
            drawn = drawn[counted[drawn].any(axis=1)]
            trial = dataclasses.replace(control, losses=losses[drawn], counted=counted[drawn], groups=None)
            for way, passed in enumerate((trial.risk <= control.target_risk, trial.certified)):
                row[way] = truth[passed][0] if passed.any() else np.nan
        table = pd.DataFrame(risks, columns=["naive", control.procedure])
        broke = (table > control.target_risk + 1e-12).mean()
        return pd.DataFrame({"found": table.notna().mean(), "broke": broke, "mean": 1 - table.mean()})


def _columns(data: Forecasts, output: str | None) -> slice | list[int]:
    return slice(None) if output is None else [output_index(data, output)]


def _exceedances(data: Forecasts, levels: ArrayLike, output: str | None) -> tuple[Floats, Bools]:
    columns, (shares, events) = _columns(data, output), exceedances(data, levels)
    return shares[:, columns], events[:, columns]


def _losses(shares: Floats, events: Bools, cutoffs: Floats, rate: str) -> tuple[Floats, Bools]:
    """1 − the rate for each case and cutoff, and whether the case counts there.

    A case with nothing to get right must not count as a success: that would certify far too much.
    """
    warned, happened = shares[:, :, None] >= cutoffs, events[:, :, None]
    among = np.broadcast_to(happened, warned.shape) if rate == "recall" else warned
    sizes = among.sum(axis=1)
    losses = (among & (warned != happened)).sum(axis=1) / np.maximum(sizes, 1)
    return losses, sizes > 0


def _as_levels(levels: ArrayLike, d: int) -> Floats:
    heights = as_floats(levels, "levels")
    if heights.shape not in ((), (d,)) or np.isnan(heights).any():
        raise InputError(f"Give one level, or one for each of the {d} outputs, and no NaN.")
    return np.full(d, heights)
