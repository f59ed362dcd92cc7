"""Jobs for outside agents: a `job.json` goes out, and a `proposal.json` comes back beside it."""

import json
import math
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...core.editing.exact import excerpt
from ...core.editing.secret_placeholders import Placeholders
from ...core.errors import Refusal, UserError
from ...core.model.entry import Entry
from ...core.model.fix import short_id
from ...core.model.job import Job
from ...core.model.proposal import BoundProposal
from ...core.model.records import Lease
from ...core.model.run import LEASE_SECONDS
from ...tools.files.private import make_folders, restrict
from ...tools.files.text_file import replace_text
from ...tools.git.worktree import remove_folder
from ..proposers.job_files import FORMAT, read_answer
from ..proposers.prompt import brief
from ..state.session import Session
from .jobs import model_job
from .planner import files_by_urgency
from .worker import take_proposal

JOBS_OUT = 200


def offer_jobs(session: Session, wanted: Callable[[Entry], bool] = lambda _: True) -> None:
    """Leaves one job waiting for each of the most urgent files. A job that still holds keeps its lease."""
    steps = session.run.steps
    for lease in session.store.leases():
        # Where a person takes the steps, an expired lease stays until they reconcile it.
        if not (job := job_of(session, replace(lease, expires=math.inf) if steps else lease)):
            end_lease(session, lease)
        elif not lease.proposal and not proposal_file(session, lease).with_name("job.json").is_file():
            _write_job(session, job, lease)
    for job in next_jobs(session, session.store.leases(), wanted):
        attempt, fingerprint = f"{job.id}-{job.attempt}", short_id(job.own.before_sha256, job.findings, job.own.regions)
        findings = tuple(entry.id for entry in job.entries)
        expires = time.time() + (steps.lease_seconds if steps else LEASE_SECONDS)
        lease = Lease(job.id, job.path, findings, attempt, secrets.token_hex(16), fingerprint, _version(job), expires)
        _write_job(session, job, lease)
        session.store.save_lease(lease)


def next_jobs(session: Session, leases: Sequence[Lease], wanted: Callable[[Entry], bool]) -> list[Job]:
    leased, most = {lease.path for lease in leases}, session.run.steps.jobs if session.run.steps else JOBS_OUT
    room = most - sum(not lease.proposal and not lease.expired(time.time()) for lease in leases)
    files = (list(filter(wanted, each)) for each in files_by_urgency(session) if each[0].finding.path not in leased)
    return [model_job(session, each[0].finding.path, each) for each in islice(filter(None, files), max(0, room))]


def end_leases(session: Session) -> None:
    """Ends every lease."""
    for lease in session.store.leases():
        end_lease(session, lease)


def end_lease(session: Session, lease: Lease) -> None:
    session.store.end_lease(lease.job)
    remove_folder(proposal_file(session, lease).parent)


def shelve(session: Session, lease: Lease) -> None:
    """The lease holds its proposal now, so the job's files go."""
    session.store.save_lease(lease)
    remove_folder(proposal_file(session, lease).parent)


def job_of(session: Session, lease: Lease) -> Job | None:
    """None if the lease has expired, or its file or findings have changed."""
    entries = [session.queue.entries[each] for each in lease.findings]
    if lease.expired(time.time()) or not all(entry.open for entry in entries):
        return None
    job = model_job(session, lease.path, entries, exactly=True)
    return job if _version(job) == lease.before_sha256 else None


def _version(job: Job) -> str:
    return " ".join(job_file.before_sha256 for job_file in (job.own, *job.others))


