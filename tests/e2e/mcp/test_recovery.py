import json
import subprocess
import sys

import psutil
import pytest

from sonarremedy.tools.runners.commands import command_line
from support.mcp_client import SERVER, Person, in_process, over_stdio, proposal
from support.project import CHECK
from support.sample_code import BREAKING_EDIT, GOOD_EDIT, ONE_RISKY_FIX, PARSER, TWO_SAFE_FIXES, parsers
from support.serving import until

HELD_CHECK = """import pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
(folder / "started").touch()
while not (folder / "go").exists():
    time.sleep(0.05)
__import__("check")
"""
pytestmark = pytest.mark.slow

KILLED_CLIENT = """import sys
from support.mcp_client import Person, over_stdio
with over_stdio(sys.argv[1], Person()) as assistant:
    assistant("recover", check=sys.argv[2], execute=True, wait=600)
"""


@pytest.fixture
def held_check(project, tmp_path, open_tmp_path):
    project.commit(TWO_SAFE_FIXES | {"held.py": HELD_CHECK})
    yield command_line([sys.executable, "held.py", str(tmp_path)])
    (tmp_path / "go").touch()


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_a_whole_recovery_over_stdio(project, mode, version):
    check = parsers(1)["check.py"].replace("import parser0\n", "import parser0\n\n__import__('shop')\n")
    files = ONE_RISKY_FIX | parsers(1) | {"check.py": check, "shop.py": ONE_RISKY_FIX["check.py"]}
    before, person = project.commit(files).snapshot(), Person()
    with over_stdio(project.root, person, mode=mode) as assistant:
        assert (assistant.client.protocol_version, assistant.client.server_info.name) == (version, "sonar-remedy")
        result = assistant.settled(assistant("recover", check=CHECK, execute=True))
        assert (result["status"], result["waiting_jobs"]) == ("awaiting_proposals", 1)
        assert "check.py" in person.read[0]
        figures = [report[0] for report in assistant.progress]
        assert len(figures) > 1 and figures == sorted(set(figures))

        [job] = assistant("jobs")["jobs"]
        [verdict] = assistant.settled(assistant("propose", proposals=[proposal(job, BREAKING_EDIT)]))["verdicts"]
        assert not verdict["accepted"]
        assert verdict["rejections"][0].startswith("checks: ") and "ValueError" in verdict["rejections"][0]

        [job] = assistant("jobs")["jobs"]
        assert "ValueError" in job["rejection"]
        result = assistant("propose", proposals=[proposal(job, GOOD_EDIT)], wait=300)
        assert (result["status"], result["findings"]["fixed"], result["verdicts"][0]["accepted"]) == ("done", 4, True)
        assert "-import plugin" in person.read[1]
        assert project.snapshot() == before

        assert assistant("land", execute=True, wait=300)["executed"]
        assert "parser0.py" in person.read[2]
    assert project.read("parser0.py") == PARSER.replace(*GOOD_EDIT)


def test_killing_the_client_with_all_its_children_loses_nothing(project, held_check, tmp_path, request):
    command = [sys.executable, "-c", KILLED_CLIENT, project.root, held_check]
    with subprocess.Popen(command, cwd=request.config.rootpath / "tests") as client:
        try:
            until((tmp_path / "started").exists)
        finally:
            family = [psutil.Process(client.pid), *psutil.Process(client.pid).children(recursive=True)]
            assert len(family) == 2, "the client and its server"
            for process in family:
                process.kill()
    with in_process(project.root) as assistant:
        assert assistant("status")["status"] == "running"
        assert "notice" in assistant("recover", execute=True, wait=0)
        (tmp_path / "go").touch()
        assert assistant.settled(assistant("status"))["findings"]["fixed"] == 2
    assert len(project.subjects()) == 2


