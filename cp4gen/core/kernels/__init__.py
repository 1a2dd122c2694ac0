"""All the compiled code: arrays in, arrays out.

numba's cache notices edits to a kernel's own file only, so a kernel and its callees share a file.
No kernel uses `parallel=True`: two users at once would abort numba's default thread pool.
"""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# The module whose functions answer in place of the kernels, if any.
STAND_INS = ContextVar[ModuleType | None]("stand_ins", default=None)
_CALLEE: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}


def callee(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    return cast(_Function, numba.njit(**_CALLEE)(function))


def vector_callee(function: _Function) -> _Function:
    """As `callee`, but sums may be reordered to vectorise. Infinities and NaN keep their meaning."""
    return cast(_Function, numba.njit(fastmath={"reassoc", "contract"}, **_CALLEE)(function))


def kernel(function: _Function) -> _Function:
    """Compile an entry point. Arrays reach it contiguous and read-only, so it compiles only once."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the install nor the home can be written to, so each start compiles anew
        compiled = numba.njit(**_OPTIONS)(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if (module := STAND_INS.get()) is not None:
            return getattr(module, function.__name__)(*arguments)
        return compiled(*map(_normalised, arguments))

    vars(call)["compiled"] = compiled
    return cast(_Function, call)


def is_compiled(entry: Callable[..., Any]) -> bool:
    """Whether a kernel is unlikely to wait for the compiler: it is loaded, or cached on disk."""
    compiled = vars(entry)["compiled"]
    # numba has no public way to ask this. Its index reads as empty once the source or numba has changed.
    return bool(
        compiled.signatures or (compiled.stats.cache_path and compiled._cache._cache_file._load_index())
    )


def _normalised(argument: Any) -> Any:
    if not isinstance(argument, np.ndarray):
        return argument
    view = np.ascontiguousarray(argument).view()
    view.flags.writeable = False
    return view
