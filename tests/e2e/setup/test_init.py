import json
import os
import subprocess
import sys

import pytest

from sonarremedy.core.text import jsonc
from sonarremedy.tools.config.editors import server_program

OWN_SETTINGS = '{\r\n\t// Ours\r\n\t"servers": {\r\n\t\t"db": {"url": "http://db/mcp"} // keep\r\n\t}\r\n}\r\n'
PROGRAM = server_program() or "sonar-remedy-mcp"


def declare(project, code="import sys; sys.exit(open('verdict').read() or 0)"):
    return project.write({".sonarremedy-hooks.json": json.dumps({"pre-push": [[sys.executable, "-c", code]]})})


def push(project):
    subprocess.run(["git", "init", "--quiet", "--bare", remote := project.root.parent / "remote.git"], check=True)
    return subprocess.run(["git", "push", remote, "main"], cwd=project.root, capture_output=True, text=True)


def test_each_editor_gets_its_own_format_once(project):
    first = project.cli("init", "--json").json
    assert {file["action"] for file in first["files"]} == {"created"}
    stdio = {"sonar-remedy": {"type": "stdio", "command": PROGRAM}}
    assert json.loads(project.read(".vscode/mcp.json")) == {"servers": stdio}
    assert json.loads(project.read(".mcp.json")) == {"mcpServers": stdio}
    local = {"sonar-remedy": {"type": "local", "command": [PROGRAM]}}
    assert json.loads(project.read("opencode.json")) == {"mcp": local}
    for name in (".github/copilot-instructions.md", ".claude/rules/sonarremedy.md", "AGENTS.md"):
        assert "sonar_remedy_recover" in project.read(name)
    assert first["hook"] == "undeclared" and not (project.root / ".git/hooks/pre-push").exists()
    before = project.snapshot()
    assert {file["action"] for file in project.cli("init", "--json").json["files"]} == {"unchanged"}
    assert project.snapshot() == before


def test_what_people_wrote_stays_and_reset_gives_it_back(project):
    nested = '{"mcp": {"servers": {\n  "db": {}\n}}}'
    project.commit({".vscode/mcp.json": OWN_SETTINGS, "CLAUDE.md": "# Rules\r\n", "opencode.jsonc": nested})
    before = project.snapshot()
    project.cli("init")
    assert list(jsonc.parse(project.read(".vscode/mcp.json"))["servers"]) == ["db", "sonar-remedy"]
    assert '/mcp"}, // keep\r\n' in project.read(".vscode/mcp.json")
    assert list(jsonc.parse(project.read("opencode.jsonc"))["mcp"]["servers"]) == ["db", "sonar-remedy"]
    assert project.read("CLAUDE.md").startswith("# Rules\r\n\r\n<!-- sonarremedy")
    assert not (project.root / "AGENTS.md").exists()
    assert project.cli("reset", "--execute").code == 0
    assert project.snapshot() == before
    assert {each.name for each in project.root.iterdir()} == {
        ".git",
        ".vscode",
        "CLAUDE.md",
        "opencode.jsonc",
        "ruff.toml",
    }


@pytest.mark.parametrize(("old", "new"), [("/gone/sonar-remedy-mcp", PROGRAM), ("uvx", "uvx")])
def test_an_entry_keeps_its_additions(project, old, new):
    entry = {"command": old, "args": ["--tools", "all"]}
    project.write({".mcp.json": json.dumps({"mcpServers": {"sonar-remedy": entry}})}).cli("init", "--editor", "claude")
    assert json.loads(project.read(".mcp.json"))["mcpServers"]["sonar-remedy"] == entry | {"command": new}
    assert [file["path"] for file in project.cli("init", "--json").json["files"]] == [
        ".mcp.json",
        ".claude/rules/sonarremedy.md",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("opencode.json", '{"mcp": '),
        ("opencode.json", '{"mcp": []}'),
        ("AGENTS.md", "Rules".encode("utf-16")),
        (".sonarremedy-hooks.json", '{"pre-push": ["pytest -q"]}'),
    ],
)
def test_one_bad_file_stops_it_before_any_write(project, name, content):
    before = project.write({name: content}).git("status", "--porcelain", "--ignored")
    assert name in project.cli("init").error
    assert project.git("status", "--porcelain", "--ignored") == before


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_link_out_of_the_project_is_not_followed(project, tmp_path):
    (project.root / ".vscode").symlink_to(tmp_path)
    assert "leaves the project" in project.cli("init").error
    assert not (tmp_path / "mcp.json").exists()


def test_the_gate_stops_a_red_push_from_the_hooks_path(project):
    project.git("config", "core.hooksPath", "my hooks")
    assert declare(project).cli("init", "--json").json["files"][-1] == {
        "path": "my hooks/pre-push",
        "action": "created",
    }
    refused = push(project.write({"verdict": "3 tests failed"}))
    assert refused.returncode and "3 tests failed" in refused.stderr
    assert push(project.write({"verdict": ""})).returncode == 0


def test_changed_commands_wait_for_init(project):
    declare(project).cli("init")
    declare(project, "open('ran', 'w')").cli("doctor", "--fix")
    assert "sonarremedy init" in project.cli("check", "--pre-push").error
    assert not (project.root / "ran").exists()
    project.cli("init")
    assert project.cli("check", "--pre-push").code == 0 and (project.root / "ran").exists()


def test_a_foreign_hook_is_never_touched(project):
    hook = ".git/hooks/pre-push"
    result = declare(project).write({hook: "#!/bin/sh\nmake test\n"}).cli("init", "--json").json
    assert result["hook"] == "foreign" and "sonarremedy check --pre-push" in result["notes"][0]
    project.cli("doctor", "--fix")
    project.cli("reset", "--execute")
    assert project.read(hook) == "#!/bin/sh\nmake test\n"
    assert project.write({hook: "sonarremedy check --pre-push\n"}).cli("init", "--json").json["hook"] == "ok"


def test_our_hook_becomes_theirs_once_they_add_to_it(project):
    hook = ".git/hooks/pre-push"
    declare(project).cli("init")
    theirs = project.read(hook).replace("exec", "make lint\nexec")
    project.write({hook: theirs}).cli("init")
    project.cli("reset", "--execute")
    assert project.read(hook) == theirs


def test_hooks_that_all_repositories_share_are_left_alone(project, tmp_path):
    project.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    assert declare(project).cli("init", "--json").json["hook"] == "shared"
    assert not (tmp_path / "hooks").exists() and not (project.root / ".git/hooks/pre-push").exists()
