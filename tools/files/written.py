"""Remembers the files that were written to a state folder, which may also hold a person's files of the same names."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

RECORD = "written-1.sha256"


def remember(state: Path, file: Path) -> None:
    if (line := _line(state, file)) not in _lines(state):
        with (state / RECORD).open("ab") as record:
            record.write(line + b"\n")


def as_written(state: Path) -> list[Path]:
    """Those that nobody has changed since, nor replaced with a link."""
    lines, found = _lines(state), set[Path]()
    for line in lines:
        file = state / os.fsdecode(line.partition(b"  ")[2])
        with suppress(OSError, ValueError):
            if file.resolve() == file and file.is_file() and _line(state, file) in lines:
                found.add(file)
    return sorted(found)


def _line(state: Path, file: Path) -> bytes:
    return os.fsencode(f"{sha256(file.read_bytes()).hexdigest()}  {file.relative_to(state).as_posix()}")


def _lines(state: Path) -> set[bytes]:
    return set((state / RECORD).read_bytes().splitlines()) if (state / RECORD).is_file() else set()
