import json
import signal
import sqlite3
import sys
import threading

import pytest

from support.sample_code import GOOD_EDIT, ONE_RISKY_FIX, PARSER, parsers
from support.scripted_model import rewriting
from support.serving import until

pytestmark = pytest.mark.slow

FIX = rewriting(*GOOD_EDIT)


def assert_each_fixed_once(project, number):
    assert len(project.subjects()) == number
    assert {project.on_branch(f"parser{index}.py") for index in range(number)} == {PARSER.replace(*GOOD_EDIT)}


@pytest.mark.parametrize("at_check", [1, 2, 3, 5])
def test_killed_during_a_check_the_same_command_finishes(project, model, tmp_path, at_check, open_tmp_path):
    log = tmp_path / "checks"
    log.touch()
    stall = (
        f"import pathlib\nimport time\n\nlog = pathlib.Path({str(log)!r})\nlog.write_text(log.read_text() + 'x')\n"
        f"time.sleep(600 * (len(log.read_text()) == {at_check}))\n"
    )
    model.script = FIX
    project.commit(parsers(4) | {"check.py": stall + parsers(4)["check.py"]})
    process = project.start(*model.flags, "--batch", "2")
    until(lambda: len(log.read_text()) >= at_check)
    process.kill()
    process.communicate()
    assert project.cli("status", "--json").json["status"] == "interrupted"
    assert project.recover(*model.flags, "--batch", "2").counts == {"fixed": 4}
    assert_each_fixed_once(project, 4)
    assert len(model.requests) == 4


def test_a_second_recover_is_refused_and_an_answer_is_passed_on(project, model):
    release = threading.Event()
    model.script = lambda prompt: (release.wait(120), FIX(prompt))[1]
    check = "import parser0\n" + ONE_RISKY_FIX["check.py"] + "assert parser0.parse('x') == 0\n"
    project.commit(ONE_RISKY_FIX | {"parser0.py": PARSER, "check.py": check})
    process = project.start(*model.flags, "--batch", "1")
    try:
        until(lambda: model.requests and project.cli("status", "--json").json["parked"])
        second = project.recover()
        assert second.code == 1
        assert "already" in second.error
        assert project.cli("status", "--json").json["status"] == "running"
        assert project.cli("approve", "--all", "--json").json["carried_out"] is False
    finally:
        release.set()
    assert json.loads(process.communicate(timeout=120)[0])["findings"]["fixed"] == 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal")
def test_termination_says_how_to_go_on(project, model):
    release = threading.Event()
    model.script = lambda prompt: (release.wait(120), FIX(prompt))[1]
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # As for a script's background job.
    process = project.commit(parsers(2)).start(*model.flags)
    signal.signal(signal.SIGINT, usual)
    until(lambda: model.requests)
    process.terminate()
    _, said = process.communicate(timeout=60)
    release.set()
    assert (process.returncode, said.splitlines()[-1][:15]) == (130, "error: Stopped.")
    assert "Traceback" not in said
    assert project.recover(*model.flags).counts == {"fixed": 2}


def test_a_waiting_run_is_an_interrupt_in_the_checkpoints_which_may_be_lost(project):
    project.commit(ONE_RISKY_FIX).recover()
    [file] = (project.root / ".sonarremedy").glob("checkpoints*")
    with sqlite3.connect(file) as connection:
        assert ("__interrupt__",) in connection.execute("SELECT channel FROM writes").fetchall()
    connection.close()
    file.write_bytes(b"damaged" * 1000)
    assert project.cli("approve", "--all", "--json").counts == {"fixed": 3}
