"""A calibration saved one day, and a file of new cases given the next: on the page and to the command."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cp4gen
from cp4gen.app.export.job import Job
from cp4gen.app.export.new_cases import _read
from cp4gen.app.export.report import report
from cp4gen.app.shell.request import Request
from cp4gen.cli import main
from cp4gen.core.saving import dumps
from tests.app.driving import give, press

RANDOM = np.random.default_rng(0)
CENTRE = RANDOM.normal(272, 4, (80, 1))
TABLE = pd.DataFrame(
    (CENTRE + RANDOM.normal(size=(80, 11)) * [3, *[1] * 10]).round(2),
    columns=["t_obs", *(f"t_m{m}" for m in range(10))],
)
MEMBERS = TABLE.to_numpy()[:, 1:]


def text(table, **options):
    return table.to_csv(index=False, **options)


def calibrated(content, **keywords):
    data = cp4gen.read(("old.csv", content.encode()), **keywords)
    return cp4gen.SplitConformal(cp4gen.CP4Gen(2)).conformalize(data.observed())


@pytest.fixture
def both(open_app, words, tmp_path):
    """both(predictor, content) is the page, and its table, which the command must give too."""

    def apply(predictor, content):
        app = give(
            give(
                open_app("export", cases=50, members=4, k=2), "calibration", dumps(predictor), name="cal.json"
            ),
            "cases",
            content,
            name="new.csv",
        )
        predictor.save(tmp_path / "cal.json")
        (tmp_path / "new.csv").write_text(content)
        result = CliRunner().invoke(main, ["predict", str(tmp_path / "cal.json"), str(tmp_path / "new.csv")])
        assert result.exit_code == 0, result.stderr
        shown, written = app.dataframe[0].value, pd.read_csv(io.StringIO(result.stdout))
        np.testing.assert_allclose(*(each.filter(regex="_(low|high)$")[:50] for each in (shown, written)))
        assert "`" not in words(app) + result.stderr
        return app, written, result.stderr

    return apply


def test_a_saved_calibration_asks_for_a_file(open_app, words):
    app = give(
        open_app("export", cases=50, members=4, k=2),
        "calibration",
        dumps(calibrated(text(TABLE))),
        name="cal.json",
    )
    assert "Now give a file of new cases" in words(app)
    assert "y1" not in words(app)


@pytest.mark.parametrize("cases", [3, 80])
def test_a_file_without_a_header_may_have_lost_its_outcomes(both, cases):
    predictor = calibrated(text(TABLE, header=False))
    expected = predictor.predict_set(MEMBERS[:cases]).bounds()[:, 0]
    for columns, has_outcomes in (slice(1, None), False), (slice(None), True):
        _, table, _ = both(predictor, text(TABLE.iloc[:cases, columns], header=False))
        np.testing.assert_allclose(table[["y_low", "y_high"]], expected)
        assert ("covered" in table) == has_outcomes


def test_an_unclear_file_is_asked_about_and_the_last_one_is_kept(both, words):
    app, *_ = both(calibrated(text(TABLE, header=False)), text(TABLE, header=False))
    short = text(TABLE.iloc[:, :6], header=False)
    assert "whether column 1 is the outcome or a member" in words(give(app, "cases", short, name="short.csv"))
    assert press(app, "Discard").selectbox(key="export_cases").value == "Cases in new.csv"
    press(give(app, "cases", short, name="short.csv"), "Every column is a member")
    assert "have 6 members, but the calibration's had 10" in words(app)


def test_a_missing_code_is_remembered_or_found(both, words):
    coded = TABLE.copy()
    coded.iloc[0, 3] = coded.iloc[1, 0] = -99
    _, table, _ = both(calibrated(text(TABLE), missing=-99), text(coded))
    assert table["t_low"].min() > 240 and pd.isna(table["covered"][1])
    app, table, said = both(calibrated(text(TABLE)), text(coded))
    assert "equal to -99 as missing" in said and "equal to -99 as missing" in words(app)
    assert table["t_low"].min() > 240


def test_fewer_members_get_sets_only_when_asked_for(both, words, tmp_path):
    app, *_ = both(calibrated(text(TABLE)), text(TABLE))
    give(app, "cases", text(TABLE.iloc[:, :3]), name="few.csv")
    assert "would miss too often" in words(app) and not app.dataframe
    assert "not guaranteed" in words(press(app, "Give sets without a guarantee")) and app.dataframe
    TABLE.iloc[:, :3].to_csv(tmp_path / "few.csv", index=False)
    line = ["predict", str(tmp_path / "cal.json"), str(tmp_path / "few.csv")]
    refused, asked = (CliRunner().invoke(main, line + flag) for flag in ([], ["--any-members"]))
    assert "with --any-members" in refused.stderr and refused.exit_code
    assert "not guaranteed" in asked.stderr and not asked.exit_code


def test_outputs_that_were_left_out_are_left_out_again(both):
    two = pd.concat([TABLE, TABLE.rename(columns=lambda name: f"u{name[1:]}") + 9], axis=1)
    _, table, _ = both(calibrated(text(two), outputs="u"), text(two))
    assert "u_low" in table and "t_low" not in table


def test_corrections_are_remembered_even_where_the_outcome_is_gone(both):
    odd = TABLE.set_axis(["flow", *"abcdefghij"], axis=1)
    predictor = calibrated(text(odd), outcome="flow", members=list("abcdefghij"))
    _, table, _ = both(predictor, text(odd.drop(columns="flow").assign(stage=1.5)))
    np.testing.assert_allclose(table["y_high"], predictor.predict_set(MEMBERS).bounds()[:, 0, 1])


def test_a_second_table_goes_through_the_same_forest(open_app, words):
    x = RANDOM.uniform(0, 10, 300).round(2)
    table = pd.DataFrame(
        {"x1": x, "kind": ["a", "b"] * 150, "y": (10 * x + RANDOM.normal(size=300)).round(2)}
    )
    app = give(open_app("data", cases=50), "path", text(table), name="own.csv")
    next(each for each in app.button_group if each.key.startswith("kind-")).set_value(
        "Inputs and targets"
    ).run()
    press(app, "Make ensembles").switch_page("pages/export.py").run()
    shown = give(app, "cases", "kind,x1\nb,2\nb,8\n", name="next.csv").dataframe[0].value
    assert (shown["y_low"] < [20, 80]).all() and (shown["y_high"] > [20, 80]).all()
    assert shown["y_high"][0] < shown["y_low"][1]


def test_the_report_is_of_this_calibration_and_these_cases():
    predictor, demo = calibrated(text(TABLE)), cp4gen.Study(cp4gen.generate("modes-2d", cases=100))
    cases = _read(Request({"path": ("new.csv", text(TABLE).encode())}), predictor.schema, None).dataset
    page = report(Job(demo, predictor, "cal.json", cases, cases.data.labels), demo, "Modes (2-d)", "").split(
        "</head>"
    )[-1]
    assert "Modes" not in page and "test cases" not in page and "Prediction sets for new.csv" in page
    rows = [row.split("<td>")[2:4] for row in page.split("<tbody>")[-1].split("<tr>")[1:]]
    printed = np.array([[float(cell.split("<")[0]) for cell in row] for row in rows])
    widening = (printed - predictor.predict_set(MEMBERS).bounds()[:, 0]) * [-1, 1]
    assert widening.shape == (80, 2) and widening.min() >= 0 and widening.max() < 0.1
