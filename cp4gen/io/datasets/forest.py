"""Ensembles from a plain table: a random forest that samples training outcomes from its leaves."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.core.arrays import Floats, Ints, as_count, as_floats, as_outcomes, as_share
from cp4gen.core.codes import blanked, codes_in, in_both_precisions, noted
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.words import counted
from cp4gen.io.files.choosing import some
from cp4gen.io.files.limits import check_shape

# A text input with more values than this names rows; it does not describe them.
MOST_CATEGORIES = 50
_MOST_TRAINING_ROWS = 20_000


class ForestSampler:
    """A generator that can be refitted. A member is the outcome of a training row in the case's leaf.

    Each member picks a tree at random, so rows are drawn with the weights of a quantile regression forest,
    and outputs are drawn together. `leaf` is the fewest training rows in a leaf, and `seed` is for both the
    forest and the members.

    Examples
    --------
    >>> X = np.arange(100.0)[:, None]
    >>> ForestSampler().fit(X, X >= 50).sample([[10], [90]], members=3)[:, :, 0]
    array([[0., 0., 0.],
           [1., 1., 1.]])
    """

    def __init__(self, trees: int = 50, leaf: int = 5, seed: int = 0) -> None:
        self.trees, self.leaf = as_count(trees, "The number of trees"), as_count(leaf, "The leaf size")
        self.seed = as_count(seed, "The seed", least=0)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the forest anew, on numeric inputs (n, p) with NaN for a gap, and outcomes (n, d) or (n,)."""
        from sklearn.ensemble import RandomForestRegressor

        inputs, given = _inputs(X), as_floats(y, "outcomes")
        self._outcomes = as_outcomes(given, (len(inputs), given.shape[1] if given.ndim > 1 else 1)).copy()
        # Standardised, or the output with the largest unit would choose every split.
        centred = self._outcomes - self._outcomes.mean(axis=0)
        targets = centred / np.where(centred.any(axis=0), centred.std(axis=0), 1)
        self._forest = RandomForestRegressor(
            self.trees, min_samples_leaf=self.leaf, max_features=0.6, random_state=self.seed % 2**32
        ).fit(inputs, targets[:, 0] if targets.shape[1] == 1 else targets)
        leaves = self._leaves(inputs).ravel()
        order = np.argsort(leaves, kind="stable")
        self._sorted_leaves, self._rows = leaves[order], order // self.trees
        return self

    def sample(self, X: ArrayLike, members: int) -> Floats:
        """Ensembles (n, members, d) for inputs (n, p). A row gets the same members wherever it stands."""
        if not hasattr(self, "_forest"):
            raise InputError("The forest has not been fitted. Call fit(X, y) first.")
        inputs = _inputs(X)
        if inputs.shape[1] != self._forest.n_features_in_:
            raise InputError(
                f"The forest was fitted on {self._forest.n_features_in_} inputs, not {inputs.shape[1]}. "
                "Give the same columns."
            )
        draws = _draws(inputs, 2 * as_count(members, "The number of members"), self.seed)
        leaves = np.take_along_axis(self._leaves(inputs), draws[:, ::2] % self.trees, axis=1)
        start, stop = (np.searchsorted(self._sorted_leaves, leaves, side) for side in ("left", "right"))
        return np.asarray(self._outcomes[self._rows[start + draws[:, 1::2] % (stop - start)]])

    def _leaves(self, inputs: Floats) -> np.ndarray:
        """(n, trees): each row's leaf, numbered so that no two trees share a number."""
        return np.asarray(self._forest.apply(inputs) * self.trees + np.arange(self.trees))


class Examples(NamedTuple):
    """A table as a generator is fitted on it: inputs X (n, p), categories one-hot, and targets y (n, d)."""

    X: Floats
    y: Floats

    @property
    def key(self) -> object:
        return self.X.shape, hashlib.sha256(self.X.tobytes() + self.y.tobytes()).digest()

    def known(self) -> "Examples":
        """The rows that have every target."""
        rows = ~np.isnan(self.y).any(axis=1)
        return Examples(self.X[rows], self.y[rows])


def examples_of(table: pd.DataFrame, targets: list[str], inputs: list[str]) -> Examples:
    if not targets or not inputs or set(targets) & set(inputs):
        raise InputError("The forest needs at least one target and one input, and no column can be both.")
    for name in targets + inputs:
        if name not in table:
            raise InputError(f"There is no column named {name}. Choose from: {', '.join(map(str, table))}.")
        if table[name].dtype.kind not in "biuf" and (
            name in targets or table[name].nunique() > MOST_CATEGORIES
        ):
            raise InputError(
                f"Column {name} is text. Targets must be numbers; inputs may also have up to "
                f"{MOST_CATEGORIES} categories."
            )
    return Examples(pd.get_dummies(table[inputs]).to_numpy(np.float64), table[targets].to_numpy(np.float64))


