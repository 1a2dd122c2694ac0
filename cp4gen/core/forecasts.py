"""The data type: an ensemble for each case, with its outcome where that is known."""

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.core.arrays import (
    Floats,
    Index,
    Ints,
    as_ensembles,
    as_floats,
    as_outcomes,
    case_index,
    complete_members,
    frozen,
    largest_usual,
)
from cp4gen.core.axes import USUAL, Axes, as_usual, by_index
from cp4gen.core.codes import cleared, noted
from cp4gen.core.errors import CP4GenWarning, InputError, as_message
from cp4gen.core.lead import Lead, lead_in
from cp4gen.core.longitudes import beside, longitudes_in, unwrapped
from cp4gen.core.quantiles import MEMBERS, members_from, origin
from cp4gen.core.sampling import Progress, Sampler, drawn
from cp4gen.core.splitting import split_cases, splitting_of
from cp4gen.core.times import date_columns, steps_of
from cp4gen.core.words import counted

_PER_CASE = "labels", "features"


class Forecasts:
    """An ensemble for each case, with its outcome where that is known. Validated and read-only.

    pandas and xarray objects are matched to each other by their index, coordinates and names.

    Parameters
    ----------
    ensembles : array of shape (n, M, d)
        Or (n, M) for one output. A member with a NaN is left out of its case.
    observations : array of shape (n, d), optional
        Or (n,) for one output. A case whose outcome has a NaN is one to predict.
    axes : str, optional
        What each axis of `ensembles` counts, such as "member case output". A repeated word merges those
        axes, and "member output" is one case. The outcomes have the same axes, less the members'.
    outputs : sequence of str, optional
        The outputs' names. By default "y", or "y1", "y2" and so on. Longitudes are unwrapped at 180°.
    labels : DataFrame, optional
        A row for each case, which names and groups it.
    features : DataFrame or array of shape (n, p), optional
        Numbers that are known at prediction time.
    lead : Lead, optional
        How far ahead the forecasts look. By default, what the outputs' names and the columns show.
    missing, not_missing : number or list of them
        Codes that stand for no value, and real values that look like codes. An unmistakable code, such as
        -999 among temperatures, is found without these, and `notes` says so.
    notes : sequence of str
        What a reader made of a file.
    reading : dict, optional
        The keywords that the file was read with, which a calibration remembers. Its codes are then settled.
    copy : bool
        False shares the members' memory, which you must then leave as it is.

    Examples
    --------
    >>> data = Forecasts(np.zeros((10, 5)), np.zeros(10))
    >>> [len(part) for part in data.split(0.2, 0.4, 0.4)]
    [2, 4, 4]
    """

    def __init__(
        self,
        ensembles: ArrayLike,
        observations: ArrayLike | None = None,
        *,
        axes: Axes | None = None,
        outputs: Sequence[str] | None = None,
        labels: pd.DataFrame | None = None,
        features: pd.DataFrame | ArrayLike | None = None,
        lead: Lead | None = None,
        missing: Sequence[float] | float = (),
        not_missing: Sequence[float] | float = (),
        notes: Sequence[str] = (),
        reading: Mapping[str, Any] | None = None,
        copy: bool = True,
    ) -> None:
        index = ensembles.index if isinstance(ensembles, pd.DataFrame) and axes is None else None
        values, known, outputs = as_usual(ensembles, observations, axes, outputs)
        values = as_ensembles(values)
        shape = n, _, d = values.shape
        self._outputs = _output_names(outputs, d)
        known = None if known is None else as_outcomes(known, shape, allow_missing=True).copy()
        if reading is None:
            values, known, reading, said = _without_codes(values, known, missing, not_missing)
            values, notes = as_ensembles(values) if said else values, [*notes, *said]
        if longitudes_in(self._outputs):
            values = unwrapped(values, self._outputs)
            known = None if known is None else beside(known, np.nanmean(values, axis=1), self._outputs)
        self._ensembles = frozen(np.array(values, copy=copy).view())
        self._observations = None if known is None else frozen(known)
        self._labels = _per_case(by_index(labels, index, "labels"), n, "labels")
        self._features = _per_case(_feature_table(by_index(features, index, "features")), n, "features")
        self._lead = lead
        self._notes = tuple(notes)
        self._reading = dict(reading or {})

    @classmethod
    def from_quantiles(
        cls,
        values: ArrayLike,
        levels: ArrayLike,
        observations: ArrayLike | None = None,
        *,
        axes: Axes | None = None,
        members: int = MEMBERS,
        errors: ArrayLike | None = None,
        **keywords: Any,
    ) -> "Forecasts":
        """Cases from quantile forecasts. Each output's members are evenly spaced quantiles of it.

        Quantiles do not say how outputs move together, so each output's members are shuffled by a fixed
        pattern. The guarantee holds whatever the pattern; a true one gives smaller sets.

        Parameters
        ----------
        values : array of shape (n, L, d)
            Or (n, L) for one output. Quantiles that cross are sorted, and a NaN is passed over.
        levels : array of shape (L,)
            Between 0 and 1.
        observations : array of shape (n, d), optional
        axes : str, optional
            As for `Forecasts`, such as "case output quantile".
        members : int
            How many to make.
        errors : array of shape (P, d), optional
            Errors of earlier forecasts, which must not be among these cases. The pattern then has their
            rank correlation; without them the outputs are independent. Give new cases the same ones.
        **keywords
            `outputs`, `labels`, `features` and the rest, as for `Forecasts`.

        Examples
        --------
        >>> Forecasts.from_quantiles([[8, 10, 12], [1, 2, 4]], [0.1, 0.5, 0.9], [11, 3])
        Forecasts(2 cases, 30 members, outputs ['y'])
        """
        if isinstance(values, pd.DataFrame) and axes is None:
            keywords |= {name: by_index(keywords.get(name), values.index, name) for name in _PER_CASE}
        given, known, outputs = as_usual(values, observations, axes, keywords.get("outputs"))
        given = given[:, :, None] if given.ndim == 2 else given
        as_ensembles(np.where(np.isnan(given), 0, given))  # for its refusals
        known = None if known is None else as_outcomes(known, given.shape, allow_missing=True)
        codes = (keywords.pop(name, ()) for name in ("missing", "not_missing"))
        given, known, told, said = _without_codes(given, known, *codes)
        ensembles, how = members_from(given, levels, members, errors)
        reading = {**keywords.get("reading", {}), **told, "quantiles": how}
        notes = [*keywords.get("notes", ()), *said, origin(reading, given.shape[2])]
        keywords |= {"outputs": outputs, "reading": reading, "notes": notes}
        return cls(ensembles, known, axes=USUAL, **keywords)

    @classmethod
    def from_sampler(
        cls,
        sample: Sampler,
        X: Any,
        y: ArrayLike | None = None,
        members: int = 30,
        *,
        batch: int = 256,
        axes: Axes | None = None,
        progress: Progress | None = None,
        **keywords: Any,
    ) -> "Forecasts":
        """Cases from a model that draws members.

        Parameters
        ----------
        sample : callable
            `sample(X, members)` gives an array (cases, members, outputs) for some rows of `X`.
        X : array, tensor, list or frame
            A row for each case. The model must not have been trained on these.
        y : array of shape (n, d), optional
            The outcomes.
        members : int
            How many to draw for each case.
        batch : int
            The most cases in one call.
        axes : str, optional
            The axes of what `sample` gives, if they are others, such as "member case output".
        progress : callable, optional
            Gets the share that is done. By default, a run of over a second counts its cases on stderr.
        **keywords
            `outputs`, `labels`, `features` and the rest, as for `Forecasts`.

        Examples
        --------
        >>> def sample(X, members):
        ...     return np.random.default_rng(0).normal(X, 1, (len(X), members))
        >>> Forecasts.from_sampler(sample, np.zeros((500, 1)), np.zeros(500))
        Forecasts(500 cases, 30 members, outputs ['y'])
        """
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        keywords |= {name: by_index(keywords.get(name), index, name) for name in _PER_CASE}
        y = by_index(y, index, "outcomes")
        ensembles = drawn(sample, X, members, batch, axes, progress)
        y = np.reshape(y, (len(X), -1)) if y is not None and np.ndim(y) > 2 else y
        return cls(ensembles, y, axes=USUAL, **keywords)

    @property
    def ensembles(self) -> Floats:
        """(n, M, d): each case's members, with NaN in a missing one."""
        return self._ensembles

    @property
    def observations(self) -> Floats | None:
        """(n, d) with NaN where an outcome is not known, or None where none was given."""
        return self._observations

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the d outputs."""
        return self._outputs

    @property
    def labels(self) -> pd.DataFrame:
        """A row for each case, with the columns that name and group it. There may be none."""
        return self._labels.copy(deep=False)

    @property
    def features(self) -> pd.DataFrame:
        """A row for each case, with the numbers that are known at prediction time. There may be none."""
        return self._features.copy(deep=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader made of the file, as sentences."""
        return self._notes

    @property
    def reading(self) -> dict[str, Any]:
        """What `read` was told about the file. A calibration remembers it, for files of new cases."""
        return dict(self._reading)

    @cached_property
    def dates(self) -> tuple[str, ...]:
        """The labels that date the cases. The first is their time, unless you name another."""
        return date_columns(self._labels)

    @cached_property
    def lead(self) -> Lead:
        """How far ahead the forecasts look. It sets a split's gap and a back-test's delay."""
        columns = pd.concat([self._labels, self._features], axis=1)
        return lead_in(self.outputs, columns, self.dates) if self._lead is None else self._lead

    @cached_property
    def digest(self) -> str:
        """A hash of all the content: equal digests mean equal data."""
        names = self.outputs, list(self._labels.columns), list(self._features.columns)
        asked = self.lead, self._reading.get("log_scale")
        digest = hashlib.sha256(repr((self.ensembles.shape, names, asked)).encode())
        digest.update(self.ensembles.ravel().data)
        if self.observations is not None:
            digest.update(self.observations.ravel().data)
        for table in (self._labels, self._features):
            if not table.empty:
                digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    def __len__(self) -> int:
        return len(self.ensembles)

    def __getitem__(self, index: Index) -> "Forecasts":
        cases = case_index(index, len(self))
        return self._with(
            ensembles=self.ensembles[cases],
            observations=None if self.observations is None else self.observations[cases],
            labels=self._labels.iloc[cases],
            features=self._features.iloc[cases],
        )

    def __repr__(self) -> str:
        n, members, _ = self.ensembles.shape
        return f"Forecasts({counted(n, 'case')}, {counted(members, 'member')}, outputs {list(self.outputs)})"

    def column(self, name: str) -> "pd.Series[Any]":
        """The label or feature of this name."""
        for table in (self._labels, self._features):
            if name in table:
                return table[name]
        known = ", ".join(dict.fromkeys([*self._labels, *self._features])) or "none"
        raise InputError(f"There is no label or feature named {name}. The columns are: {known}.")

    def observed(self) -> "Forecasts":
        """The cases that have an outcome."""
        known = has_outcome(self)
        return self if known.all() else self[known]

    def scale(self) -> Floats:
        """(d,): each output's root-mean-square spread within an ensemble, as a method's `scale`.

        Where members never differ, it is the size of their errors, or else of their values, so that it
        follows the data's unit. A few cases whose spread is a thousand times that of any other, as with a
        fill value, are left out. Data that asks for the log scale has the spread of its logs.
        """
        working = np.log1p if self._reading.get("log_scale") else np.asarray
        n, size, d = self.ensembles.shape
        variances, lowest, step = np.full((n, d), np.nan), np.empty((n, d)), max(1, 2**20 // size)
        for block in (slice(start, start + step) for start in range(0, n, step)):
            complete = complete_members(self.ensembles[block])
            members = np.where(complete[:, :, None], working(self.ensembles[block]), np.nan)
            # Measured from one member, so that equal members have a spread of exactly 0.
            lowest[block], varied = np.nanmin(members, axis=1), complete.sum(axis=1) > 1
            variances[block][varied] = np.nanvar((members - lowest[block, None])[varied], axis=1, ddof=1)
        errors = 0 if self.observations is None else working(self.observations) - lowest
        found = np.zeros(d)
        for squares in variances, np.broadcast_to(errors, (n, d)) ** 2, lowest**2:
            usual = squares <= [largest_usual(column, 1e6) for column in squares.T]
            mean = np.where(usual, squares, 0).sum(axis=0) / np.maximum(usual.sum(axis=0), 1)
            found = np.where(found > 0, found, np.sqrt(mean))
        return np.where(found > 0, found, 1.0)

    def split(
        self,
        *shares: float,
        seed: int = 0,
        order: str | bool | None = None,
        groups: str | None = None,
        gap: int | None = None,
    ) -> tuple["Forecasts", ...]:
        """Divide the cases into a part for each share.

        A label that names the parts, such as train, calibration and test, is obeyed. Otherwise, unless you
        give `order` or `groups`, declared groups stay whole, dated cases go forward in time, and any others
        are dealt at random.

        Parameters
        ----------
        *shares : float
            Each part's share of the cases. They add up to 1.
        seed : int
            For a random split.
        order : str or bool, optional
            A column of dates or numbers, or True for the cases' own order, puts the earliest cases in the
            first part. False splits at random.
        groups : str, optional
            A column whose equal values stay in one part.
        gap : int, optional
            With an `order`, no time is in two parts, and this many are left out before each cut. By default
            as many as the `lead` spans.
        """
        parts = split_cases(self, shares, splitting_of(self, seed, order, groups, gap))
        return tuple(self[cases] for cases in parts)

    def _with(self, **changes: Any) -> "Forecasts":
        names = "ensembles", "observations", "outputs", "labels", "features", "lead", "notes", "reading"
        return Forecasts(**{name: getattr(self, name) for name in names} | changes, axes=USUAL, copy=False)


def as_cases(ensembles: Forecasts | ArrayLike, observations: ArrayLike | None = None) -> Forecasts:
    """The boundary for whatever takes a `Forecasts` or bare arrays."""
    if not isinstance(ensembles, Forecasts):
        data = Forecasts(ensembles, observations, copy=False)
        for note in data.notes:  # which the caller would never see
            warnings.warn(as_message(note).cause, CP4GenWarning, stacklevel=3)
        return data
    return ensembles if observations is None else ensembles._with(observations=observations)


def has_outcome(data: Forecasts) -> np.ndarray:
    """(n,): whether each case has an outcome for every output."""
    if data.observations is None:
        return np.zeros(len(data), dtype=bool)
    return np.asarray(~np.isnan(data.observations).any(axis=1))


def outcomes_of(data: Forecasts) -> Floats:
    """(n, d) for work that needs every case's outcome."""
    if data.observations is None:
        raise InputError("These cases have no outcomes. Give observations to calibrate or test on them.")
    return as_outcomes(data.observations, data.ensembles.shape)


def output_index(data: Forecasts, name: str) -> int:
    if name not in data.outputs:
        raise InputError(f"There is no output named {name}. Choose from {', '.join(data.outputs)}.")
    return data.outputs.index(name)


def time_order(data: Forecasts, column: str | bool) -> Ints:
    """The cases' positions from earliest to latest. True means the order they are in."""
    if isinstance(column, bool):
        return np.arange(len(data))
    return np.argsort(steps_of(data.column(column)), kind="stable")


def _without_codes(
    values: Floats, known: Floats | None, missing: ArrayLike = (), not_missing: ArrayLike = ()
) -> tuple[Floats, Floats | None, dict[str, Any], list[str]]:
    """Also the `reading` that keeps the codes, and the note that announces them."""
    stated, kept = (as_floats(codes, "codes").ravel().tolist() for codes in (missing, not_missing))
    values, known, found, said = cleared(values, known, stated, kept)
    return values, known, noted({"not_missing": kept} if kept else {}, [*stated, *found]), said


def _output_names(outputs: Sequence[str] | None, d: int) -> tuple[str, ...]:
    if outputs is None:
        return ("y",) if d == 1 else tuple(f"y{j + 1}" for j in range(d))
    names = (outputs,) if isinstance(outputs, str) else tuple(map(str, outputs))
    if len(names) != d or len(set(names)) != d:
        raise InputError(
            f"The data has {counted(d, 'output')}, so give {d} different names, not {list(names)}."
        )
    return names


def _feature_table(features: pd.DataFrame | ArrayLike | None) -> pd.DataFrame | None:
    if features is None:
        return None
    values = as_floats(features, "features")
    if values.ndim not in (1, 2):
        raise InputError(f"The features have shape {values.shape}. Give (cases, features).")
    table = pd.DataFrame(values, copy=True)
    numbered = [f"x{j + 1}" for j in range(table.shape[1])]
    return table.set_axis(list(getattr(features, "columns", numbered)), axis=1)


def _per_case(values: pd.DataFrame | None, n: int, name: str) -> pd.DataFrame:
    if values is None or (isinstance(values, pd.DataFrame) and values.shape == (n, 0)):
        return _no_columns(n)
    if hasattr(values, "__arrow_c_stream__") and not isinstance(values, pd.DataFrame | pd.Series):
        values = pd.DataFrame.from_arrow(values)  # such as a polars frame
    table = pd.DataFrame(values).rename(columns=str).reset_index(drop=True)
    if len(table) != n:
        raise InputError(
            f"The {name} have {counted(len(table), 'row')} for {counted(n, 'case')}. Give one row "
            "for each case."
        )
    if table.columns.has_duplicates:
        raise InputError(f"Two columns of the {name} have the same name. Rename one.")
    return table


@lru_cache(maxsize=64)
def _no_columns(n: int) -> pd.DataFrame:
    """Shared, as building one takes a fifth of a small calibration's time."""
    return pd.DataFrame(index=pd.RangeIndex(n))
