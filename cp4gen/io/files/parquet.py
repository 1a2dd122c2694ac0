"""Parquet files and DataFrames, whose columns have their types already."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cp4gen.core.errors import InputError
from cp4gen.io.files.choosing import some
from cp4gen.io.files.frames import NO_ROWS, Typed, as_text, texts_in, titled, with_numbers
from cp4gen.io.files.limits import check_bytes, check_values
from cp4gen.io.files.numbers import Spelling, cleaned, settled_mark

_INDEX = "__index_level_"
_LISTS = pa.ListType | pa.LargeListType | pa.FixedSizeListType


def load(content: bytes, spelling: Spelling) -> Typed:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)
    check_values(sum(group.column(j).num_values for group in groups for j in range(group.num_columns)))
    # As dictionaries, a text that many rows share is held once.
    leaves = [metadata.schema.column(j) for j in range(metadata.num_columns)]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    table = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=texts).read()
    # pandas keeps an index of evenly spaced numbers in the metadata alone.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and (name := str(index["name"] or _INDEX)) not in table.column_names:
            steps = np.arange(index["start"], index["stop"], index["step"])
            table = table.add_column(0, name, [steps]) if len(steps) == len(table) else table
    return from_arrow(table, spelling)


def from_arrow(frame: Any, spelling: Spelling) -> Typed:
    """An Arrow table, or a frame that hands one over, as those of polars do."""
    table = pa.table(frame)
    check_values(*table.shape)
    return _typed(list(zip(table.column_names, table.columns, strict=True)), len(table), spelling)


def from_frame(frame: pd.DataFrame, spelling: Spelling) -> Typed:
    check_values(*frame.shape)
    index = [
        (f"{_INDEX}{j}" if name is None else name, frame.index.get_level_values(j))
        for j, name in enumerate(frame.index.names)
        if not isinstance(name, str) or name not in frame.columns.get_level_values(0)
    ]
    columns = [
        (" ".join(map(str, name)) if isinstance(name, tuple) else str(name), _in_arrow(values))
        for name, values in [*index, *frame.items()]
    ]
    return _typed(columns, len(frame), spelling)


def _in_arrow(values: Any) -> Any:
    periods = isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype)
    try:
        array = pa.array(values.astype("str") if periods else values, from_pandas=True)
    except pa.ArrowException:  # objects of several types
        array = pa.array(values.astype("str"), from_pandas=True)
    return pa.chunked_array([array]) if isinstance(array, pa.Array) else array


def _typed(columns: list[tuple[str, Any]], rows: int, spelling: Spelling) -> Typed:
    import pyarrow.compute as pc

    flat: list[tuple[str, Any]] = []
    unread, index = [], None
    for name, column in columns:
        if name.startswith(_INDEX) and pa.types.is_integer(column.type):
            index = pd.Index(column.to_numpy())
        elif isinstance(column.type, _LISTS) and _is_number(column.type.value_type):
            # A list in each row is that row's members.
            longest = pc.max(pc.list_value_length(column)).as_py() or 0
            check_values(rows, len(flat) + longest)
            padded = pc.list_slice(column, 0, longest, return_fixed_size_list=True)
            flat += [(f"{name}_m{j + 1}", _values(pc.list_element(padded, j))) for j in range(longest)]
        elif (values := _values(column)) is None:
            unread.append(name)
        else:
            flat.append(("" if name.startswith(_INDEX) else name, values))
    if not rows or not flat:
        raise InputError(NO_ROWS)
    titles = titled(cleaned(pd.Index([name for name, _ in flat], dtype="str")).tolist())
    frame = pd.DataFrame(dict(zip(titles, (values for _, values in flat), strict=True)), copy=False)
    frame = with_numbers(frame, spelling.decimal or settled_mark(texts_in(frame, 1000), ""), spelling)
    frame.index = pd.RangeIndex(1, rows + 1)
    notes = [f"Left out {some(unread)}: neither numbers nor text."] if unread else []
    return Typed(frame, notes=notes, index=index)


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def _values(column: Any) -> Any:
    """Numbers, times or text; None for what is none of these."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if _is_number(kind) or pa.types.is_null(kind):
        wanted = pa.float64() if kind == pa.null() or pa.types.is_decimal(kind) else kind
        return (column if column.type == wanted else column.cast(kind).cast(wanted)).to_numpy()
    if pa.types.is_nested(kind):
        return None
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return column.cast(kind).to_pandas(date_as_object=False)
    if "binary" in str(kind):
        try:
            column = column.dictionary_encode().cast(pa.dictionary(pa.int32(), pa.large_string()))
        except pa.ArrowException:
            return None
    values = column.to_pandas(strings_to_categorical=True)
    return as_text(values.astype("boolean") if kind == pa.bool_() else values)
