"""The command lines that users of the single steps type, against a live project, from a folder that is no checkout."""

import contextlib
import io
import json
import shlex
import sys
from pathlib import Path

import pytest

from sonarremedy.app.cli import config_main
from sonarremedy.app.operations.setup import update
from sonarremedy.tools.store.index import queue_project
from support.checks import checks_file
from support.outside_agent import answer
from support.project import Project, cli
from support.sonar_shop import DIFFERS, GOOD_EDIT, SCAN, SHOP, analyse

COMMANDS = {
    *("fetch", "slice", "run", "integrate", "autopilot", "recover", "configure", "detect-checks", "scan-suppressions"),
    *("scan-exclusions", "rules", "report", "document", "defer", "reconcile", "status", "progress", "schedule"),
    *("analyze", "run-all", "projects", "configure-project", "configure-projects", "init", "clean", "reset", "check"),
    *("doctor", "update"),
}
FIXED = DIFFERS.replace(*GOOD_EDIT)


class Terminal:
    """Types a line with its `<blanks>` filled in, and remembers which commands were used."""

    def __init__(self, **blanks):
        self.blanks, self.used = blanks, set()

    def __call__(self, line, code=0):
        words = [self.blanks[word[1:-1]] if word.startswith("<") else word for word in shlex.split(line)]
        self.used.add(words[2] if words[0] == "--project" else words[0])
        result = cli(*words, "--json")
        assert code in (None, result.code), f"{line}\n{result.err}{result.out}"
        return result.json


def typing(monkeypatch, *answers):
    monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{each}\n" for each in answers)))


@pytest.fixture
def type_in(project, sonar, tmp_path, monkeypatch):
    more = {"tools/legacy.py": "x = 1  # NOSONAR\n", "pytest.ini": "[pytest]\n"}
    analyse(project.commit(SHOP | more), f"-Dsonar.host.url={sonar.url}")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    typing(monkeypatch, project.root, "", sonar.url, "shop", *[""] * 6)
    with contextlib.redirect_stdout(io.StringIO()), pytest.raises(SystemExit, match="0"):
        config_main(["--project", "shop", "--persist"])
    return Terminal(path=project.root, queue=tmp_path / "queue", file=checks_file(tmp_path), url=sonar.url, scan=SCAN)


def fetch(type_in):
    [chunk] = type_in("--project shop fetch --repo <path>")["chunks"]
    type_in.blanks["export.json"] = chunk["export"]
    assert chunk["findings"] == 3


def approve_checks(type_in):
    shown = type_in("configure --state <queue> --repo <path> --checks <file>")
    assert (shown["approved"], shown["programs"][0]["path"]) == (False, sys.executable)
    type_in.blanks["digest"] = shown["checks_sha256"]
    type_in("configure --state <queue> --repo <path> --checks <file> --execute", code=1)
    return type_in("configure --state <queue> --repo <path> --checks <file> --approve-checks-sha256 <digest> --execute")


def propose(result):
    for job in result["jobs"]:
        answer(job, GOOD_EDIT)
    return len(result["jobs"])


def quick_start(project, type_in):
    before = project.snapshot()
    fetch(type_in)
    assert type_in("slice --export <export.json> --state <queue> --execute")["findings"]["pending"] == 3
    assert queue_project(type_in.blanks["queue"]) == "shop"
    assert propose(type_in("run --state <queue> --execute --limit 8")) == 3
    assert len(type_in("run --state <queue> --resume --execute")["proposed"]) == 3
    assert type_in("status --state <queue>")["next"].startswith("sonarremedy configure")
    assert approve_checks(type_in)["next"].startswith("sonarremedy integrate")
    done = type_in("integrate --state <queue> --execute", code=3)
    assert (done["status"], done["findings"]["fixed"]) == ("re_scan_required", 3)
    assert project.git("show", f"{done['branch']}:src/beta.py") == FIXED.strip()
    assert project.snapshot() == before


def autopilot(project, type_in):
    queue, line = type_in.blanks["queue"], "autopilot --state <queue> --repo <path>"
    fetch(type_in)
    assert type_in(line)["phases"] == ["setup", "slice", "run", "configure", "integrate", "status"]
    gate = type_in(f"{line} --export <export.json> --execute", code=3)
    assert (gate["phase"], "init --dir" in gate["next"], queue.exists()) == ("setup", True, False)
    assert ".vscode/mcp.json" in {each["path"] for each in type_in("init --dir <path>")["files"]}
    waiting = type_in(f"{line} --export <export.json> --execute", code=3)
    assert (waiting["status"], propose(waiting)) == ("awaiting_proposals", 3)
    resumed = type_in(f"{line} --execute", code=3)
    assert (resumed["phase"], resumed["next"].split()[-1]) == ("integrate", "--integrate")
    assert type_in(f"{line} --execute --integrate", code=3)["phase"] == "configure"
    approve_checks(type_in)
    done = type_in(f"{line} --execute --integrate", code=3)
    assert (done["phase"], done["status"], done["findings"]["fixed"]) == ("status", "re_scan_required", 3)
    assert project.git("show", f"{done['branch']}:src/gamma.py") == FIXED.strip()


def recover(project, type_in):
    line = "recover --state <queue> --checks <file> --approve-checks-sha256 <digest> --execute"
    type_in.blanks["digest"] = type_in("configure --repo <path> --checks <file>")["checks_sha256"]
    type_in("configure-project --name shop --scan <scan>")
    with contextlib.chdir(project.root):
        assert propose(type_in(line, code=3)) == 3
    done = type_in(line)
    assert (done["status"], done["sonar_confirmed"], queue_project(type_in.blanks["queue"])) == ("done", 3, "shop")


