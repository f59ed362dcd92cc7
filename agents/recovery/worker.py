"""Gets change sets for a job from a proposer, and stages those that pass the guards."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.errors import Refusal
from ...core.model.changeset import ChangeSet
from ...core.model.fix import Fix, Patch
from ...core.model.job import Job
from ...core.text.document import Conflict
from ..proof.guards import Guards
from ..proposers.proposer import Declined, Proposer
from ..state.queue import FindingQueue

_NEEDS_THE_WHOLE_ANSWER = ("syntax", "names")

_Refused = tuple[ChangeSet, Refusal, str]
"""With the diff."""


class Worker:
    def __init__(self, queue: FindingQueue, guards: Guards) -> None:
        self._queue = queue
        self._guards = guards

    async def attempt(self, job: Job, proposer: Proposer) -> None:
        """Whatever is refused goes back to the planner, with the reason."""
        try:
            await self.take(job, proposer)
        except Refusal as refusal:
            self._queue.refuse(job.entries, refusal, proposer.origin)

    async def take(self, job: Job, proposer: Proposer) -> None:
        """Raises Refusal if the answer is refused as a whole."""
        try:
            changes = await proposer.propose(job)
        except Declined as declined:
            self._decline(job, declined)
            return
        fixes, refused = self._screen(changes)
        if job.kind != "fix" and refused:
            raise refused[0][1]
        if changes[1:] and changes[0].proposal and any(each.code in _NEEDS_THE_WHOLE_ANSWER for _, each, _ in refused):
            together = self._screen([_merged(changes)])
            fixes, refused = together if together[0] else (fixes, refused)
        queue, answered = self._queue, {each for change in changes for each in change.claims}
        with queue.store.database.transaction():
            for change, refusal, diff in refused:
                queue.refuse([queue.entries[each] for each in change.claims], refusal, change.origin, diff)
            queue.record([queue.ledger.put_last(fix, "staged") for fix in fixes])
            # A held fix may share a line with one that was staged after it.
            queue.settle([job.path] if any(fix.held for fix in fixes) else [])
            # Findings that an answer passed over lose an attempt only if the answer came to nothing.
            if not fixes and not job.own_fixes and (left := [e for e in job.entries if e.id not in answered]):
                queue.refuse(left, Refusal("guards", "The edit changes nothing at this finding."), proposer.origin)

    def _decline(self, job: Job, declined: Declined) -> None:
        for entry in job.entries:
            entry.alone |= declined.code == "too_long"
            entry.given_up |= declined.code == "gave_up"
        if declined.code == "too_long" and len(job.entries) > 1:
            self._queue.record(entries=job.entries)
        else:
            verdict = "blocked" if declined.code == "false_positive" else "deferred"
            self._queue.conclude(job.entries, verdict, str(declined))

    def _screen(self, changes: Sequence[ChangeSet]) -> tuple[list[Fix], list[_Refused]]:
        """Each on top of the earlier ones that pass. A refused one costs only its own findings an attempt."""
        files = {patch.path: self._queue.ledger.tip(patch.path) for change in changes for patch in change.patches}
        fixes, refused = list[Fix](), list[_Refused]()
        for change in (each for each in changes if all(self._queue.entries[claim].open for claim in each.claims)):
            try:
                fixes.append(fix := self._guards.screen(change, files.__getitem__))
            except Conflict:
                continue  # A fix beneath it fell meanwhile. Its findings are cut again, at no cost in attempts.
            except Refusal as refusal:
                edited = ((each.path, files[each.path], each.hunks) for each in change.patches if each.hunks)
                diff = "".join(self._guards.sources.diff(path, old, old.apply(hunks)) for path, old, hunks in edited)
                refused.append((change, refusal, diff))
            else:
                files |= {path: files[path].apply(fix.hunks(path)) for path in fix.paths if not fix.held}
        return fixes, refused


def _merged(changes: Sequence[ChangeSet]) -> ChangeSet:
    """Of one file."""
    findings = {claim: finding for each in changes for claim, finding in zip(each.claims, each.findings, strict=True)}
    hunks = tuple(hunk for each in changes for hunk in each.patches[0].hunks)
    patch = Patch(changes[0].patches[0].path, hunks)
    return replace(changes[0], patches=(patch,), findings=tuple(findings.values()), claims=tuple(findings))
