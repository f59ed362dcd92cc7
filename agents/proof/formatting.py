"""Lets a formatter's changes join the fixes that caused them. The rest of a file stays as it is."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace

from ...core.editing.formatting import blocks_of, distance, is_near
from ...core.errors import Blocked, Refusal
from ...core.model.check import Check
from ...core.model.fix import Fix
from ...core.text.document import Conflict, Document, Hunk
from ...tools.runners.commands import parse_command
from ..recovery.staging import Offer, vet
from ..state.session import Session
from .amending import amend
from .checks import covered
from .sandbox import WHOLE, fixed_by_network


async def run_formatters(session: Session, shown: Mapping[str, Document]) -> tuple[dict[str, bytes], str]:
    """The bodies that they changed, and how one failed. The worktree is put back as it was."""
    failure = ""
    for text in session.settings.format:
        check = Check.parse(text)
        if own := covered(session, text, shown):
            finished = await session.shell.run_on(own, parse_command(check.command), check.folder)
            if finished.code != 0 and not rewritten(session, shown):
                failure = f"The formatter `{text}` {finished.ending}: {finished.last_line}"
    bodies = rewritten(session, shown)
    await session.tidy()
    return bodies, failure


def rewritten(session: Session, shown: Mapping[str, Document]) -> dict[str, bytes]:
    """The bodies that now differ in the worktree, in git's line endings."""
    bodies = {path: document.body_from(session.worktree.read(path) or b"") for path, document in shown.items()}
    return {path: body for path, body in bodies.items() if body != shown[path].body}


async def unformatted_files(session: Session, files: Collection[str]) -> list[str]:
    """Those that the formatters change with no edit at all."""
    if not session.settings.format:
        return []
    session.say("Baseline: running the formatters")
    untouched = {path: session.ledger.base(path) for path in files}

    async def attempt() -> tuple[Set[str], str]:
        bodies, failure = await run_formatters(session, untouched)
        return WHOLE if failure and not bodies else set[str](), failure

    bodies, failure = await run_formatters(session, untouched)
    if failure and not bodies and await fixed_by_network(session, "the formatter", WHOLE, attempt):
        bodies, failure = await run_formatters(session, untouched)
    if failure and not bodies:
        raise Blocked(f"{failure}. That is on the untouched code, so fix --format.")
    return sorted(bodies)


def absorb(session: Session, fixes: list[Fix], path: str, body: bytes, was_formatted: bool) -> bool:
    """Amends `fixes` in place, and says whether it did. In a file that `was_formatted`, all changes are theirs."""
    document = session.ledger.on_branch(path, fixes)
    edited = {fix.findings[0]: _lines_of(document, fix, path) for fix in fixes if path in fix.paths}
    shares: dict[str, list[Hunk]] = {}
    for block in blocks_of(document, body) if edited else ():
        owner = min(edited, key=lambda each: distance(document, block, edited[each]))
        if was_formatted or is_near(document, block, edited[owner]):
            shares.setdefault(owner, []).extend(block)
    return sum(_join(session, fixes, path, owner, hunks) for owner, hunks in shares.items()) > 0


def _lines_of(document: Document, fix: Fix, path: str) -> set[int]:
    return {document.number(line) for hunk in fix.hunks(path) for line in (*hunk.removed, *hunk.added_ids)}


def _join(session: Session, fixes: list[Fix], path: str, finding: str, hunks: Sequence[Hunk]) -> bool:
    if not (fix := next((each for each in fixes if finding in each.findings), None)):
        return False
    findings = [each.finding for each in session.queue.held_by(fix) if each.finding.path == path]
    try:
        document = session.ledger.on_branch(path, fixes)
        addition, _ = vet(session, Offer(fix.job, path, "analyzer"), document, tuple(hunks), findings)
    except (Refusal, Conflict):
        return False
    amend(session, fixes, fix, replace(addition, risks=(), held=False, reach=fix.reach)).formatted = True
    return True
