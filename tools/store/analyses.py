"""What is stored about pull requests and analyses. It belongs to no run."""

import time
from collections.abc import Collection, Iterable
from dataclasses import replace

from ...core.model.records import Delivery, Flagged
from .database import Database
from .store import dump, load

_ANALYSES_KEPT = 2
_DELIVERIES_KEPT_SECONDS = 30 * 24 * 3600


def keys_before(database: Database, target: str, revision: str, analysed: float) -> set[str] | None:
    """The open findings of the latest earlier analysis, of another commit, that was commented on."""
    sql = "SELECT keys FROM sightings WHERE target = ? AND revision <> ? AND analysed < ? ORDER BY analysed DESC"
    return next((set(keys.split()) for (keys,) in database.rows(sql, target, revision, analysed)), None)


def remember_keys(database: Database, target: str, revision: str, analysed: float, keys: Collection[str]) -> None:
    latest = f"SELECT analysed FROM sightings WHERE target = ? ORDER BY analysed DESC LIMIT {_ANALYSES_KEPT}"
    with database.transaction():
        database.rows("DELETE FROM sightings WHERE target = ? AND revision = ?", target, revision)
        database.rows("INSERT INTO sightings VALUES (?, ?, ?, ?)", target, revision, analysed, " ".join(keys))
        database.rows(f"DELETE FROM sightings WHERE target = ? AND analysed NOT IN ({latest})", target, target)


def remember_flagged(database: Database, flagged: Iterable[Flagged]) -> None:
    """A finding's first report stays."""
    database.each("INSERT INTO flagged VALUES (?, ?) ON CONFLICT DO NOTHING", ((e.id, dump(e)) for e in flagged))


def flagged_findings(database: Database) -> list[Flagged]:
    return load(Flagged, database.rows("SELECT data FROM flagged"))


class WebhookQueue:
    """Webhook deliveries. One is due from the time in `due`, which is NULL once it has ended."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def receive(self, delivery: Delivery) -> bool:
        """False for a repeat. One that was given up gets another chance."""
        now, database = time.time(), self._database
        database.rows("PRAGMA synchronous = FULL")  # Sonar never sends it again.
        with database.transaction():
            database.rows("DELETE FROM deliveries WHERE due IS NULL AND received < ?", now - _DELIVERIES_KEPT_SECONDS)
            known = load(Delivery, database.rows("SELECT data FROM deliveries WHERE id = ?", delivery.id))
            if known and not known[0].given_up:
                return False
            database.rows("DELETE FROM deliveries WHERE id = ?", delivery.id)
            database.rows("INSERT INTO deliveries VALUES (?, ?, ?, ?)", delivery.id, now, now, dump(delivery))
        return True

    def next_due(self) -> Delivery | None:
        sql = "SELECT data FROM deliveries WHERE due <= ? ORDER BY received LIMIT 1"
        return next(iter(load(Delivery, self._database.rows(sql, time.time()))), None)

    def hurry(self) -> None:
        """Makes every unfinished one due, as after a restart that may have fixed something."""
        self._database.rows("UPDATE deliveries SET due = 0 WHERE due IS NOT NULL")

    def end(self, delivery: Delivery, given_up: bool = False) -> None:
        self._update(replace(delivery, given_up=given_up), None)

    def postpone(self, delivery: Delivery, seconds: float) -> None:
        self._update(replace(delivery, failures=delivery.failures + 1), time.time() + seconds)

    def _update(self, delivery: Delivery, due: float | None) -> None:
        self._database.rows("UPDATE deliveries SET due = ?, data = ? WHERE id = ?", due, dump(delivery), delivery.id)
