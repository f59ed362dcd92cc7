"""Lends the worktree to the comparers."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import asynccontextmanager

from ...core.editing.matching import located
from ...core.model.check import Check
from ...core.model.fix import short_id
from ...core.text.span import Span
from ...tools.comparers.author import Author
from ...tools.comparers.lab import Lab
from ...tools.files.private import make_folder
from ...tools.runners.run import Finished
from ..state.entries import files_in_scope
from ..state.sources import Sources
from ..state.workspace import Workspace
from .checks import run_tampered, time_limit

_RECORDING_SLOWS_BY = 3


@asynccontextmanager
async def lab_for(sources: Sources, workspace: Workspace, author: Author) -> AsyncGenerator[Lab]:
    worktree, baseline = workspace.worktree, workspace.run.baseline
    assert baseline

    def flagged() -> dict[str, set[int]]:
        copies = [copy for entry in sources.queue.entries.values() for copy in entry.finding.elsewhere]
        return {path: lines for path in files_in_scope(sources) if (lines := _flagged_lines(sources, path, copies))}

    def is_out_of_reach(path: str) -> bool:
        """Probes fired elsewhere and not there, as in the scripts of a Java project, so nothing would be recorded."""
        known = sources.reach.get(path)
        return bool(known and known.level == "unreached") and any(each.loaded for each in sources.reach.values())

    async def run_checks(files: Mapping[str, bytes], variables: Mapping[str, str]) -> Finished:
        if files and all(map(is_out_of_reach, files)):
            return Finished(0, "", 0)
        worktree.show(files)
        limit = time_limit(workspace, _RECORDING_SLOWS_BY * baseline.seconds)
        result = await run_tampered(workspace, files or files_in_scope(sources), limit, True, variables)
        await workspace.tidy()
        worktree.show({})
        return Finished(result.code, result.output, result.seconds)

    make_folder(folder := worktree.path.parent / f"lab-{short_id(baseline.checks_key)}")
    worktree.show({})
    checks = [Check.parse(text) for text in workspace.settings.check]
    with workspace.shell.sandbox.writing_to(folder):
        yield Lab(worktree, workspace.shell, folder, sources.revision.paths, checks, flagged, run_checks, author)
    await workspace.tidy()


def _flagged_lines(sources: Sources, path: str, copies: Sequence[tuple[str, Span]]) -> set[int]:
    """As the branch now has them. `copies` are the other places of all duplicated blocks."""
    entries = [entry for entry in sources.queue.by_path.get(path, ()) if not entry.finding.unplaced]
    document = sources.ledger.on_branch(path)
    findings = [located(entry.finding, document) for entry in entries]
    spans = [span for each in findings for span in (each.span, *each.related) if span]
    spans += [document.locate(span) for other, span in copies if other == path]
    return {line for span in spans for line in range(span.line, span.end_line + 1)}