def _write_job(session: Session, job: Job, lease: Lease) -> None:
    folder = session.state.job_folder(session.run.id, job.id)
    binding, hide = _binding(lease), session.placeholders(job.path).hide
    blank = [{"old": "", "new": ""}]
    edits = [{"path": each.path, "before_sha256": each.before_sha256, "replacements": blank} for each in job.editable]
    content = {
        **binding,
        "path": job.path,
        "before_sha256": job.own.before_sha256,
        "kind": job.findings[0].kind,
        "findings": [
            {
                "id": entry.id,
                "rule": finding.rule,
                "message": hide(finding.message),
                "line": finding.span and finding.span.line,
            }
            for entry, finding in zip(job.entries, job.findings, strict=True)
        ],
        "regions": [
            {
                "path": job_file.path,
                "start_line": region.lines.start,
                "end_line": region.lines.stop - 1,
                "text": excerpt(shown, region.lines),
            }
            for job_file in (job.own, *job.others)
            for shown in [session.shown(job_file.path, job_file.document)]
            for region in job_file.regions
        ],
        "rejection": next((hide(e.objection) for e in job.entries if e.objection), None),
        "prompt": "\n\n".join(brief(session, job, "file")),
        "proposal_path": str(folder / "proposal.json"),
        "proposal_template": {**binding, "status": "proposed", "edits": edits, "reason": ""},
    }
    make_folders(folder, session.state.path)
    replace_text(folder / "job.json", json.dumps(content, indent=2))
    restrict(folder / "job.json")


def _binding(lease: Lease) -> dict[str, object]:
    return {
        "version": FORMAT,
        "job_id": lease.job,
        "attempt_id": lease.attempt_id,
        "lease": lease.token,
        "context_fingerprint": lease.context_fingerprint,
    }


def proposal_file(session: Session, lease: Lease) -> Path:
    return session.state.job_folder(session.run.id, lease.job) / "proposal.json"


def answered(session: Session, lease: Lease) -> bool:
    return bool(lease.proposal) or proposal_file(session, lease).is_file()


def collect_proposals(session: Session) -> None:
    only = session.run.steps.only if session.run.steps else ()
    for lease in session.store.leases():
        if answered(session, lease) and (not only or lease.job in only):
            collect(session, lease)


def collect(session: Session, lease: Lease) -> Refusal | None:
    """Stages the lease's proposal. Gives the refusal if it is refused as a whole."""
    job, file, refused = job_of(session, lease), proposal_file(session, lease), None
    with session.store.database.transaction():
        try:
            if not job:
                cause = "The lease has expired" if lease.expired(time.time()) else "The file has changed since"
                raise Refusal("binding", f"{cause}, so the proposal is stale. Answer a new job.")
            take_proposal(session, job, read_proposal(session, lease), {}, "agent")
        except Refusal as refusal:
            refused = refusal
            session.say(f"The proposal for {lease.path} was refused ({refusal.step}): {refusal.reason}")
            attempt = job and refusal.step not in ("binding", "answer")
            entries = [session.queue.entries[each] for each in lease.findings]
            session.queue.refuse(entries, refusal, "agent" if attempt else None)
            if not attempt and not lease.proposal:
                # It is no attempt at this job, so the job waits on under the same lease.
                file.replace(file.with_name("proposal.refused.json"))
                if job:
                    _write_job(session, job, lease)
                return refusal
        session.store.end_lease(lease.job)
    remove_folder(file.parent)
    return refused


def read_proposal(session: Session, lease: Lease) -> BoundProposal:
    """Raises Refusal."""
    file = proposal_file(session, lease)
    try:
        proposal = read_answer(lease.proposal or file, BoundProposal)
    except UserError as error:
        raise Refusal("answer", str(error)) from None
    for name, expected in _binding(lease).items():
        if getattr(proposal, name) != expected:
            raise Refusal("binding", f"`{name}` is not that of the waiting job. Copy it from job.json.")
    if any(not edit.before_sha256 and edit.path in session.revision.paths for edit in proposal.edits):
        raise Refusal("binding", "An edit has no `before_sha256`. Copy it from job.json.")
    paths = {lease.path, *(edit.path for edit in proposal.edits)}
    placeholders = Placeholders.over(
        session.secrets.given, (session.placeholders(path, session.ledger.tip(path)) for path in sorted(paths))
    )
    return placeholders.hidden(proposal)
