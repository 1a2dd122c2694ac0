"""The table of formats, and the way from a path, an upload or an object in memory to what it holds."""

import bz2
import gzip
import io
import lzma
import os
import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from cp4gen.core.arrays import as_floats
from cp4gen.core.errors import InputError
from cp4gen.io.files import delimited, excel, limits, netcdf, numpy_files, parquet
from cp4gen.io.files.frames import Typed
from cp4gen.io.files.numbers import Spelling
from cp4gen.io.files.sheet import Sheet

if TYPE_CHECKING:
    import xarray as xr

Source: TypeAlias = (
    "str | os.PathLike[str] | tuple[str, bytes] | pd.DataFrame | xr.Dataset | xr.DataArray | xr.DataTree"
)
Sources: TypeAlias = "Source | Sequence[Source]"
Loaded = Sheet | Typed | numpy_files.Arrays | netcdf.Groups

# A format's name, its endings and its loader. Any other ending is tried as the first.
FORMATS: dict[str, tuple[tuple[str, ...], Callable[[bytes, Spelling], Loaded]]] = {
    "delimited text": ((".csv", ".tsv", ".tab", ".txt", ".dat", ".asc", ".psv"), delimited.load),
    "an Excel workbook": ((".xlsx", ".xlsm"), excel.load),
    "Parquet": ((".parquet", ".pq"), parquet.load),
    "NumPy arrays": ((".npy", ".npz"), numpy_files.load),
    "NetCDF": ((".nc", ".nc4", ".cdf", ".netcdf"), netcdf.load),
    "HDF5": ((".h5", ".hdf5"), netcdf.load),
}
_PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SUFFIXES = (*(suffix for suffixes, _ in FORMATS.values() for suffix in suffixes), *_PACKED)
# Formats that are not read: their endings, their first bytes, and the way to one that is.
_UNREAD = {
    "an SQLite database": (".sqlite .sqlite3 .db", rb"SQLite format 3\0", "Export a table as CSV"),
    "GRIB": (".grib .grib1 .grib2 .grb .grb2", rb"GRIB...[\x01\x02]", "Convert it to NetCDF"),
    "an older kind of workbook": (".xls", rb"\xd0\xcf\x11\xe0", "Save it as xlsx"),
    "an OpenDocument workbook": (".ods", b"", "Save it as xlsx"),
    "a pickle": (".pkl .pickle .pt", b"", "Save the arrays as npz"),
    "R data": (".rds .rda .rdata", rb"RDX[23]\n|X\n\0\0", "Save it as CSV with write.csv"),
    "an Arrow or Feather file": (".feather .arrow", rb"ARROW1\0", "Save it as Parquet"),
    "a MATLAB file": (".mat", rb"MATLAB [57]\.", "Save it as CSV or NetCDF"),
    "NetCDF of the 64-bit data kind": ("", rb"CDF\x05", "Convert it with nccopy -k nc4"),
    "a MET statistics file": ("", rb"\s*VERSION\s+MODEL\s[^\n]*LINE_TYPE", "Save its ORANK lines as CSV"),
    "JSON": (".json", b"", "Give the data as CSV"),
    "a zip archive": (".zip", b"", "Give the files in it"),
}
# In a folder these are refused, not passed over, as cases would go missing.
_OTHER_DATA = ".xls", ".ods", ".feather", *_UNREAD["GRIB"][0].split()
_PAPERS = "~$", "readme", "license", "licence", "metadata", "requirements"


def name_of(source: Sources) -> str:
    if _is_upload(source):
        return str(source[0])  # type: ignore[index]
    if hasattr(source, "__array__") or hasattr(source, "__arrow_c_stream__") or netcdf.is_xarray(source):
        return type(source).__name__
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    if isinstance(source, list | tuple) and source:
        return name_of(source[0]) + (f" and {len(source) - 1:,} more" if len(source) > 1 else "")
    raise InputError(
        "Give a path, (name, bytes), a frame, an array, a Dataset or a list of these, "
        f"not {'an empty list' if isinstance(source, list) else type(source).__name__}."
    )


