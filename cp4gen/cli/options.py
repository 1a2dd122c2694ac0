"""The options that the commands share: their files, and the keywords of `read`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cp4gen.io.layouts import LAYOUTS, from_text

FILE = click.Path(dir_okay=False, path_type=Path)
DATA = click.Path(path_type=Path)  # a file, or a folder of them
Command = Callable[..., Any]


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _several(flag: str, text: str, metavar: str = "NAME") -> Callable[[Command], Command]:
    return click.option(flag, multiple=True, metavar=metavar, help=f"{text} Repeat for more.")


reading_options = together(
    click.option("--observations", type=DATA, help="A second file or folder with the outcomes."),
    _several("--missing", "A code that stands for no value, such as -99.", "CODE"),
    _several("--not-missing", "A real value that looks like such a code.", "VALUE"),
    click.option("--layout", type=click.Choice(LAYOUTS), help="This and those below override a guess."),
    click.option("--axes", metavar="WORDS", help="What an array's axes count, as in 'member case output'."),
    _several("--members", "A pattern such as 'temp_m*' or 'temp=t_*', or a column or array.", "PATTERN"),
    _several("--outcome", 'An output\'s outcome column, or "" for none.'),
    _several("--member-id", "The column or dimension that tells members apart."),
    _several("--output-id", 'The column or dimension that tells outputs apart, or "" for none.'),
    _several("--outputs", "An output to keep."),
    _several("--on", "A column to join the outcomes on, or a pair such as valid_time=date."),
    click.option("--pairing", metavar="HOW", help="The outcomes 'as read', 'reversed' or, say, '2 later'."),
    _several("--where", 'The cases to keep, as in scale=natural, or "" for all.', "LABEL=VALUE"),
    click.option("--clock", type=click.Choice(["utc", "local"]), help="How to read times with an offset."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read dates such as 01/02/2025."),
    click.option("--lead", metavar="TIME", help="The lead's unit, as in days, or the lead, as in '14 days'."),
)


def typed(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value != ()}


def keywords_of(options: dict[str, Any]) -> dict[str, Any]:
    """The reading options that were typed, as keywords of `read`."""
    return {name: from_text(name, v) if isinstance(v, tuple) else v for name, v in typed(options).items()}
