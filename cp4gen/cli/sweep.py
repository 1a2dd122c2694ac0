"""cp4gen sweep"""

import re
from pathlib import Path
from typing import Any

import click

from cp4gen.cli import terminal
from cp4gen.cli.options import DATA, FILE, reading_options
from cp4gen.cli.studies import recipe_options, study_of, warn_of_drift
from cp4gen.core.errors import InputError
from cp4gen.io.export.spreadsheet import csv_text
from cp4gen.io.export.tables import scale_name


@click.command()
@click.argument("file", type=DATA)
@click.option("-o", "--output", type=FILE, help="Also write the table to this CSV file.")
@click.option("--ks", metavar="LIST", help="Such as 1-5,10,30. By default from 1 to M.")
@recipe_options
@click.option("--test", type=DATA, help="A file of test cases.")
@click.option("--test-observations", type=DATA, help="A file with the test cases' outcomes.")
@reading_options
def sweep(file: Path, output: Path | None, ks: str | None, **options: Any) -> None:
    """Show coverage, mean volume and complexity against K.

    K = M gives PCP's sets. Choosing K from this table forfeits the guarantee; `cp4gen calibrate`
    chooses it on cases of its own.

    \b
      cp4gen sweep forecasts.csv --ks 1-10 --alpha 0.05
    """
    terminal.check_target(output, file, *options.values())
    study = study_of(file, options)
    if options["test"] and not study.splitting.named:
        raise InputError(
            "Each file needs cases with an outcome. Give --observations and --test-observations."
        )
    if (scale := scale_name(study.transforms)) != "plain":
        terminal.say(f"Volumes are on the scale {scale}.")
    warn_of_drift(study)
    with terminal.progress("Sweeping K") as study.progress:
        table = study.sweep(None if ks is None else _parsed(ks, study.members)).assign(scale=scale)
    terminal.show(table, ["k", "coverage", "volume", "median_volume", "complexity"])
    if not study.recipe.even_for and (ks_empty := table.k[table["empty"] > 0].tolist()):
        terminal.warn(f"some sets are empty at K = {', '.join(map(str, ks_empty))}. Pass --even.")
    if output is not None:
        terminal.write(output, csv_text(table))


def _parsed(ks: str, members: int) -> list[int]:
    """Every K beyond M gives the sets of K = M.

    >>> _parsed("1-3, 5, 99", members=10)
    [1, 2, 3, 5, 10]
    """
    wanted: set[int] = set()
    for item in ks.split(","):
        ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", item)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]):
            raise InputError(f"--ks must list values or ranges from 1 up, such as 1-5,10, not {ks}.")
        wanted.update(range(min(int(ends[1]), members), min(int(ends[2] or ends[1]), members) + 1))
    return sorted(wanted)