def forest_forecasts(
    table: pd.DataFrame,
    targets: Sequence[str],
    inputs: Sequence[str] | None = None,
    *,
    members: int = 30,
    training: float = 0.5,
    seed: int = 0,
    new: pd.DataFrame | None = None,
) -> Forecasts:
    """Train on a random share of the rows that have targets, and make ensembles for all the other rows.

    The training rows are not among the cases, so they cannot be used to tune, calibrate or test. The
    other columns become features and labels, and the label `row` counts the table's rows from 1.

    Parameters
    ----------
    table : DataFrame
        Such as `read_table` gives. Rows without targets become the cases to predict.
    targets : sequence of str
        The numeric columns that become the outputs.
    inputs : sequence of str, optional
        By default every other column that holds numbers or a few categories.
    members : int
        How many to draw for each case.
    training : float
        The share of the rows with targets that train the `ForestSampler`, up to 20,000 rows.
    seed : int
    new : DataFrame, optional
        A second table with the same inputs. Its rows are then the cases, with members from the same forest.

    Examples
    --------
    >>> table = pd.DataFrame({"rain": np.arange(40.0), "flow": np.arange(40.0) ** 2})
    >>> forest_forecasts(table, ["flow"], members=10)
    Forecasts(20 cases, 10 members, outputs ['flow'])
    """
    targets = [targets] if isinstance(targets, str) else list(targets)
    inputs = usable_inputs(table, targets) if inputs is None else list(inputs)
    X, y = examples_of(table, targets, inputs)
    codes = codes_in(None, y, ask=False)
    y, coded = blanked(y, in_both_precisions(codes))
    known = np.flatnonzero(~np.isnan(y).any(axis=1))
    count = min(round(as_share(training, "The training share") * len(known)), _MOST_TRAINING_ROWS)
    if not 2 <= count < len(known):
        raise InputError(
            f"Only {len(known)} rows have every target, too few to train on some and keep the rest."
        )
    train = np.random.default_rng(as_count(seed, "The seed", least=0)).permutation(known)[:count]
    cases = np.setdiff1d(np.arange(len(table)), train)
    check_shape(len(cases if new is None else new), members, len(targets))
    sampler = ForestSampler(seed=seed).fit(X[train], y[train])
    grown = np.nan_to_num(np.hstack([X[train], y[train]])).astype("<f8").tobytes()
    fingerprint = hashlib.sha256(f"{seed} ".encode() + grown).hexdigest()[:16]
    notes = [f"Read {counted(coded, 'target')} equal to {some(codes)} as missing."] if codes else []
    if new is not None:
        X, y = _new_examples(table, new, targets, inputs, notes)
        codes += codes_in(None, y, codes, ask=False)
        y = blanked(y, in_both_precisions(codes))[0]
        table, cases = new, np.arange(len(new))
    ensembles = sampler.sample(X[cases], members)
    rest = table.drop(columns=targets, errors="ignore").iloc[cases]
    features = rest.select_dtypes("number")
    labels = rest.drop(columns=features.columns)
    if "row" not in rest:
        labels.insert(0, "row", (cases + 1).astype(str))
    note = (
        f"A forest was trained on {count:,} random rows, which are left out. It made {members} members for "
        f"each of the {'other' if new is None else 'new'} {len(cases):,} rows, from {', '.join(inputs)}."
    )
    settings = {"targets": targets, "inputs": inputs, "members": members, "training": training}
    return Forecasts(
        ensembles,
        y[cases],
        outputs=targets,
        labels=labels,
        features=features,
        notes=[note, *notes],
        reading=noted({"forest": settings | {"fingerprint": fingerprint}}, codes),
    )


def _new_examples(
    table: pd.DataFrame, new: pd.DataFrame, targets: list[str], inputs: list[str], notes: list[str]
) -> Examples:
    """With the first table's columns for each category, whichever of them the new one has."""
    if lacking := [name for name in inputs if name not in new]:
        raise InputError(f"The table lacks the forest's inputs {', '.join(lacking)}. Add those columns.")
    new = new.reindex(columns=[*inputs, *targets])
    for name in [*inputs, *targets]:
        text = table[name].dtype.kind not in "biuf"
        if text and new[name].dtype.kind == "f":  # the categories 1 and 2, without the x that made them text
            new[name] = new[name].map("{:.15g}".format)
        elif not text and new[name].dtype.kind not in "biuf":
            if (new[name].fillna("") != "").any():
                raise InputError(f"Column {name} is text, but was numbers in the first table. Correct it.")
            new[name] = np.nan
        if text and len(unseen := new[name][~new[name].isin(table[name])]):
            notes.append(
                f"The forest has not seen the {name} {unseen.iloc[0]}, so the guarantee may fail there."
            )
    X = pd.get_dummies(new[inputs]).reindex(columns=pd.get_dummies(table[inputs]).columns, fill_value=0)
    return Examples(X.to_numpy(np.float64), new[targets].to_numpy(np.float64))


def usable_inputs(table: pd.DataFrame, targets: Sequence[str]) -> list[str]:
    """The other columns that hold numbers or a few categories."""
    return [
        str(name)
        for name, column in table.items()
        if name not in targets
        and (column.dtype.kind in "biuf" or 1 < column.nunique() <= min(MOST_CATEGORIES, len(table) // 2))
    ]


def _inputs(X: ArrayLike) -> Floats:
    inputs = as_floats(X, "inputs")
    inputs = inputs[:, None] if inputs.ndim == 1 else inputs
    if inputs.ndim != 2 or not inputs.size or (np.abs(inputs) > np.finfo(np.float32).max).any():
        raise InputError("The inputs must be a table (cases, inputs) of finite numbers, with NaN for a gap.")
    return inputs


def _draws(inputs: Floats, count: int, seed: int) -> Ints:
    """(n, count) random whole numbers, which depend on nothing but the seed and their row's inputs."""
    # Adding 0 makes one number of 0 and −0, and gaps can differ in their bits too.
    rows, start = np.where(np.isnan(inputs), np.inf, inputs + 0.0).astype("<f8"), f"{seed} ".encode()
    stream = b"".join(hashlib.shake_128(start + row.tobytes()).digest(4 * count) for row in rows)
    return np.frombuffer(stream, "<u4").reshape(len(rows), count).astype(np.int64)
