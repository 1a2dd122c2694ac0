"""What the HTML report says."""

import pandas as pd

from cp4gen._words import counted
from cp4gen.export.report import Section
from cp4gen.export.tables import scale_name
from cp4gen.fitters import FITTERS
from cp4gen.plots.curves import Curve, Level, draw_curves
from cp4gen.plots.theme import percent
from cp4gen.ui import explore, export_case
from cp4gen.ui.data_view import findings_of
from cp4gen.ui.export_job import Job
from cp4gen.ui.study import Study

Rows = list[dict[str, float]]
_LOG = (
    "Sets are made on the log scale, log(1 + value). Shapes and volumes are in those units; bounds are not."
)


def sweep_table(study: Study, rows: Rows) -> pd.DataFrame:
    scale = scale_name(study.parts.data)
    return pd.DataFrame(rows).assign(alpha=study.alpha, fitter=study.plain.fitter, scale=scale)


def sections(job: Job, rows: Rows, code: str) -> list[Section]:
    """`rows` is the sweep, which is empty where the data cannot calibrate."""
    study, predictor = job.study, job.predictor
    first = job.preview()
    outputs = list(range(min(len(first.data.outputs), 2)))
    promise = [f"{predictor.method.name}. {predictor.guarantee}", *[_LOG] * first.data.log_scale]
    listed = (
        f"Each output's lowest and highest value, for {len(first.data):,} of {len(job.cases.data):,} cases."
    )
    bounds = export_case.cases_table(job, first)
    return [
        Section("The calibration", promise),
        _data(study),
        *(_measured(study, rows) if rows else []),
        Section("The first case", [export_case.sentence(first)], export_case.figure(*job.one(0), outputs)),
        Section(
            "The sets' bounds",
            [listed],
            table=bounds.astype({"covered": "str"} if "covered" in bounds else {}),
        ),
        Section("Python that repeats this", [], code=code),
    ]


def _data(study: Study) -> Section:
    parts, data = study.parts, study.parts.data
    shape = (
        f"{counted(len(data), 'case')} of {counted(study.members, 'member')} for {', '.join(data.outputs)}"
    )
    how = "in time order" if parts.splitting.order else f"at random with seed {parts.splitting.seed}"
    how += f", by whole groups of {parts.splitting.groups}" * bool(parts.splitting.groups)
    sizes = f"{len(parts.tuning):,} tune, {len(parts.calibration):,} calibrate and {len(parts.test):,} test"
    split = [f"Split {how}, {sizes}."] * bool(len(parts.observed))
    found = [f"{', '.join(finding.outputs)}: {finding.message}" for finding in findings_of(study)]
    return Section("The data", [*(data.notes or [f"{study.dataset.title}: {shape}."]), *split, *found])


def _measured(study: Study, rows: Rows) -> list[Section]:
    ours, theirs, size = study.measure(), study.measure(study.pcp), study.size_word

    def columns(row: dict[str, float]) -> dict[str, object]:
        sizes = {f"mean {size}": row["volume"], f"median {size}": row["median_volume"]}
        return {"coverage": percent(row["coverage"]), **sizes, "pieces": row["complexity"]}

    band = (
        f"The target is {percent(1 - study.alpha)}. On {len(study.parts.test):,} test cases, coverage "
        f"falls between {percent(ours['coverage_low'])} and {percent(ours['coverage_high'])} 19 times in 20."
    )
    methods = pd.DataFrame(
        [{"method": study.method.name} | columns(ours), {"method": "PCP"} | columns(theirs)]
    )
    curve = Curve(study.plain.name, f"CP4Gen, {FITTERS[study.plain.fitter].title}", rows)
    k = None if study.tuned_for else study.plain.k
    curves = draw_curves([curve], [Level("PCP", "PCP", theirs)], k, study.members, study.alpha, size)
    by_k = pd.DataFrame([{"K": int(row["k"])} | columns(row) for row in rows])
    caution = "These are the test cases. Picking K from them forfeits the guarantee."
    return [
        Section("On the test cases", [explore.comparison(study, ours, theirs), band], table=methods),
        Section("Against K", [caution], curves, by_k, height=260),
    ]
