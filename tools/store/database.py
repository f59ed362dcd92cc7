"""The state folder and its database. The SQL is also valid in Postgres."""

import re
import sqlite3
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ...core.errors import UserError
from ...core.model.versions import check_format
from ..files.private import make_file, restrict

FORMAT = 1
"""Until it holds a reference."""
FORMAT_WITH_REFERENCES = 2
"""Of a database or an archive that refers to a secret. A release that knows no such reference would write it out."""
FILE_NAME = "queue.sqlite3"

SCHEMA = f"""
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
CREATE TABLE IF NOT EXISTS snapshots (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE IF NOT EXISTS flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO format VALUES ({FORMAT}) ON CONFLICT DO NOTHING;
"""
RUN_TABLES = ("findings", "fixes", "reach", "suites", "leases", "answers", "spend", "events", "tasks", "pulses")


class Unreachable(sqlite3.OperationalError):
    """The database's server does not answer, for now."""


class ServerError(sqlite3.DatabaseError):
    """The database's server answers, with an error."""


def trouble_with(error: sqlite3.Error) -> str:
    if isinstance(error, ServerError):
        return f"The database cannot be used at {str(error).rstrip('.')}. Check its role's rights, and its log."
    if isinstance(error, Unreachable):
        return f"The database cannot be reached at {str(error).rstrip('.')}. Check the server, and the database's URL."
    return f"The state cannot be used: {error}. Check the disk, or move --state; branches are unharmed."


class Database:
    """In SQLite. A fleet's may be a `Postgres`, which raises the same errors."""

    scope = ""
    """The start of the ids that belong to one repository, where a fleet keeps many in one database."""
    fence: Callable[[], None] | None = None
    """Called first in each transaction that writes. It raises if this process has lost the right to."""
    for_update = ""
    """Ends a SELECT whose rows no other transaction may change. In SQLite, writers take turns anyway."""

    def __init__(self, folder: Path | None, name: str = FILE_NAME, schema: str = SCHEMA) -> None:
        """With no folder, nothing is written to disk."""
        for journal in folder.glob(f"{name}-*") if folder else ():
            restrict(journal)
        self._connection = sqlite3.connect(make_file(folder / name) if folder else ":memory:", 60, isolation_level=None)
        if self._lacks(schema, "SELECT name FROM sqlite_master", f"The state in {folder}"):
            self._connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema} COMMIT;")
        self._connection.execute("PRAGMA synchronous = NORMAL")

    def _lacks(self, schema: str, listing: str, named: str) -> bool:
        """Whether some table is missing. A later release's database is refused before anything is added to it."""
        present = {table for (table,) in self.rows(listing)}
        if "format" in present:
            try:
                check_format(named, self.rows("SELECT MAX(version) FROM format")[0][0], FORMAT_WITH_REFERENCES)
            except UserError:
                self.close()
                raise
        return not present >= set(re.findall(r"CREATE TABLE IF NOT EXISTS (\w+)", schema))

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self.transaction() if self.fence and not sql.startswith("SELECT") else nullcontext():
            return self._execute(sql, values)

    def each(self, sql: str, values: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._execute_many(sql, values)

    @contextmanager
    def transaction(self, writing: bool = True) -> Generator[None]:
        """Everything inside is stored, or nothing is. Never await inside one: tasks share the connection."""
        if self._in_transaction():
            yield
            return
        with self._begun(writing):
            if writing and self.fence:
                self.fence()
            yield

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
        """By the one clock that all who use the database share."""
        return time.time()

    def version(self) -> object:
        """It changes with every write through another connection."""
        return self.rows("PRAGMA data_version")[0][0]

    def disconnect(self, client: str) -> None:
        """Frees the locks of a process that has stalled. SQLite cannot."""

    def copy_in_memory(self) -> "Database":
        """The runs in scope, and what is remembered between them."""
        copy = Database(None)
        conditions = dict.fromkeys(RUN_TABLES, "run IN (SELECT id FROM runs WHERE id LIKE ?)")
        conditions |= dict.fromkeys(("runs", "dismissals", "lessons", "flagged"), "id LIKE ?")
        conditions |= {"snapshots": "target LIKE ?"}
        with self.transaction(writing=False):
            for table, condition in conditions.items():
                if found := self.rows(f"SELECT * FROM {table} WHERE {condition}", f"{self.scope}%"):
                    copy.each(f"INSERT INTO {table} VALUES ({', '.join('?' * len(found[0]))})", found)
        copy.scope = self.scope
        return copy

    def close(self) -> None:
        self._connection.close()