def each_file(sources: Sources) -> list[tuple[str, Source]]:
    """The files of a list or a folder, each with a name that tells it from the others."""
    name = name_of(sources)
    found: list[tuple[str, Any]] = [(name, sources)]
    if isinstance(sources, list | tuple) and not _is_upload(sources):
        found = [file for source in sources for file in each_file(source)]
        if len({name for name, _ in found}) < len(found):
            found = [(f"{name} ({j + 1})", source) for j, (name, source) in enumerate(found)]
    elif isinstance(sources, str | os.PathLike) and (folder := Path(sources).expanduser()).is_dir():
        found = [(path.relative_to(folder).as_posix(), path) for path in _data_in(folder)]
        if not found:
            raise InputError(f"The folder {name} has no file of a format that is read. Choose another.")
    if len(found) > limits.MAX_FILES:
        raise InputError(f"There are more than the limit of {limits.MAX_FILES:,} files. Give fewer.")
    return found


def load(source: Any, spelling: Spelling) -> Loaded:
    if isinstance(source, pd.DataFrame | pd.Series):
        frame = source.to_frame(source.name or "value") if isinstance(source, pd.Series) else source
        return parquet.from_frame(frame, spelling)
    if netcdf.is_xarray(source):
        return netcdf.from_xarray(source)
    if hasattr(source, "columns"):
        return parquet.from_arrow(source, spelling)
    if hasattr(source, "__array__"):
        return numpy_files.Arrays(array=as_floats(source, "values"))
    name, content = PurePath(name_of(source).lower()), _content(source)
    suffix = PurePath(name.stem).suffix if name.suffix in _PACKED else name.suffix
    kind = next((kind for kind, (suffixes, _) in FORMATS.items() if suffix in suffixes), next(iter(FORMATS)))
    try:
        if name.suffix in _PACKED:
            content = _PACKED[name.suffix](io.BytesIO(content)).read(limits.MAX_FILE_BYTES + 1)
            limits.check_bytes(len(content))
        for unread, (endings, start, advice) in _UNREAD.items():
            if suffix in endings.split() or (start and re.match(start, content[:2000], re.DOTALL)):
                raise InputError(f"The file is {unread}, which is not read. {advice}.")
        return FORMATS[kind][1](content, spelling)
    except InputError:
        raise
    except Exception as error:  # on a damaged file, the libraries raise nearly every kind
        raise InputError(
            f"The file cannot be read as {kind}: it is damaged, cut off or of another format. "
            "Save or copy it again."
        ) from error


def _is_upload(source: object) -> bool:
    return isinstance(source, tuple) and len(source) == 2 and isinstance(source[1], bytes | bytearray)


def _data_in(folder: Path) -> list[Path]:
    found = (
        path
        for path in folder.rglob("*")
        if path.name.lower().endswith((*SUFFIXES, *_OTHER_DATA)) and path.is_file()
        if not path.name.lower().startswith(_PAPERS) and "/." not in f"/{path.relative_to(folder).as_posix()}"
    )
    return sorted(islice(found, limits.MAX_FILES + 1))


def _content(source: Any) -> bytes:
    if isinstance(source, tuple):
        content = bytes(source[1])
    else:
        try:
            with Path(source).expanduser().open("rb") as file:
                limits.check_bytes(size := os.fstat(file.fileno()).st_size)
                content = file.read(size or limits.MAX_FILE_BYTES + 1)  # a pipe has no size
        except OSError as error:
            raise InputError(
                f"The file cannot be opened: {error.strerror}. Check the path {source}."
            ) from error
    limits.check_bytes(len(content))
    if not content:
        raise InputError("The file is empty. Choose one with ensembles in it.")
    return content
