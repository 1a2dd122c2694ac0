"""cp4gen update"""

import re
from pathlib import Path
from typing import Any

import click

from cp4gen.calibrate.online import OnlinePredictor
from cp4gen.cli import terminal
from cp4gen.cli.options import DATA, FILE, keywords_of, reading_options
from cp4gen.cli.predict import any_members_option, give_sets, levels_option
from cp4gen.cli.studies import warn_of_new_cases
from cp4gen.core.errors import InputError
from cp4gen.core.forecasts import Forecasts
from cp4gen.io.export.tables import ROWS
from cp4gen.io.layouts import read_new_cases
from cp4gen.io.saved import load
from cp4gen.study.weekly import updated


@click.command()
@click.argument("state", type=FILE)
@click.argument("file", type=DATA, required=False)
@click.option(
    "-o", "--output", type=FILE, help="Write the sets here: CSV, or JSON if the name ends in .json."
)
@click.option("--rows", type=click.Choice(ROWS), help="As for predict.")
@levels_option
@any_members_option
@click.option(
    "--withdraw",
    multiple=True,
    metavar="CASES",
    help="First take out a date, or cases such as date=2025-01-11,site=north. Repeat for more.",
)
@click.option("--withdraw-outcomes", multiple=True, metavar="CASES", help="The same for just their outcomes.")
@click.option("--far-dates", is_flag=True, help="Take a date that lies far from the record's.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and leave STATE as it is.")
@reading_options
def update(
    state: Path,
    file: Path | None,
    output: Path | None,
    rows: str | None,
    levels: str | None,
    withdraw: tuple[str, ...],
    withdraw_outcomes: tuple[str, ...],
    any_members: bool,
    far_dates: bool,
    dry_run: bool,
    observations: Path | None,
    **reading: Any,
) -> None:
    """Add forecasts and outcomes to an online STATE, and give the new forecasts' sets.

    FILE holds forecasts, with or without outcomes. Outcomes can also come alone, whenever they arrive.
    Running this twice changes nothing, so after an interruption run it again. `cp4gen calibrate` starts
    a STATE.

    \b
      cp4gen update state.json week.csv --observations target.csv -o sets.csv
      cp4gen update state.json --observations target.csv
      cp4gen update state.json --withdraw-outcomes date=2025-01-11,site=north
    """
    terminal.check_target(output, state, file, observations)
    if not (file or observations or withdraw or withdraw_outcomes):
        raise InputError("Give a FILE of forecasts, outcomes with --observations, or cases to --withdraw.")
    if output and not file:
        raise InputError("Only forecasts get sets. Give a FILE of them, or leave out --output.")
    with terminal.locked(state):
        if not isinstance(before := load(state), OnlinePredictor):
            raise InputError(
                f"{state.name} has a static threshold. Start an online one with cp4gen calibrate --online."
            )
        rest = before.any_members() if any_members else before
        for outcomes_only, each in (True, withdraw_outcomes), (False, withdraw):
            for cases in each:
                rest = rest.withdraw(_where(cases, before.record.time), outcomes_only)
        own = reading | {"outcome": None, "on": None} if observations else reading
        data = _forecasts(file, own, before) if file else None
        after, published, notes = updated(rest, data, observations, keywords_of(reading), far_dates)
        terminal.say(*notes, after.news(before), after.guarantee, after.holds)
        terminal.warn(after.overdue())
        if published is not None:
            give_sets(after, published, output, rows, levels)
        if not dry_run:
            after.save(state)


def _forecasts(file: Path, reading: dict[str, Any], state: OnlinePredictor) -> Forecasts:
    try:
        data = read_new_cases(file, state.schema, **keywords_of(reading)).data
    except InputError as error:
        if error.keyword in ("members", "member_id"):
            terminal.say(f"If {file.name} holds only outcomes, give it with --observations.")
        raise
    terminal.say(*data.notes)
    warn_of_new_cases(data)
    return data


def _where(cases: str, time: str) -> dict[str, str]:
    """
    >>> _where("2025-01-11,site=Paris, Texas", "date")
    {'date': '2025-01-11', 'site': 'Paris, Texas'}
    """
    pairs = (part.rpartition("=") for part in re.split(r",(?=[^,]*=)", cases))
    return {column.strip() or time: value.strip() for column, _, value in pairs}
