"""A fleet's database in Postgres. Only the extra `fleet` brings the driver."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from ...core.errors import UsageError
from .database import Database, ServerError, Unreachable

NAMESPACE = "sonarremedy"
_CREATION_LOCK = 0x50E4_4E3D
_PATIENCE = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
"""Without these, a server that vanishes holds its clients for hours."""
_PASSING = (
    psycopg.OperationalError,
    psycopg.InterfaceError,
    psycopg.errors.ReadOnlySqlTransaction,  # A standby, during a failover.
    psycopg.errors.IdleInTransactionSessionTimeout,
)


def connect(url: str, client: str, autocommit: bool = False) -> psycopg.Connection[Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error:  # Its complaint quotes the address, password and all.
        raise UsageError("The database's URL cannot be read. Give postgresql://USER@HOST:PORT/DATABASE.") from None
    options: dict[str, Any] = {**_PATIENCE, **given, "application_name": client, "client_encoding": "utf8"}
    return psycopg.connect(**options, autocommit=autocommit)


class Postgres(Database):
    for_update = " FOR UPDATE"

    def __init__(self, url: str, client: str, shown: str) -> None:
        """`client` names the process, for `disconnect`. `shown` is the address with no password."""
        self._shown = shown
        with self._translated():
            self._server = connect(url, client, autocommit=True)
        self.rows(f"SET search_path = {NAMESPACE}")

    def prepare(self, schema: str, create: bool) -> bool:
        """Says whether it is ready. Without `create`, an empty database stays empty."""
        listing = f"SELECT tablename FROM pg_tables WHERE schemaname = '{NAMESPACE}'"
        if self._lacks(schema, listing, f"The fleet in {self._shown}"):
            if not (create or self.rows(listing)):
                return False
            with self.transaction():
                self.rows("SELECT pg_advisory_xact_lock(?)", _CREATION_LOCK)
                for statement in filter(str.strip, f"CREATE SCHEMA IF NOT EXISTS {NAMESPACE}; {schema}".split(";")):
                    self.rows(statement)
        return True

    @contextmanager
    def _translated(self) -> Generator[None]:
        try:
            yield
        except psycopg.Error as error:
            said = f"{self._shown}: {str(error).strip().splitlines()[0]}"
            raise (Unreachable if isinstance(error, _PASSING) else ServerError)(said) from None

    def _execute(self, sql: str, values: Sequence[object]) -> list[Any]:
        with self._translated():
            cursor = self._server.execute(_marked(sql), _storable(values))
            return cursor.fetchall() if cursor.description else []

    def _execute_many(self, sql: str, values: Iterable[Sequence[object]]) -> None:
        if rows := [_storable(row) for row in values]:
            with self._translated(), self._server.cursor() as cursor:
                cursor.executemany(_marked(sql), rows)

    def _in_transaction(self) -> bool:
        return self._server.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR)

    @contextmanager
    def _begun(self, writing: bool) -> Generator[None]:
        with self._translated(), self._server.transaction():
            if not writing:
                self._server.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield

    def now(self) -> float:
        return float(self.rows("SELECT EXTRACT(EPOCH FROM clock_timestamp())")[0][0])

    def version(self) -> object:
        return self.rows("SELECT pg_current_snapshot()::text")[0][0]

    def disconnect(self, client: str) -> None:
        own = "application_name = ? AND usename = current_user AND pid <> pg_backend_pid()"
        self.rows(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {own}", client)

    def close(self) -> None:
        self._server.close()


@cache
def _marked(sql: str) -> bytes:
    return sql.replace("%", "%%").replace("?", "%s").encode()


def _storable(values: Sequence[object]) -> list[object]:
    """A command's output can hold NUL, and Postgres's text cannot."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]
