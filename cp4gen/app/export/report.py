"""What the HTML report says."""

from typing import Any

import pandas as pd

from cp4gen.app.export import case
from cp4gen.app.export.job import Job
from cp4gen.app.widgets.sweeps import rows_of
from cp4gen.core.errors import as_message
from cp4gen.core.outputs import is_joint, usual_outputs
from cp4gen.core.words import counted, outwards
from cp4gen.study.facade import Prediction, Study
from cp4gen.viz.figures.curves import Baseline, Curve, draw_curves
from cp4gen.viz.figures.sizes import in_unit, size_unit
from cp4gen.viz.figures.summary import Figures, against_pcp, family_name
from cp4gen.viz.figures.theme import percent
from cp4gen.viz.report import Section, report_html


def report(job: Job, study: Study, title: str, code: str) -> str:
    """`title` names the study's data. A saved calibration leaves the study out."""
    predictor, every = job.predictor, job.predict()
    names = every.data.outputs
    outputs = usual_outputs(names, every.data.lead)[: None if is_joint(names, every.data.lead) else 2]
    source = f"From {job.saved}: " if job.saved else ""
    guarantee = [f"{source}{predictor.method.name}. {predictor.guarantee}", *every.warnings]
    own_file, count = job.is_own_file, counted(len(every.data), "case")
    listed = f"Each output's lowest and highest value, rounded outwards, for {count}."
    sections = [
        Section("The calibration", [*guarantee, case.working_units(every)]),
        *([] if job.saved else [_data(study, title), *_measured(study, title)]),
        _cases(
            study, job.cases.title if own_file else f"{job.cases.title} of {title}", every, notes=own_file
        ),
        Section(
            "The first case",
            [case.sentence(every)],
            case.figure(job.one(0), outputs, among=job.cases.data),
        ),
        Section("The sets' bounds", [listed], table=_as_printed(case.cases_table(job, every), every)),
        Section("Python that repeats this", [], code=code),
    ]
    subject = job.cases.title.removeprefix("Cases in ") if own_file else title
    return report_html(f"Prediction sets for {subject}", sections)


def _cases(study: Study, title: str, every: Prediction, *, notes: bool) -> Section:
    data, known = every.data, [hit for hit in every.covered if hit is not None]
    said = [as_message(note).cause for note in data.notes if notes]
    said += [f"{', '.join(f.outputs)}: {f.message}" for f in study.diagnosis.severe(data) if notes]
    held = "No case has an outcome, so coverage was not measured on them."
    if known:
        share = percent(sum(known) / len(known))
        held = f"The sets hold {sum(known):,} of their {counted(len(known), 'outcome')}: {share}."
    return Section("The cases", [f"{title}.", *said, held])


def _as_printed(table: pd.DataFrame, every: Prediction) -> pd.DataFrame:
    """Three digits would show 271.13 to 274.33 as 271 to 274, which is no longer the set."""
    printed: dict[str, Any] = {}
    for j, name in enumerate(every.data.outputs):
        ends = [outwards(low, high) for low, high in every.bounds[:, j].tolist()]
        printed[f"{name}_low"], printed[f"{name}_high"] = zip(*ends, strict=True)
        if every.outcomes is not None:
            printed[f"{name}_outcome"] = [
                f"{y:.10g}".replace("nan", "").replace("-", "−") for y in every.outcomes[:, j]
            ]
    if every.outcomes is not None:
        printed["covered"] = [{True: "yes", False: "no", None: ""}[hit] for hit in every.covered]
    return table.assign(**printed)


def _data(study: Study, title: str) -> Section:
    data = study.data
    shape = (
        f"{counted(len(data), 'case')} of {counted(study.members, 'member')} for {', '.join(data.outputs)}"
    )
    split = [study.split_in_words] if len(study.observed) else []
    found = [f"{', '.join(finding.outputs)}: {finding.message}" for finding in study.findings]
    return Section(
        "The data",
        [*([as_message(note).cause for note in data.notes] or [f"{title}: {shape}."]), *split, *found],
    )


def _measured(study: Study, title: str) -> list[Section]:
    (unit, size), rows = size_unit(study), rows_of(study.sweep())
    ours, theirs, *rows = (in_unit(row, unit) for row in (study.measure(), study.pcp.measure(), *rows))

    def columns(row: dict[str, float]) -> dict[str, object]:
        sizes = {f"mean {size}": row["volume"], f"median {size}": row["median_volume"]}
        return {"coverage": percent(row["coverage"]), **sizes, "pieces": row["complexity"]}

    band = (
        f"The target is {percent(1 - study.alpha)}. On {counted(len(study.test), 'test case')}, coverage "
        f"falls between {percent(ours['coverage_low'])} and {percent(ours['coverage_high'])} 19 times in 20."
    )
    methods = pd.DataFrame(
        [{"method": study.method.name} | columns(ours), {"method": "PCP"} | columns(theirs)]
    )
    curve = Curve(study.method.name, family_name(study), rows)
    curves = draw_curves([curve], [Baseline("PCP", "PCP", theirs)], study.k, study.members, study.alpha, size)
    by_k = pd.DataFrame([{"K": int(row["k"])} | columns(row) for row in rows])
    caution = "These are the test cases. Picking K from them forfeits the guarantee."
    return [
        Section(
            "On the test cases, with a static threshold",
            [against_pcp(study, title, Figures.of(study)), band],
            table=methods,
        ),
        Section("Against K", [caution], curves, by_k, height=260),
    ]
