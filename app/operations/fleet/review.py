"""What waits for a person in all of a fleet's repositories, and answers that reach across them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel

from ....core.errors import Unknown, UsageError
from ....core.model.fleet import STOPPED, Member
from ....core.model.run import Verdict
from ....core.text.wording import count
from ....tools.fleet.repositories import Roster
from ....tools.store.database import Database
from ....tools.store.store import Store, run_named, runs_holding
from ..recovery.answers import NoMatch, Selection, leave_answer, require_selection
from ..review.inbox import Inbox, WaitingGroup, groups_of
from ..review.waiting import Waiting, waiting
from .places import Fleet
from .status import member_named

_ITEMS_A_PAGE = 2000


class WaitingIn(Waiting):
    name: str


class FleetWaiting(BaseModel):
    repositories: list[WaitingIn]


class AnsweredIn(BaseModel):
    name: str
    run: str
    answered: int
    stopped: bool
    """The answer waits for `fleet retry`."""


class FleetAnswered(BaseModel):
    answered: int
    """Findings."""
    carried_out: bool = False
    """Always by a worker, later."""
    repositories: list[AnsweredIn]
    next: str


def _members(database: Database, name: str | None, only_blocked: bool) -> list[Member]:
    members = Roster(database).all()
    if name:
        members = [member_named(members, name)]
    elif only_blocked:
        members = [each for each in members if each.outcomes.get("blocked") or each.state == "running"]
    return [each for each in members if run_named(database, each.run)]


def fleet_waiting(fleet: Fleet, name: str | None) -> Iterator[WaitingIn]:
    """A repository at a time, so that a person can start on the first."""
    with fleet.database() as database:
        members = _members(database, name, only_blocked=True)
    for member in members:
        if (found := waiting(fleet, member.run)).fixes or found.findings:
            yield WaitingIn(**dict(found), name=member.name)


def fleet_inbox(fleet: Fleet, name: str | None) -> Inbox:
    """Whole repositories, until the page is full."""
    groups, others, items = list[WaitingGroup](), list[str](), 0
    with fleet.database() as database, database.transaction(writing=False):
        for member in _members(database, name, only_blocked=True):
            if items >= _ITEMS_A_PAGE:
                others.append(member.run)
            elif run := run_named(database, member.run):
                own = groups_of(Store(database, run), member.name)
                groups, items = groups + own, items + sum(len(group.items) for group in own)
    return Inbox(run=name, groups=groups, other_runs=others)


def answer_fleet(fleet: Fleet, verdict: Verdict, selection: Selection, reason: str, name: str | None) -> FleetAnswered:
    require_selection(selection)
    with fleet.database() as database:
        only_blocked = not selection.ids and (verdict == "approve" or selection.everything)
        members = _members(database, name, only_blocked)
        wanted = [(each, selection) for each in members]
        if selection.ids and not name:
            wanted = _by_repository(database, members, selection)
    given: list[AnsweredIn] = []
    for member, own in wanted:
        with suppress(NoMatch):
            run, number = leave_answer(fleet, verdict, own, reason, member.run)
            given.append(AnsweredIn(name=member.name, run=run, answered=number, stopped=member.state in STOPPED))
    if not given:
        raise NoMatch(verdict, fleet.command("review"), fleet.command("report", "--run", name or "NAME"))
    stopped = [each.name for each in given if each.stopped]
    then = fleet.address.command("fleet", "retry", *stopped) if stopped else fleet.address.command("fleet", "status")
    return FleetAnswered(answered=sum(each.answered for each in given), repositories=given, next=then)


def _by_repository(database: Database, members: list[Member], selection: Selection) -> list[tuple[Member, Selection]]:
    """An id stands for content, so copies of one file share it. It must not approve a fix that was never shown."""
    by_run, ids = {each.run: each for each in members}, dict[str, list[str]]()
    for name in selection.ids:
        holders = sorted(runs_holding(database, name).intersection(by_run))
        if not holders:
            raise Unknown(f"No fix or finding in the fleet has the id {name}. For a commit or a Sonar key, give --run.")
        if len(holders) > 1:
            some = f"{count(len(holders), 'run')}, such as {by_run[holders[0]].name}"
            raise UsageError(f"The id {name} is in {some}. Give --run NAME, or answer for all with --rule.")
        ids.setdefault(holders[0], []).append(name)
    return [(by_run[run], replace(selection, ids=tuple(own))) for run, own in ids.items()]
