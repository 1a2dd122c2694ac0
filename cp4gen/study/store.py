"""Where a study keeps its results. A result's key is the function that made it, with its arguments."""

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ParamSpec, TypeVar, cast

import cachetools
import numpy as np
import pandas as pd

from cp4gen.core.forecasts import Forecasts

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")
Key = tuple[Hashable, ...]

BUDGET_BYTES = 400 * 2**20
_ENTRY_BYTES, _ABSENT = 2048, object()


class BoundedStore:
    """Drops what was used longest ago to stay within a budget of bytes. Safe on any thread.

    It may be `sharing` that budget and its contents with another. Of results too large for the budget, it
    keeps each function's latest to itself.
    """

    def __init__(self, budget: int = BUDGET_BYTES, sharing: "BoundedStore | None" = None) -> None:
        self._large: dict[Hashable, tuple[Key, Any]] = {}
        self._lock: threading.Lock = sharing._lock if sharing else threading.Lock()
        self._entries: cachetools.LRUCache[Key, tuple[Any, int]] = (
            sharing._entries if sharing else cachetools.LRUCache(budget, lambda entry: entry[1])
        )

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return BoundedStore, ()  # a worker on a cluster starts with nothing

    def get(self, key: Key, default: Any, /) -> Any:
        with self._lock:
            held, value = self._large.get(key[0], (None, None))
            return value if held == key else self._entries.get(key, (default,))[0]

    def __setitem__(self, key: Key, value: Any, /) -> None:
        size = bytes_of(value) + _ENTRY_BYTES
        with self._lock:
            if size <= self._entries.maxsize // 2:
                self._entries[key] = value, size
            else:
                self._large[key[0]] = key, value


# Values are shared, so never change one.
Store = BoundedStore | dict[Key, Any]
# The lessons' and the dashboard's, for all visitors.
SHARED = BoundedStore()


def cached_call(
    store: Store | None, function: Callable[..., _Value], *arguments: Any, **hints: Any
) -> _Value:
    """`function(*arguments, **hints)`, computed once. Hints, such as `progress`, must not change it."""
    if store is None:
        return function(*arguments, **hints)
    key = function, *map(_key_of, arguments)
    if (value := store.get(key, _ABSENT)) is _ABSENT:
        store[key] = value = function(*arguments, **hints)
    return cast(_Value, value)


def cached(function: Callable[_Arguments, _Value]) -> Callable[_Arguments, _Value]:
    """Remember results in the `store` of the first argument. Keyword-only arguments are hints."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def caching(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Value:
        bound = signature.bind(*arguments, **named)
        bound.apply_defaults()
        return cached_call(bound.args[0].store, function, *bound.args, **bound.kwargs)

    return caching


def is_cached(function: Callable[..., Any], *arguments: Any) -> bool:
    """Whether a `cached` function would answer at once. Give it every argument but the hints."""
    store, function = arguments[0].store, inspect.unwrap(function)
    return store is not None and store.get((function, *map(_key_of, arguments)), _ABSENT) is not _ABSENT


def _key_of(argument: Any) -> Hashable:
    """Data stands in a key by its digest, so that a key keeps none alive."""
    if isinstance(argument, Forecasts):
        return argument.digest
    if isinstance(argument, list | dict):
        return repr(argument)
    return cast(Hashable, getattr(argument, "key", argument))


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
        return 0 if value.empty else int(np.sum(value.memory_usage(deep=True)))
    if isinstance(value, Mapping):
        parts = list(value.values())
    elif isinstance(value, list | tuple):
        parts = list(value)
    elif callable(value) or isinstance(value, BoundedStore):
        parts = []
    else:
        parts = list(getattr(value, "__dict__", {}).values())
    return sys.getsizeof(value) + sum(bytes_of(part, seen) for part in parts)
