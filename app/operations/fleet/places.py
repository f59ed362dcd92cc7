"""A fleet as a place for the operations that were written for one checkout."""

from collections.abc import Callable, Collection, Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ....core.errors import UsageError, UserError
from ....core.model.fleet import AT_WORK, KEY_LENGTH, STOPPED
from ....core.model.run import Run, RunKind
from ....tools.fleet.address import FILE_NAME, FleetAddress
from ....tools.fleet.repositories import Roster
from ....tools.git.checkout import Checkout
from ....tools.git.command import Git
from ....tools.runners.sandbox import Grants
from ....tools.store.database import Database
from ....tools.store.folder import Busy, StateFolder
from ....tools.store.store import RECOVERIES, Store, run_named
from ..common.place import Place, Shown
from .status import member_named


class _SharedState(StateFolder):
    def __init__(self, checkout: Checkout, path: Path, connect: Callable[[], Database]) -> None:
        super().__init__(checkout, path)
        self._connect = connect

    def exists(self) -> bool:
        return True

    def open(self) -> Database:
        return self._connect()


class TurnState(_SharedState):
    """A worker's. Its folder holds only logs and a lock, and each connection is bound to the turn."""

    def confirm(self) -> None:
        with closing(self.open()) as database, database.transaction():
            pass


@dataclass(frozen=True)
class TurnPlace(Place):
    workers_grants: Grants = field(kw_only=True)

    def grants(self) -> Grants:
        """Whoever can write to the database can write a run's settings."""
        return self.workers_grants

    def owns(self, run: Run) -> bool:
        """Each turn has another clone."""
        return True


class _WatchedState(_SharedState):
    """Only workers move a fleet's runs."""

    def busy(self, task: str = "") -> bool:
        return True

    @contextmanager
    def locked(self, task: str = "") -> Generator[None]:
        raise Busy("That run is a fleet's, which only `sonarremedy fleet worker` moves.")
        yield


@dataclass(frozen=True)
class Fleet(Place):
    """For people. It has no checkout, and a run is named by its id or its repository."""

    address: FleetAddress = field(kw_only=True)

    @classmethod
    def at(cls, address: FleetAddress) -> "Fleet":
        nowhere = Checkout(address.home, "")
        return cls(
            nowhere, _WatchedState(nowhere, address.home, address.open), ("--fleet", *address.flags), address=address
        )

    def owns(self, run: Run) -> bool:
        return True

    def pick(self, database: Database, run_id: str | None, kinds: Collection[RunKind] = RECOVERIES) -> Run:
        if not (run := run_named(database, run_id or "")):
            members = Roster(database).all()
            if not run_id and len(members) != 1:
                raise UsageError("Say which of the fleet's repositories is meant, with --run NAME.")
            member = member_named(members, run_id) if run_id else members[0]
            if not (run := run_named(database, member.run)):
                raise UserError(f"{member.name} has no run: it is {member.state}. {member.message}".strip())
        database.scope = run.id[:KEY_LENGTH]
        return run

    def amend(self, summary: Shown, store: Store) -> Shown:
        member, run = Roster(store.database).of_run(store.run.id), store.run
        summary.jobs, summary.next, summary.repository = [], None, member and member.name
        if not member or member.run != run.id:
            summary.status = "interrupted" if run.status == "running" else run.status
            summary.branch, summary.message = None, "A later run has taken its place."
            return summary
        summary.branch, summary.message = run.branch if member.pushed else None, member.message
        if member.state in STOPPED:
            summary.status, summary.next = "interrupted", self.address.command("fleet", "retry", member.name)
        elif member.state in AT_WORK or store.answers():
            summary.status, summary.next = "running", self.address.command("fleet", "status", member.name)
            summary.message = "" if member.state == "running" else "It waits for a worker."
        elif summary.findings.blocked:
            summary.next = self.command("review", "--run", run.id)
        return summary


def place_or_fleet(
    repo: Path | None, state: Path | None, fleet: bool, database_url: str | None, project: str | None = None
) -> Place:
    """Outside a checkout, a fleet that exists is meant even if it is not named."""
    if fleet or database_url or (state and (state / FILE_NAME).is_file()):
        if repo or project:
            raise UsageError("A fleet has no checkout, so --repo and --project do not apply. Give --run NAME instead.")
        return Fleet.at(FleetAddress.find(database_url, state))
    outside = not (repo or state or project) and Git(Path()).ask("rev-parse", "--git-dir") is None
    if outside and (address := FleetAddress.find()).may_exist():
        return Fleet.at(address)
    return Place.find(repo, state, project)
