"""What a case's labels and features say of its error: its site, its season, or a number known in advance."""

import math

import attrs
import numpy as np
import pandas as pd

from cp4gen.core.arrays import Floats
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.core.methods.learned import Matrix, check_outputs, checked
from cp4gen.core.saving import saved_as

# In days.
PERIODS = {"season": 365.2425, "time of day": 1.0}
# Labels and features widen or narrow a piece by this factor at most.
_MOST_WIDENING = 4.0


@saved_as("effect")
@attrs.frozen
class Effect:
    """One reading of a column, with a row of `values` for each of its `keys` and a column for each output.

    | `kind` | `keys` | The effect |
    | "group" | Names | The name's row; 0 for any other name |
    | "curve" | Knots | Straight between the knots' rows, and level beyond them |
    | "season", "time of day" | Harmonics, as 1, −1, 2, −2 | Rows times cosines, or sines for keys below 0 |

    A blank has no effect.
    """

    column: str
    kind: str
    keys: tuple[str, ...] | tuple[float, ...] = attrs.field(repr=False)
    values: Matrix = attrs.field(repr=False)

    def __attrs_post_init__(self) -> None:
        checked(self, values=(len(self.keys), len(self.values[0]) if self.values else -1))
        if self.kind != "group":
            checked(self, keys=(len(self.keys),))
        known = self.kind in ("group", "curve", *PERIODS) and isinstance(self.column, str)
        if not known or len(set(self.keys)) < len(self.keys):
            raise InputError("The effect of a column is not one that cp4gen.tune made. Tune again.")

    def of(self, cases: Forecasts) -> Floats:
        """(n, d), term by term: a matrix product would round a case differently alone and in a batch."""
        read, values = regressors(cases.column(self.column), self.kind, self.keys), np.array(self.values)
        if self.kind == "group":
            return np.where(read[:, None] >= 0, values[read], 0.0)
        return np.asarray(sum(np.outer(column, row) for column, row in zip(read.T, values, strict=True)))


@saved_as("effects")
@attrs.frozen
class Effects:
    """The columns that a method was given, and those readings of them that shift or widen its pieces.

    `spreads` add up to the logarithm of the widening.
    """

    using: tuple[str, ...]
    shifts: tuple[Effect, ...] = ()
    spreads: tuple[Effect, ...] = ()

    def __attrs_post_init__(self) -> None:
        if not all(isinstance(name, str) for name in self.using) or not all(
            isinstance(effect, Effect) and effect.column in self.using
            for effect in self.shifts + self.spreads
        ):
            raise InputError("The effects of the columns are not ones that cp4gen.tune made. Tune again.")

    def of(self, cases: object) -> tuple[Floats, Floats]:
        """Each case's shift and widening, both (n, d)."""
        names = ", ".join(self.using)
        if not isinstance(cases, Forecasts):
            raise InputError(
                f"The method was tuned using {names}, and bare arrays have no columns. "
                "Give it Forecasts with those labels or features, or tune without them."
            )
        known = {*cases.labels, *cases.features}
        if missing := [name for name in self.using if name not in known]:
            raise InputError(
                f"The method was tuned using {names}, but these cases have no column named "
                f"{' or '.join(missing)}. Add it, or tune without it."
            )
        totals = np.zeros((2, len(cases), len(cases.outputs)))
        for total, effects in zip(totals, (self.shifts, self.spreads), strict=True):
            for effect in effects:
                check_outputs(len(effect.values[0]), len(cases.outputs))
                total += effect.of(cases)
        return totals[0], widening(totals[1])


def widening(logarithms: Floats) -> Floats:
    return np.asarray(np.exp(np.clip(logarithms, -math.log(_MOST_WIDENING), math.log(_MOST_WIDENING))))


def regressors(column: pd.Series, kind: str, keys: tuple[str, ...] | tuple[float, ...]) -> np.ndarray:
    """For groups, each case's place among the keys, or −1. For the other kinds, a design (n, keys)."""
    if kind == "group":
        return pd.Index(keys).get_indexer(pd.Index(names_in(column)))
    values, places = numbers_in(column) if kind == "curve" else days_in(column), np.array(keys)
    if (unread := np.isnan(values) & ~blanks_in(column)).any():
        wanted = "numbers" if kind == "curve" else "dates, written like 2025-01-31,"
        raise InputError(
            f"Column {column.name} held {wanted} when the method was tuned, but here it holds "
            f"{str(column[unread].iloc[0])!r}. Correct that, or leave it blank."
        )
    if kind == "curve":
        design = np.column_stack([np.interp(values, places, row) for row in np.eye(len(keys))])
    else:
        angles = math.tau * np.outer(values / PERIODS[kind] % 1, places)
        design = np.where(places > 0, np.cos(angles), np.sin(angles))
    return np.nan_to_num(design)


def blanks_in(column: pd.Series) -> np.ndarray:
    return np.asarray(column.isna() | (column.astype(str).str.strip() == ""))


def names_in(column: pd.Series) -> pd.Series:
    """As text, in which site 7 is one site whether a file spells it 7, 007 or 7.0. A blank is ''."""
    text = column.astype(str).str.strip().str.replace(r"^0*(\d+?)(?:\.0*)?$", r"\1", regex=True)
    return text.mask(column.isna(), "")


def numbers_in(column: pd.Series) -> Floats:
    """NaN where a value is not a finite number."""
    values = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def days_in(column: pd.Series) -> Floats:
    """Days since 1970, and NaN where a value is not a date. Digits alone, such as 2004, are not one."""
    if column.dtype.kind != "M":
        text = column.astype(str)
        column = text.where(text.str.match(r"\d{4}-\d\d", na=False))
    times = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    return np.asarray((times.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
