"""The assistant as the worker: jobs go out, proposals come in, and each gets its verdict."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import UsageError, UserError
from ...core.model.entry import Outcome
from ...core.model.proposal import BoundProposal
from ...tools.files.text_file import replace_text
from ..operations.common.place import Place
from ..results.summary import Summary
from .calls import Json
from .results import Jobs, OfferedJob, ProposalVerdict

_HOW = "Fill in each job's `proposal_template` as its `prompt` says, and send them to sonar_remedy_propose together."
_FOR_FILES, _FOR_TOOLS = "save it at `proposal_path`. Edit no other file", "send it to the tool. Edit no file yourself"


def waiting_jobs(summary: Summary, limit: int, advice: str) -> Jobs:
    """While the run works, its jobs may be about to change."""
    waiting = [] if summary.status == "running" else summary.jobs
    jobs = [OfferedJob.model_validate_json(Path(each.job_path).read_bytes()) for each in waiting[:limit]]
    for job in jobs:
        job.prompt = job.prompt.replace(_FOR_FILES, _FOR_TOOLS, 1)
    return Jobs(run=summary.run or "", waiting_jobs=len(waiting), jobs=jobs, advice=_HOW if jobs else advice)


def save_proposals(place: Place, run: str | None, proposals: Sequence[BoundProposal]) -> Json:
    """Saves all of them or none, and gives what `verdicts` needs."""
    with place.store(run) as store:
        leases, run = {lease.job: lease for lease in store.leases()}, store.run.id
    named = [proposal.job_id for proposal in proposals]
    if unknown := [job for job in named if job not in leases]:
        raise UserError(f"No job {unknown[0][:80]} waits, so nothing was taken. Get the jobs that do, and send again.")
    if len(set(named)) < len(named):
        raise UsageError("Two proposals are for one job, so nothing was taken. Put a job's edits in one proposal.")
    sent = {job: [leases[job].path, leases[job].findings] for job in named}
    note = {"run": run, "at": time.time(), "sent": sent}
    for proposal in proposals:
        file = place.state.job_folder(run, proposal.job_id) / "proposal.json"
        replace_text(file, json.dumps(proposal.model_dump(exclude_defaults=True)))
    return note


def verdicts(place: Place, note: Json) -> list[ProposalVerdict]:
    if not note.get("sent"):
        return []
    with place.store(note["run"]) as store:
        entries, _ = store.snapshot()
        found: list[ProposalVerdict] = []
        for job, (path, findings) in note["sent"].items():
            events = [event for each in findings for event in store.history(each) if event.at >= note["at"]]
            refused = (each for each in events if each.kind.startswith("refused:") or each.kind == "withdrawn")
            rejections = list(dict.fromkeys(f"{each.kind.removeprefix('refused:')}: {each.text}" for each in refused))
            accepted = any(entries[each].fix and entries[each].outcome != "pending" for each in findings)
            outcomes: dict[str, Outcome] = {each: entries[each].outcome for each in findings}
            found.append(
                ProposalVerdict(job_id=job, path=path, accepted=accepted, findings=outcomes, rejections=rejections)
            )
    return found
