"""Carries runs from one clone to another, as between two jobs of a CI pipeline."""

import json
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ....agents.proposers.job_files import LARGEST_PROPOSAL
from ....core.errors import UserError
from ....core.model.check import Check
from ....core.model.records import Lease
from ....core.model.run import Baseline, Run, RunKind, Status
from ....core.model.settings import Settings
from ....core.tasks.task import Task
from ....core.text.wording import count
from ....tools.config.portable_settings import (
    OF_ONE_MACHINE,
    WITHHELD,
    approval_digest,
    approved_settings,
    portable,
    to_approve,
)
from ....tools.runners.environment import Secrets
from ....tools.store.archive import Archive, ArchivedRun, read_archive, write_archive
from ....tools.store.database import Database
from ....tools.store.store import EVERY_KIND, Store, dismissals, runs
from ...results.summary import Counts, Summary
from ..common.place import Place
from ..status.summary import summarise
from .discard import discard
from .export_import_tasks import add_task, has_loose_work, receive_task, restore_refs, unpack_commits

_WITH_A_MODEL = ("prompt", "reply")


class CarriedTask(BaseModel):
    run: str
    kind: RunKind
    title: str
    status: Status
    base: str
    checks_sha256: str | None


class Exported(BaseModel):
    run: str
    file: str
    base: str
    """The commit that the other clone needs."""
    findings: Counts
    checks_sha256: str | None
    """Approves the run's commands and hosts where it is imported."""
    notes: list[str]
    tasks: list[CarriedTask]
    """The bug fixes and executions."""


class Imported(Summary):
    unapproved: dict[str, object]
    """Settings that take no effect until a person types or approves them."""
    checks_sha256: str | None
    tasks: list[CarriedTask]


def export_state(place: Place, file: Path, run: str | None = None) -> Exported:
    """The named run, or else the latest recovery with every bug fix and execution.

    Takes no lock: it reads one consistent state, even of a run that is moving.
    """
    notes = list[str]()
    with place.store(run, EVERY_KIND) as named, (database := named.database).transaction(writing=False):
        named.reload()
        stores = [Store(database, each) for each in ([named.run] if run else _chosen(place, database, notes))]
        if (first := stores[0].run).kind == "recovery" and not first.scanned_base:
            raise UserError(f"Run {first.id} has read no findings to export yet. Carry it on with `recover`.")
        settings = [Settings.model_validate(each.run.imported or each.run.settings) for each in stores]
        secrets = Secrets([name for each in settings for name in each.secret_variables])
        tables = [portable(each, secrets) for each in settings]
        withheld = [text for _, texts in tables for text in texts]
        scrub = _scrubber(secrets, withheld)
        carried = [_for_export(place, store, table) for store, (table, _) in zip(stores, tables, strict=True)]
        leases = carried[0].leases
        carried[0].leases = [lease for lease in leases if scrub(lease.proposal) == lease.proposal]
        archive = Archive(**dict(carried[0]), dismissals=dismissals(database), others=carried[1:])
        counts = Counts.of(stores[0].outcomes())
        loose = [each.run.id for each in stores if has_loose_work(each)]
    write_archive(file, archive, scrub)
    left_out = {"setting": len(set(withheld)), "proposal": len(leases) - len(archive.leases)}
    notes += [f"Left out {count(n, what)} that seemed to hold a secret." for what, n in left_out.items() if n]
    notes += [f"Left out the uncommitted work in the worktree of execution {each}." for each in loose]
    return Exported(
        run=first.id,
        file=str(file.resolve()),
        base=first.base if first.kind == "recovery" else first.bases[0],
        findings=counts,
        checks_sha256=approval_digest(archive.run.settings),
        notes=notes,
        tasks=[_listed(each.run, each.task) for each in carried if each.task],
    )


def _chosen(place: Place, database: Database, notes: list[str]) -> list[Run]:
    own = [run for run in runs(database, EVERY_KIND) if place.owns(run)]
    recoveries, tasks = ([run for run in own if (run.kind == "recovery") == wanted] for wanted in (True, False))
    chosen = [run for run in recoveries[:1] if run.scanned_base or not tasks]
    if rest := recoveries[len(chosen) :]:
        notes.append(f"Left out {count(len(rest), 'other recovery run')}, such as {rest[0].id}. Name one with --run.")
    return chosen + tasks


def _for_export(place: Place, store: Store, settings: dict[str, Any]) -> ArchivedRun:
    run = store.run
    message = "" if run.kind == "recovery" or run.obstacle or run.status == "awaiting_proposals" else run.message
    carried = ArchivedRun(
        run=replace(run, settings=settings, imported=None, root="", worktree="", message=message),
        entries=store.entries(),
        fixes=store.fixes(),
        leases=[_with_proposal(place, run, lease) for lease in store.leases()],
        answers=list(store.answers(undue=True).values()),
        events=[event for event in store.history("") if event.kind not in _WITH_A_MODEL],
        spend=store.spend(),
    )
    if run.kind != "recovery":
        add_task(place, store, carried)
    return carried


