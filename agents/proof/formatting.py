"""Lets a formatter's changes join the fixes that caused them. The rest of a file stays as it is."""

from collections.abc import Mapping
from dataclasses import replace

from ...core.editing.formatting import blocks_of, distance, is_near
from ...core.errors import Refusal
from ...core.model.changeset import ChangeSet
from ...core.model.check import Check
from ...core.model.fix import Fix, Patch, by_path
from ...core.text.document import Conflict, Document, Hunk
from ...tools.runners.commands import parse_command
from ..state.workspace import Workspace
from .checks import covered
from .trial import Trial


async def format_step(trial: Trial) -> None:
    if trial.workspace.settings.format and not all(fix.formatted for fix in trial.fixes) and trial.lay_out():
        waiting = by_path(fix for fix in trial.fixes if not fix.formatted)
        trial.doing(f"formatting {len(waiting)} files")
        bodies, _ = await run_formatters(trial.workspace, {path: trial.files[path] for path in waiting})
        absorb(trial, bodies)
        for fix in trial.fixes:
            fix.formatted = True


async def run_formatters(workspace: Workspace, shown: Mapping[str, Document]) -> tuple[dict[str, bytes], str]:
    """The bodies that they changed, and how one failed. The worktree is put back as it was."""
    failure = ""
    for text in workspace.settings.format:
        check = Check.parse(text)
        if own := covered(workspace, text, shown):
            finished = await workspace.shell.run_on(own, parse_command(check.command), check.folder)
            if finished.code != 0 and not rewritten(workspace, shown):
                failure = f"The formatter `{text}` {finished.ending}: {finished.last_line}"
    bodies = rewritten(workspace, shown)
    await workspace.tidy()
    return bodies, failure


def rewritten(workspace: Workspace, shown: Mapping[str, Document]) -> dict[str, bytes]:
    """The bodies that now differ in the worktree, in git's line endings."""
    bodies = {path: document.body_from(workspace.worktree.read(path) or b"") for path, document in shown.items()}
    return {path: body for path, body in bodies.items() if body != shown[path].body}


def absorb(trial: Trial, bodies: Mapping[str, bytes]) -> bool:
    """Says whether it amended any fix."""
    return sum(_absorb(trial, path, body) for path, body in bodies.items()) > 0


def _absorb(trial: Trial, path: str, body: bytes) -> bool:
    """In a file that the formatters leave alone when it is untouched, all their changes are the fixes'."""
    baseline, document = trial.workspace.run.baseline, trial.queue.ledger.on_branch(path, trial.fixes)
    was_formatted = baseline and path not in (*baseline.unformatted, *baseline.churn)
    edited = {fix.findings[0]: _lines_of(document, fix, path) for fix in trial.fixes if path in fix.paths}
    shares: dict[str, list[Hunk]] = {}
    for block in blocks_of(document, body) if edited else ():
        owner = min(edited, key=lambda each: distance(document, block, edited[each]))
        if was_formatted or is_near(document, block, edited[owner]):
            shares.setdefault(owner, []).extend(block)
    return sum(_join(trial, Patch(path, tuple(hunks)), owner) for owner, hunks in shares.items()) > 0


def _join(trial: Trial, patch: Patch, finding: str) -> bool:
    if not (fix := next((each for each in trial.fixes if finding in each.findings), None)):
        return False
    findings = tuple(each.finding for each in trial.queue.held_by(fix) if each.finding.path == patch.path)
    try:
        addition = trial.screen(ChangeSet(fix.job, "fix", "analyzer", (patch,), findings))
    except (Refusal, Conflict):
        return False
    layout = replace(addition, risks=(), risk_codes={}, held=False, needs_evidence=False, sameness="known_rewrite")
    trial.amend(fix, replace(layout, reach=fix.reach)).formatted = True
    return True


def _lines_of(document: Document, fix: Fix, path: str) -> set[int]:
    return {document.number(line) for hunk in fix.hunks(path) for line in (*hunk.removed, *hunk.added_ids)}
