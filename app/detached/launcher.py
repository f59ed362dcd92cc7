"""Starts a command and exits, which leaves it outside the process tree that a client ends. Run as a script."""

import json
import subprocess
import sys
from pathlib import Path

import psutil


def launch(folder: Path, command: list[str]) -> None:
    with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:

        def start(flags: int) -> int:
            return subprocess.Popen(command, stdout=out, stderr=err, creationflags=flags).pid

        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
            try:
                pid = start(flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
            except PermissionError:  # The client's job object forbids leaving it.
                pid = start(flags)
        else:
            pid = start(0)
    (folder / "process").write_text(json.dumps([pid, psutil.Process(pid).create_time()]), encoding="utf-8")


if __name__ == "__main__":
    launch(Path(sys.argv[1]), sys.argv[2:])
