"""What differs between two states of one online calibration."""

import math
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cp4gen.calibrate.record import step_numbers
from cp4gen.core.words import counted

if TYPE_CHECKING:
    from cp4gen.calibrate.online import OnlinePredictor

# Each kind of change, as a thing and what became of it. An outcome is partial until every output has one.
_KINDS = (
    ("case", "added"),
    ("outcome", "added"),
    ("partial outcome", "added"),
    ("outcome", "revised"),
    ("forecast", "replaced"),
    ("case", "withdrawn"),
    ("outcome", "withdrawn"),
)


def changes(before: "OnlinePredictor", after: "OnlinePredictor") -> pd.DataFrame:
    """A row for each time at which anything changed, with a count of each kind of change that occurred."""
    then, now = before.record.by_name, after.record.by_name
    held, holds = ({case.name: case for case in state.pending.cases} for state in (before, after))
    counts = defaultdict[str, Counter[int]](Counter)
    for name in then.keys() | now.keys():
        old, new = then.get(name, math.nan), now.get(name, math.nan)
        if old == new and name not in holds:
            continue
        was, case = held.get(name), holds.get(name)
        had, has = (np.array([np.nan]) if each is None else each.outcome for each in (was, case))
        partial = math.isnan(new) and case is not None
        replaced = bool(was and case and not was.has_members(case.members))
        lost = math.isnan(old) < math.isnan(new) or (partial and bool((np.isnan(has) > np.isnan(had)).any()))
        found = (
            name not in then,
            math.isnan(old) > math.isnan(new),
            partial and bool((~np.isnan(has) & (has != had)).any()),
            not (math.isnan(old) or math.isnan(new) or math.isclose(old, new, rel_tol=1e-6) or replaced),
            replaced,
            name not in now,
            name in now and lost,
        )
        counts[name[0]].update(np.flatnonzero(found).tolist())
    times = [time for time in counts if counts[time]]
    times = [times[j] for j in np.argsort(step_numbers(times))]
    table = {f"{thing}s {how}": [counts[time][j] for time in times] for j, (thing, how) in enumerate(_KINDS)}
    return pd.DataFrame(
        {after.record.time: times} | {kind: each for kind, each in table.items() if any(each)}
    )


def in_words(before: "OnlinePredictor", after: "OnlinePredictor") -> str:
    table = changes(before, after)
    said = [
        f"{counted(int(table[title].sum()), thing)} {how}"
        for thing, how in _KINDS
        if (title := f"{thing}s {how}") in table
    ]
    if not said:
        return "Nothing in the record changed."
    return (
        f"Changes: {', '.join(said)}. The record now has {counted(len(after.history), 'step')}, and the next "
        f"threshold goes from {before.threshold:.3g} to {after.threshold:.3g}."
    )
