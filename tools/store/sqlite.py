"""The database in a SQLite file, or in memory."""

import sqlite3
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..files.private import make_file, restrict
from .database import FILE_NAME, RUN_TABLES, SCHEMA, Database


class Sqlite(Database):
    def __init__(self, folder: Path | None, name: str = FILE_NAME, schema: str = SCHEMA) -> None:
        """With no folder, nothing is written to disk."""
        for journal in folder.glob(f"{name}-*") if folder else ():
            restrict(journal)
        self._connection = sqlite3.connect(make_file(folder / name) if folder else ":memory:", 60, isolation_level=None)
        if self._lacks(schema, "SELECT name FROM sqlite_master", f"The state in {folder}"):
            self._connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema} COMMIT;")
        self._connection.execute("PRAGMA synchronous = NORMAL")

    def _execute(self, sql: str, values: Sequence[object]) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def _execute_many(self, sql: str, values: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, values)

    def _in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def _begun(self, writing: bool) -> Generator[None]:
        self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._connection:
            yield

    def now(self) -> float:
        return time.time()

    def version(self) -> object:
        return self.rows("PRAGMA data_version")[0][0]

    def disconnect(self, client: str) -> None:
        """SQLite cannot end another process's connection."""

    def close(self) -> None:
        self._connection.close()


def copy_in_memory(database: Database) -> Sqlite:
    """The runs in scope, and what is remembered between them."""
    copy = Sqlite(None)
    conditions = dict.fromkeys(RUN_TABLES, "run IN (SELECT id FROM runs WHERE id LIKE ?)")
    conditions |= dict.fromkeys(("runs", "dismissals", "lessons", "flagged"), "id LIKE ?")
    conditions |= {"sightings": "target LIKE ?"}
    with database.transaction(writing=False):
        for table, condition in conditions.items():
            if found := database.rows(f"SELECT * FROM {table} WHERE {condition}", f"{database.scope}%"):
                copy.each(f"INSERT INTO {table} VALUES ({', '.join('?' * len(found[0]))})", found)
    copy.scope = database.scope
    return copy
