"""A fleet's repositories, and who holds each. A repository's row is locked before the allowance, never after."""

import secrets
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

from ...core.model.fleet import AT_WORK, KEY_LENGTH, STOPPED, Member, Order, State
from ..store.database import Database
from ..store.store import dump, load, outcomes_of
from .budget import forfeit_holds

_MOST_SETBACKS = 5
_ANSWERED = f"state NOT IN {(*AT_WORK, *STOPPED)} AND run IN (SELECT run FROM answers)"


class Fenced(Exception):
    """The repository has been cancelled, or given to another worker."""


class Roster:
    def __init__(self, database: Database) -> None:
        self.database = database

    def _where(self, condition: str, *values: Any) -> list[Member]:
        return load(Member, self.database.rows(f"SELECT data FROM members WHERE {condition}", *values))

    def all(self) -> list[Member]:
        return sorted(self._where("TRUE"), key=lambda member: member.name)

    def named(self, name: str) -> Member | None:
        return next(iter(self._where("name = ?", name)), None)

    def of_run(self, run: str) -> Member | None:
        return next(iter(self._where("key = ?", run[:KEY_LENGTH])), None)

    def unsent(self) -> list[Member]:
        return self._where("state = 'queued' AND unsent = 1")

    def answered(self) -> list[Member]:
        """At rest, though a person has answered since."""
        return self._where(_ANSWERED)

    def abandoned(self) -> list[Member]:
        return self._where("state = 'running' AND worker NOT IN (SELECT id FROM workers)")

    def held_by(self, worker: str) -> list[Member]:
        return self._where("state = 'running' AND worker = ?", worker)

    def idle(self) -> bool:
        return not self.database.rows(f"SELECT key FROM members WHERE state IN {AT_WORK} OR {_ANSWERED} LIMIT 1")

    def add(self, order: Order) -> Member:
        """Gives the one of that name as it stands, if there is one."""
        while not (known := self.named(order.name)):
            member = Member(secrets.token_hex(KEY_LENGTH // 2), order)
            sql = "INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
            self.database.rows(sql, member.key, member.name, *_columns(member))
        return known

    @contextmanager
    def changing(self, key: str) -> Generator[Member]:
        with self.database.transaction():
            [member] = self._where(f"key = ?{self.database.for_update}", key)
            yield member
            sql = "UPDATE members SET state = ?, unsent = ?, worker = ?, holder = ?, run = ?, data = ? WHERE key = ?"
            self.database.rows(sql, *_columns(member), key)

    def claim(self, key: str, holder: str) -> Member | None:
        with self.changing(key) as member:
            if member.state != "queued":
                return None
            member.state, member.holder, member.message = "running", holder, ""
            return member

    def bind(self, key: str, holder: str) -> None:
        """From now on the connection sees this repository's runs only, and writes only during this turn."""

        def fence() -> None:
            sql = f"SELECT holder FROM members WHERE key = ?{self.database.for_update}"
            if self.database.rows(sql, key) != [(holder,)]:
                raise Fenced

        self.database.scope, self.database.fence = key, fence

    def stop(self, member: Member, state: State, message: str = "") -> None:
        """Inside `changing`. The holder's next write is refused."""
        outcomes = outcomes_of(self.database, member.run)
        member.setbacks *= outcomes == member.outcomes
        member.state, member.message, member.holder, member.outcomes = state, message, "", outcomes
        forfeit_holds(self.database, member.key)

    def hand_back(self, key: str, holder: str, setback: str = "") -> Member | None:
        """Queues it for any worker, if that turn still holds it. One that keeps ending its turns must not for ever."""
        with self.changing(key) as member:
            if member.holder != holder:
                if member.state == "queued":
                    member.enqueue()  # The turn that ends here may have been its last ticket.
                return None
            self.stop(member, "interrupted")
            member.setbacks += bool(setback)
            if member.setbacks < _MOST_SETBACKS:
                member.enqueue()
            else:
                member.state = "failed"
                member.message = f"{_MOST_SETBACKS} turns in a row ended with no progress. In the last, {setback}"
            return member


def _columns(member: Member) -> tuple[object, ...]:
    return member.state, int(member.sent < member.ticket), member.worker, member.holder, member.run, dump(member)