def test_a_run_is_cancelled_with_its_checks_and_resumed(project, held_check, tmp_path):
    with in_process(project.root, allow=["check"]) as assistant:
        assert assistant("recover", check=held_check, execute=True, wait=0)["status"] == "running"
        until((tmp_path / "started").exists)
        stopped = assistant("cancel")
        assert stopped["status"] == "interrupted"
        assert not [each for each in psutil.process_iter(["cmdline"]) if str(tmp_path) in (each.info["cmdline"] or ())]
        (tmp_path / "go").touch()
        result = assistant.settled(assistant("recover", execute=True))
        assert (result["run"], result["findings"]["fixed"]) == (stopped["run"], 2)


def test_an_error_of_a_run_that_nobody_waited_for_reaches_the_next_status(project):
    with in_process(project.commit(TWO_SAFE_FIXES).root, allow=["check", "analyzer"]) as assistant:
        assistant("recover", check=CHECK, analyzer="no-such-analyzer", execute=True, wait=0)
        assert "no-such-analyzer" in assistant.error("status", wait=120)


def test_the_single_steps_work_as_tools_with_one_question(project):
    project.commit(parsers(1)).write({"checks.json": json.dumps({"format": 1, "checks": [CHECK]})})
    checks = str(project.root / "checks.json")
    with in_process(project.root, person := Person()) as assistant:
        assert assistant("doctor", wait=300)["checks"]
        assert assistant("slice", execute=True, wait=300)["findings"]["pending"] == 1
        assert not assistant("configure", checks=checks, wait=300)["approved"]
        assert (len(assistant("run", execute=True, wait=300)["jobs"]), person.read) == (1, [])
        assert assistant("configure", checks=checks, execute=True, wait=300)["executed"]
        [job] = assistant("jobs")["jobs"]
        assert assistant("propose", proposals=[proposal(job, GOOD_EDIT)], wait=300)["status"] == "done"
    [question] = person.read
    assert "check.py" in question


def test_a_repositorys_own_modules_are_not_imported(project, monkeypatch):
    monkeypatch.chdir(project.commit({"typer.py": "raise SystemExit('the wrong typer')\n"}).root)
    with in_process(None) as assistant:
        assert assistant("projects")["projects"] == []


def test_proposals_that_fit_no_job_are_refused_and_cost_nothing(project):
    project.commit(parsers(1)).recover()
    with in_process(project.root) as assistant:
        [job] = assistant("jobs")["jobs"]
        good = proposal(job, GOOD_EDIT)
        assert "No job ../x waits" in assistant.error("propose", proposals=[good, good | {"job_id": "../x"}])
        assert "one job" in assistant.error("propose", proposals=[good, good])
        assert "proposals.0.lease" in assistant.error("propose", proposals=[good | {"lease": None}])
        assert not list(project.root.rglob("proposal.json"))
        [verdict] = assistant.settled(assistant("propose", proposals=[good | {"lease": "0"}]))["verdicts"]
        assert verdict["rejections"][0].startswith("binding: `lease`")
        assert assistant("jobs")["jobs"][0]["proposal_template"] == job["proposal_template"]
        assert "proposal_path" not in json.dumps(job)
        assert assistant.settled(assistant("propose", proposals=[good]))["findings"]["fixed"] == 1


@pytest.mark.parametrize(
    "version",
    [None, *(pytest.param(each, marks=pytest.mark.slow) for each in ("2024-11-05", "2025-03-26", "2025-06-18"))],
)
def test_standard_output_carries_nothing_but_protocol(project, version):
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    plan = {"name": "sonar_remedy_recover", "arguments": {"check": CHECK} if version else {"workers": 0}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello if version else {}},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": plan},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(SERVER, cwd=project.commit(TWO_SAFE_FIXES).root, **pipes) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages))
        server.stdin.flush()
        first, second = (json.loads(server.stdout.readline())["result"] for _ in range(2))
        assert server.communicate()[0] == ""
    assert (first["serverInfo"]["name"], first["protocolVersion"]) == ("sonar-remedy", version or "2025-11-25")
    assert ('"planned"' if version else "--workers") in second["content"][0]["text"]
