"""What a task's checks do on the untouched code. Unlike a recovery's, they need not be green there."""

from collections.abc import Collection, Set

from ...core.errors import Blocked
from ...core.model.fix import short_id
from ...core.proof.check_output import Observed, build_error
from ...core.tasks.task import Task
from ..proof.checks import covered, run_check
from ..proof.sandbox import WHOLE, fixed_by_network
from ..state.workspace import Workspace
from .context import TaskContext


async def _observe_untouched(workspace: Workspace, check: str, paths: Collection[str]) -> tuple[Observed, str]:
    async def observe() -> tuple[Observed, str]:
        workspace.run.check_runs += 1
        present = [path for path in paths if (workspace.worktree.path / path).exists()]
        result = await run_check(workspace, check, covered(workspace, check, present))
        return result.observed, result.full_output

    def failing(seen: Observed) -> Set[str]:
        return set(seen.failing) or (WHOLE if seen.failed else set[str]())

    async def attempt() -> tuple[Set[str], str]:
        seen, output = await observe()
        return failing(seen), output

    seen, output = await observe()
    if seen.code is not None and await fixed_by_network(workspace, f"the check `{check}`", failing(seen), attempt):
        return await observe()
    return seen, output


async def observe_base(workspace: Workspace, paths: Collection[str]) -> list[Observed]:
    """The worktree must hold it. Raises Blocked if the checks could show nothing."""
    settings, runs = workspace.settings, list[tuple[Observed, str]]()
    workspace.reporter.say("Baseline: running the checks on the untouched code")
    for check in dict.fromkeys((*settings.check, *settings.final_check)):
        if covered(workspace, check, paths):
            runs.append(await _observe_untouched(workspace, check, paths))
    workspace.worktree.allow_untracked()
    await workspace.tidy()
    if not (main := [(seen, output) for seen, output in runs if seen.check in settings.check]):
        raise Blocked(f"No check covers {', '.join(paths)}. Give a --check that does.")
    broken = [
        (s, out) for s, out in main if s.code is None or (s.code and not s.failing and build_error(out.split("\n")))
    ]
    if len(broken) == len(main):
        log = workspace.reporter.keep_output("baseline", broken[0][1])
        raise Blocked(
            f"The check `{broken[0][0].check}` runs no test on the untouched code. Fix it, or bring what a fresh "
            f"clone lacks with --setup, --copy or --pass-env; its output is in {log}"
        )
    workspace.shell.sandbox.mark(tainted=True)
    return [seen for seen, _ in runs]


async def require_baseline(context: TaskContext[Task], paths: Collection[str]) -> None:
    workspace, task, settings = context.session.workspace, context.task, context.session.settings
    covering = [check for check in (*settings.check, *settings.final_check) if covered(workspace, check, paths)]
    listed = sorted(paths) if any("{" in check for check in covering) else ()
    key = short_id(workspace.run.base, covering, listed, settings.setup, settings.copy_paths, settings.test_report)
    if task.baseline_key != key:
        workspace.worktree.move_to(workspace.run.base)
        task.baseline, task.baseline_key = await observe_base(workspace, paths), key
        context.save()
