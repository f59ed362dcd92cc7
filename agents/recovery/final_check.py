"""The full suite, run once before the hand-over. Until it passes, fixes are provisional."""

from collections.abc import Collection, Sequence

from ...core.errors import Blocked, Refusal
from ...core.model.fix import Fix, by_path
from ...core.text.wording import count
from ..delivery.branch import catch_up, provisional
from ..proof.checks import CheckResult, compared, expected, run_check, run_checks, time_limit, tolerate
from ..proof.trial import QUOTED_OUTPUT
from ..state.sources import Sources
from ..state.workspace import Workspace


async def pass_final_check(sources: Sources, workspace: Workspace) -> bool:
    """False if fixes were taken out. The others must then be proven again."""
    if not (fixes := provisional(workspace)):
        return True
    await catch_up(sources, workspace)
    workspace.reporter.say(f"Running the final check on {count(len(fixes), 'fix')}")
    workspace.reporter.activity["integrator"] = "running the final check"
    workspace.worktree.show({})
    paths = list(by_path(fixes))
    failed = await _whole(workspace, paths)
    only = failed.broken if failed.broken and (await _again(workspace, failed, paths, failed.broken)).failure else ()
    if failed.failure and not only:
        again = await _whole(workspace, paths)
        if not again.failure:
            tolerate(workspace, failed)
        failed = again
    if failed.failure:
        await _take_out_culprits(sources, workspace, failed, paths, only)
    else:
        for fix in fixes:
            fix.final = True
        sources.queue.record(fixes)
    del workspace.reporter.activity["integrator"]
    return not failed.failure


def _limit(workspace: Workspace) -> float:
    return time_limit(workspace, workspace.run.baseline.final_seconds if workspace.run.baseline else 0)


async def _whole(workspace: Workspace, paths: Collection[str]) -> CheckResult:
    result = await run_checks(workspace, workspace.settings.final_check, paths, _limit(workspace))
    await workspace.tidy()
    return result


async def _again(
    workspace: Workspace, failed: CheckResult, paths: Collection[str], only: Collection[str]
) -> CheckResult:
    workspace.run.check_runs += 1
    result = await run_check(workspace, failed.check, paths, _limit(workspace), only=only)
    await workspace.tidy()
    return result if only else compared(workspace, result, expected(workspace).get(result.check))


async def _take_out_culprits(
    sources: Sources, workspace: Workspace, failed: CheckResult, paths: Collection[str], only: Collection[str]
) -> None:
    """Looks for the shortest start of the branch that fails, for as long as what is left does."""
    ledger = workspace.ledger

    async def result_with(fixes: Sequence[Fix]) -> CheckResult:
        workspace.worktree.show({path: ledger.on_branch(path, own).content for path, own in by_path(fixes).items()})
        return await _again(workspace, failed, paths, only)

    workspace.reporter.say(
        f"{failed.failure}. Looking for the fix at fault" + f", with {count(len(only), 'test')}" * bool(only)
    )
    fixes, green = ledger.having("proven"), 0
    sources.queue.replay()
    await catch_up(sources, workspace)
    while failed.failure:
        red = len(fixes)
        while red - green > 1:
            middle = (green + red) // 2
            green, red = (green, middle) if (await result_with(fixes[:middle])).failure else (middle, red)
        if not green and (control := await result_with([])).failure:
            log = workspace.reporter.keep_output("checks", control.output)
            raise Blocked(f"{control.failure}. That now happens with no edit at all. Fix it; the output is in {log}")
        if not (proof := await result_with(fixes[:red])).failure:
            tolerate(workspace, failed)
            return
        culprit = fixes[red - 1]
        sources.queue.refuse_fix(culprit, Refusal("checks", f"{proof.failure}.\n{proof.output[-QUOTED_OUTPUT:]}"))
        workspace.reporter.say(
            f"Took a fix for {culprit.rules[0]} in {culprit.paths[0]} off the branch: {proof.failure}"
        )
        fixes = ledger.fitting(fix for fix in fixes if fix.state == "staged")
        failed = await result_with(fixes) if len(fixes) > green else CheckResult()
