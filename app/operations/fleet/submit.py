"""Puts a manifest's repositories in the fleet."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ....core.errors import UsageError, UserError
from ....core.model.fleet import Limits, Member, Order
from ....core.model.settings import NEEDS_APPROVAL, Settings
from ....tools.fleet.address import FleetAddress
from ....tools.fleet.budget import allowance_of, changing_allowance
from ....tools.fleet.manifest import Manifest, in_manifest_terms, read_manifest
from ....tools.fleet.reports import store_report
from ....tools.fleet.repositories import Roster
from ....tools.llm.client import check_model_settings
from ..recovery.recover import check_commands

Action = Literal["added", "changed", "unchanged"]


class SubmittedRepository(BaseModel):
    name: str
    action: Action
    approves: dict[str, object]
    """Its settings that run a command, or send code or a secret somewhere."""
    delivers: Literal["branch", "pull_requests"]
    exports_in_repository: list[str]
    cancelled: bool
    """It stays so, whatever has changed."""


class Submitted(BaseModel):
    executed: bool
    database: str
    limits: Limits
    repositories: list[SubmittedRepository]
    next: str | None = None


def submit(address: FleetAddress, file: Path, execute: bool) -> Submitted:
    """Nothing is stored unless all of the manifest is valid."""
    manifest = read_manifest(file)
    with closing(address.open_to_look()) as database:
        before, known = allowance_of(database).limits, {each.name: each for each in Roster(database).all()}
    limits = replace(before, **manifest.limits)
    for order in manifest.orders:
        try:
            _check(order, limits)
        except UserError as error:
            raise UserError(f"{order.name} in {file}: {in_manifest_terms(str(error))}") from None
    if execute:
        with closing(address.open(create=True)) as database:
            _store(Roster(database), manifest, limits if limits != before else None)
    return Submitted(
        executed=execute,
        database=address.shown,
        limits=limits,
        repositories=[_entered(order, known.get(order.name)) for order in manifest.orders],
        next=address.command("fleet", "worker") if execute else None,
    )


def _check(order: Order, limits: Limits) -> None:
    """What can be known with no clone, and without the workers' secrets."""
    settings = Settings.model_validate(order.settings)
    if not (settings.check or settings.checks):
        raise UsageError('No checks are named, so no fix could be proven. Add check = ["pytest -q"], or the like.')
    check_commands(settings)
    caps = {cap: getattr(limits, cap) for cap in ("max_cost", "max_tokens") if getattr(limits, cap) is not None}
    check_model_settings(settings.model_copy(update={"api_key_env": None, **caps}))


def _store(roster: Roster, manifest: Manifest, limits: Limits | None) -> None:
    if limits:
        with changing_allowance(roster.database) as allowance:
            allowance.limits = limits
        for each in roster.all():
            if each.state in ("budget_spent", "running"):
                with roster.changing(each.key) as member:
                    if member.state in ("budget_spent", "running"):
                        member.enqueue()
    for digest, file in manifest.reports.items():
        store_report(roster.database, digest, file)
    for order in manifest.orders:
        if (known := roster.add(order)).order != order:
            with roster.changing(known.key) as member:
                member.order = order
                if member.state != "cancelled":
                    roster.stop(member, "interrupted")  # A turn on the old terms ends now, and loses nothing.
                    member.start_anew()


def _entered(order: Order, before: Member | None) -> SubmittedRepository:
    return SubmittedRepository(
        name=order.name,
        action="added" if not before else "unchanged" if before.order == order else "changed",
        approves={key: value for key, value in order.settings.items() if key in NEEDS_APPROVAL or key == "checks"},
        delivers="pull_requests" if order.pull_requests else "branch",
        exports_in_repository=[name for name in order.settings.get("export", ()) if name not in order.reports],
        cancelled=bool(before and before.state == "cancelled"),
    )
