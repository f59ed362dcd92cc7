import sys
from pathlib import Path

import pytest

from sonarremedy.tools.git.command import Git
from sonarremedy.tools.git.entries import hidden_edits
from support.sample_code import ONE_RISKY_FIX, TWO_SAFE_FIXES

NAMES_LIKE_OURS = [
    *("report.json", "progress.md", "progress.json", "pull-requests/draft.md", "exports/0123456789/export.json"),
    *("logs/mine.log", "jobs/mine/proposal.json", "queues/001/notes.txt"),
]


def files_in(folder):
    return {file.relative_to(folder.parent).as_posix() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", ["clean", "reset"])
def test_a_folder_that_never_held_state_loses_nothing(project, command):
    before = project.write({f"out/{name}": "mine" for name in NAMES_LIKE_OURS}).snapshot()
    assert "There is nothing to" in project.cli(command, "--state", project.root / "out", "--execute").out
    assert project.snapshot() == before


def test_only_files_as_they_were_written_go_and_the_preview_names_them(project):
    state = project.root / ".sonarremedy"
    run = project.commit(TWO_SAFE_FIXES).recover().json["run"]
    project.write({".sonarremedy/progress.md": "mine", f".sonarremedy/jobs/{run}/notes.md": "mine"})
    assert "was not written by sonarremedy" in project.cli("progress").error
    (state / "progress.md").unlink()
    for command in ("progress", "document", "document"):
        project.json(command)
    project.write({".sonarremedy/progress.md": project.read(".sonarremedy/progress.md") + "My notes\n"})
    assert project.json("clean")["files"] == []

    before, planned = files_in(state), project.json("clean", "--force")["files"]
    assert "Would remove .sonarremedy/report.json" in project.cli("clean", "--force").out
    assert project.json("clean", "--force", "--execute")["files"] == planned
    assert {name for name in before - files_in(state) if "sqlite3" not in name} == set(planned)
    assert {".sonarremedy/progress.md", f".sonarremedy/jobs/{run}/notes.md"} <= files_in(state)
    assert project.json("reset")["kept"] == [".sonarremedy/jobs", ".sonarremedy/progress.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_link_to_another_state_is_not_followed(project, tmp_path):
    project.commit(TWO_SAFE_FIXES).recover("--state", tmp_path / "other")
    (project.root / ".sonarremedy/queues").mkdir(parents=True)
    (project.root / ".sonarremedy/queues/001").symlink_to(tmp_path / "other")
    assert project.json("clean", "--force", "--execute")["runs"] == []
    assert project.cli("status", "--state", tmp_path / "other", "--json").counts == {"fixed": 2}


def test_a_parked_fix_and_an_unread_proposal_outlast_a_merge_of_the_branch(project):
    run = project.commit(ONE_RISKY_FIX).recover().json["run"]
    project.git("merge", "--quiet", project.branch)
    assert project.json("clean")["runs"][0]["unlanded"] == 1
    project.write({(proposal := f".sonarremedy/jobs/{run}/job/proposal.json"): "{}"})
    [cleaned] = project.json("clean", "--execute")["runs"]
    assert (cleaned["kept"], cleaned["unlanded"], project.read(proposal)) == (True, 2, "{}")


def test_a_fix_that_never_reached_the_merged_branch_is_kept(project):
    project.commit(ONE_RISKY_FIX).recover()
    project.git("switch", "--quiet", project.branch)  # Which keeps the run from moving it.
    project.cli("approve", "--all")
    [cleaned] = project.json("clean")["runs"]
    assert cleaned["kept"] and Path(cleaned["worktree"]).exists()


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_behind_a_flag_is_uncommitted_work(project, flag):
    project.git("update-index", flag, "ruff.toml")
    assert hidden_edits(Git(project.root), "HEAD") == set()
    assert hidden_edits(Git(project.write({"ruff.toml": "mine"}).root), "HEAD") == {"ruff.toml"}
