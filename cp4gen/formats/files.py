"""The table of formats, and the way from a path or an upload to what it holds."""

import gzip
import io
import os
from collections.abc import Callable
from pathlib import Path, PurePath

from cp4gen.errors import InputError
from cp4gen.formats import delimited, excel, limits, netcdf, numpy_files, parquet
from cp4gen.formats.grid import Cells
from cp4gen.formats.layout import Layout

Source = str | os.PathLike[str] | tuple[str, bytes]
Loaded = Cells | numpy_files.Arrays | netcdf.Groups

# A format's name, its endings and its loader. Any other ending is tried as the first.
FORMATS: dict[str, tuple[tuple[str, ...], Callable[[bytes, Layout], Loaded]]] = {
    "delimited text": ((".csv", ".tsv", ".tab", ".txt", ".dat", ".asc", ".psv"), delimited.load),
    "an Excel workbook": ((".xlsx", ".xlsm"), excel.load),
    "Parquet": ((".parquet", ".pq"), parquet.load),
    "NumPy arrays": ((".npy", ".npz"), numpy_files.load),
    "NetCDF": ((".nc", ".nc4", ".cdf", ".netcdf"), netcdf.load),
}
SUFFIXES = (*(suffix for suffixes, _ in FORMATS.values() for suffix in suffixes), ".gz")
_SAVE_AS = {".xls": "xlsx", ".ods": "xlsx", ".pkl": "npz", ".pickle": "npz", ".pt": "npz", ".rds": "CSV"}
_SAVE_AS |= {".json": "CSV", ".zip": "the files in it", ".grib": "NetCDF", ".grib2": "NetCDF"}


def name_of(source: Source) -> str:
    if isinstance(source, tuple):
        return source[0]
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a file as its path or as (name, bytes), not as {type(source).__name__}.")
    return Path(source).name


def load(source: Source, layout: Layout) -> Loaded:
    name = PurePath(name_of(source).lower())
    content = _content(source)
    suffix = PurePath(name.stem).suffix if name.suffix == ".gz" else name.suffix
    if suffix in _SAVE_AS:
        raise InputError(f"Files ending in {suffix} are not read. Give the data as {_SAVE_AS[suffix]}.")
    kind = next((kind for kind, (suffixes, _) in FORMATS.items() if suffix in suffixes), next(iter(FORMATS)))
    try:
        if name.suffix == ".gz":
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_FILE_BYTES + 1)
            limits.check_bytes(len(content))
        return FORMATS[kind][1](content, layout)
    except InputError:
        raise
    except Exception as error:  # on a damaged file, the libraries raise nearly every kind
        raise InputError(
            f"The file cannot be read as {kind}: it is damaged, cut off or of another format. "
            "Save or copy it again."
        ) from error


def _content(source: Source) -> bytes:
    if isinstance(source, tuple):
        content = source[1]
    else:
        try:
            with Path(source).expanduser().open("rb") as file:
                limits.check_bytes(os.fstat(file.fileno()).st_size)
                content = file.read(limits.MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(
                f"The file cannot be opened: {error.strerror}. Check the path {source}."
            ) from error
    limits.check_bytes(len(content))
    if not content:
        raise InputError("The file is empty. Choose one with ensembles in it.")
    return content
