"""What a landing will write. It is saved first, so that a landing that fails or is killed can be taken back."""

import base64
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .entries import DiskFile, Indexed, TreeEntry


@dataclass(frozen=True, eq=False)
class PlannedWrite:
    path: str
    index: Indexed | None
    """As the index had it, which was also what HEAD had."""
    entry: TreeEntry | None
    old: DiskFile | None
    new: DiskFile | None
    """Both are None for what is not on disk: a submodule, or a file outside a sparse checkout."""
    old_permissions: int | None
    new_permissions: int | None
    new_folders: Sequence[str]

    @property
    def old_entry(self) -> TreeEntry | None:
        return self.index.entry if self.index else None


def save(journal: Path, changes: list[PlannedWrite]) -> None:
    draft = journal.with_suffix(".new")
    with open(draft, "w", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        json.dump([vars(each) for each in changes], file, default=lambda data: base64.b64encode(data).decode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(journal)


def load(journal: Path) -> list[PlannedWrite]:
    return [_change(row) for row in json.loads(journal.read_bytes())] if journal.exists() else []


def _change(row: dict[str, Any]) -> PlannedWrite:
    if index := row["index"]:
        row["index"] = Indexed(TreeEntry(*index[0]), *index[1:])
    row["entry"] = row["entry"] and TreeEntry(*row["entry"])
    for side in ("old", "new"):
        row[side] = row[side] and DiskFile(base64.b64decode(row[side][0]), row[side][1])
    return PlannedWrite(**row)
