"""Where a tracker's files are."""

import json
from pathlib import Path
from typing import Any, cast

from ...core.errors import Unknown, UserError
from ...core.tracker.rows import Kind
from ..files.text_file import read_limited

LARGEST_ROWS = 512 * 2**20
NAME = ".sudocode"
SHARED_CONFIG, LOCAL_CONFIG = "config.json", "config.local.json"


class TrackerFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.own = path / "sonarremedy"
        """What is ours alone and not for git. sudocode's own `cache.db` holds its executions, and is left alone."""

    @classmethod
    def near(cls, place: Path | None) -> "TrackerFolder | None":
        """In the folder, or above it within its repository. Git is not asked, since `ready` must be quick."""
        start = (place or Path()).resolve()
        for folder in (start, *start.parents) if start.is_dir() else ():
            if (folder / NAME).is_dir():
                return cls(folder / NAME)
            if (folder / ".git").exists():
                break
        return None

    @classmethod
    def find(cls, place: Path | None) -> "TrackerFolder":
        if place and not place.is_dir():
            raise UserError(f"{place} is not a folder. Give --repo the path of a git checkout.")
        if not (found := cls.near(place)):
            raise Unknown(f"{(place or Path()).resolve()} has no tracker. Make one with `sonarremedy init --tracker`.")
        return found

    def rows_file(self, kind: Kind) -> Path:
        return self.inside(self.path / f"{kind}s.jsonl")

    def own_file(self, name: str) -> Path:
        if not (ignore := self.inside(self.own / ".gitignore")).exists():
            self.own.mkdir(exist_ok=True)
            ignore.write_bytes(b"*\n")
        return self.inside(self.own / name)

    def inside(self, file: Path) -> Path:
        """A link that came with the repository could lead a read or a write anywhere."""
        if not file.resolve().is_relative_to(self.path):
            raise UserError(f"{file} is a link that leaves the tracker's folder. Put the file itself there.")
        return file

    def config(self, name: str) -> dict[str, Any]:
        file = self.inside(self.path / name)
        try:
            table: object = json.loads(read_limited(file).strip() or "{}") if file.exists() else dict[str, Any]()
        except (ValueError, RecursionError) as error:
            raise UserError(f"{file} is not valid JSON: {error}. Fix it.") from None
        if not isinstance(table, dict):
            raise UserError(f"{file} must hold one JSON object. Fix it.")
        return cast(dict[str, Any], table)

    @property
    def markdown_rules(self) -> bool:
        """Whether Markdown is the source of truth."""
        if (source := self.config(SHARED_CONFIG).get("sourceOfTruth", "jsonl")) not in ("jsonl", "markdown"):
            raise UserError(f'`sourceOfTruth` in {self.path / SHARED_CONFIG} must be "jsonl" or "markdown".')
        return source == "markdown"


def stamp_of(file: Path) -> str:
    """sudocode sets a file's time of change back, so that alone would miss an edit."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def content_of(file: Path) -> bytes:
    return read_limited(file, LARGEST_ROWS, "Remove what is archived.") if file.exists() else b""
