"""Runs the checks on an edit, and sorts what fails by what the base does."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field

from ...core.editing.matching import match, pinned
from ...core.errors import Blocked
from ...core.guards.testing import is_test_file
from ...core.model.fix import short_id
from ...core.proof.check_output import Observed, Trouble, build_error, new_lines, trouble_in
from ...core.tasks.task import Task
from ...tools.reports.analyzer import AnalyzerFailed
from ..proof.analyzer import described
from ..proof.checks import covered, run_check
from ..proof.sandbox import WHOLE, fixed_by_network, scan_untouched
from ..recovery.intake import by_file
from ..state.session import Session
from .context import TaskContext


@dataclass
class Trial:
    observed: list[Observed] = field(default_factory=list[Observed])
    troubles: list[Trouble] = field(default_factory=list[Trouble])
    news: list[str] = field(default_factory=list[str])
    """Lines of output that the base lacks."""
    altered: list[str] = field(default_factory=list[str])
    """Edited files that the checks rewrote."""

    @property
    def failing(self) -> list[str]:
        return list(dict.fromkeys(test for each in self.observed for test in each.failing))

    def told(self) -> list[str]:
        rewritten = [f"The checks rewrite {path}, so they did not run what was proposed." for path in self.altered]
        return [f"The check `{each.check}` fails:\n{each.excerpt}" for each in self.troubles] + rewritten


async def _observe(session: Session, check: str, paths: Collection[str]) -> tuple[Observed, str]:
    session.run.check_runs += 1
    session.activity["integrator"] = check
    try:
        present = [path for path in paths if (session.worktree.path / path).exists()]
        result = await run_check(session, check, covered(session, check, present))
    finally:
        del session.activity["integrator"]
    output = result.output + f"\n{result.failure}" * (result.code is None)
    # A check that exits with 0 has still failed if its report cannot be read.
    code = result.code if result.code != 0 else int(bool(result.failure))
    return Observed.of(check, code, output, result.results), output


async def _observe_untouched(session: Session, check: str, paths: Collection[str]) -> tuple[Observed, str]:
    def failing(seen: Observed) -> Set[str]:
        return set(seen.failing) or (WHOLE if seen.failed else set[str]())

    async def attempt() -> tuple[Set[str], str]:
        seen, output = await _observe(session, check, paths)
        return failing(seen), output

    seen, output = await _observe(session, check, paths)
    if seen.code is not None and await fixed_by_network(session, f"the check `{check}`", failing(seen), attempt):
        return await _observe(session, check, paths)
    return seen, output


async def observe_base(session: Session, paths: Collection[str]) -> list[Observed]:
    """The worktree must hold it. Raises Blocked if the checks could show nothing."""
    settings, runs = session.settings, list[tuple[Observed, str]]()
    session.say("Baseline: running the checks on the untouched code")
    for check in dict.fromkeys((*settings.check, *settings.final_check)):
        if covered(session, check, paths):
            runs.append(await _observe_untouched(session, check, paths))
    session.worktree.allow_untracked()
    await session.tidy()
    if not (main := [(seen, output) for seen, output in runs if seen.check in settings.check]):
        raise Blocked(f"No check covers {', '.join(paths)}. Give a --check that does.")
    broken = [
        (s, out) for s, out in main if s.code is None or (s.code and not s.failing and build_error(out.split("\n")))
    ]
    if len(broken) == len(main):
        log = session.keep_output("baseline", broken[0][1])
        raise Blocked(
            f"The check `{broken[0][0].check}` runs no test on the untouched code. Fix it, or bring what a fresh "
            f"clone lacks with --setup, --copy or --pass-env; its output is in {log}"
        )
    session.shell.sandbox.mark(tainted=True)
    return [seen for seen, _ in runs]


async def require_baseline(context: TaskContext[Task], paths: Collection[str]) -> None:
    session, task, settings = context.session, context.task, context.session.settings
    covering = [check for check in (*settings.check, *settings.final_check) if covered(session, check, paths)]
    listed = sorted(paths) if any("{" in check for check in covering) else ()
    key = short_id(session.run.base, covering, listed, settings.setup, settings.copy_paths, settings.test_report)
    if task.baseline_key != key:
        session.worktree.move_to(session.run.base)
        task.baseline, task.baseline_key = await observe_base(session, paths), key
        context.save()


async def try_out(
    session: Session,
    baseline: Sequence[Observed],
    checks: Collection[str],
    paths: Collection[str],
    strict: Collection[str] = (),
) -> Trial:
    """On what the worktree holds. A failure that does not repeat is flaky, and counts for nothing."""
    trial = Trial()
    for base in (each for each in baseline if each.check in checks):
        seen, output = await _observe(session, base.check, paths)
        trial.altered += await session.tidy()
        if (first := trouble_in(seen, output, base, base.check in strict)) and seen.code is not None:
            seen, output = await _observe(session, base.check, paths)
            await session.tidy()
            second = trouble_in(seen, output, base, base.check in strict)
            if not second or (first.tests and second.tests and set(first.tests).isdisjoint(second.tests)):
                session.note(f"The check `{base.check}` failed in a way that did not repeat: it is flaky.")
                second = None
            first = second
        trial.troubles += [first] if first else []
        trial.observed.append(seen)
        trial.news += new_lines(output, base)
    trial.altered = [path for path in trial.altered if path in paths]
    return trial


async def new_findings(context: TaskContext[Task], files: Mapping[str, bytes]) -> list[str]:
    """What the analyzer reports with the edit, and not without. A new test may break a rule that others do."""
    session = context.session
    if not session.analyzers:
        return []
    try:
        session.worktree.show({})
        known = (await scan_untouched(session)).findings
        session.worktree.show(files)
        scan = await session.analyzers.scan(session.revision, files)
    except AnalyzerFailed as error:
        if session.settings.analyzer:
            raise Blocked(str(error)) from None
        session.note(f"New warnings were not looked for. {error}")
        return []
    finally:
        await session.tidy()
    old, fresh = (by_file(each for each in found if not each.unplaced) for found in (known, scan.findings))
    usual, news = {each.rule for each in known if is_test_file(each.path)}, list[str]()
    for path, content in files.items():
        before = context.before(path)
        matching = match([pinned(each, before) for each in old[path]], fresh[path], before.become(content))
        found = (fresh[path][index] for index in matching.new)
        news += [
            f"A new warning in {path}: {described(f)}" for f in found if not (is_test_file(path) and f.rule in usual)
        ]
    return news
