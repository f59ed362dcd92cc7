"""What a later release wrote is refused in the same words, and stays as it is."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.core.model.versions import LaterFormat, check_format
from support import bug_team
from support.scenes import CHECK, UNITTEST

LATER = "written by a later SonarRemedy"
JSON = '{"format": 2, "unheard_of": []}'
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "content", "command"),
    [
        (".sonarremedy/config.toml", "format-version = 2\nunheard_of = 1\n", ("config", "set", "workers", "2")),
        (".sonarremedy/config.toml", "format_version = 2\n", ("recover",)),
        (".sonarremedy/rules.json", JSON, ("rules", "allow", "noqa")),
        (".sonarremedy/setup.json", JSON, ("init",)),
        (".sonarremedy-hooks.json", JSON, ("init",)),
        ("checks.json", JSON, ("recover", "--checks", "checks.json")),
        (".sonarremedy/skills/ours/SKILL.md", "---\nformat: 2\nunheard_of: 1\n---\n", ("recover",)),
        ("fetched.json", '{"sonarremedy_export": 2}', ("recover", "--export", "fetched.json")),
        ("state.gz", gzip.compress(b'{"sonarremedy_state": 3}', mtime=0), ("state", "import", "state.gz")),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_file(project, monkeypatch, name, content, command):
    monkeypatch.chdir(project.write({name: content}).root)
    before = (project.root / name).read_bytes()
    error = project.cli(*command).error
    assert LATER in error and name.rpartition("/")[2] in error and "Update sonarremedy" in error
    assert (project.root / name).read_bytes() == before


@pytest.mark.parametrize("command", [("status",), ("lessons",), ("clean", "--execute"), ("reset", "--execute")])
def test_the_state(opened, command):
    project = opened("1/recovery").project
    with closing(sqlite3.connect(file := project.root / ".sonarremedy/queue.sqlite3")) as database:
        database.executescript("UPDATE format SET version = 3")
    before = file.read_bytes(), project.git("show-ref")
    assert "a later SonarRemedy" in project.cli(*command).error
    assert (file.read_bytes(), project.git("show-ref")) == before


def test_typed_files_may_give_format_1_or_none(project):
    project.write(
        {
            ".sonarremedy/config.toml": 'format_version = 1\nformat = ["tidy {files}"]\n',
            ".sonarremedy/rules.json": '{"rules": [{"rule": "noqa", "status": "blocked"}]}',
        }
    )
    project.json("config", "set", "workers", "2")
    settings = {each["key"]: each["value"] for each in project.json("config")["settings"]}
    assert (settings["format"], settings["workers"], "format_version" in settings) == (["tidy {files}"], 2, False)
    assert project.read(".sonarremedy/config.toml").startswith("format_version = 1\n")
    assert project.json("rules", "list")["decisions"][0]["rule"] == "noqa"


@pytest.mark.parametrize("version", [0, -1, 1.5, True, None, "", "one", "²", [1], "9" * 5000], ids=lambda v: str(v)[:5])
def test_nonsense_is_no_later_format(version):
    with pytest.raises(UserError, match="Make it 1") as raised:
        check_format("a.json", version)
    assert not isinstance(raised.value, LaterFormat)


def test_earlier_formats_pass_for_their_migration():
    assert [check_format("a.json", version, known=2) for version in (1, "1", 1.0, 2)] == [1, 1, 1, 2]


@slow
@pytest.mark.parametrize(
    ("sample", "command"),
    [
        ("1/outside-agent", ("recover", "--check", CHECK)),
        ("1/bug-with-an-outside-agent", ("bugfix", bug_team.REPORT, "--check", UNITTEST)),
    ],
)
def test_a_proposal(opened, sample, command):
    project = opened(sample).project
    [file] = project.root.rglob("proposal.json")
    file.write_text(text := json.dumps(json.loads(file.read_bytes()) | {"version": 2, "unheard_of": 1}))
    assert LATER in project.cli(*command, "--execute").err
    assert file.with_name("proposal.refused.json").read_text() == text
    assert LATER in json.loads(file.with_name("job.json").read_bytes())["rejection"]


@slow
@pytest.mark.parametrize("place", ["body", "commit"])
def test_a_mark_on_a_pull_request(opened, place):
    world = opened("1/pull-requests", "github")
    project, remote, world.github.pulls = world.project, world.remote, world.facts["pulls"]
    pull = next(each for each in world.github.pulls if each["state"] == "open")
    if place == "body":
        pull["body"] = "<!-- sonarremedy:pull format=2 unheard of -->"
    else:
        branch, message = pull["head"]["ref"], "Fix\n\nSonarRemedy-Pull: format=2 unheard of"
        author = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
        commit = remote.git(*author, "commit-tree", f"{branch}^{{tree}}", "-p", "main", "-m", message)
        remote.git("branch", "--force", branch, commit)
    before = remote.git("show-ref")
    project.recover("--rule", "F541,UP004", check=CHECK)
    assert LATER in project.cli("pr", "--execute").error
    assert (remote.git("show-ref"), world.github.writes) == (before, [])
