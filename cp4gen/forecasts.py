"""The data type: an ensemble for each case, with its outcome where that is known."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen._arrays import (
    Floats,
    Index,
    Ints,
    as_count,
    as_ensembles,
    as_floats,
    as_outcomes,
    case_index,
    complete_members,
    frozen,
    largest_usual,
)
from cp4gen.errors import InputError


class Forecasts:
    """An ensemble for each case, with its outcome where that is known. Validated and read-only.

    Parameters
    ----------
    ensembles : array of shape (n, M, d)
        Or (n, M) for one output. A member with a NaN is left out of its case.
    observations : array of shape (n, d), optional
        Or (n,) for one output. A case whose outcome has a NaN is one to predict.
    outputs : sequence of str, optional
        The outputs' names. By default "y", or "y1", "y2" and so on.
    labels : DataFrame, optional
        A row for each case, which names and groups it.
    features : DataFrame or array of shape (n, p), optional
        Numbers that are known at prediction time.
    log_scale : bool
        Says that the values are already log1p of the data.
    notes : sequence of str
        What a reader made of a file.
    reading : dict, optional
        The keywords that the file was read with, which a calibration remembers.

    Returns
    -------
    Forecasts
        With `len`, and indexing by case.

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
        outputs: Sequence[str] | None = None,
        labels: pd.DataFrame | None = None,
        features: pd.DataFrame | ArrayLike | None = None,
        log_scale: bool = False,
        notes: Sequence[str] = (),
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        self._ensembles = frozen(as_ensembles(ensembles).copy())
        shape = n, _, d = self._ensembles.shape
        self._observations = None
        if observations is not None:
            self._observations = frozen(as_outcomes(observations, shape, allow_missing=True).copy())
        self._outputs = _output_names(outputs, d)
        self._labels = _per_case(labels, n, "labels")
        self._features = _per_case(_feature_table(features), n, "features")
        self._log_scale = bool(log_scale)
        self._notes = tuple(notes)
        self._reading = dict(reading or {})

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
    def log_scale(self) -> bool:
        """Whether members and outcomes are log1p of the data."""
        return self._log_scale

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader made of the file, as sentences."""
        return self._notes

    @property
    def reading(self) -> dict[str, Any]:
        """What `read` was told about the file. A calibration remembers it, for files of new cases."""
        return dict(self._reading)

    @cached_property
    def digest(self) -> str:
        """A hash of all the content: equal digests mean equal data."""
        names = self.outputs, list(self._labels.columns), list(self._features.columns)
        digest = hashlib.sha256(repr((self.ensembles.shape, names, self.log_scale)).encode())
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
        return f"Forecasts({n} cases, {members} members, outputs {list(self.outputs)})"

    def observed(self) -> "Forecasts":
        """The cases that have an outcome."""
        known = has_outcome(self)
        return self if known.all() else self[known]

    def scale(self) -> Floats:
        """(d,): each output's root-mean-square spread within an ensemble, or 1 where that is 0.

        A few cases whose spread is a thousand times that of any other, as with a fill value, are left out.
        """
        parts, step = [np.empty((0, len(self.outputs)))], max(1, 2**20 // self.ensembles.shape[1])
        for start in range(0, len(self), step):
            members = self.ensembles[start : start + step]
            complete = complete_members(members)
            varied = complete.sum(axis=1) > 1
            members = np.where(complete[:, :, None], members, np.nan)[varied]
            # Measured from one member, so that equal members have a spread of exactly 0.
            members -= np.nanmin(members, axis=1, keepdims=True)
            parts.append(np.nanvar(members, axis=1, ddof=1))
        variances = np.concatenate(parts)
        usual = variances <= [largest_usual(column, 1e6) for column in variances.T]
        total = np.where(usual, variances, 0).sum(axis=0)
        return np.where(total > 0, np.sqrt(total / np.maximum(usual.sum(axis=0), 1)), 1.0)

    def log1p(self) -> "Forecasts":
        """The same cases on the log scale: log(1 + value) of members and outcomes."""
        if self.log_scale:
            return self
        for values in (self.ensembles, self.observations):
            if values is not None and (values < 0).any():
                where = np.argwhere(values < 0)[0]
                raise InputError(
                    f"The log scale needs values of 0 or more, but {self.outputs[where[-1]]} is "
                    f"{values[tuple(where)]:g} in case {where[0]} (counting from 0). "
                    "Use the plain scale, or mark that value as missing."
                )
        outcomes = None if self.observations is None else np.log1p(self.observations)
        return self._with(ensembles=np.log1p(self.ensembles), observations=outcomes, log_scale=True)

    def split(
        self,
        *shares: float,
        seed: int = 0,
        order: str | bool = False,
        groups: str | None = None,
        gap: int | None = None,
    ) -> tuple["Forecasts", ...]:
        """Divide the cases into parts.

        Parameters
        ----------
        *shares : float
            Each part's share of the cases. They add up to 1.
        seed : int
            For a random split.
        order : str or bool
            A column of dates or numbers, or True for the cases' own order, puts the earliest cases in the
            first part. False splits at random.
        groups : str, optional
            A column whose equal values stay in one part.
        gap : int, optional
            With an `order`, cut only between different times, and leave out this many times before each
            cut. By default the cuts follow the shares exactly, so one date can be in two parts.

        Returns
        -------
        tuple of Forecasts
            One for each share.
        """
        parts = split_cases(self, shares, seed=seed, order=order, groups=groups, gap=gap)
        return tuple(self[cases] for cases in parts)

    def _with(self, **changes: Any) -> "Forecasts":
        names = "ensembles", "observations", "outputs", "labels", "features", "log_scale", "notes", "reading"
        return Forecasts(**{name: getattr(self, name) for name in names} | changes)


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


def column_of(data: Forecasts, name: str) -> "pd.Series[Any]":
    """A label or feature column."""
    for table in (data.labels, data.features):
        if name in table:
            return table[name]
    known = ", ".join(dict.fromkeys([*data.labels, *data.features])) or "none"
    raise InputError(f"There is no label or feature named {name}. The columns are: {known}.")


def split_cases(
    data: Forecasts,
    shares: Sequence[float],
    *,
    seed: int = 0,
    order: str | bool = False,
    groups: str | None = None,
    gap: int | None = None,
) -> list[Ints]:
    """The positions of each part's cases, as `Forecasts.split` describes."""
    weights = as_floats(shares, "shares")
    if weights.ndim != 1 or not (weights >= 0).all() or not np.isclose(weights.sum(), 1):
        raise InputError(f"The shares {tuple(shares)} must be 0 or more and add up to 1, like 0.2, 0.4, 0.4.")
    n = len(data)
    random = np.random.default_rng(as_count(seed, "The seed", least=0))
    cases = time_order(data, order) if order else random.permutation(n)
    cuts = np.rint(np.cumsum(weights)[:-1] * n).astype(int)
    if groups is not None and n:
        group = pd.factorize(column_of(data, groups).iloc[cases], use_na_sentinel=False)[0]
        if group.max() + 1 < np.count_nonzero(weights):
            raise InputError(
                f"Column {groups} has {group.max() + 1} different values, too few to fill "
                f"{np.count_nonzero(weights)} parts. Choose a column with more."
            )
        if not order:  # by first appearance, large groups would come early
            group = random.permutation(group.max() + 1)[group]
        cases = cases[np.argsort(group, kind="stable")]
        cuts = _between_groups(cuts, np.bincount(group), weights > 0)
    elif order and gap is not None and n:
        times = np.arange(n) if order is True else pd.factorize(column_of(data, order).iloc[cases])[0]
        return _between_times(cases, times, cuts, weights > 0, as_count(gap, "The gap", least=0))
    return list(np.split(cases, cuts))


