"""Files to `Forecasts`.

A format (files.py has the table) turns bytes into a grid of cells, named arrays or NetCDF groups. A layout
(wide, long, arrays, dimensions) finds the members and outcomes in those.
"""

from cp4gen.formats.files import SUFFIXES, Source
from cp4gen.formats.layout import AmbiguousError, Layout
from cp4gen.formats.reading import (
    Contents,
    Reading,
    contents,
    read,
    read_table,
    read_to_predict,
    read_with_layout,
)

__all__ = [
    "SUFFIXES",
    "AmbiguousError",
    "Contents",
    "Layout",
    "Reading",
    "Source",
    "contents",
    "read",
    "read_table",
    "read_to_predict",
    "read_with_layout",
]
