"""Values as compact bytes that unpack.js reads: gzipped JSON, with arrays of numbers in base64."""

import base64
import gzip
from typing import Any

import numpy as np
import orjson

from cp4gen.viz.figures.theme import Figure


def pack(value: object, level: int = 1) -> bytes:
    """Arrays keep inf and NaN, which elsewhere become null. `level` is gzip's."""
    return gzip.compress(_json(value), level, mtime=0)


class Buffers:
    """Figures taken apart, so that a trace or a layout that several of them share is sent once."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self.size = 0  # at most, once packed

    def add(self, figure: Figure) -> list[int]:
        """The numbers of the figure's layout and traces."""
        parts = [figure["layout"], *figure["data"]]
        texts = [_json(part) for part in parts]
        self.size += len(gzip.compress(b"".join(set(texts) - self._numbers.keys()), 1))
        return [self._numbers.setdefault(text, len(self._numbers)) for text in texts]

    def all(self) -> list[orjson.Fragment]:
        return [orjson.Fragment(part) for part in self._numbers]


def _json(value: object) -> bytes:
    return orjson.dumps(value, _plain, orjson.OPT_NON_STR_KEYS)


def _plain(value: Any) -> Any:
    if isinstance(value, range | tuple):
        return list(value)
    if value.ndim != 1 or value.dtype.kind not in "fiu":
        return value.tolist()
    kind = "i4" if value.dtype.kind != "f" else "f4" if value.dtype == np.float32 else "f8"
    return {"dtype": kind, "bdata": base64.b64encode(value.astype(f"<{kind}").tobytes()).decode()}
