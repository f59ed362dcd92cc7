"""Carries a run from one clone to another, as between two jobs of a CI pipeline."""

import json
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from ...agents.answer_file import LARGEST_PROPOSAL
from ...core.check import Check
from ...core.errors import UserError
from ...core.records import Lease
from ...core.run import Baseline, Run
from ...core.secrecy import masked
from ...core.settings import Settings
from ...core.wording import count
from ...tools.queue.archive import Archive, read_archive, write_archive
from ...tools.queue.carried import OF_ONE_MACHINE, WITHHELD, approval_digest, approved_settings, portable, to_approve
from ...tools.queue.store import EVERY_KIND, Store, dismissals, runs
from ...tools.runners.environment import Secrets
from .clean import discard
from .place import Place
from .summary import Counts, Summary, summarise

_WITH_A_MODEL = ("prompt", "reply")


class Exported(BaseModel):
    run: str
    file: str
    base: str
    """The commit that the other clone needs."""
    findings: Counts
    checks_sha256: str | None
    """Approves the run's commands and hosts where it is imported."""
    notes: list[str]


class Imported(Summary):
    unapproved: dict[str, object]
    """Settings that take no effect until a person types or approves them."""
    checks_sha256: str | None


def export_state(place: Place, file: Path, run: str | None = None) -> Exported:
    """Takes no lock: it reads one consistent state, even of a run that is moving."""
    with place.store(run) as store, store.database.transaction(writing=False):
        store.reload()
        if not store.run.scanned_base:
            raise UserError(f"Run {store.run.id} has read no findings to export yet. Carry it on with `recover`.")
        settings = Settings.model_validate(store.run.imported or store.run.settings)
        secrets = Secrets(settings.secret_variables)
        table, withheld = portable(settings, secrets)
        scrub = _scrubber(secrets, withheld)
        leases = [_with_proposal(place, store.run, lease) for lease in store.leases()]
        archive = Archive(
            run=replace(store.run, settings=table, imported=None, root="", worktree="", message=""),
            entries=store.entries(),
            fixes=store.fixes(),
            leases=[lease for lease in leases if scrub(lease.proposal) == lease.proposal],
            answers=list(store.answers(undue=True).values()),
            events=[event for event in store.history("") if event.kind not in _WITH_A_MODEL],
            dismissals=dismissals(store.database),
            spend=store.spend(),
        )
        counts = Counts.of(store.outcomes())
    write_archive(file, archive, scrub)
    left_out = {"setting": len(set(withheld)), "proposal": len(leases) - len(archive.leases)}
    return Exported(
        run=store.run.id,
        file=str(file.resolve()),
        base=store.run.base,
        findings=counts,
        checks_sha256=approval_digest(table),
        notes=[f"Left out {count(n, what)} that seemed to hold a secret." for what, n in left_out.items() if n],
    )


def _scrubber(secrets: Secrets, withheld: list[str]) -> Callable[[str], str]:
    def scrub(text: str) -> str:
        for each in withheld:
            text = text.replace(each, WITHHELD).replace(Check.parse(each).command, WITHHELD)
        return masked(secrets.redact(text))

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
    run = _arriving(place, archive.run)
    wanted, digest = to_approve(run.imported or {}), approval_digest(run.imported or {})
    if approved or not wanted:
        run.adopt(approved_settings(place.checkout, run, {}, approved, remember=True))
    with closing(place.state.open()) as database, place.state.locked():
        if known := next((each for each in runs(database, EVERY_KIND) if each.id == run.id), None):
            if not force:
                raise UserError(f"Run {run.id} is here already. To replace it with the archive's, add --force.")
            discard(place, Store(database, known))
        store = Store(database, run)
        _store(store, archive)
        unapproved = wanted if run.imported is not None else {}
        return Imported(**dict(summarise(place, store)), unapproved=unapproved, checks_sha256=digest)


def _arriving(place: Place, run: Run) -> Run:
    checkout = place.checkout
    if missing := [commit for commit in run.bases if not checkout.git.commit_of(commit)]:
        raise UserError(
            f"Run {run.id} needs the commit {missing[0][:8]}, which this clone lacks. If this is its repository: "
            f"git fetch --depth=1 origin {' '.join(missing)}"
        )
    if run.folder != checkout.folder:
        raise UserError(f"Run {run.id} is of the folder {run.folder or '.'} of its repository. Give that as --repo.")
    settings = {key: value for key, value in run.settings.items() if key not in OF_ONE_MACHINE}
    stale = Baseline("", 0, [], [])  # No checks have this key, so the next baseline has every fix proven again.
    run = replace(
        run, settings={}, imported=settings, root=str(checkout.root), worktree="", published="", baseline=stale
    )
    run.status, run.obstacle = "interrupted", False
    run.message = "It was imported. Its fixes are proven again here when it goes on."
    return run


def _store(store: Store, archive: Archive) -> None:
    with store.database.transaction():
        store.save_run()
        store.save_entries(archive.entries)
        store.save_fixes(archive.fixes)
        store.save_spend(archive.spend)
        for event in archive.events:
            store.add_event(event.kind, event.findings, event.text, event.at)
        for lease in archive.leases:
            store.save_lease(lease)
        for answer in archive.answers:
            store.add_answer(answer)
        for dismissal in set(archive.dismissals) - set(dismissals(store.database)):
            store.add_dismissal(dismissal)
