"""A file of new cases, read as the calibration's own file was."""

from dataclasses import replace
from typing import Any

import numpy as np

from cp4gen.core.errors import InputError, naming, question
from cp4gen.core.schema import Schema
from cp4gen.io.files.numbers import as_numbers
from cp4gen.io.files.opening import Sources, name_of
from cp4gen.io.layouts.ambiguities import sample_of, standing
from cp4gen.io.layouts.layout import NO_OUTCOME, Layout, listed
from cp4gen.io.layouts.reading import Reading, read_with_layout
from cp4gen.io.layouts.sources import opened
from cp4gen.io.layouts.table import Table

_STRUCTURE = "layout", "members", "member_id", "output_id", "outcome", "outputs", "axes", "where"


def read_new_cases(path: Sources, schema: Schema, **given: Any) -> Reading:
    """What the calibration remembers is tried first, and `given` keywords override it.

    Sets need no outcomes, so one that is not evident is not asked for. The data's `reading` holds the
    keywords that were used.
    """
    remembered = schema.told
    stated = Layout.of(given)
    kept = [*remembered.get("not_missing", []), *stated.not_missing]
    codes = [code for code in remembered.get("missing", []) if code not in as_numbers(stated.not_missing)]
    codes = list(dict.fromkeys([*codes, *stated.missing]))
    always = {name: remembered.get(name) for name in ("dayfirst", "lead", "clock", "pairing")} | given
    always |= {"missing": codes, "not_missing": kept}
    always = {name: value for name, value in always.items() if value is not None}
    try:
        return _read(path, schema, remembered, always)
    except InputError as error:
        # Unlike the others, this keyword could change numbers that are clear without it.
        if error.keyword == "decimal" and "decimal" in remembered:
            return _read(path, schema, remembered, always | {"decimal": remembered["decimal"]})
        if error.keyword == "members" and "forest" in remembered:
            raise InputError(
                f"{name_of(path)} has no ensembles, and this calibration's were made by a forest, which is "
                "not saved with it. Make them again from the first table, with the same settings."
            ) from None
        raise


def _read(path: Sources, schema: Schema, remembered: dict[str, Any], given: dict[str, Any]) -> Reading:
    said = {name: remembered[name] for name in _STRUCTURE if name in remembered}
    if "observations" in given or remembered.get("joined"):
        said.pop("outcome", None)  # it is of another file
    if not {"members", "outcome", "observations"} & set(given) and "members" not in said:
        with naming(name_of(path)):
            given = given | _without_header(path, schema, said, given)
    # From all that is remembered to none of it. The last one's refusal is the plainest.
    structures = [said, said | {"outcome": []}, {}] if said.get("outcome") else [said, {}]
    wanted = {"outputs": listed(schema.outputs)} if schema.is_named else {}
    attempts = [structure | outputs | given for structure in structures for outputs in (wanted, {})]
    for keywords in {repr(sorted(each.items())): each for each in attempts}.values():
        try:
            reading = _without_asking_for_outcomes(path, keywords)
            return replace(reading, data=schema.in_own_outputs(reading.data))
        except InputError as error:
            failure = error
    raise failure


def _without_asking_for_outcomes(path: Sources, keywords: dict[str, Any]) -> Reading:
    try:
        return read_with_layout(path, **keywords)
    except InputError as error:
        if NO_OUTCOME not in [choice.label for choice in error.choices]:
            raise
        return read_with_layout(path, **dict[str, Any](keywords, outcome=[]))


def _without_header(
    path: Sources, schema: Schema, said: dict[str, Any], given: dict[str, Any]
) -> dict[str, Any]:
    """Only the number of columns says whether a file without a header still has its outcomes."""
    spelling = {name: value for name, value in given.items() if name in ("missing", "sheet", "decimal")}
    table = opened(path, Layout.of(spelling), [])
    if not isinstance(table, Table) or table.headed or len(table.numeric) < 2:
        return {}
    outcome = (listed(said.get("outcome")) or table.numeric)[0]
    if schema.members is None:
        lies = standing(sample_of(table, table.numeric))
        fitting: list[Any] = [outcome] if lies in ("apart", "central") else []
    else:
        (fewest, most), width = schema.members, len(table.numeric)
        least = min(np.isfinite([table.values(name) for name in table.numeric]).sum(axis=0))
        # Rows may be ragged, so a file of the full width needs no more than that.
        spare = [k for k in (0, 1) if width - k == most or (width - k < most and least - k >= fewest)]
        fitting = [outcome if count else [] for count in spare]
    if len(fitting) == 1:
        return {"outcome": fitting[0]}
    cause = (
        f"The file has no header, and its width does not show whether {outcome} is the outcome or a member."
    )
    choices = {f"{outcome} is the outcome": outcome, "Every column is a member": []}
    raise question(cause, "Say which", "outcome", choices)
