"""Results go to standard output or a file; notes and progress go to standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import pandas as pd

from cp4gen._saving import write_atomically
from cp4gen.errors import InputError
from cp4gen.export.spreadsheet import csv_text

_KEYWORDS = "members|outcome|member_id|output_id|outputs|on|sheet|decimal|dayfirst|missing|test|layout"
_FLAGS = {
    "`k`": lambda _: "-k",
    rf"`({_KEYWORDS})`": lambda found: "--" + found[1].replace("_", "-"),
    r"dayfirst=True or dayfirst=False": lambda _: "--dayfirst or --monthfirst",
    r"outcome=\[\]": lambda _: '--outcome ""',
    r'on=\{"(.*?)": "(.*?)"\}': lambda found: f'--on "{found[1]}={found[2]}"',
    r'\b(members|decimal)="': lambda found: f'--{found[1]} "',
    r"scale=tuning\.scale\(\)": lambda _: "--scale",
}


def in_flags(message: str) -> str:
    """A message of the library on one line, with its keywords spelled as flags.

    >>> in_flags("Name it with `member_id`.")
    'Name it with --member-id.'
    """
    for keyword, flag in _FLAGS.items():
        message = re.sub(keyword, flag, message)
    return _printable(message)


def say(message: str) -> None:
    click.echo(in_flags(message), err=True)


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
        click.echo(csv_text(table).removeprefix("\ufeff"), nl=False)


def check_target(target: Path | None, *inputs: object) -> None:
    """Before the work, so that neither it nor an input is lost."""
    if target is None:
        return
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Create it, or choose another place.")
    if any(isinstance(path, Path) and path.resolve() == target.resolve() for path in inputs):
        raise InputError(f"{target} is one of the input files. Choose another name for the output.")


def write(target: Path, text: str) -> None:
    write_atomically(target, text)
    say(f"Wrote {target}.")


def _printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