def _listed(run: Run, task: Task) -> CarriedTask:
    digest = approval_digest(run.imported or run.settings)
    return CarriedTask(
        run=run.id, kind=run.kind, title=task.title, status=run.status, base=run.bases[0], checks_sha256=digest
    )


def _scrubber(secrets: Secrets, withheld: list[str]) -> Callable[[str], str]:
    def scrub(text: str) -> str:
        for each in withheld:
            text = text.replace(each, WITHHELD).replace(Check.parse(each).command, WITHHELD)
        return secrets.redact(text)

    return scrub


def _with_proposal(place: Place, run: Run, lease: Lease) -> Lease:
    """A proposal that came in time goes along, to be judged there."""
    file = place.state.job_folder(run.id, lease.job) / "proposal.json"
    if lease.proposal or lease.expired(time.time()) or not file.is_file() or file.stat().st_size > LARGEST_PROPOSAL:
        return lease
    try:
        return replace(lease, proposal=json.dumps(json.loads(file.read_bytes())))
    except (ValueError, RecursionError):
        return lease


def import_state(place: Place, file: Path, approved: str | None = None, force: bool = False) -> Imported:
    """Runs no command and contacts no host. Every fix that is not landed is proven again before it counts."""
    archive = read_archive(file)
    carried = [archive, *archive.others]
    arriving = [_for_import(place, each.run) for each in carried]
    wanted, digests = to_approve(arriving[0].imported or {}), [approval_digest(e.run.settings) for e in carried]
    _approve(place, arriving, digests, approved)
    with closing(place.state.open()) as database, ExitStack() as locks:
        for lock in sorted({"", *(run.lock for run in arriving)}):
            locks.enter_context(place.state.locked(lock))
        known = [Store(database, run) for run in runs(database, EVERY_KIND) if run.id in {e.id for e in arriving}]
        _require_replaceable(known, force)
        for each in carried:
            unpack_commits(place.checkout.git, each)
        for old in known:
            discard(place, old)
        stores = [Store(database, run) for run in arriving]
        # The first is stored last, and so is the latest.
        pairs = list(zip(stores, carried, strict=True))
        with database.transaction():
            for store, each in reversed(pairs):
                _store(place, store, each)
            for dismissal in set(archive.dismissals) - set(dismissals(database)):
                stores[0].add_dismissal(dismissal)
        for store, each in reversed(pairs):
            restore_refs(place.checkout.git, store, each)
        stores[0].save_run()
        summary, first = summarise(place, stores[0]), stores[0].run
        if first.kind != "recovery":
            summary.next = place.command(*(("status",) if first.kind == "bugfix" else ("execution", "show", first.id)))
        return Imported(
            **dict(summary),
            unapproved=wanted if first.imported is not None else {},
            checks_sha256=digests[0],
            tasks=[_listed(store.run, each.task) for store, each in pairs if each.task],
        )


def _approve(place: Place, arriving: list[Run], digests: list[str | None], approved: str | None) -> None:
    for run, digest in zip(arriving, digests, strict=True):
        # A digest that fits no run is refused with what the first one would need.
        if not digest or (approved and (approved.lower() == digest or approved.lower() not in digests)):
            run.adopt(approved_settings(place.checkout, run, {}, approved, remember=True))


def _require_replaceable(known: list[Store], force: bool) -> None:
    if known and not force:
        raise UserError(f"Run {known[0].run.id} is here already. To replace it with the archive's, add --force.")
    if loose := next(filter(has_loose_work, known), None):
        raise UserError(
            f"The worktree of execution {loose.run.id} has uncommitted work, which the import would delete. "
            "Commit it or clean it first."
        )


def _for_import(place: Place, run: Run) -> Run:
    checkout = place.checkout
    needed = run.bases if run.kind == "recovery" else run.bases[:1]  # A task brings its later ones along.
    if missing := [commit for commit in needed if not checkout.git.commit_of(commit)]:
        raise UserError(
            f"Run {run.id} needs the commit {missing[0][:8]}, which this clone lacks. If this is its repository: "
            f"git fetch --depth=1 origin {' '.join(missing)}"
        )
    if run.folder != checkout.folder:
        raise UserError(f"Run {run.id} is of the folder {run.folder or '.'} of its repository. Give that as --repo.")
    settings = {key: value for key, value in run.settings.items() if key not in OF_ONE_MACHINE}
    run = replace(run, settings={}, imported=settings, root=str(checkout.root), worktree="", published="")
    if run.kind == "recovery":
        # No checks have this key, so the next baseline has every fix proven again.
        run.baseline = Baseline("", 0, [], [])
        run.move_to("interrupted", "It was imported. Its fixes are proven again here when it goes on.")
    return run


def _store(place: Place, store: Store, carried: ArchivedRun) -> None:
    store.save_run()
    store.save_entries(carried.entries)
    store.save_fixes(carried.fixes)
    store.save_spend(carried.spend)
    for event in carried.events:
        store.add_event(event.kind, event.findings, event.text, event.at)
    for lease in carried.leases:
        store.save_lease(lease)
    for answer in carried.answers:
        store.add_answer(answer)
    if carried.task:
        receive_task(place, store, carried)
