"""The weekly routine on the command line."""

import io
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cp4gen
from cp4gen.cli import main, terminal
from cp4gen.cli.update import update
from tests.seasons import hub, target

SITES = 5


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hub").mkdir()
    hub(range(20), SITES).to_csv("hub/history.csv", index=False)
    for week in 20, 21:
        hub([week], SITES).to_csv(f"week{week}.csv", index=False)
    for weeks in 19, 23:
        target(weeks, SITES).to_csv(f"target{weeks}.csv", index=False)
    run("calibrate hub --observations target19.csv -k 1 -o state.json")
    return Path("state.json")


def run(line, code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result


def scored():
    return int(np.isfinite(cp4gen.load("state.json").record.scores).sum())


def test_forecasts_get_every_band_and_outcomes_come_when_they_will(state):
    before, saved = scored(), state.read_text()
    assert "5 cases added" in run("update state.json week20.csv --dry-run").stderr
    assert state.read_text() == saved
    result = run("update state.json week20.csv --observations target19.csv --levels 50,95")
    bands = pd.read_csv(io.StringIO(result.stdout))
    assert len(bands) == SITES * 2 * 2 and np.isfinite(bands[["low", "high"]]).all(axis=None)
    assert "holds each case's labels and score, and the members" in result.stderr
    assert "with --observations" in run("update state.json target23.csv", 1).stderr
    assert "15 outcomes added" in run("update state.json --observations target23.csv").stderr
    assert scored() == before + 15
    assert "Nothing in the record changed" in run("update state.json --observations target23.csv").stderr
    run("update state.json --withdraw 2025-05-24 --withdraw-outcomes 2025-05-17,location=us")
    assert scored() == before + 9


def test_a_delay_and_a_warm_up_are_saved_with_no_replay_of_the_usual_ones(monkeypatch):
    monkeypatch.setattr(cp4gen.Study, "for_new_cases", property(lambda _: 1 / 0))
    run("calibrate hub --observations target19.csv -k 1 --delay 3 --warm-up 5 -o late.json")
    saved = cp4gen.load("late.json")
    assert (saved.delay, saved.warm_up) == (3, 5)


def test_weights_refuse_a_delay_that_they_could_not_use():
    done = run("calibrate hub --observations target19.csv -k 1 --weights location --delay 3 -o w.json", 1)
    assert "no online threshold" in done.stderr


def test_a_missing_value_code_is_never_saved(state):
    table = target(23, SITES)
    table.assign(value=table["value"].mask(table.index >= 20 * SITES, -999)).to_csv("coded.csv", index=False)
    assert "-999 as missing" in run("update state.json week20.csv --observations coded.csv").stderr
    assert "-999" not in state.read_text().split('"record"')[1]
    # A code that nothing gives away is undone by naming it.
    table.assign(value=table["value"].mask(table.index >= 20 * SITES, 0)).to_csv("zeros.csv", index=False)
    saved = state.read_text()
    assert "10 outcomes added" in run("update state.json --observations zeros.csv").stderr
    run("update state.json --observations zeros.csv --missing 0")
    assert state.read_text() == saved


def test_a_far_date_needs_its_flag():
    hub([20], SITES).replace("2025-", "2099-", regex=True).to_csv("typo.csv", index=False)
    assert "confirm it with --far-dates" in run("update state.json typo.csv", 1).stderr
    assert "withdraw it" in run("update state.json typo.csv --far-dates").stderr


def test_a_second_update_waits_and_both_are_kept(state, monkeypatch):
    waiting, first = threading.Event(), cp4gen.load(state)
    monkeypatch.setattr(terminal, "say", lambda *words: "Waiting" in str(words) and waiting.set())
    second = threading.Thread(
        target=update.main,
        args=[["state.json", "week21.csv", "-o", "sets.csv"]],
        kwargs={"standalone_mode": False},
    )
    with terminal.locked(state):
        second.start()
        assert waiting.wait(60)
        first.update(cp4gen.read("week20.csv")).save(state)
    second.join()
    assert len(cp4gen.load(state).record.cases) == len(first.record.cases) + 2 * SITES


@pytest.mark.parametrize(
    ("line", "kept", "message"),
    [
        ("calibrate hub --observations target19.csv -o state.json", "state.json", "is an online state"),
        ("calibrate hub --observations target19.csv -o hub/history.csv", "hub/history.csv", "input files"),
        ("update state.json hub -o hub/history.csv", "hub/history.csv", "input files"),
        ("update state.json week20.csv --withdraw 1999-01-01", "state.json", "nothing was withdrawn"),
    ],
)
def test_nothing_is_overwritten(line, kept, message):
    before = Path(kept).read_text()
    assert message in run(line, 1).stderr and Path(kept).read_text() == before


def test_a_record_too_short_to_back_test_guarantees_nothing():
    hub(range(5), SITES).to_csv("short.csv", index=False)
    said = run("calibrate short.csv --observations target19.csv -k 1 -o short.json").stderr
    assert "too short to guarantee anything" in said and "no back-test" in said and "at least 90%" not in said
