"""The dashboard's memory: one cache for all visitors, bounded in bytes and keyed on content.

Keys must hold a content digest wherever data is involved. Values are shared, so never change one.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar, cast

import cachetools
import numpy as np
import pandas as pd
import streamlit as st

_Value = TypeVar("_Value")

BUDGET_BYTES = 400 * 2**20
_ENTRY_BYTES = 2048


def bytes_of(value: object, seen: dict[int, object] | None = None) -> int:
    """Roughly what a value keeps alive. A view keeps all of its base."""
    seen = {} if seen is None else seen
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    if id(value) in seen:
        return 0
    seen[id(value)] = value
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True)))
    if isinstance(value, Mapping):
        parts = list(value.values())
    elif isinstance(value, list | tuple):
        parts = list(value)
    else:
        parts = [] if callable(value) else list(getattr(value, "__dict__", {}).values())
    return sys.getsizeof(value) + sum(bytes_of(part, seen) for part in parts)


_entries: cachetools.LRUCache[Hashable, tuple[Any, int]] = cachetools.LRUCache(BUDGET_BYTES, lambda e: e[1])
_lock = threading.Lock()


def peek(key: Hashable) -> Any:
    """The value kept under a key, or None."""
    with _lock:
        return _entries.get(key, (None, 0))[0]


def cached(key: Hashable, compute: Callable[[], _Value]) -> _Value:
    """The value kept under a key, computed first if need be. Safe on any thread."""
    with _lock:
        entry = _entries.get(key)
    if entry is None:
        value = compute()
        entry = value, bytes_of(value) + _ENTRY_BYTES
        if entry[1] <= BUDGET_BYTES // 2:
            with _lock:
                _entries[key] = entry
    return cast(_Value, entry[0])


def held(slot: str, key: Hashable, compute: Callable[[], _Value]) -> _Value:
    """This visitor's latest value in a slot, which nothing evicts. A new key replaces it."""
    slots = st.session_state.setdefault("_held", {})
    if slot not in slots or slots[slot][0] != key:
        slots.pop(slot, None)
        slots[slot] = key, compute()
    return cast(_Value, slots[slot][1])


def release(slot: str) -> None:
    st.session_state.get("_held", {}).pop(slot, None)
