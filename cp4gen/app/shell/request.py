"""A visitor's files and what they said about them, from which their data and its Python are made."""

import dataclasses
import uuid
from typing import Any, NamedTuple

from cp4gen.app.shell.dataset import Dataset
from cp4gen.core.errors import Message
from cp4gen.io.datasets.forest import examples_of, forest_forecasts
from cp4gen.io.layouts import Layout, name_of, read_table, read_with_layout

File = tuple[str, bytes]
Files = File | tuple[File, ...]
# The keywords that say how values are spelled, which hold for any kind of table.
SPELLING = "missing", "sheet", "decimal", "dayfirst"


@dataclasses.dataclass(frozen=True, eq=False)
class Request:
    """`files` and `keywords` are arguments of `read`. `forest` holds those of `forest_forecasts`, if any."""

    files: dict[str, Files]
    keywords: dict[str, Any] = dataclasses.field(default_factory=dict)
    forest: dict[str, Any] | None = None
    # A form's fields start afresh for each request, and so do cached results.
    key: str = dataclasses.field(default_factory=lambda: uuid.uuid4().hex, init=False)

    @property
    def name(self) -> str:
        return name_of(self.files["path"])

    @property
    def spelling(self) -> dict[str, Any]:
        return {name: value for name, value in self.keywords.items() if name in SPELLING}

    def with_file(self, role: str, file: Files | None) -> "Request":
        """Another outcome file has other columns, so what was said of the outcomes lapses."""
        files = {name: value for name, value in (self.files | {role: file}).items() if value is not None}
        if "test" not in files:
            files.pop("test_observations", None)
        lapsed = ("outcome", "on") if role == "observations" else ()
        return Request(files, {name: value for name, value in self.keywords.items() if name not in lapsed})

    def with_keywords(self, **changes: Any) -> "Request":
        """None leaves a keyword to be guessed."""
        keywords = {name: value for name, value in (self.keywords | changes).items() if value is not None}
        return dataclasses.replace(self, keywords=keywords)

    def load(self) -> "Attempt":
        name, origin, path = self.name, hash(self.files["path"]), spelled(self.files["path"])
        if self.forest is not None:
            table = read_table(self.files["path"], **self.spelling)
            code = (
                f"table = cp4gen.read_table({path}{arguments(self.spelling)})\n"
                f"data = cp4gen.forest_forecasts(table{arguments(self.forest)})"
            )
            examples = examples_of(table, self.forest["targets"], self.forest["inputs"]).known()
            data = forest_forecasts(table, **self.forest)
            return Attempt(self, Dataset(name, data, code, table=examples, origin=origin), Layout())
        given: dict[str, Any] = self.files | self.keywords
        read = read_with_layout(**given)
        others = "".join(f", {role}={spelled(files)}" for role, files in self.files.items() if role != "path")
        code = f"data = cp4gen.read({path}{others}{arguments(self.keywords)})"
        return Attempt(
            self, Dataset(name, read.data, code, origin=origin, reading=self.keywords), read.layout
        )


class Attempt(NamedTuple):
    """A request with the data and layout that were found, or with the problem that stopped it."""

    request: Request
    dataset: Dataset | None = None
    layout: Layout | None = None
    problem: Message = Message("")


class FileKey(NamedTuple):
    """Files as an argument of a result that is kept, whose key must not keep their bytes."""

    files: Files

    @property
    def key(self) -> tuple[int, str]:
        return hash(self.files), spelled(self.files)


def spelled(files: Files) -> str:
    """Python for the files' names."""
    return repr(files[0] if isinstance(files[0], str) else [file[0] for file in files])


def arguments(keywords: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in keywords.items())
