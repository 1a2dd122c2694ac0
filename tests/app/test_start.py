"""What is done before the first visit."""

import asyncio
import subprocess
import sys
import threading
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest

import cp4gen
from cp4gen.app.shell import first_start, starting, visitor

FIRST_SCREEN = """
import sys
from streamlit.testing.v1 import AppTest
from cp4gen.app.shell.first_start import FIRST

assert not AppTest.from_file(sys.argv[1], default_timeout=300).run().exception
modules = [module for name, module in sys.modules.items() if ".kernels." in name]
kernels = [each for module in modules for each in vars(module).values() if hasattr(each, "compiled")]
used = [each.__name__ for each in kernels for _ in each.compiled.signatures]
assert sorted(used) == sorted(kernel.__name__ for kernel, _ in FIRST), used
heavy = {"mapie", "sklearn", "scipy.stats", "scipy.optimize"} & set(sys.modules)
assert not heavy, heavy
"""


def test_the_first_screen_needs_no_other_kernel_or_signature_and_no_heavy_library():
    subprocess.run([sys.executable, "-c", FIRST_SCREEN, Path(__file__).parents[2] / "app.py"], check=True)


@pytest.mark.parametrize("cores", [1, 2, 16])
def test_the_cores_share_the_kernels_and_a_failed_process_loses_none(cores, monkeypatch):
    calls, started = [], []

    def process(*share):
        started.append(share)
        return mock.Mock(**{"poll.return_value": 1})

    monkeypatch.setattr(first_start, "FIRST", [(calls.append, (number,)) for number in range(8)])
    monkeypatch.setattr(first_start, "_process", process)
    monkeypatch.setattr(first_start, "workers", lambda: cores)
    assert list(first_start.compile_in_shares()) == []
    first_start.load()
    *shares, rest = started
    theirs = [number for first, step in shares for number in range(first, 8, step)]
    assert (len(shares), rest) == (min(cores, 4), ())
    assert sorted(theirs) == calls == list(range(8))


def test_the_stand_ins_give_the_opening_screen_s_numbers():
    def screen():
        study = cp4gen.Study(taxi)
        rows = pd.concat([study.sweep([1, 2, 3, 8, 22]), pd.DataFrame([study.pcp.measure()])])
        return (study.nugget, study.diagnosis.typical_case()), study.sets[:3].volume(), rows

    taxi, before = cp4gen.read_sample("taxi"), visitor.SHARED._entries.currsize
    choices, areas, rows = screen()
    with (
        mock.patch("streamlit.session_state", {}),
        mock.patch("numba.core.dispatcher.Dispatcher.__call__", side_effect=AssertionError),
        visitor.provisional(),
        first_start.standing_in(),
    ):
        found = screen()
        visitor.remembered(len, "kept for now")
    assert found[0] == choices and found[1] == pytest.approx(areas, rel=1e-9)
    pd.testing.assert_frame_equal(found[2], rows, rtol=0.002, atol=0)
    assert visitor.SHARED._entries.currsize == before


def test_the_browser_is_opened_and_a_wait_is_put_in_words(monkeypatch):
    async def serve():
        async with starting.lifespan(None):
            pass

    start, opened, addresses = mock.Mock(words="3 of 8 done"), threading.Event(), []
    start.is_alive.side_effect = True, True, True, False
    monkeypatch.setattr(starting, "_started", lambda: start)
    monkeypatch.setattr("webbrowser.open", lambda address: (addresses.append(address), opened.set()))
    for headless in True, False:
        options = {"server.headless": headless, "server.address": "0.0.0.0"}
        monkeypatch.setattr("streamlit.get_option", options.get)
        asyncio.run(serve())
    assert opened.wait(60) and addresses == ["http://localhost:8501"]
    monkeypatch.setattr(starting, "st", page := mock.Mock(session_state={}))
    with starting.ready(mock.Mock(url_path="data")):
        compiling, reading = (call.args[0] for call in page.empty().html.call_args_list)
    assert "3 of 8 done" in compiling and "Reading the data" in reading
