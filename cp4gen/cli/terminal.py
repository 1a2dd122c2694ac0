"""Results go to standard output or a file; notes and progress go to standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import pandas as pd
from filelock import FileLock, Timeout

from cp4gen.core.errors import InputError, as_message
from cp4gen.core.saving import write_atomically
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.layouts import Layout, as_text
from cp4gen.io.saved import content_of, is_online_state


def in_flags(message: object) -> str:
    """A message of the library on one line, with its remedy spelled as flags.

    >>> from cp4gen.core.errors import Message
    >>> in_flags(Message.of("Unclear.", "Name it", "member_id", {"k counts": ["draw", "k"]}))
    'Unclear. Name it with --member-id. The choices are --member-id draw --member-id k (k counts).'
    """
    said = as_message(message)
    if said.remedy is None:
        return _printable(said.cause)
    action, keywords, choices = said.remedy
    flags = " and ".join(
        "--dayfirst or --monthfirst" if name == "dayfirst" else _flag(name) for name in keywords
    )
    spelled = "; ".join(
        f"{' '.join(_typed(name, value) for name, value in choice.keywords.items())} ({choice.label})"
        for choice in choices
    )
    return _printable(
        f"{said.cause} {action} with {flags}." + (f" The choices are {spelled}." if spelled else "")
    )


def _flag(keyword: str) -> str:
    return "-k" if keyword == "k" else f"--{keyword.replace('_', '-')}"


def _typed(keyword: str, value: Any) -> str:
    """Double quotes, as every system's shell takes them."""
    if keyword == "dayfirst":
        return "--dayfirst" if value else "--monthfirst"
    items = as_text(keyword, Layout(**{keyword: value})) or [""]
    quoted = [item if re.fullmatch(r"[\w.=]+", item) else f'"{item}"' for item in items]
    return " ".join(f"{_flag(keyword)} {item}" for item in quoted)


def say(*messages: object) -> None:
    for message in filter(None, messages):
        click.echo(in_flags(message), err=True)


def warn(words: str) -> None:
    say(words and f"Warning: {words}")


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. The bar shows only on a terminal."""
    bar = click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty())
    with bar:
        yield lambda share: bar.update(round(100 * share) - bar.pos)


def show(table: pd.DataFrame, main: list[str] | None = None) -> None:
    """The `main` columns, aligned and rounded, for a person; CSV with every digit for a pipe."""
    if sys.stdout.isatty():
        table = table[main] if main else table
        shown = table.rename(columns=_printable).map(lambda v: _printable(v) if isinstance(v, str) else v)
        click.echo(shown.to_string(index=False, float_format="{:.4g}".format, na_rep=""))
    else:
        # As bytes, since Windows would encode a pipe's text in a code page that lacks most letters.
        click.echo(csv_text(table).removeprefix("\ufeff").encode(), nl=False)


def check_target(target: Path | None, *inputs: object) -> None:
    """Before the work, so that neither it nor an input is lost."""
    if target is None:
        return
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Create it, or choose another place.")
    paths = [path.resolve() for path in inputs if isinstance(path, Path)]
    if target.is_file() and any(target.resolve().is_relative_to(path) for path in paths):
        raise InputError(f"{target} is one of the input files. Choose another name for the output.")
    if target.is_file() and is_online_state(content_of(target)):
        raise InputError(
            f"{target} is an online state, and its record would be lost. Go on with cp4gen update, choose "
            "another name, or delete it first."
        )


@contextmanager
def locked(state: Path) -> Iterator[None]:
    """One command at a time reads and replaces a state. The system frees the lock if its holder dies."""
    content_of(state)  # refuses a wrong path, beside which no lock should be left
    lock = FileLock(state.resolve().with_name(f".{state.resolve().name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for another update of {state.name} to finish.")
        lock.acquire()
    except OSError as error:
        raise InputError(f"Cannot write beside {state}: {error.strerror}. Choose another place.") from None
    try:
        yield
    finally:
        lock.release()


def write(target: Path, text: str) -> None:
    write_atomically(target, text)
    say(f"Wrote {target}.")


def _printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
