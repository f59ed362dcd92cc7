from pathlib import Path

import pytest

from support.sample_code import ONE_RISKY_FIX, TWO_SAFE_FIXES

pytestmark = pytest.mark.usefixtures("either_database")

FIXED_BOXES = "class Box:\n    size = 1\n"


@pytest.fixture
def start(project):
    assert project.commit(TWO_SAFE_FIXES).recover().counts == {"fixed": 2}
    return project.git("rev-parse", "HEAD")


def test_preview_changes_nothing(project, start):
    before = project.snapshot()
    assert "Would land the fixes for 2 findings in 2 files on main, as 2 commits" in project.cli("land").out
    assert project.snapshot() == before


@pytest.mark.parametrize(("mode", "commits", "staged"), [("preserve", 2, 0), ("squash", 1, 0), ("stage", 0, 2)])
def test_modes_and_the_way_back(project, start, mode, commits, staged):
    project.write({"ruff.toml": "# mine\n"})
    result = project.cli("land", "--mode", mode, "--execute", "--json").json
    assert project.read("boxes.py") == FIXED_BOXES
    assert project.git("log", "--format=%an", f"{start}..").split() == ["Tester"] * commits
    assert len(project.git("diff", "--cached", "--name-only").split()) == staged
    project.git("reset", "--merge", result["back"])
    assert (project.git("rev-parse", "HEAD"), project.read("boxes.py")) == (start, TWO_SAFE_FIXES["boxes.py"])
    assert project.read("ruff.toml") == "# mine\n"


def test_landing_twice_doubles_nothing(project, start):
    project.cli("land", "--execute")
    head = project.git("rev-parse", "HEAD")
    assert "no proven fix" in project.cli("land", "--execute").out
    assert project.git("rev-parse", "HEAD") == head


def test_uncommitted_work_in_the_way_stops_it(project, start):
    before = project.write({"boxes.py": "mine"}).snapshot()
    assert "uncommitted work in boxes.py" in project.cli("land", "--execute").error
    assert project.snapshot() == before


def test_a_moved_branch_is_replayed_on(project, start):
    project.commit({"boxes.py": "# Boxes.\n\n\n" + TWO_SAFE_FIXES["boxes.py"]})
    result = project.cli("land", "--execute", "--json").json
    assert (result["replay"], result["findings"], result["dropped"]) == (True, 2, 0)
    assert project.read("boxes.py") == "# Boxes.\n\n\n" + FIXED_BOXES


def test_a_fix_that_the_moved_branch_breaks_is_left_out(project, start):
    project.commit({"check.py": TWO_SAFE_FIXES["check.py"] + 'assert "object" in open("boxes.py").readline()\n'})
    result = project.cli("land", "--execute", "--json").json
    assert (result["findings"], result["dropped"]) == (1, 1)
    assert project.git("diff", "--name-only", "HEAD~") == "names.py"


def test_another_branch_must_be_named(project, start):
    project.git("switch", "--quiet", "--create", "other")
    assert "--into other" in project.cli("land", "--execute").error
    assert project.cli("land", "--execute", "--into", "other").code == 0


def test_a_parked_fix_can_follow_later(project):
    project.commit(ONE_RISKY_FIX).recover()
    assert project.cli("land", "--execute", "--json").json["parked"] == 1
    assert project.cli("approve", "--all", "--json").counts == {"fixed": 3}
    assert project.cli("land", "--execute", "--json").json["findings"] == 1
    assert project.read("boxes.py") == "\n\n" + FIXED_BOXES


def test_clean_keeps_unlanded_fixes_unless_forced(project, start):
    worktree = Path(project.cli("clean", "--json").json["runs"][0]["worktree"])
    assert worktree.exists()
    assert "2 fixes not landed" in project.cli("clean", "--execute").out
    assert not worktree.exists()
    assert project.cli("land", "--execute", "--json").json["findings"] == 2
    project.cli("clean", "--execute")
    assert project.git("branch", "--list", "sonarremedy/*") == ""
    assert "There is no run" in project.cli("status").error
