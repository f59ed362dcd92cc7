"""A worker: it takes the turns that DBOS gives it, and gives back to the queue what other workers have dropped."""

import re
import secrets
import socket
import sqlite3
import threading
import time
import traceback
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from ....core.errors import UserError
from ....core.model.fleet import STOPPED, Member, State
from ....tools.fleet import heartbeats, work_folder
from ....tools.fleet.address import FleetAddress, require_extra
from ....tools.fleet.repositories import Fenced, Roster
from ....tools.runners.sandbox import Grants
from ....tools.store.database import Database
from ....tools.store.store import answers_of
from .turn import Turn

if TYPE_CHECKING:
    from ....tools.fleet.turn_queue import TurnQueue

_SWEEP_SECONDS = 0.25
_RECONNECT_SECONDS = 1
_WIND_DOWN_SECONDS = 20


class FleetWorker:
    def __init__(
        self, address: FleetAddress, root: Path | None, lease: float, say: Callable[[str], None], grants: Grants
    ) -> None:
        grants.require_paths()
        if not grants.no_sandbox and not grants.runner.confines:
            raise UserError(
                "This system has no sandbox, so whoever can write to the fleet's database could run commands here. "
                "If the worker's machine or container is isolation enough, give --no-sandbox."
            )
        self._grants = replace(grants, foreign=True)
        host = re.sub(r"[^A-Za-z0-9-]", "-", socket.gethostname().partition(".")[0])[:40]
        self.name = f"worker-{host}-{secrets.token_hex(3)}"
        self._address, self._lease, self._log = address, lease, say
        self._root = (root or user_cache_path("sonarremedy") / "fleet").expanduser().resolve()
        self._stopping = threading.Event()
        self._at_a_turn = threading.Lock()
        self._last_turn = self._last_rescue = time.monotonic()

    def _say(self, text: str) -> None:
        with suppress(OSError):  # A log on a full disk must not cost a turn.
            self._log(text)

    def _connect(self) -> Database:
        return self._address.open(self.name, create=True)

    def run(self, until_idle: bool) -> None:
        """Until a signal, or with `until_idle` until no repository is queued or at work on any worker."""
        require_extra("dbos")
        from ....tools.fleet.turn_queue import TurnQueue

        with closing(self._connect()) as database, ExitStack() as stack:
            stack.enter_context(work_folder.own_folder(self._root, self.name))
            heartbeats.beat(database, self.name, self._lease)
            for dead in work_folder.remove_dead_workers_folders(self._root):
                heartbeats.evict_worker(database, dead)
            database.close()
            beating = (self._connect, self.name, self._lease, self._stopping)
            (heart := threading.Thread(target=heartbeats.keep_beating, args=beating, daemon=True)).start()
            turns = stack.enter_context(closing(TurnQueue(self._address, self.name, self._take_turn)))
            stack.callback(self._leave, heart)
            self._say(f"{self.name} serves {self._address.shown}")
            while not self._serve(turns, until_idle):
                time.sleep(_RECONNECT_SECONDS)

    def _serve(self, turns: "TurnQueue", until_idle: bool) -> bool:
        """False if the database went away."""
        connected = False
        try:
            with closing(self._connect()) as database:
                roster, connected = Roster(database), True
                while True:
                    self._sweep(roster, turns)
                    if until_idle and roster.idle():
                        return True
                    time.sleep(_SWEEP_SECONDS)
        except sqlite3.OperationalError as error:
            if connected:
                self._say(f"Waiting for the database. {error}")
            return False

    def _sweep(self, roster: Roster, turns: "TurnQueue") -> None:
        for each in roster.abandoned():
            if roster.hand_back(each.key, each.holder, f"{each.worker} fell silent. It may have run out of memory."):
                self._say(f"{each.name}: taken from {each.worker}, which fell silent")
                self._last_rescue = 0
        # In this order, since a turn takes the lock before it claims.
        if (own := roster.held_by(self.name)) and not self._at_a_turn.locked():
            for each in own:
                roster.hand_back(each.key, each.holder, f"{self.name} met an error. See its log.")
        if time.monotonic() - self._last_rescue > self._lease / 6:
            self._last_rescue = time.monotonic()
            # In this order, a worker that starts meanwhile is not taken for gone.
            takers, listed = turns.takers(), heartbeats.listed(roster.database)
            # DBOS can give us a turn and lose the word of it, if the database goes down at that moment.
            unmoved = not self._at_a_turn.locked() and time.monotonic() - self._last_turn > self._lease
            turns.take_from(takers - (listed - {self.name} if unmoved else listed))
        for each in roster.answered():
            if answers_of(roster.database, each.run):
                with roster.changing(each.key) as member:
                    if member.state == each.state:
                        member.enqueue()
        for each in roster.unsent():
            turns.send(each)
            with roster.changing(each.key) as member:
                member.sent = max(member.sent, each.ticket)

    def _leave(self, heart: threading.Thread) -> None:
        """Others need not wait for the lease to run out."""
        self._stopping.set()
        heart.join(_WIND_DOWN_SECONDS)
        with suppress(sqlite3.OperationalError), closing(self._connect()) as database:
            for each in (roster := Roster(database)).held_by(self.name):
                roster.hand_back(each.key, each.holder)
            if self._at_a_turn.acquire(timeout=_WIND_DOWN_SECONDS):
                self._at_a_turn.release()
            heartbeats.remove_worker(database, self.name)

    def _take_turn(self, key: str) -> None:
        holder, turn = f"{self.name}/{secrets.token_hex(4)}", None
        with self._turn_folder() as folder:
            try:
                with closing(self._connect()) as database:
                    roster = Roster(database)
                    if self._stopping.is_set():
                        roster.hand_back(key, holder)
                        return
                    # After a stall it has been struck off, and would lose this turn too.
                    heartbeats.beat(database, self.name, self._lease)
                    if member := roster.claim(key, holder):
                        roster.bind(key, holder)
                        turn = Turn(
                            member, lambda: self._bound(key, holder), folder, self._teller(member), self._grants
                        )
                        ended = turn.finish(roster, *self._outcome(turn, roster))
                        self._say(f"{ended.name}: {ended.state.replace('_', ' ')}. {ended.message}")
            except (Fenced, sqlite3.OperationalError) as error:
                self._give_up(key, holder, str(error), bool(turn and turn.delivering))
            except Exception:
                self._say(traceback.format_exc())  # The sweep hands the repository back.

    @contextmanager
    def _turn_folder(self) -> Generator[Path]:
        folder = self._root / self.name / secrets.token_hex(2)
        with self._at_a_turn:
            try:
                yield folder
            finally:
                work_folder.clear(folder)
                self._last_turn = time.monotonic()

    def _bound(self, key: str, holder: str) -> Database:
        Roster(database := self._connect()).bind(key, holder)
        return database

    def _teller(self, member: Member) -> Callable[[str], None]:
        return lambda text: self._say(f"{member.name}: {text}")

    def _outcome(self, turn: Turn, roster: Roster) -> tuple[State, str]:
        """Whatever goes wrong with a repository, it fails alone."""
        try:
            return turn.work(roster)
        except (Fenced, sqlite3.OperationalError):
            raise
        except UserError as error:
            return "failed", str(error)
        except Exception as error:
            self._say(traceback.format_exc())
            return "failed", f"{type(error).__name__} on {self.name}: {error}"

    def _give_up(self, key: str, holder: str, error: str, delivering: bool) -> None:
        while True:
            with suppress(sqlite3.OperationalError), closing(self._connect()) as database:
                roster = Roster(database)
                roster.hand_back(key, holder, f"the database failed: {error}")
                with roster.changing(key) as member:
                    # A push that left before the turn was lost may have arrived, so the branch is looked at again.
                    if delivering and member.state not in STOPPED:
                        member.enqueue()
                self._say(f"{member.name}: no longer this worker's. It is {member.state.replace('_', ' ')}.")
                return
            if self._stopping.wait(_RECONNECT_SECONDS):
                return
