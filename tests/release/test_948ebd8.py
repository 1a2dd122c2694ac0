"""What the release 948ebd8 saved, and what programs and links written for it rely on. Never edit these."""

import functools
import inspect
import io
import json
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cp4gen
import cp4gen.paper
from cp4gen.cli import main

SAVED = Path(__file__).parent / "saved"
FACTS = json.loads((SAVED / "facts.json").read_text(encoding="utf-8"))


def run(line, out):
    words = [word.format(root=SAVED.parents[2], out=out) for word in line.split()]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def assert_holds(found, released):
    """Everything that was released is there still. Later releases may add keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_holds(found[key], value)
    elif isinstance(released, list):
        for pair in zip(found, released, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(released, rel=1e-6) if isinstance(released, float) else released)


def assert_same_table(text, released):
    expected = pd.read_csv(io.StringIO(released))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(text))[expected.columns], expected, rtol=1e-6)


@pytest.mark.parametrize("name", FACTS["sets"])
def test_a_saved_calibration_gives_its_sets_and_saves_again(name, tmp_path):
    new = cp4gen.read(SAVED / "new.csv", outputs=["a"] if name.endswith("1d") else None)
    given = (new, new.features[["x"]].to_numpy()) if name == "matrix" else (new,)
    cp4gen.load(SAVED / f"{name}.json").save(tmp_path / "again.json")
    for file in SAVED / f"{name}.json", tmp_path / "again.json":
        sets = cp4gen.load(file).predict_set(*given)
        for part, expected in FACTS["sets"][name].items():
            np.testing.assert_allclose(getattr(sets, part)(), expected, rtol=1e-6)


@pytest.mark.parametrize("file", sorted(file.name for file in SAVED.glob("sets-*")))
def test_exported_sets_keep_their_columns_and_values(file, tmp_path, monkeypatch):
    monkeypatch.chdir(SAVED)
    name = Path(file).stem.removeprefix("sets-")
    outputs = "--outputs a" if name.endswith("1d") else ""
    run(f"predict {name}.json new.csv -o {{out}} {outputs}", tmp_path / file)
    text, released = ((folder / file).read_text(encoding="utf-8") for folder in (tmp_path, SAVED))
    if file.endswith("csv"):
        assert_same_table(text, released)
    else:
        prose = "guarantee", "reading"
        assert_holds(json.loads(text), {k: v for k, v in json.loads(released).items() if k not in prose})


def test_public_names_take_the_arguments_that_they_took():
    for name, released in FACTS["names"].items():
        thing = functools.reduce(getattr, name.split("."), cp4gen)
        if released is None:
            continue
        now = inspect.signature(thing).parameters
        for place, (argument, kind, default) in enumerate(released):
            if kind.startswith("VAR_"):
                continue
            assert default in (repr(now[argument].default), repr(inspect.Parameter.empty)), (name, argument)
            assert kind == "KEYWORD_ONLY" or list(now).index(argument) == place, (name, argument)
        added = [each for each in now.values() if each.name not in [row[0] for row in released]]
        assert all(each.default is not each.empty or "VAR_" in each.kind.name for each in added), name


def test_the_log_scale_works_as_documented():
    old, new = cp4gen.read(SAVED / "old.csv"), cp4gen.read(SAVED / "new.csv")
    sets = cp4gen.SplitConformal(cp4gen.PCP()).conformalize(old.log1p()).predict_set(new)
    bare = cp4gen.SplitConformal(cp4gen.PCP()).conformalize(
        np.log1p(old.ensembles), np.log1p(old.observations)
    )
    expected, logs = bare.predict_set(np.log1p(new.ensembles)), np.log1p(new.observations)
    for part in "bounds", "volume":
        np.testing.assert_array_equal(getattr(sets, part)(), getattr(expected, part)())
    np.testing.assert_array_equal(sets.centres, expected.centres)
    np.testing.assert_array_equal(sets.contains(logs), expected.contains(logs))


def test_the_commands_keep_their_flags():
    for name, flags in FACTS["flags"].items():
        now = {flag: each for each in main.commands[name].params for flag in each.opts + each.secondary_opts}
        for spellings, repeats in flags.items():
            for flag in spellings.split():
                assert flag in now or not flag.startswith("-"), (name, flag)
                assert not repeats or now[flag].multiple, (name, flag)


@pytest.mark.parametrize("line", FACTS["commands"])
def test_the_commands_keep_their_results(line, tmp_path, monkeypatch):
    monkeypatch.chdir(SAVED)
    assert_same_table(run(line, tmp_path / "cal.json"), FACTS["commands"][line])


def test_the_log_scale_flag_still_saves_a_calibration_on_logs(tmp_path, monkeypatch):
    monkeypatch.chdir(SAVED)
    run("calibrate old.csv -o {out} -k 2 --log-scale", tmp_path / "cal.json")
    new = cp4gen.read("new.csv")
    expected = cp4gen.SplitConformal(cp4gen.CP4Gen(2)).conformalize(cp4gen.read("old.csv").log1p())
    found = cp4gen.load(tmp_path / "cal.json").predict_set(new)
    np.testing.assert_allclose(found.bounds(), expected.predict_set(new).bounds())


def opened(open_app, link):
    address = urlparse(link)
    query = {key: values if values[1:] else values[0] for key, values in parse_qs(address.query).items()}
    return open_app(address.path.strip("/"), **query)


@pytest.mark.parametrize("link", FACTS["sidebars"])
def test_a_link_s_settings_give_the_same_sets(link, open_app):
    table = opened(open_app, f"/export?{link}").dataframe[0].value
    np.testing.assert_allclose(table.filter(regex="_(low|high)$")[:5], FACTS["sidebars"][link], rtol=1e-6)


@pytest.mark.parametrize("link", FACTS["pages"])
def test_a_link_sets_its_page_s_controls(link, open_app):
    app = opened(open_app, link)
    assert {key: app.session_state[key] for key in FACTS["pages"][link]} == FACTS["pages"][link]
