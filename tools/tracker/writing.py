"""Puts changed rows into the files. Every other line keeps its bytes, and a file is replaced whole or not at all."""

import json
import os
import shutil
from bisect import bisect_right
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from ...core.errors import UserError
from ...core.tracker.rows import Kind, Row, line_of, order
from .folder import TrackerFolder, content_of, stamp_of
from .reading import Tracker

_BOM = b"\xef\xbb\xbf"
_PATIENCE = 300


@contextmanager
def locked(folder: TrackerFolder) -> Generator[None]:
    try:
        with FileLock(folder.own_file("write.lock"), timeout=_PATIENCE):
            yield
    except Timeout:
        raise UserError(f"Another sonarremedy has been writing to {folder.path} for minutes. Try again.") from None


def write_rows(tracker: Tracker, kind: Kind, changed: Mapping[str, Row | None]) -> None:
    """Hold the lock. None deletes a row."""
    file = tracker.folder.rows_file(kind)
    content = content_of(file)
    ending = b"\r\n" if content.partition(b"\n")[0].endswith(b"\r") else b"\n"
    sql = "SELECT line FROM items JOIN lines USING (n) WHERE id = ?"
    olds = {old: name for name in changed for (old,) in tracker.cache.rows(sql, name)}
    sizes, lines = set(map(len, olds)), list[bytes]()
    for line in _lines(content.removeprefix(_BOM), ending):
        if len(bare := line.strip()) not in sizes or bare not in olds:
            lines.append(line)
        elif row := changed[olds[bare]]:
            lines.append(line_of(row) + ending)
    known = set(olds.values())
    for row in (row for name, row in changed.items() if row and name not in known):
        place = bisect_right(lines, order(row), key=lambda line: order(json.loads(line)) if line.strip() else ("", ""))
        lines.insert(place, line_of(row) + ending)
    # Git and sudocode do not take our lock.
    if stamp_of(file) != tracker.cache.stamps().get(kind):
        raise UserError(f"Another program changed {file} meanwhile, so nothing was written. Run this again.")
    replace_file(tracker.folder, file, _BOM * content.startswith(_BOM) + b"".join(lines))


def _lines(content: bytes, ending: bytes) -> list[bytes]:
    *whole, last = content.split(b"\n")
    return [*(line + b"\n" for line in whole), *[last + ending] * bool(last)]


# On Windows, a file cannot be replaced while anyone reads it.
@retry(
    retry=retry_if_exception_type(PermissionError),
    stop=stop_after_attempt(8),
    wait=wait_exponential(0.02),
    reraise=True,
)
def replace_file(folder: TrackerFolder, file: Path, content: bytes, durable: bool = True) -> None:
    """Hold the lock. The draft lies where git does not see it."""
    with (draft := folder.own_file("draft")).open("wb") as stream:
        stream.write(content)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())
    if file.exists():
        shutil.copymode(file, draft)
    draft.replace(file)


def log_events(folder: TrackerFolder, events: Sequence[Row]) -> None:
    """Each starts on a new line, so one that a kill cut short spoils no other."""
    with folder.own_file("events-1.jsonl").open("ab") as stream:
        stream.write(b"".join(b"\n" + line_of(event) for event in events))


def events_of(folder: TrackerFolder, name: str) -> list[Row]:
    events: list[Row] = []
    for line in content_of(folder.own_file("events-1.jsonl")).split(b"\n"):
        with suppress(ValueError):
            events += [event] if name.encode() in line and (event := json.loads(line))["entity_id"] == name else []
    return events
