"""Notices that the state or the tracker has changed, at little cost."""

import sqlite3
import time
from contextlib import suppress

from ....core.errors import UserError
from ....core.tracker.rows import KINDS
from ....tools.store.database import Database
from ....tools.tracker.folder import TrackerFolder, stamp_of
from .place import Place

_AT_LEAST_EVERY = 10
"""Seconds. A killed run writes nothing, and nor does an editor that saves Markdown."""


class ChangeDetector:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._database: Database | None = None
        self._seen: dict[str, object] = {}

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def topics(self) -> list[str]:
        """Those that have changed since the last call."""
        before, beat = self._seen, time.monotonic() // _AT_LEAST_EVERY
        try:
            if not self._database and self._place.state.exists():
                self._database = self._place.state.open()
            self._seen = before | {"runs": (beat, self._database and self._database.version())}
        except (UserError, sqlite3.Error, OSError):
            self.close()  # A fleet's server may have restarted.
        with suppress(UserError, OSError):
            folder = TrackerFolder.near(self._place.checkout.project)
            self._seen = self._seen | {
                "tracker": (beat, folder and [stamp_of(folder.rows_file(kind)) for kind in KINDS])
            }
        return [topic for topic, now in self._seen.items() if now != before.get(topic)]
