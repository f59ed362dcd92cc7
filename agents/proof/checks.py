"""Runs the user's checks on whatever the worktree holds."""

import asyncio
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ...core.errors import UserError
from ...core.model.check import Check
from ...core.model.completion import Tally, shortfall
from ...core.proof.build_tools import module_of, selecting, test_name
from ...core.proof.suite import Result, Results, complaint_about
from ...tools.runners.commands import parse_command
from ...tools.runners.results import read_results
from ...tools.runners.run import Finished
from ..state.session import Session

_SHORTEST_LIMIT = 20
_TIMES_THE_BASELINE = 10
_WITHOUT_STYLE_PLUGINS = " ".join(
    f"-D{name}.skip=true" for name in ("spotless.check", "spotless.apply", "checkstyle", "rat")
)


@dataclass(frozen=True)
class CheckResult:
    failure: str = ""
    """The first check that failed, and how. Empty when all passed."""
    output: str = ""
    seconds: float = 0
    code: int | None = 0
    """None when it ran out of time."""
    check: str = ""
    results: Results = field(default_factory=dict[str, Result])
    broken: tuple[str, ...] = ()
    """The tests that make it red."""


def time_limit(session: Session, usual_seconds: float) -> float:
    """An edit can loop for ever, and need not be given as long as a first, cold run."""
    return min(session.settings.check_timeout, max(_SHORTEST_LIMIT, _TIMES_THE_BASELINE * usual_seconds))


def covered(session: Session, text: str, paths: Collection[str]) -> list[str]:
    check = Check.parse(text)
    if not check.folder and not check.covers:
        return list(paths)
    return [path for path in paths if check.applies_to(path, session.run.folder)]


def is_expected_red(session: Session, result: CheckResult) -> bool:
    """Of code that was broken on purpose. A check can also fail for reasons of its own."""
    markers = session.settings.red_marker
    return bool(result.failure) and (not markers or any(marker in result.output for marker in markers))


async def run_checks(
    session: Session,
    paths: Collection[str],
    limit: float | None = None,
    every: bool = False,
    tampered: bool = False,
    checks: Sequence[str] | None = None,
) -> CheckResult:
    """Those that cover the paths. Stops at the first failure, unless `every` check is wanted."""
    session.run.check_runs += 1
    results: list[CheckResult] = []
    for text in session.settings.check if checks is None else checks:
        if own := covered(session, text, paths):
            result = await run_check(session, text, own, limit, tampered)
            results.append(result if tampered else held_to_baseline(session, result))
            if results[-1].failure and not every:
                return results[-1]
    first = next((result for result in results if result.failure), CheckResult())
    return replace(first, output="".join(each.output for each in results), seconds=sum(e.seconds for e in results))


async def run_check(
    session: Session,
    text: str,
    paths: Collection[str],
    limit: float | None = None,
    tampered: bool = False,
    only: Collection[str] = (),
) -> CheckResult:
    """With `only`, just those tests count, and no others run where the runner allows.

    Code that is `tampered` with on purpose is not formatted, and style plugins would stop its build before the tests.
    """
    settings, shell, check = session.settings, session.shell, Check.parse(text)
    command = parse_command(check.command)
    command = replace(command, arguments=(*command.arguments, *selecting(command.arguments, only)))
    # Maven would stop at the first module with a tolerated failure.
    options = [*[_WITHOUT_STYLE_PLUGINS] * tampered, *["-Dmaven.test.failure.ignore=true"] * bool(settings.test_report)]
    variables = {"MAVEN_OPTS": " ".join([os.environ.get("MAVEN_OPTS", ""), *options])} if options else None
    modules = {module_of(path, session.modules) for path in paths} if command.takes("{modules}") else ()
    lists = {"{modules}": shell.folders_for(modules, check.folder), "{tests}": sorted(set(map(test_name, only)))}
    for old in shell.matching(settings.test_report, "--test-report"):
        old.unlink()
    finished = await shell.run_on(paths, command, check.folder, lists, limit, variables)
    result = CheckResult("", finished.output, finished.seconds, finished.code, text)
    if settings.test_report and finished.code is not None:
        try:
            reports = shell.matching(settings.test_report, "--test-report")
            result = replace(result, results=await asyncio.to_thread(read_results, reports))
        except UserError as error:
            return replace(result, failure=f"The check `{text}` {finished.ending}, and {error}")
    return _judged(session, result, finished, _is_partial(text), only)


def _is_partial(text: str) -> bool:
    """Which tests it runs depends on the files that were edited."""
    command = parse_command(Check.parse(text).command)
    return command.takes("{files}") or command.takes("{modules}")


def held_to_baseline(session: Session, result: CheckResult) -> CheckResult:
    """A check that was cut short is not green, whatever it exits with."""
    baseline, partial = session.run.baseline, _is_partial(result.check)
    base = (baseline.tallies or {}).get(result.check) if baseline else None
    if result.failure or not base or (result.check in session.suites and result.results):
        return result  # A test report names each test that is missing.
    if short := shortfall(Tally.of(result.output), base, same_tests=not partial):
        return replace(result, failure=f"The check `{result.check}` exited with 0, but {short}")
    return result


def excuse_silence(session: Session, control: CheckResult) -> None:
    """Call when a check fails with no edit. One for certain files may find no tests for them, and say nothing."""
    baseline = session.run.baseline
    if control.failure and control.code == 0 and baseline and baseline.tallies and _is_partial(control.check):
        baseline.tallies.pop(control.check, None)


def _judged(
    session: Session, result: CheckResult, finished: Finished, partial: bool, only: Collection[str]
) -> CheckResult:
    suite = session.suites.get(result.check)
    if not suite or finished.code is None:
        return (
            replace(result, failure=f"The check `{result.check}` {finished.ending}") if finished.code != 0 else result
        )
    broken = [test for test in suite.broken_in(result.results, partial) if test in only or not only]
    if broken and result.results:
        complaint = complaint_about(broken, result.results)
    elif broken or not suite.explains(finished.code, result.results):
        complaint = finished.ending + " and wrote no test report" * (not result.results)
    else:
        return result
    return replace(
        result, failure=f"The check `{result.check}` {complaint}", broken=tuple(broken if result.results else ())
    )


def tolerate(session: Session, failed: CheckResult) -> None:
    """Call when a failure did not repeat, or came with no edit. The tests that failed in it count no more."""
    session.run.flaky_runs += 1
    if suite := session.suites.get(failed.check):
        suite.flaky = sorted({*suite.flaky, *(test for test in failed.broken if failed.results.get(test) == "failed")})
        session.store.save_suites([suite])
