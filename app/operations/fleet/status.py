"""How a fleet stands. It is read from counts that each turn leaves, so its findings are not walked."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from pydantic import BaseModel

from ....core.errors import Unknown, UsageError
from ....core.model.entry import OUTCOMES
from ....core.model.fleet import AT_WORK, Limits, Member, State, exit_code_of
from ....core.model.project import repository_of
from ....core.model.run import branch_of
from ....core.text.wording import count
from ....tools.fleet.address import FleetAddress
from ....tools.fleet.budget import allowance_of
from ....tools.fleet.heartbeats import live_workers
from ....tools.fleet.repositories import Roster
from ....tools.store.store import outcomes_of
from ...results.summary import Counts, Spent

MOST_PRESSING: tuple[State, ...] = (
    *("running", "queued", "blocked", "failed", "budget_spent", "awaiting_proposals", "re_scan_required"),
    *("interrupted", "impossible", "cancelled", "done"),
)


class RepositoryStatus(BaseModel):
    name: str
    url: str
    status: State
    message: str
    run: str | None
    branch: str | None
    """As pushed."""
    pull_requests: list[str]
    findings: Counts
    worker: str | None
    log: list[str] = []
    """The end of its last turn's. Only for a repository that was named."""


class FleetStatus(BaseModel):
    status: State
    """The most pressing of its repositories'."""
    next: str | None
    database: str
    statuses: dict[State, int]
    findings: Counts
    spend: Spent
    limits: Limits
    workers: list[str]
    repositories: list[RepositoryStatus]

    @property
    def exit_code(self) -> int:
        """The highest of its repositories', so that one at work hides no other's failure."""
        return max(map(exit_code_of, self.statuses), default=0)


def fleet_status(address: FleetAddress, names: Sequence[str] = ()) -> FleetStatus:
    with closing(address.open()) as database, database.transaction(writing=False):
        roster = Roster(database)
        members, answered = roster.all(), {each.key for each in roster.answered()}
        shown = [_shown(roster, each, each.key in answered, bool(names)) for each in chosen(members, names) or members]
        allowance, workers = allowance_of(database), live_workers(database)
    statuses = Counter[State](each.status for each in shown)
    return FleetStatus(
        status=min(statuses, key=MOST_PRESSING.index) if statuses else "done",
        next=_next_step(address, statuses, bool(workers)),
        database=address.shown,
        statuses={state: statuses[state] for state in MOST_PRESSING if statuses[state]},
        findings=Counts.of({name: sum(getattr(each.findings, name) for each in shown) for name in OUTCOMES}),
        spend=Spent.of(allowance.spend),
        limits=allowance.limits,
        workers=workers,
        repositories=shown,
    )


def _shown(roster: Roster, member: Member, answered: bool, with_log: bool) -> RepositoryStatus:
    outcomes = outcomes_of(roster.database, member.run) if member.state == "running" else member.outcomes
    return RepositoryStatus(
        name=member.name,
        url=member.order.url,
        status="queued" if answered else member.state,
        message="An answer waits for a worker." if answered else member.message,
        run=member.run or None,
        branch=branch_of(member.run) if member.pushed else None,
        pull_requests=member.pull_requests,
        findings=Counts.of({name: outcomes.get(name, 0) for name in OUTCOMES}),
        worker=member.worker or None,
        log=member.log if with_log else [],
    )


def _next_step(address: FleetAddress, statuses: Counter[State], manned: bool) -> str | None:
    if not manned and any(map(statuses.get, AT_WORK)):
        return address.command("fleet", "worker")
    if statuses["blocked"]:
        return address.command("review", "--fleet")
    if any(map(statuses.get, AT_WORK)):
        return address.command("fleet", "status")
    return address.command("fleet", "retry") if statuses["failed"] or statuses["re_scan_required"] else None


def chosen(members: Sequence[Member], names: Sequence[str]) -> list[Member]:
    return list({(member := member_named(members, name)).key: member for name in names}.values())


def member_named(members: Sequence[Member], name: str) -> Member:
    """By its name or the end of it, its URL, or its run's id or branch."""
    ends = (f"/{name}", f"/{repository_of(name).lstrip('/')}")
    found = (
        [each for each in members if name == each.name or (each.run and name in (each.run, branch_of(each.run)))]
        or [each for each in members if f"/{each.name}".endswith(ends)]
        or [each for each in members if f"/{each.order.repository}".endswith(ends)]
    )
    if len(found) > 1:
        some = ", ".join(each.name for each in found[:3])
        raise UsageError(f"{name} fits {count(len(found), 'name')}, such as {some}. Give more of it.")
    if not found:
        raise Unknown(f"The fleet has no repository or run {name}. See `sonarremedy fleet status`.")
    return found[0]