def _between_times(cases: Ints, times: Ints, cuts: Ints, wanted: np.ndarray, gap: int) -> list[Ints]:
    """`times` number the cases' distinct times. Each part but the last loses its latest `gap` of them."""
    count, parts = int(times.max()) + 1, int(wanted.sum())
    if count >= parts:
        cuts = _between_groups(cuts, np.bincount(times), wanted)
    kept = [
        rows[times[rows] <= times[rows].max(initial=0) - gap] if wanted[j + 1 :].any() else rows
        for j, rows in enumerate(np.split(np.arange(len(cases)), cuts))
    ]
    if count < min(parts, len(cases)) or (gap and sum(len(rows) > 0 for rows in kept) < parts):
        between = f" with {gap} left out between them" if gap else ""
        raise InputError(f"There are {count:,} different times, too few to fill {parts} parts{between}.")
    return [cases[rows] for rows in kept]


def time_order(data: Forecasts, column: str | bool) -> Ints:
    """The cases' positions from earliest to latest. True means the order they are in."""
    if isinstance(column, bool):
        return np.arange(len(data))
    values = column_of(data, column)
    times: pd.Series[Any] = pd.to_numeric(values, errors="coerce")
    if times.isna().any() or values.isna().any():
        times = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=True)
    if times.isna().any() and values.astype("str").str.match(r"\d{4}-\d\d-\d\d").all():
        times = values  # a climate model's calendar can have a 30 February
    if times.isna().any():
        raise InputError(
            f"Column {column} cannot order the cases: it holds {values[times.isna()].iloc[0]!r}. "
            "Choose a column of numbers, or of dates written like 2025-01-31."
        )
    return np.asarray(times.argsort(kind="stable"))


def _between_groups(cuts: Ints, sizes: Ints, wanted: np.ndarray) -> Ints:
    """Move each cut to the nearest gap between groups that leaves no wanted part empty."""
    gaps = np.concatenate([[0], np.cumsum(sizes)])
    chosen = [0]
    for part, cut in enumerate(cuts):
        nearest = np.abs(gaps - cut).argmin() if wanted[part] else chosen[-1]
        chosen.append(int(np.clip(nearest, chosen[-1] + wanted[part], len(sizes) - wanted[part + 1 :].sum())))
    return gaps[chosen[1:]]


def _output_names(outputs: Sequence[str] | None, d: int) -> tuple[str, ...]:
    if outputs is None:
        return ("y",) if d == 1 else tuple(f"y{j + 1}" for j in range(d))
    names = (outputs,) if isinstance(outputs, str) else tuple(map(str, outputs))
    if len(names) != d or len(set(names)) != d:
        raise InputError(f"The data has {d} outputs, so give {d} different names, not {list(names)}.")
    return names


def _feature_table(features: pd.DataFrame | ArrayLike | None) -> pd.DataFrame | None:
    if features is None:
        return None
    values = as_floats(features, "features")
    if values.ndim not in (1, 2):
        raise InputError(f"The features have shape {values.shape}. Give (cases, features).")
    table = pd.DataFrame(values, copy=True)
    numbered = [f"x{j + 1}" for j in range(table.shape[1])]
    return table.set_axis(features.columns if isinstance(features, pd.DataFrame) else numbered, axis=1)


def _per_case(values: pd.DataFrame | None, n: int, name: str) -> pd.DataFrame:
    if values is None:
        return pd.DataFrame(index=pd.RangeIndex(n))
    table = pd.DataFrame(values).rename(columns=str).reset_index(drop=True)
    if len(table) != n:
        raise InputError(f"The {name} have {len(table)} rows for {n} cases. Give one row for each case.")
    if table.columns.has_duplicates:
        raise InputError(f"Two columns of the {name} have the same name. Rename one.")
    return table
