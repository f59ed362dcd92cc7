"""The state folder and its database. The SQL is also valid in Postgres."""

import re
import sqlite3
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...core.errors import UserError

FORMAT = 1
FILE_NAME = "queue.sqlite3"

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS format (version INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS findings (
    run TEXT, id TEXT, outcome TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE INDEX IF NOT EXISTS findings_by_outcome ON findings (run, outcome);
CREATE TABLE IF NOT EXISTS fixes (run TEXT, id TEXT, state TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE INDEX IF NOT EXISTS fixes_by_state ON fixes (run, state);
CREATE TABLE IF NOT EXISTS reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
CREATE TABLE IF NOT EXISTS suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE IF NOT EXISTS leases (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE IF NOT EXISTS answers (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE IF NOT EXISTS spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS events (
    run TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, kind TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (run, kind);
CREATE TABLE IF NOT EXISTS dismissals (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE IF NOT EXISTS flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO format VALUES ({FORMAT}) ON CONFLICT DO NOTHING;
"""
_TABLES = re.findall(r"CREATE TABLE IF NOT EXISTS (\w+)", _SCHEMA)
RUN_TABLES = ("findings", "fixes", "reach", "suites", "leases", "answers", "spend", "events", "tasks", "pulses")


class Database:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing is written to disk."""
        self._connection = sqlite3.connect(folder / FILE_NAME if folder else ":memory:", 60, isolation_level=None)
        if not set(_TABLES) <= {name for (name,) in self.rows("SELECT name FROM sqlite_master")}:
            self._connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
        self._connection.execute("PRAGMA synchronous = NORMAL")
        [(version,)] = self.rows("SELECT MAX(version) FROM format")
        if version != FORMAT:
            raise UserError(f"The state in {folder} has format {version}, from a later SonarRemedy. Upgrade.")

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def each(self, sql: str, values: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, values)

    @contextmanager
    def transaction(self, writing: bool = True) -> Generator[None]:
        """Everything inside is stored, or nothing is. Never await inside one: tasks share the connection."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._connection:
            yield

    def version(self) -> int:
        """It changes with every write through another connection."""
        return self.rows("PRAGMA data_version")[0][0]

    def copy_in_memory(self) -> "Database":
        copy = Database(None)
        self._connection.backup(copy._connection)
        return copy

    def close(self) -> None:
        self._connection.close()
