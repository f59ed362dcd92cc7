"""Stops repositories, and sets them going again."""

from collections.abc import Collection, Sequence
from contextlib import closing

from pydantic import BaseModel

from ....core.errors import UsageError
from ....core.model.fleet import AT_WORK, Member, State
from ....tools.fleet.address import FleetAddress
from ....tools.fleet.repositories import Roster
from .status import MOST_PRESSING, chosen

_WORTH_RETRYING: tuple[State, ...] = ("failed", "budget_spent", "re_scan_required", "interrupted")


class StateChange(BaseModel):
    repositories: list[str]
    """Those that changed."""
    status: State
    at_work: list[str] = []
    """Left as they are, since a worker has them."""
    next: str | None = None


def cancel(address: FleetAddress, names: Sequence[str], everything: bool) -> StateChange:
    """A worker stops at its next write, which comes within a second. What is proven or pushed stays."""
    if not (names or everything):
        raise UsageError("Say what to cancel: a repository from `sonarremedy fleet status`, or --all.")
    changed: list[str] = []
    with closing(address.open()) as database:
        roster = Roster(database)
        answered = {each.key for each in roster.answered()}
        for each in _selected(roster, names, everything, MOST_PRESSING):
            with roster.changing(each.key) as member:
                if member.state != "cancelled" and (names or member.state in AT_WORK or member.key in answered):
                    roster.stop(member, "cancelled", "A person cancelled it. Nothing is lost.")
                    changed.append(member.name)
    return StateChange(repositories=changed, status="cancelled")


def retry(
    address: FleetAddress, names: Sequence[str], everything: bool, fresh: bool = False, cancelled: bool = False
) -> StateChange:
    """With none named, those that something stopped short. What a person cancelled must be asked for."""
    usual = MOST_PRESSING if everything else () if cancelled else _WORTH_RETRYING
    states: list[State] = [state for state in MOST_PRESSING if (cancelled if state == "cancelled" else state in usual)]
    result = StateChange(repositories=[], status="queued")
    with closing(address.open()) as database:
        roster = Roster(database)
        for each in _selected(roster, names, everything or cancelled, states):
            with roster.changing(each.key) as member:
                if member.state == "running" and not fresh:
                    result.at_work.append(member.name)
                else:
                    roster.stop(member, "interrupted")
                    member.start_anew(fresh)
                    result.repositories.append(member.name)
    result.next = address.command("fleet", "status") if result.repositories or result.at_work else None
    return result


def _selected(roster: Roster, names: Sequence[str], by_state: bool, states: Collection[State]) -> list[Member]:
    if names and by_state:
        raise UsageError("Name repositories, or give a flag such as --all, but not both.")
    members = roster.all()
    return chosen(members, names) or [each for each in members if each.state in states]
