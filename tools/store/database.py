"""The tables of the state, and the interface of a database. All SQL must be valid in both SQLite and Postgres."""

import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from ...core.errors import UserError
from ...core.model.versions import check_format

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
RUN_TABLES = ("findings", "fixes", "reach", "suites", "leases", "answers", "spend", "events", "tasks", "pulses")


class Unreachable(sqlite3.OperationalError):
    """The database's server does not answer, for now."""


class ServerError(sqlite3.DatabaseError):
    """The database's server answers, with an error."""


def database_failure(error: sqlite3.Error) -> str:
    if isinstance(error, ServerError):
        return f"The database cannot be used at {str(error).rstrip('.')}. Check its role's rights, and its log."
    if isinstance(error, Unreachable):
        return f"The database cannot be reached at {str(error).rstrip('.')}. Check the server, and the database's URL."
    return f"The state cannot be used: {error}. Check the disk, or move --state; branches are unharmed."


class Database(ABC):
    """`Sqlite` and `Postgres` implement it. Both take `?` for a value, and raise a `sqlite3.Error` when they fail."""

    scope = ""
    """The start of the ids that belong to one repository, where a fleet keeps many in one database."""
    fence: Callable[[], None] | None = None
    """Called first in each transaction that writes. It raises if this process has lost the right to."""
    for_update = ""
    """Ends a SELECT whose rows no other transaction may change. In SQLite, writers take turns anyway."""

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

    @abstractmethod
    def now(self) -> float:
        """By the one clock that all who use the database share."""

    @abstractmethod
    def version(self) -> object:
        """It changes with every write through another connection."""

    @abstractmethod
    def disconnect(self, client: str) -> None:
        """Frees the locks of a process that has stalled, where the database can."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _execute(self, sql: str, values: Sequence[object]) -> list[Any]: ...

    @abstractmethod
    def _execute_many(self, sql: str, values: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def _in_transaction(self) -> bool: ...

    @abstractmethod
    def _begun(self, writing: bool) -> AbstractContextManager[None]: ...
