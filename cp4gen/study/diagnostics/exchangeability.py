"""A test of the one assumption behind the guarantee: that the order of the cases does not matter."""

import dataclasses

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cp4gen.core.arrays import as_count, as_share
from cp4gen.study.diagnostics.inputs import as_scores

# Each case is ranked among all before it, so a longer sequence is thinned evenly.
MOST_CASES = 5000


@dataclasses.dataclass(frozen=True, eq=False)
class Exchangeability:
    """What `check_exchangeability` returns.

    Its `path` has a row for each `case` that was bet on, with the bettor's `wealth` after it, from 1.

    Examples
    --------
    >>> check = check_exchangeability(np.arange(100))
    >>> bool(check.path.wealth[check.fired_at] > 1 / check.level)
    True
    """

    path: pd.DataFrame = dataclasses.field(repr=False)
    level: float

    @property
    def fired_at(self) -> int | None:
        """The position of the first case at which the wealth passed 1/level, or None."""
        passed = self.path["case"][self.path["wealth"] > 1 / self.level]
        return int(passed.iloc[0]) if len(passed) else None

    @property
    def fired(self) -> bool:
        """Whether the wealth ever passed 1/level, which shows that the order matters."""
        return self.fired_at is not None


def check_exchangeability(scores: ArrayLike, level: float = 0.01, seed: int = 0) -> Exchangeability:
    """Bet that scores, in the order given, run high or low for a while (MAPIE's jumper martingale).

    On exchangeable `scores` (n,), tied or not, it fires with probability at most `level`. The `seed` breaks
    ties. More than 5,000 scores are thinned evenly.

    Examples
    --------
    >>> check_exchangeability(np.arange(100)).fired
    True
    """
    from mapie.exchangeability_testing import OnlineMartingaleTest

    values, level = as_scores(scores), as_share(level, "The level")
    cases = np.linspace(0, len(values) - 1, min(len(values), MOST_CASES)).round().astype(int)
    values, bettor = values[cases], OnlineMartingaleTest(random_state=as_count(seed, "The seed", least=0))
    with np.errstate(over="ignore"):
        wealth = [
            bettor.update_simple_jumper_martingale(bettor.compute_p_value(score, values[:seen]))
            for seen, score in enumerate(values)
        ]
    return Exchangeability(pd.DataFrame({"case": cases, "wealth": np.minimum(wealth, 1e300)}), level)
