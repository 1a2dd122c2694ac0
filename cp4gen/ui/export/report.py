"""What the HTML report says."""

import pandas as pd

from cp4gen._words import counted
from cp4gen.export.report import Section, report_html
from cp4gen.geometry.outputs import is_joint, usual_outputs
from cp4gen.plots.curves import Curve, Level, draw_curves
from cp4gen.plots.summary import Figures, against_pcp, family_name
from cp4gen.plots.theme import percent
from cp4gen.study.study import Study
from cp4gen.ui.export import case
from cp4gen.ui.export.job import PREVIEWED, Job
from cp4gen.ui.widgets.notices import findings_of
from cp4gen.ui.widgets.text import size_word

Rows = list[dict[str, float]]


def report(job: Job, study: Study, title: str, rows: Rows, code: str) -> str:
    """`rows` is the study's sweep, which is empty where the data cannot calibrate."""
    predictor, first = job.predictor, job.predict(0, PREVIEWED)
    names = first.data.outputs
    outputs = usual_outputs(names) if is_joint(names) else usual_outputs(names)[:2]
    promise = [f"{predictor.method.name}. {predictor.guarantee}", case.working_units(first)]
    listed = (
        f"Each output's lowest and highest value, for {len(first.data):,} of {len(job.cases.data):,} cases."
    )
    bounds = case.cases_table(job, first)
    sections = [
        Section("The calibration", promise),
        _data(study, title),
        *(_measured(study, title, rows) if rows else []),
        Section(
            "The first case",
            [case.sentence(first)],
            case.figure(job.predict(0, 1), outputs, among=job.cases.data),
        ),
        Section(
            "The sets' bounds",
            [listed],
            table=bounds.astype({"covered": "str"} if "covered" in bounds else {}),
        ),
        Section("Python that repeats this", [], code=code),
    ]
    return report_html(f"Prediction sets for {title}", sections)


def _data(study: Study, title: str) -> Section:
    parts, data = study.parts, study.data
    shape = (
        f"{counted(len(data), 'case')} of {counted(study.members, 'member')} for {', '.join(data.outputs)}"
    )
    how = "in time order" if parts.splitting.order else f"at random with seed {parts.splitting.seed}"
    how += f", by whole groups of {parts.splitting.groups}" if parts.splitting.groups else ""
    sizes = f"{len(parts.tuning):,} tune, {len(parts.calibration):,} calibrate and {len(parts.test):,} test"
    split = [f"Split {how}, {sizes}."] if len(parts.observed) else []
    found = [f"{', '.join(finding.outputs)}: {finding.message}" for finding in findings_of(study.fits)]
    return Section("The data", [*(data.notes or [f"{title}: {shape}."]), *split, *found])


def _measured(study: Study, title: str, rows: Rows) -> list[Section]:
    ours, theirs, size = study.measure(), study.pcp.measure(), size_word(study)

    def columns(row: dict[str, float]) -> dict[str, object]:
        sizes = {f"mean {size}": row["volume"], f"median {size}": row["median_volume"]}
        return {"coverage": percent(row["coverage"]), **sizes, "pieces": row["complexity"]}

    band = (
        f"The target is {percent(1 - study.alpha)}. On {len(study.test):,} test cases, coverage "
        f"falls between {percent(ours['coverage_low'])} and {percent(ours['coverage_high'])} 19 times in 20."
    )
    methods = pd.DataFrame(
        [{"method": study.method.name} | columns(ours), {"method": "PCP"} | columns(theirs)]
    )
    curve = Curve(study.method.name, family_name(study), rows)
    curves = draw_curves([curve], [Level("PCP", "PCP", theirs)], study.k, study.members, study.alpha, size)
    by_k = pd.DataFrame([{"K": int(row["k"])} | columns(row) for row in rows])
    caution = "These are the test cases. Picking K from them forfeits the guarantee."
    return [
        Section(
            "On the test cases",
            [against_pcp(study, title, Figures.of(study)), band],
            table=methods,
        ),
        Section("Against K", [caution], curves, by_k, height=260),
    ]
