"""In the first test, the disk counts as full once the check has met an edit and left a cut cache."""

import asyncio
import shutil
import subprocess
import sys

import pytest

from sonarremedy.tools.runners import disk
from sonarremedy.tools.runners.run import Finished

CHECK = """import os, sys
import boxes

if os.path.exists("cut.cache"):
    sys.exit("The cache is damaged.")
if "object" not in open("boxes.py").read() and os.path.exists("once"):
    open("cut.cache", "w").close()
    sys.exit({code})
"""


@pytest.mark.parametrize("code", [0, 1])
def test_a_full_disk_blames_no_fix_and_what_it_cut_is_gone_next_time(project, monkeypatch, code):
    files = {"boxes.py": "class Box(object):\n    size = 1\n", ".gitignore": "*.cache\nonce\n"}
    project.commit(files | {"check.py": "# ruff: noqa\n" + CHECK.format(code=code) + "assert boxes.Box.size\n"})
    project.write({"once": ""})
    with monkeypatch.context() as patch:
        patch.setattr(disk, "_is_full", lambda folder: any(folder.glob("project/cut.cache")))
        assert "is full" in project.recover("--copy", "once").error
    assert project.cli("status", "--json").counts == {"pending": 1}
    assert project.recover().counts == {"fixed": 1}


def watched(tmp_path, finished, seconds=0):
    async def run():
        await asyncio.sleep(seconds)
        return finished

    return asyncio.run(disk.with_room(run, tmp_path, (tmp_path / "spoiled").touch))


def free(monkeypatch, size):
    usage = shutil.disk_usage(".")._replace(free=size)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_a_disk_that_has_room_again_at_the_end_is_noticed(tmp_path, monkeypatch):
    free(monkeypatch, 0)
    answers = iter([False, False, True])
    monkeypatch.setattr(disk, "_is_full", lambda _: next(answers, False))
    with pytest.raises(disk.DiskFull):
        watched(tmp_path, Finished(0, "", 0), 0.3)
    assert (tmp_path / "spoiled").exists()


def test_a_commands_word_counts_only_where_room_is_short(tmp_path, monkeypatch):
    failed = Finished(1, "OSError: [Errno 28] No space left on device", 0)
    free(monkeypatch, 2**40)
    assert watched(tmp_path, failed) == failed
    free(monkeypatch, 2**24)
    with pytest.raises(disk.DiskFull):
        watched(tmp_path, failed)


@pytest.mark.skipif(not shutil.which("unshare"), reason="It needs a small file system of its own.")
def test_a_real_file_system_is_seen_to_be_full(tmp_path):
    script = (
        "import contextlib, pathlib, sys\nfrom sonarremedy.tools.runners.disk import _is_full\n"
        "folder = pathlib.Path(sys.argv[1])\nprint(_is_full(folder))\n"
        "with contextlib.suppress(OSError):\n    (folder / 'big').write_bytes(bytes(2**21))\nprint(_is_full(folder))"
    )
    mounted = 'mount -t tmpfs -o size=1m none "$2" && echo mounted && "$0" -c "$1" "$2"'
    command = ["unshare", "-rm", "sh", "-c", mounted, sys.executable, script, tmp_path]
    printed = subprocess.run(command, capture_output=True, text=True).stdout.split()
    if not printed:
        pytest.skip("User namespaces are off.")
    assert printed == ["mounted", "False", "True"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size.")
def test_a_file_that_was_cut_at_the_limit_on_size_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (5000, 5000))
    (tmp_path / "whole.pyc").write_bytes(bytes(4999))
    assert watched(tmp_path, Finished(0, "", 0)).code == 0
    (tmp_path / "cut.pyc").write_bytes(bytes(5000))
    with pytest.raises(disk.DiskFull):
        watched(tmp_path, Finished(0, "", 0))
