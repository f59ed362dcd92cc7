"""A coverage job's own step of the proof: its tests must fail when the lines that they are for are broken."""

from collections.abc import Mapping

from ...core.editing.matching import located
from ...core.errors import Refusal
from ...core.languages.mutants import mutants
from ...core.model.finding import Finding
from ...core.model.fix import Fix
from ..state.workspace import Workspace
from .checks import is_expected_red, run_tampered, time_limit
from .trial import Trial


async def mutation_step(trial: Trial) -> None:
    """Refuses each coverage fix whose tests notice nothing."""
    for fix in trial.fixes:
        entries = trial.queue.held_by(fix)
        if entries[0].finding.kind != "coverage" or fix.strict:
            continue
        if not trial.queue.ledger.fitting([fix]):
            fix.state = "dropped"  # It builds on tests of this same batch, and is cut again at no cost.
            trial.queue.record([fix])
            continue
        trial.doing(f"breaking {entries[0].finding.path}, to see the new tests fail")
        verdict = await _noticed(trial, fix, entries[0].finding)
        if verdict:
            fix.strict = True
        elif verdict is None:
            fix.state = "dropped"
            reason = "its lines could not be broken in a way that only new tests would notice, so none can be proven"
            trial.queue.conclude(entries, "deferred", reason, [fix])
        else:
            reason = "The new tests still pass when the uncovered lines give wrong results."
            trial.queue.refuse_fix(fix, Refusal("mutation", f"{reason} Run those lines, and assert what they give."))


async def _noticed(trial: Trial, fix: Fix, finding: Finding) -> bool | None:
    """None if there is no broken version that passes without the new tests."""
    path, verdict = finding.path, None
    document = trial.queue.ledger.on_branch(path)
    now = located(finding, document)
    lines = {line for span in (now.span, *now.related) if span for line in range(span.line, span.end_line + 1)}
    if (reach := trial.sources.reach.get(path)) and reach.level == "statements":
        lines &= {document.number(line) for line in reach.unexecuted}
    tests = {each: trial.queue.ledger.on_branch(each, [fix]).content for each in fix.paths}
    for body in mutants(path, document.body, lines):
        broken = {path: document.bom + body}
        if not await _fails(trial.workspace, broken | tests):
            verdict = False
        elif not await _fails(trial.workspace, broken):
            return True
    return verdict


async def _fails(workspace: Workspace, contents: Mapping[str, bytes]) -> bool:
    assert workspace.run.baseline
    workspace.worktree.show(contents)
    result = await run_tampered(workspace, contents, time_limit(workspace, workspace.run.baseline.seconds))
    await workspace.tidy()
    return is_expected_red(workspace, result)