@pytest.mark.parametrize("flow", [quick_start, autopilot, pytest.param(recover, marks=pytest.mark.slow)])
def test_a_flow_works_as_typed(project, type_in, flow):
    flow(project, type_in)


def follow_and_confirm(type_in, sonar):
    assert {fix["paths"][0] for fix in type_in("report --state <queue>")["fixes"]} >= {"src/alpha.py", "src/beta.py"}
    [page] = type_in("progress --state <queue>")["files"]
    assert "| python:S1940 | 3 | 0 | 0 |" in Path(page).read_text()
    written = [Path(file).read_bytes() for file in type_in("document --state <queue>")["files"]]
    assert [json.loads(each)["findings"]["fixed"] for each in written] == [3, 3]
    assert [Path(file).read_bytes() for file in type_in("document --state <queue>")["files"]] == written
    checks = {each["name"]: each for each in type_in("doctor --state <queue> --repo <path>", None)["checks"]}
    assert {checks[name]["status"] for name in ("root", "branch", "revision", "project")} == {"ok"}
    assert (checks["queue_project"]["status"], "shop" in checks["queue_project"]["detail"]) == ("ok", True)
    assert not type_in("analyze --state <queue> --scan <scan>")["executed"]
    assert list(sonar.projects) == ["shop"]
    assert type_in("analyze --state <queue> --scan <scan> --execute")["summary"]["sonar_confirmed"] == 3


def set_work_aside(type_in, monkeypatch):
    [queue] = type_in("run-all --repo <path> --execute")["queues"]
    type_in.blanks["chunk"] = queue["state"]
    [wave] = type_in("schedule --state <chunk>")["waves"]
    assert type_in(f"defer --state <chunk> --job {wave[0]['job_id']} --execute")["findings"]["deferred"] == 1
    with monkeypatch.context() as long_ago:
        long_ago.setattr("time.time", lambda: 1e9)
        assert len(type_in("run --state <chunk> --execute")["jobs"]) == 2
    assert type_in("reconcile --state <chunk> --execute")["findings"]["deferred"] == 3


def look_at_the_project(type_in, monkeypatch, tmp_path):
    checks = {each["name"]: each["status"] for each in type_in("check --dir <path>", None)["checks"]}
    assert (checks["version"], checks["init_files"]) == ("ok", "ok")
    assert "pytest" in type_in("detect-checks --repo <path>")["settings"]["check"][0]
    assert type_in("scan-suppressions --repo <path>")["findings"][0]["path"] == "tools/legacy.py"
    type_in("rules block nosonar --repo <path>")
    assert type_in("scan-exclusions --repo <path>")["counts"]["status"] == {"blocked": 1}
    typing(monkeypatch, "second", Project(tmp_path / "second").root, *[""] * 9, "n")
    type_in("configure-projects")
    assert [each["name"] for each in type_in("projects")["projects"]] == ["second", "shop"]


def update_a_clone(type_in, monkeypatch, tmp_path):
    """The installer is left out, since it would repoint the environment that runs the tests."""
    origin = Project(tmp_path / "origin").commit({"pyproject.toml": '[project]\nname = "sonarremedy"\n'})
    origin.git("clone", "--quiet", ".", str(clone := tmp_path / "clone"))
    origin.commit({"news.txt": "new\n"})
    installed = []
    monkeypatch.setattr(update, "install", lambda words, _: installed.append(words[-1]) or "2")
    type_in.blanks["clone"] = clone
    assert (type_in("update --path <clone>")["commits"], installed) == (1, [str(clone.resolve())])


@pytest.mark.slow
def test_each_of_the_29_commands_does_its_job(project, type_in, sonar, monkeypatch, tmp_path):
    before = project.snapshot()
    quick_start(project, type_in)
    type_in.blanks["queue"] = tmp_path / "flown"
    checks_file(tmp_path, timeout=600)
    autopilot(project, type_in)
    follow_and_confirm(type_in, sonar)
    set_work_aside(type_in, monkeypatch)
    look_at_the_project(type_in, monkeypatch, tmp_path)
    update_a_clone(type_in, monkeypatch, tmp_path)
    type_in.blanks["queue"] = tmp_path / "recovered"
    recover(project, type_in)
    for name in ("queue", "flown", "recovered"):
        type_in.blanks["queue"] = tmp_path / name
        assert len(type_in("clean --state <queue> --force --execute")["runs"]) == 1
    assert (project.git("branch", "--list", "sonarremedy/*"), list(sonar.projects)) == ("", ["shop"])
    type_in("reset --dir <path> --execute")
    assert (project.snapshot(), (project.root / ".sonarremedy").exists()) == (before, False)
    assert (len(COMMANDS), type_in.used) == (29, COMMANDS)


@pytest.mark.slow
def test_analyze_overwrites_the_real_analysis_only_when_told_to(project, type_in, sonar):
    project.commit({"src/alpha.py": FIXED})
    assert "--scan-real-project" in type_in("analyze --repo <path> --scan <scan> --execute", code=2)["error"]
    assert len(sonar.open_issues("shop")) == 3
    type_in("analyze --repo <path> --scan <scan> --scan-real-project --execute")
    assert len(sonar.open_issues("shop")) == 2
