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
from ..state.session import Session
from .checks import CheckResult, covered, is_expected_red, run_checks

_PROBE_RUNS = 2
_BROKEN_RUNS = 3


async def learn_reach(session: Session, files: Sequence[str], usual: Collection[str], limit: float) -> list[FileReach]:
    if not any(covered(session, text, files) for text in session.settings.check):
        return [_reach_of(session.ledger.base(path), path, False, None) for path in files]
    session.say("Baseline: breaking the flagged files, to see the checks fail")
    first = await _broken_run(session, files, limit)
    if not first.failure:
        raise Blocked(
            f"The checks are blind: they pass with {files[0]} and every other flagged file broken. Name a check that "
            "runs this code. If an editable install points at your checkout, give --setup a command that builds the "
            "worktree's own environment."
        )
    if not is_expected_red(session, first):
        log = session.keep_output("baseline", first.output)
        raise Blocked(f"With the flagged files broken, the checks print no marker for RED. Their output is in {log}")
    session.say("Baseline: learning which statements the checks execute")
    unexecuted, loaded = await _probe(session, files, usual, limit)
    read = loaded | _named(files, first, usual)
    for _ in range(_BROKEN_RUNS - 1):
        rest = [path for path in files if path not in read]
        if not rest or len(rest) == len(files) or not (result := await _broken_run(session, rest, limit)).failure:
            break
        if not (named := _named(rest, result, usual)):
            break
        read |= named
    if unreached := [path for path in files if path not in read]:
        session.note(
            f"The checks are not known to reach {len(unreached)} of the {len(files)} flagged files, "
            f"such as {unreached[0]}."
        )
    return [
        replace(_reach_of(session.ledger.base(path), path, path in read, unexecuted.get(path)), loaded=path in loaded)
        for path in files
    ]


def _reach_of(document: Document, path: str, read: bool, unexecuted: Collection[int] | None) -> FileReach:
    level = "unreached" if not read else "file" if unexecuted is None else "statements"
    lines = all_code(path, document.body) if unexecuted is None or not read else unexecuted
    return FileReach(path, level, tuple(document.ids[line - 1] for line in sorted(lines)))


def _named(files: Sequence[str], failed: CheckResult, usual: Collection[str]) -> set[str]:
    return set(files) if len(files) == 1 else named_files(files, failed.output, usual, by_tests=False)


async def _broken_run(session: Session, files: Sequence[str], limit: float) -> CheckResult:
    return await _run_with(session, files, lambda path, document: broken(path, document.body), limit)


async def _run_with(
    session: Session, files: Collection[str], body_of: Callable[[str, Document], bytes], limit: float
) -> CheckResult:
    documents = ((path, session.ledger.base(path)) for path in files)
    session.worktree.show({path: document.bom + body_of(path, document) for path, document in documents})
    result = await run_checks(session, files, limit, every=True, tampered=True)
    session.worktree.tidy()
    session.worktree.show({})
    return result


async def _probe(
    session: Session, files: Sequence[str], usual: Collection[str], limit: float
) -> tuple[dict[str, frozenset[int]], set[str]]:
    """The unexecuted lines of each file that could be probed, and the files in which any probe fired."""
    with (
        tempfile.TemporaryDirectory(dir=session.worktree.path.parent, ignore_cleanup_errors=True) as folder,
        session.shell.sandbox.writing_to(Path(folder)),
    ):
        logs = {path: Path(folder, str(index)) for index, path in enumerate(files)}
        probed: dict[str, Probed] = {
            path: result
            for path in files
            if (result := instrument(path, session.ledger.base(path).body, str(logs[path])))
        }
        for _ in range(_PROBE_RUNS if probed else 0):
            run = await _run_with(session, probed, lambda path, _: probed[path].body, limit)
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
