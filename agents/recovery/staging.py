"""Takes an edit through the guards, piece by piece, and puts what passes in line for the integrator."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.editing.exact import splice
from ...core.editing.matching import located
from ...core.editing.splitting import Piece, whole
from ...core.errors import Refusal
from ...core.guards import check_guards, risks_of
from ...core.guards.change import FileEdit
from ...core.model.entry import Entry
from ...core.model.finding import Finding
from ...core.model.fix import Fix, Origin, Patch, Reach, joined, short_id
from ...core.model.job import Job, JobFile, JobKind
from ...core.model.proposal import Proposal
from ...core.text.document import Conflict, Document, Hunk
from ...core.text.span import Span
from ..proof.sandbox import reason_to_wait
from ..proposers.replies import Edits
from ..state.session import Session

_NEEDS_ITS_SIBLINGS = ("syntax", "names")


@dataclass(frozen=True)
class Offer:
    """Where an edit comes from."""

    job: str
    path: str
    origin: Origin
    shown: tuple[Span, ...] = ()
    """Pinned to line ids."""
    proposal: Proposal | None = None
    kind: JobKind = "fix"
    siblings: bytes = b""


def vet(
    session: Session, offer: Offer, before: Document, hunks: tuple[Hunk, ...], findings: Sequence[Finding]
) -> tuple[Fix, Document]:
    """The fix that the hunks make of `before`, and the result. Raises Refusal or Conflict. `findings` are pinned."""
    path, proposal, after = offer.path, offer.proposal, before.apply(hunks)
    unexecuted = _unexecuted(session, path, before)
    change = FileEdit(
        path,
        before.body,
        after.body,
        tuple(located(finding, before) for finding in findings),
        tuple(map(session.rule, findings)),
        offer.origin,
        offer.kind,
        shown=tuple(range(span.line, span.end_line + 1) for span in map(before.locate, offer.shown)),
        unexecuted=unexecuted,
        confidence=proposal.confidence if proposal else None,
        siblings=offer.siblings,
    )
    check_guards(change)
    hide, review = session.placeholders(path).hide, session.settings.review
    risks = tuple(map(hide, risks_of(change)))
    unseen = reason_to_wait(session, {path: (before.body, after.body)}) if offer.origin in ("model", "agent") else ""
    risks += (unseen,) * bool(unseen)
    fix = Fix(
        short_id(offer.job, hunks),
        offer.job,
        (Patch(path, hunks),),
        findings=(),
        rules=tuple(sorted({finding.rule for finding in findings})),
        origin=offer.origin,
        created=int(time.time()),
        diff=session.diff(path, before, after),
        risks=risks,
        reach=_reach(session, path, before, hunks, unexecuted),
        notes=tuple(filter(None, (proposal.reason, *proposal.risks, proposal.test_plan))) if proposal else (),
        follow_up=tuple(map(str, proposal.follow_up)) if proposal else (),
        held=bool(unseen) or review == "all" or (review == "risky" and bool(risks)),
    )
    return fix, after


def _unexecuted(session: Session, path: str, document: Document) -> frozenset[int]:
    """Lines that a fix added are known to run only if those that it changed were."""
    ids = set(session.reach[path].unexecuted if path in session.reach else document.ids)
    ids.update(*(fix.added_ids(path) for fix in session.ledger.at_tip(path) if fix.reach != "executed"))
    heirs = (document.number(line) for line in ids & document.heirs.keys())
    return frozenset(document.numbers[line] for line in ids & document.numbers.keys()).union(heirs)


def _reach(session: Session, path: str, before: Document, hunks: Sequence[Hunk], unexecuted: frozenset[int]) -> Reach:
    known = session.reach.get(path)
    if not known or known.level != "statements":
        return "file" if known and known.level == "file" else "unreached"
    places = [before.place(hunk) or range(before.place(hunk).start - 1, before.place(hunk).start + 1) for hunk in hunks]
    return "executed" if known.loaded and all(map(unexecuted.isdisjoint, places)) else "compiled"


def _offer(job: Job, job_file: JobFile, origin: Origin, proposal: Proposal | None) -> Offer:
    spans = (Span(region.lines.start, max(region.lines.start, region.lines.stop - 1)) for region in job_file.regions)
    return Offer(job.id, job_file.path, origin, tuple(map(job_file.document.pin, spans)), proposal, job.kind)


def stage_whole(session: Session, job: Job, edits: Edits, origin: Origin, proposal: Proposal) -> None:
    """For a job whose files stand or fall together. Raises Refusal."""
    [entry], parts = job.entries, list[Fix]()
    paths = {job_file.path for job_file in job.editable}
    # Each copy of a block is reported in its own file, and one edit is for them all.
    mirrors = [
        each.id
        for job_file in job.others
        for each in session.queue.by_path.get(job_file.path, ())
        if each.open and each.finding.kind == job.kind == "duplication" and paths >= dict(each.finding.elsewhere).keys()
    ]
    bodies = {job_file.path: splice(job_file.document, edits.get(job_file.path, ())) for job_file in job.editable}
    for job_file in job.editable if entry.open else ():
        if hunks := job_file.document.diff(bodies[job_file.path]):
            siblings = b"\n".join(body for path, body in bodies.items() if path != job_file.path)
            offer = replace(_offer(job, job_file, origin, proposal), siblings=siblings)
            findings = _seen_from(job_file.path, entry.finding)
            try:
                parts.append(vet(session, offer, session.ledger.tip(job_file.path), hunks, findings)[0])
            except Conflict:
                return  # As in `_vet_each`.
    if entry.open and not parts:
        raise Refusal("guards", "The edit changes nothing.")
    if parts:
        fix = replace(joined(parts), findings=(entry.id, *mirrors), rules=(entry.finding.rule,))
        fix.diff = "".join(part.diff for part in parts)
        fix.reach = "executed" if job.kind == "coverage" else fix.reach
        session.queue.record([session.ledger.put_last(fix, "staged")])


def _seen_from(path: str, finding: Finding) -> list[Finding]:
    """The finding as it lies in one of its job's files."""
    if path == finding.path:
        return [finding]
    spans = [span for other, span in finding.elsewhere if other == path]
    return [replace(finding, path=path, span=next(iter(spans), None), related=tuple(spans[1:]))]


