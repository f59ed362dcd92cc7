"""Tells a red baseline from one that the sandbox causes, and says which edits may not run without a sandbox."""

from collections.abc import Awaitable, Callable, Mapping, Set

from ...core.errors import Blocked
from ...core.guards.effects import new_effect
from ...tools.reports.analyzer import AnalyzerFailed, Scan
from ..state.workspace import Workspace

Attempt = Callable[[], Awaitable[tuple[Set[str], str]]]
"""Runs a command on the untouched code. Gives the tests that failed, or else `WHOLE` if it did, and its output."""
WHOLE = frozenset({""})
NO_SANDBOX = "no-sandbox"
"""The code of a risk."""
_NOT_RUN = "there is no sandbox, so it is not run until a person approves it"


async def fixed_by_network(workspace: Workspace, what: str, failing: Set[str], attempt: Attempt) -> bool:
    """Call when untouched code fails in the sandbox. A run outside fills the build caches, which may be all it lacks.

    Says whether less fails inside now. Raises Blocked for what fails only there, every time.
    """
    sandbox = workspace.shell.sandbox
    if not failing or not sandbox.runner.confines:
        return False

    async def once() -> tuple[Set[str], str]:
        workspace.worktree.tidy()
        return await attempt()

    async def loosened() -> Set[str]:
        with sandbox.loosened():
            return (await once())[0]

    workspace.reporter.say(f"Baseline: trying {what} with the network")
    outside = await loosened()
    if outside == WHOLE or failing <= outside:
        return False
    inside, output = await once()
    # A flaky test must not be blamed on the sandbox.
    if (
        not (only := inside - outside)
        or not (only := only & (await once())[0])
        or not (only := only - await loosened())
    ):
        return True
    log, test = workspace.reporter.keep_output("sandbox", output), min(only)
    whose = " Those are flags of `fleet worker`." * sandbox.grants.foreign
    raise Blocked(
        f"On the untouched code, {what} fails only inside the sandbox{f', in {test}' * bool(test)}. Allow what it "
        "needs: `--allow-network` for downloads or a server of yours, `--allow-read PATH` or `--allow-write PATH`. "
        f"`--no-sandbox` turns the sandbox off.{whose} Its output is in {log}"
    )


async def scan_untouched(workspace: Workspace) -> Scan:
    async def attempt() -> tuple[Set[str], str]:
        try:
            await workspace.analyzers.scan(workspace.revision)
        except AnalyzerFailed as error:
            return WHOLE, f"{error}\n{error.output}"
        return set[str](), ""

    try:
        return await workspace.analyzers.scan(workspace.revision)
    except AnalyzerFailed:
        if not await fixed_by_network(workspace, "the analyzer", WHOLE, attempt):
            raise
    return await workspace.analyzers.scan(workspace.revision)


def reason_to_wait(workspace: Workspace, files: Mapping[str, tuple[bytes, bytes]]) -> str:
    """Of a model's files, before and after. Empty if they may run unseen."""
    sandbox = workspace.shell.sandbox
    unasked = workspace.settings.review == "none" or workspace.run.kind == "execution"
    if sandbox.runner.confines or (sandbox.grants.no_sandbox and unasked):
        return ""
    effects = (new_effect(path, *bodies) for path, bodies in files.items())
    return next((f"{effect}, and {_NOT_RUN}" for effect in effects if effect), "")
