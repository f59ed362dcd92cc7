"""What Windows needs, as far as another system can show it."""

import asyncio
import sys
from pathlib import Path

import psutil
import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.runners import commands, shell
from sonarremedy.tools.runners.run import run_process
from support.project import CHECK
from support.sample_code import TWO_SAFE_FIXES


def test_backslashes_in_a_command_are_part_of_its_paths():
    command = commands.parse_command(r'"C:\Program Files\dotnet\dotnet.exe" test src\Shop.Tests\ -v', windows=True)
    assert command.arguments == (r"C:\Program Files\dotnet\dotnet.exe", "test", "src\\Shop.Tests\\", "-v")


def test_a_file_name_cannot_become_a_command_in_a_batch_file():
    commands.require_plain_for_batch_files(r"C:\node\npx.CMD", ["src\\a b.ts"])
    commands.require_plain_for_batch_files("node.exe", ["a&b.ts"])
    with pytest.raises(UserError, match="a&b"):
        commands.require_plain_for_batch_files(r"C:\node\npx.CMD", ["a&b.ts"])


def test_a_long_list_of_files_takes_several_command_lines(project, monkeypatch):
    monkeypatch.setattr(shell, "LONGEST_FILE_LIST", 10)
    check = "import runpy\nimport sys\n\n[file] = sys.argv[1:]\nrunpy.run_path(file)\n"
    assert project.commit(TWO_SAFE_FIXES | {"check.py": check}).recover(check=f"{CHECK} {{files}}").counts == {
        "fixed": 2
    }


def test_the_worktree_can_have_a_short_path(project, tmp_path):
    project.commit(TWO_SAFE_FIXES).recover("--worktree-root", tmp_path / "w")
    worktree = Path(project.cli("clean", "--json").json["runs"][0]["worktree"])
    assert len(str(worktree.relative_to(tmp_path / "w"))) <= 12 + len(project.root.name)
    assert (worktree / "boxes.py").exists()


@pytest.mark.parametrize(("refusals", "status"), [(2, "done"), (99, "blocked")])
@pytest.mark.slow
def test_a_locked_file_is_waited_for_and_then_named(project, monkeypatch, refusals, status):
    project.commit(TWO_SAFE_FIXES)
    write, left = Path.write_bytes, iter(range(refusals))

    def locked(file, content):
        if file.name == "boxes.py" and next(left, None) is not None:
            raise PermissionError
        return write(file, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", locked)
        result = project.recover().json
    assert (result["status"], "boxes.py is locked" in result["message"]) == (status, status == "blocked")
    assert project.recover().counts == {"fixed": 2}


def test_a_tree_is_ended_without_process_groups(tmp_path, monkeypatch):
    monkeypatch.setattr("os.killpg", lambda *_: None, raising=False)
    child = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    finished = asyncio.run(run_process([sys.executable, "-c", parent], tmp_path, {"SYSTEMROOT": "C:\\Windows"}, 3))
    pid = int(finished.output)
    assert finished.code is None
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
