from pathlib import Path

import pytest

from support.sample_code import TWO_SAFE_FIXES


@pytest.fixture
def recovered(project):
    assert project.commit(TWO_SAFE_FIXES).recover().counts == {"fixed": 2}
    return project


def test_unlanded_fixes_need_force_and_only_our_files_go(recovered):
    mine = dict.fromkeys(["config.toml", "skills/a/NOTES.md", "checkpoints.sqlite3.bak", "logs/mine.log"], "# mine\n")
    recovered.write({f".sonarremedy/{name}": text for name, text in mine.items()}).git("branch", "sonarremedy/mine")
    recovered.cli("init")
    assert "2 fixes not landed" in recovered.cli("reset").out
    assert "2 fixes would be lost" in recovered.cli("reset", "--execute").error
    assert recovered.subjects() and (recovered.root / ".mcp.json").exists()
    result = recovered.cli("reset", "--execute", "--force", "--json").json
    state = recovered.root / ".sonarremedy"
    assert {file.relative_to(state).as_posix() for file in state.rglob("*") if file.is_file()} == {*mine, ".gitignore"}
    assert len(result["kept"]) == len(mine)
    assert recovered.git("branch", "--format=%(refname:short)").split() == ["main", "sonarremedy/mine"]
    assert not Path(result["runs"][0]["worktree"]).exists()


def test_after_landing_nothing_is_left_but_what_was_committed(recovered):
    recovered.cli("init", "--editor", "claude")
    recovered.commit({".mcp.json": recovered.read(".mcp.json")}).cli("land", "--execute")
    planned = recovered.cli("reset", "--json").json
    done = recovered.cli("reset", "--execute", "--json").json
    assert planned["removed"] == done["removed"] and planned["kept"] == done["kept"] == []
    assert recovered.git("status", "--porcelain", "--ignored") == ""
    assert not (recovered.root / ".sonarremedy").exists()
    assert "nothing to remove" in recovered.cli("reset").out


def test_clean_says_what_force_loses_and_what_it_left(recovered):
    assert "2 fixes not landed" in recovered.cli("clean", "--force").out
    recovered.git("checkout", "--quiet", branch := recovered.branch)
    [run] = recovered.cli("clean", "--execute", "--json").json["runs"]
    assert (run["branch"], run["branch_left"]) == (None, branch)