def stage(session: Session, job: Job, pieces: Sequence[Piece], origin: Origin, proposal: Proposal | None = None) -> int:
    """Gives the number of fixes staged. A refused piece costs only its own findings an attempt."""
    offer = _offer(job, job.own, origin, proposal)
    fixes, refused = _vet_each(session, offer, job, pieces)
    if proposal and len(pieces) > 1 and any(refusal.guard in _NEEDS_ITS_SIBLINGS for _, refusal, _ in refused):
        together = _vet_each(session, offer, job, [whole(pieces)])
        fixes, refused = together if together[0] else (fixes, refused)
    with session.store.database.transaction():
        for entries, refusal, diff in refused:
            session.queue.refuse(entries, refusal, origin, diff)
        session.queue.record([session.ledger.put_last(fix, "staged") for fix in fixes])
        # A held fix may share a line with one that was staged after it.
        session.queue.settle([job.path] if any(fix.held for fix in fixes) else [])
    return len(fixes)


def _vet_each(
    session: Session, offer: Offer, job: Job, pieces: Sequence[Piece]
) -> tuple[list[Fix], list[tuple[list[Entry], Refusal, str]]]:
    document = session.ledger.tip(job.path)
    fixes: list[Fix] = []
    refused: list[tuple[list[Entry], Refusal, str]] = []
    # Fixes for one rule follow each other, so that they can share a commit.
    for piece in sorted(pieces, key=lambda piece: sorted({job.findings[index].rule for index in piece.findings})):
        entries = [job.entries[index] for index in piece.findings]
        if not all(entry.open for entry in entries):
            continue
        try:
            fix, after = vet(session, offer, document, piece.hunks, [entry.finding for entry in entries])
        except Conflict:
            continue  # A fix beneath it fell meanwhile. Its findings are cut again, at no cost in attempts.
        except Refusal as refusal:
            diff = session.diff(job.path, document, document.apply(piece.hunks))
            refused.append((entries, refusal, diff if piece.hunks else ""))
        else:
            fixes.append(replace(fix, findings=tuple(entry.id for entry in entries)))
            document = document if fix.held else after
    return fixes, refused
