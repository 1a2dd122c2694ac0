"""A file's columns or variables as they are, without a search for members."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import pandas as pd

from cp4gen.core.errors import InputError, naming
from cp4gen.io.files.numpy_files import Arrays
from cp4gen.io.files.opening import Sources, name_of
from cp4gen.io.layouts.dimensions import variables_of
from cp4gen.io.layouts.families import numbered_families
from cp4gen.io.layouts.finishing import written_out
from cp4gen.io.layouts.layout import Layout
from cp4gen.io.layouts.sources import opened
from cp4gen.io.layouts.table import Table


@dataclass(frozen=True)
class Contents:
    """What a file holds, whatever its layout: what the keywords can name, and a first look."""

    kind: str  # table, arrays or dimensions
    names: list[str]
    numeric: list[str]
    dimensions: list[str]
    preview: pd.DataFrame
    shapes: dict[str, tuple[int, ...]]

    @property
    def patterns(self) -> list[str]:
        """Of the numbered columns, such as temp_m#."""
        return [family.pattern for family in numbered_families(self.numeric)]


def contents(path: Sources, **keywords: Any) -> Contents:
    """Open a file without looking for members, so that a person can say where they are."""
    found = opened(path, Layout.of(keywords), [])
    if isinstance(found, Table):
        top = found.rows(slice(8))
        preview = pd.DataFrame({name: top.text(name).array for name in top.names[:60]})
        return Contents("table", found.names, found.numeric, [], preview.astype("str").fillna(""), {})
    arrays = found if isinstance(found, Arrays) else variables_of(found)
    numeric = [name for name, array in arrays.items() if array.dtype.kind in "biuf"]
    dimensions = [str(dim) for array in arrays.values() for dim in getattr(array, "dims", ())]
    axes = [zip_longest(a.shape, getattr(a, "dims", ()), fillvalue="") for a in arrays.values()]
    shapes = [" × ".join(f"{size} {dim}".strip() for size, dim in each) for each in axes]
    sizes = {name: array.shape for name, array in arrays.items()}
    kind = "arrays" if isinstance(found, Arrays) else "dimensions"
    preview = pd.DataFrame({"name": list(arrays), "shape": shapes})
    return Contents(kind, list(arrays), numeric, list(dict.fromkeys(dimensions)), preview, sizes)


def read_table(path: Sources, **keywords: Any) -> pd.DataFrame:
    """Read a plain table, such as the inputs and targets that `forest_forecasts` takes.

    It takes delimited text, xlsx, Parquet or a frame as `read` does, with the keywords `missing`, `sheet`,
    `decimal` and `dayfirst`. The columns hold floats, with NaN for gaps, or text. Dates are text in
    ISO 8601, and identifiers such as 02 stay text.

    Examples
    --------
    >>> read_table(("sites.csv", b"site;height\\n02;1,5\\n10;-99\\n"), missing=-99)
      site  height
    0   02     1.5
    1   10     NaN
    """
    layout = replace(Layout.of(keywords), layout="wide")
    table = opened(path, layout, [])
    with naming(name_of(path)):
        if not isinstance(table, Table):
            raise InputError("The file is not a table. Give delimited text, xlsx or Parquet.")
        columns = written_out(table.columns(table.names))
    return columns.mask(columns.isin(layout.codes))
