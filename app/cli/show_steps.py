"""The results of the single steps, as people read them."""

import json
from typing import TYPE_CHECKING

from ...core.text.wording import count
from ..reports.table import grid
from .show import field, line, out, show_summary

if TYPE_CHECKING:
    from ..operations.steps.analyze import Analysed
    from ..operations.steps.autopilot import AutopilotResult
    from ..operations.steps.common import StepResult
    from ..operations.steps.configure import BoundChecks
    from ..operations.steps.fetch import Exports
    from ..operations.steps.progress import Schedule, Written
    from ..operations.steps.slice import Queues

_JOBS_LISTED = 40


def show_exports(result: "Exports") -> None:
    _show_source(result)
    for chunk in result.chunks:
        field("Export", f"{chunk.export} ({count(chunk.findings, 'finding')})")
    field("Next", result.next)


def _show_source(result: "Exports") -> None:
    kinds = ", ".join(f"{number:,} {kind}" for kind, number in result.kinds.items())
    line(f"Sonar has {count(result.total, 'finding')} for {result.source}" + (f": {kinds}." if kinds else "."), "bold")
    for each in result.gate_conditions:
        if each.threshold is not None:
            now = "not judged" if each.actual is None else f"now {each.actual:g}"
            field(
                "Gate", f"{each.metric} at {'most' if each.comparator == 'GT' else 'least'} {each.threshold:g}, {now}"
            )
    for note in result.notes:
        field("Note", note)


def show_queues(result: "Queues") -> None:
    _show_source(result.fetched)
    for queue in result.queues:
        field("Queue", f"{queue.state} ({count(queue.findings, 'finding')})")
        field("Next", queue.next)
    if not result.executed:
        line("Nothing was changed. Add --execute to build the queues.")


def show_step_result(result: "StepResult") -> None:
    for each in result.receipts:
        field(each.result.capitalize(), f"{each.job_id} {each.path}" + (f": {each.reason}" if each.reason else ""))
    for job in result.jobs[:_JOBS_LISTED]:
        field("Job", f"{job.job_id} {job.path}: {job.job_path}")
    field("Job", f"and {len(result.jobs) - _JOBS_LISTED:,} more" if result.jobs[_JOBS_LISTED:] else None)
    if result.jobs:
        line("Answer each job with a proposal.json in its folder.")
    field("Expired", ", ".join(result.expired))
    show_summary(result)


def show_autopilot(result: "AutopilotResult") -> None:
    field("Phases", " > ".join(f"[{phase}]" if phase == result.phase else phase for phase in result.phases))
    if result.run:
        show_step_result(result)
    else:
        line(result.message)
        field("Next", result.next)


def show_configured(result: "BoundChecks") -> None:
    for key, value in result.settings.items():
        line(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    for each in result.programs:
        found = f"{each.path}, sha256 {each.sha256}" if each.path else "not found; it runs only if set-up provides it"
        field("Program", f"`{each.command}`: {found}")
    if result.checks_sha256:
        line(f"checks_sha256: {result.checks_sha256}", "bold")
    if not result.executed:
        line("Nothing was changed.")
    elif result.run and result.base:
        line(f"The checks are bound to run {result.run}, at {result.base[:8]}.")
    else:
        line("The checks are approved for this checkout. There is no run to bind them to yet.")
    field("Next", result.next)


def show_analysed(result: "Analysed") -> None:
    line(f"{'Scanned' if result.executed else 'Would scan'} {result.code} into {result.target}.", "bold")
    field("Scan", "; ".join(result.scan))
    if result.summary:
        show_summary(result.summary)
    if not result.executed:
        line("Nothing was changed. Add --execute to scan.")


def show_schedule(result: "Schedule") -> None:
    rows = [
        (number, job.job_id, job.state, job.kind, len(job.findings), ", ".join(job.paths))
        for number, wave in enumerate(result.waves, 1)
        for job in wave
    ]
    line(f"Run {result.run} has {count(len(rows), 'job')} in {count(len(result.waves), 'wave')}.", "bold")
    if rows:
        out.print(grid(("Wave", "Job", "State", "Kind", "Findings", "Files"), rows[:_JOBS_LISTED]))
        line("The jobs of a wave can be answered in parallel." + " --json lists them all." * bool(rows[_JOBS_LISTED:]))
    if result.own_fixes:
        line(f"For {count(result.own_fixes, 'finding')}, `integrate` first tries the analyzer's own fix.")


def show_written(result: "Written") -> None:
    for file in result.files:
        field("Wrote", file)
