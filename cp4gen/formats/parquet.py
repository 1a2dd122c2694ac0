"""Parquet tables."""

from typing import Any

import numpy as np
import pyarrow as pa

from cp4gen.formats.grid import Cells, as_text
from cp4gen.formats.layout import Layout
from cp4gen.formats.limits import check_bytes, check_values


def load(content: bytes, layout: Layout) -> Cells:
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content))
    groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)
    check_values(sum(group.column(j).num_values for group in groups for j in range(group.num_columns)))
    table = file.read()
    columns: list[tuple[str, Any]] = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
            # A list in each row is that row's members.
            longest = pc.max(pc.list_value_length(column)).as_py() or 0
            check_values(len(table), len(columns) + longest)
            padded = pc.list_slice(column, 0, longest, return_fixed_size_list=True)
            columns += [(f"{name}_m{j + 1}", pc.list_element(padded, j)) for j in range(longest)]
        else:
            columns.append((name, column))
    # As text, a table from any format meets the same rules. Arrow's floats read back exactly.
    chunks = []
    for name, column in columns:
        exact = column.cast(pa.float64()) if pa.types.is_floating(column.type) else column
        chunks += [pa.array([name], pa.large_string()), *exact.cast(pa.large_string()).fill_null("").chunks]
    at = np.arange(len(columns) * (len(table) + 1)).reshape(len(columns), len(table) + 1).T
    return Cells(as_text(chunks), at)
