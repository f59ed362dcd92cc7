"""Which workers live. Each says so again and again, and one that falls silent is struck off by the others."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from ..store.database import Database

_BEATS_A_LEASE = 6


def live_workers(database: Database) -> list[str]:
    return [name for (name,) in database.rows("SELECT id FROM workers WHERE expires > ? ORDER BY id", database.now())]


def listed(database: Database) -> set[str]:
    return {name for (name,) in database.rows("SELECT id FROM workers")}


def beat(database: Database, worker: str, lease: float) -> None:
    sql = "INSERT INTO workers VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET expires = excluded.expires"
    database.rows(sql, worker, database.now() + lease)


def evict_worker(database: Database, worker: str) -> None:
    database.disconnect(worker)
    remove_worker(database, worker)


def remove_worker(database: Database, worker: str) -> None:
    database.rows("DELETE FROM workers WHERE id = ?", worker)


def keep_beating(connect: Callable[[], Database], worker: str, lease: float, stopping: threading.Event) -> None:
    """In a thread that takes no lock, so that nothing a stalled worker holds can silence it."""
    since = last = time.monotonic()
    while not stopping.wait(lease / _BEATS_A_LEASE):
        with suppress(sqlite3.Error), closing(connect()) as database:
            while not stopping.is_set():
                beat(database, worker, lease)
                now = time.monotonic()
                # After an outage, or a stall of our own, everyone looks dead. They get a whole lease to speak again.
                since, last = since if now - last < lease / 2 else now, now
                if now - since >= lease:
                    for silent in listed(database).difference(live_workers(database), [worker]):
                        evict_worker(database, silent)
                stopping.wait(lease / _BEATS_A_LEASE)
        since = time.monotonic()
