"""Learns how far the checks get into the files to be edited, in a few runs however many files there are."""

import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ...core.errors import Blocked
from ...core.languages.probes import Probed, all_code, broken, instrument, parse_hits
from ...core.model.records import FileReach
from ...core.proof.bisection import named_files
from ...core.text.document import Document
from ..state.workspace import Workspace
from .checks import CheckResult, covered, is_expected_red, run_tampered

_PROBE_RUNS = 2
_BROKEN_RUNS = 3


async def learn_reach(
    workspace: Workspace, files: Sequence[str], usual: Collection[str], limit: float
) -> list[FileReach]:
    if not any(covered(workspace, text, files) for text in workspace.settings.check):
        return [_reach_of(workspace.ledger.base(path), path, False, None) for path in files]
    workspace.reporter.say("Baseline: breaking the flagged files, to see the checks fail")
    first = await _broken_run(workspace, files, limit)
    if not first.failure:
        raise Blocked(
            f"The checks are blind: they pass with {files[0]} and every other flagged file broken. Name a check that "
            "runs this code. If an editable install points at your checkout, give --setup a command that builds the "
            "worktree's own environment."
        )
    if not is_expected_red(workspace, first):
        log = workspace.reporter.keep_output("baseline", first.output)
        raise Blocked(f"With the flagged files broken, the checks print no marker for RED. Their output is in {log}")
    workspace.reporter.say("Baseline: learning which statements the checks execute")
    unexecuted, loaded = await _probe(workspace, files, usual, limit)
    read = loaded | _named(files, first, usual)
    for _ in range(_BROKEN_RUNS - 1):
        rest = [path for path in files if path not in read]
        if not rest or len(rest) == len(files) or not (result := await _broken_run(workspace, rest, limit)).failure:
            break
        if not (named := _named(rest, result, usual)):
            break
        read |= named
    if unreached := [path for path in files if path not in read]:
        workspace.reporter.note(
            f"The checks are not known to reach {len(unreached)} of the {len(files)} flagged files, "
            f"such as {unreached[0]}."
        )
    return [
        replace(_reach_of(workspace.ledger.base(path), path, path in read, unexecuted.get(path)), loaded=path in loaded)
        for path in files
    ]


def _reach_of(document: Document, path: str, read: bool, unexecuted: Collection[int] | None) -> FileReach:
    level = "unreached" if not read else "file" if unexecuted is None else "statements"
    lines = all_code(path, document.body) if unexecuted is None or not read else unexecuted
    return FileReach(path, level, tuple(document.ids[line - 1] for line in sorted(lines)))


def _named(files: Sequence[str], failed: CheckResult, usual: Collection[str]) -> set[str]:
    return set(files) if len(files) == 1 else named_files(files, failed.output, usual, by_tests=False)


async def _broken_run(workspace: Workspace, files: Sequence[str], limit: float) -> CheckResult:
    return await _run_with(workspace, files, lambda path, document: broken(path, document.body), limit)


async def _run_with(
    workspace: Workspace, files: Collection[str], body_of: Callable[[str, Document], bytes], limit: float
) -> CheckResult:
    documents = ((path, workspace.ledger.base(path)) for path in files)
    workspace.worktree.show({path: document.bom + body_of(path, document) for path, document in documents})
    result = await run_tampered(workspace, files, limit, every=True)
    workspace.worktree.tidy()
    workspace.worktree.show({})
    return result


async def _probe(
    workspace: Workspace, files: Sequence[str], usual: Collection[str], limit: float
) -> tuple[dict[str, frozenset[int]], set[str]]:
    """The unexecuted lines of each file that could be probed, and the files in which any probe fired."""
    with (
        tempfile.TemporaryDirectory(dir=workspace.worktree.path.parent, ignore_cleanup_errors=True) as folder,
        workspace.shell.sandbox.writing_to(Path(folder)),
    ):
        logs = {path: Path(folder, str(index)) for index, path in enumerate(files)}
        probed: dict[str, Probed] = {
            path: result
            for path in files
            if (result := instrument(path, workspace.ledger.base(path).body, str(logs[path])))
        }
        for _ in range(_PROBE_RUNS if probed else 0):
            run = await _run_with(workspace, probed, lambda path, _: probed[path].body, limit)
            hits = {path: parse_hits(logs[path].read_bytes()) for path in probed if logs[path].exists()}
            if hits or not run.failure:
                return {path: probed[path].unexecuted(hits.get(path, ())) for path in probed}, set(hits)
            # The build itself failed on probes, so try without the files that it names.
            named = named_files(probed, run.output, usual, by_tests=False)
            if not 0 < len(named) < len(probed):
                break
            for path in named:
                del probed[path]
    return {}, set()
