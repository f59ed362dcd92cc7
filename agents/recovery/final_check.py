"""The full suite, run once before the hand-over. Until it passes, fixes are provisional."""

from collections.abc import Collection, Sequence

from ...core.errors import Blocked, Refusal
from ...core.model.fix import Fix, by_path
from ...core.text.wording import count
from ..delivery.branch import catch_up, provisional
from ..proof.checks import CheckResult, held_to_baseline, run_check, run_checks, time_limit, tolerate
from ..proof.trial import QUOTED_OUTPUT
from ..state.session import Session


async def pass_final_check(session: Session) -> bool:
    """False if fixes were taken out. The others must then be proven again."""
    if not (fixes := provisional(session)):
        return True
    await catch_up(session)
    session.say(f"Running the final check on {count(len(fixes), 'fix')}")
    session.activity["integrator"] = "running the final check"
    session.worktree.show({})
    paths = list(by_path(fixes))
    failed = await _whole(session, paths)
    only = failed.broken if failed.broken and (await _again(session, failed, paths, failed.broken)).failure else ()
    if failed.failure and not only:
        again = await _whole(session, paths)
        if not again.failure:
            tolerate(session, failed)
        failed = again
    if failed.failure:
        await _take_out_culprits(session, failed, paths, only)
    else:
        for fix in fixes:
            fix.final = True
        session.queue.record(fixes)
    del session.activity["integrator"]
    return not failed.failure


def _limit(session: Session) -> float:
    return time_limit(session, session.run.baseline.final_seconds if session.run.baseline else 0)


async def _whole(session: Session, paths: Collection[str]) -> CheckResult:
    result = await run_checks(session, paths, _limit(session), checks=session.settings.final_check)
    await session.tidy()
    return result


async def _again(session: Session, failed: CheckResult, paths: Collection[str], only: Collection[str]) -> CheckResult:
    session.run.check_runs += 1
    result = await run_check(session, failed.check, paths, _limit(session), only=only)
    await session.tidy()
    return result if only else held_to_baseline(session, result)


async def _take_out_culprits(
    session: Session, failed: CheckResult, paths: Collection[str], only: Collection[str]
) -> None:
    """Looks for the shortest start of the branch that fails, for as long as what is left does."""
    ledger = session.ledger

    async def result_with(fixes: Sequence[Fix]) -> CheckResult:
        session.worktree.show({path: ledger.on_branch(path, own).content for path, own in by_path(fixes).items()})
        return await _again(session, failed, paths, only)

    session.say(f"{failed.failure}. Looking for the fix at fault" + f", with {count(len(only), 'test')}" * bool(only))
    fixes, green = ledger.having("proven"), 0
    session.queue.replay()
    await catch_up(session)
    while failed.failure:
        red = len(fixes)
        while red - green > 1:
            middle = (green + red) // 2
            green, red = (green, middle) if (await result_with(fixes[:middle])).failure else (middle, red)
        if not green and (control := await result_with([])).failure:
            log = session.keep_output("checks", control.output)
            raise Blocked(f"{control.failure}. That now happens with no edit at all. Fix it; the output is in {log}")
        if not (proof := await result_with(fixes[:red])).failure:
            tolerate(session, failed)
            return
        culprit = fixes[red - 1]
        session.queue.refuse_fix(culprit, Refusal("checks", f"{proof.failure}.\n{proof.output[-QUOTED_OUTPUT:]}"))
        session.say(f"Took a fix for {culprit.rules[0]} in {culprit.paths[0]} off the branch: {proof.failure}")
        fixes = ledger.fitting(fix for fix in fixes if fix.state == "staged")
        failed = await result_with(fixes) if len(fixes) > green else CheckResult()
