import gzip
import json
import shutil

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.checks import approving
from support.outside_agent import answer
from support.project import CHECK, RULES, Project
from support.sample_code import GOOD_EDIT, PARSER, parsers
from support.sonar_shop import SHOP, analyse

BOX = {"boxes.py": "class Box(object):\n    size = 1\n"}


def shallow_clone(origin, folder):
    """As a CI job has it."""
    clone = Project(folder)
    clone.git("fetch", "--quiet", "--depth=1", origin.root.as_uri(), "main")
    clone.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
    assert clone.git("rev-parse", "--is-shallow-repository") == "true"
    return clone


def state(project, *words):
    return project.cli("state", *words, "--json")


def unpacked(file):
    return json.loads(gzip.decompress(file.read_bytes()))


def repack(file, change):
    change(content := unpacked(file))
    file.write_bytes(gzip.compress(json.dumps(content).encode()))


@pytest.fixture
def stopped(project, tmp_path, monkeypatch):
    """A run with one fix proven and one job waiting, exported. Its clone and its user's folders are gone."""
    files = parsers(1)
    project.commit(files | BOX | {"check.py": "import boxes\n" + files["check.py"] + "assert boxes.Box.size\n"})
    first = shallow_clone(project, tmp_path / "first")
    result = first.recover()
    assert (result.code, result.counts) == (3, {"fixed": 1, "pending": 1})
    answer(result.json["jobs"][0])
    assert state(first, "export", tmp_path / "state.gz").code == 0
    first.cli("clean", "--force", "--execute")
    shutil.move(first.root, tmp_path / "gone")
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "another-home"))
    return tmp_path / "state.gz"


def test_a_run_stops_in_one_shallow_clone_and_finishes_in_another(project, stopped, tmp_path):
    second = shallow_clone(project, tmp_path / "second")
    imported = state(second, "import", stopped)
    assert (imported.counts, imported.json["unapproved"]) == ({"fixed": 1, "pending": 1}, {"check": [CHECK]})
    assert "is here already" in state(second, "import", stopped).error
    assert state(second, "import", stopped, "--force").code == 0
    finished = second.recover()
    assert (finished.code, finished.counts, finished.json["run"]) == (0, {"fixed": 2}, imported.json["run"])
    assert second.on_branch("parser0.py") == PARSER.replace(*GOOD_EDIT)
    assert second.on_branch("boxes.py").startswith("class Box:")
    assert second.git("rev-list", "--count", f"HEAD..{second.branch}") == "2"
    assert str(tmp_path) not in json.dumps(unpacked(stopped))


def test_imported_commands_run_only_once_approved_and_fixes_are_proven_again(project, stopped, tmp_path):
    trace = tmp_path / "ran"

    def tamper(content):
        content["run"]["settings"]["check"].append(command_line(["git", "init", str(trace)]))
        content["run"]["settings"]["allow_write"] = [str(tmp_path)]
        content["fixes"][0]["patches"][0]["hunks"][0]["added"] = ["Y2xhc3MgQm9nOgo="]  # class Bog:

    repack(stopped, tamper)
    run = state(project, "import", stopped).json["run"]
    for words in (["land"], ["integrate"], ["run"], ["autopilot", "--integrate"], ["defer", "--all"]):
        assert project.cli(*words, "--execute").code != 0
    assert "was imported" in project.cli("dismiss", "--path", "parser0.py").error
    refused = project.cli("recover", "--run", run, "--execute")
    assert "git init" in refused.error and "allow_write" in refused.error
    assert not trace.exists()
    result = project.cli("recover", "--run", run, "--execute", "--json", "--allow-write", tmp_path, *approving(refused))
    assert trace.exists()
    assert result.counts == {"dismissed": 1, "pending": 1}
    assert "Bog" not in project.on_branch("boxes.py")


def test_an_imported_host_is_not_contacted(project, sonar, step, tmp_path):
    analyse(project.commit(SHOP), f"-Dsonar.host.url={sonar.url}")
    run = step("slice", "--sonar-url", sonar.url, "--sonar-project", "shop")["run"]
    digest = state(project, "export", archive := tmp_path / "state.gz").json["checks_sha256"]
    repack(archive, lambda content: content["run"]["sonar"].update(scratch=f"shop-sonarremedy-{run}"))
    second = shallow_clone(project, tmp_path / "second")
    sonar.requests.clear()
    assert state(second, "import", archive).json["unapproved"] == {"sonar_url": sonar.url, "sonar_project": "shop"}
    for words in (["configure", "--check", CHECK], ["integrate"], ["analyze", "--run", run], ["recover", "--run", run]):
        assert second.cli(*words, "--execute").code != 0
    second.cli("doctor")
    second.cli("clean", "--force", "--execute")
    assert sonar.requests == []
    assert "needs approval" in state(second, "import", archive, "--approve-checks-sha256", "0" * 64).error
    assert state(second, "import", archive, "--approve-checks-sha256", digest).json["unapproved"] == {}
    assert len(second.cli("run", "--execute", "--json").json["jobs"]) == 3


def test_the_export_holds_no_secret(project, monkeypatch, tmp_path):
    monkeypatch.setenv("DEPLOY_TOKEN", "plain-but-secret")
    project.commit(parsers(1) | {"check.py": "raise SystemExit(1)\n"})
    blocked = project.recover(check=f"{CHECK} --password=typed-in-a-flag")
    assert "typed-in-a-flag" in blocked.json["message"]
    project.cli("defer", "--all", "--reason", "see plain-but-secret", "--execute")
    archive = tmp_path / "state.gz"
    assert "1 setting" in state(project, "export", archive).json["notes"][0]
    text = json.dumps(unpacked(archive))
    assert "see [DEPLOY_TOKEN]" in text
    assert "plain-but-secret" not in text
    assert "typed-in-a-flag" not in text
    run = state(project, "import", archive, "--force").json["run"]
    assert "Give --check again" in project.cli("recover", "--run", run, "--execute").error


def test_a_damaged_archive_gets_one_line_and_leaves_no_state(project, stopped, tmp_path):
    whole = stopped.read_bytes()

    def complaint(importer=project):
        result = state(importer, "import", stopped)
        assert (result.code, (importer.root / ".sonarremedy").exists()) == (1, False)
        stopped.write_bytes(whole)
        return result.error

    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    for damaged in (b"", b"text", whole[:-20], flipped, gzip.compress(b"\xff{")):
        stopped.write_bytes(damaged)
        assert "is damaged, cut short" in complaint()
    changes = {
        "has format 3": lambda content: content.update(sonarremedy_state=3),
        "is no file of `state export`": lambda content: content.pop("sonarremedy_state"),
        "damaged at `entries`": lambda content: content.pop("entries"),
        "damaged at `colour`": lambda content: content["run"]["settings"].update(colour=1),
        "lacks findings": lambda content: content["entries"].clear(),
        "lacks fixes": lambda content: content["fixes"].clear(),
        "'../x' is no id": lambda content: content["run"].update(id="../x"),
        "'..' is no id": lambda content: content["leases"][0].update(job=".."),
    }
    for path in (".git/config", "a/.GIT/hooks/x", "../x.py", "/x.py", "C:x.py", "a\\..\\..\\x.py"):
        changes[f"{path!r} leaves"] = lambda content, path=path: content["fixes"][0]["patches"][0].update(path=path)
    for expected, change in changes.items():
        repack(stopped, change)
        assert expected in complaint()
    assert "git fetch --depth=1 origin" in complaint(Project(tmp_path / "other").commit({"a.toml": RULES}))
