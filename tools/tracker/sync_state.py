"""How each Markdown file and its row stood when they last agreed."""

import json
import sqlite3
from typing import NamedTuple

from ...core.tracker.rows import Row, line_of
from .folder import TrackerFolder


class SyncedFile(NamedTuple):
    path: str
    stamp: str
    digest: bytes
    """Of the row's line."""


class SyncState:
    """A row outlasts its file here, so that a file which comes back has its UUID and its feedback again."""

    def __init__(self, folder: TrackerFolder) -> None:
        self._connection = sqlite3.connect(folder.own_file("markdown-1.sqlite3"), 120)
        self._connection.execute("CREATE TABLE IF NOT EXISTS agreed (id PRIMARY KEY, path, stamp, digest, line)")
        rows = self._connection.execute("SELECT id, path, stamp, digest FROM agreed WHERE path IS NOT NULL")
        self.files = {name: SyncedFile(*rest) for name, *rest in rows}

    def close(self) -> None:
        self._connection.commit()
        self._connection.close()

    def row(self, name: str) -> Row | None:
        found = self._connection.execute("SELECT line FROM agreed WHERE id = ?", (name,)).fetchone()
        return found and json.loads(found[0])

    def record(self, agreed: SyncedFile, row: Row) -> None:
        self._connection.execute(
            "INSERT OR REPLACE INTO agreed VALUES (?, ?, ?, ?, ?)", (row["id"], *agreed, line_of(row))
        )

    def end(self, name: str) -> None:
        self._connection.execute("UPDATE agreed SET path = NULL WHERE id = ?", (name,))
