"""Takes findings in, and decides which of them the run works on."""

import asyncio
import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.editing.generated_files import foreign_reason
from ...core.editing.matching import line_of, match, pinned
from ...core.errors import UserError
from ...core.model.entry import Entry, PinnedFix
from ...core.model.finding import Finding
from ...core.model.fix import short_id
from ...core.text.document import Document
from ...tools.git.attributes import unfit_files
from ...tools.reports.analyzer import Scan, in_git_form
from ...tools.reports.locating import Placer
from ...tools.reports.reading import read_reports
from ...tools.reports.stale_fixes import vouch
from ..proof.sandbox import scan_untouched
from ..sonar.fetch import fetch_debt, kinds_to_fetch
from ..sonar.paths import source_target
from ..state.session import Session
from .dismissals import recall_dismissals
from .retry_policy import recall_failures
from .scope import apply_scope

_QUOTED = re.compile(r"""(?<!\w)(["'`]).+?\1""")
"""A message about a secret may quote it."""


def by_file(findings: Iterable[Finding]) -> defaultdict[str, list[Finding]]:
    files: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        files[finding.path].append(finding)
    return files


async def read_findings(session: Session) -> list[Finding]:
    """From files or from Sonar. Needs no worktree, so that a bad file or token is refused before anything is built."""
    findings = _read_exports(session)
    if kinds := kinds_to_fetch(session):
        session.say(f"Fetching {source_target(session)}")
        debt = await asyncio.to_thread(fetch_debt, session, kinds, findings)
        findings = debt.exported
        for text in debt.notes:
            session.note(text)
        with session.store.database.transaction():
            session.queue.record(entries=_entries(session, debt.findings, scanned=False))
            session.run.sonar = debt.state
            session.store.save_run()
    return findings


def _read_exports(session: Session) -> list[Finding]:
    if session.run.scanned_base or not session.settings.export:
        return []
    report = read_reports([Path(path) for path in session.settings.export])
    for text in report.notes:
        session.note(text)
    offered = [bool(each.fix) for each in report.findings]
    placer = Placer(session.revision, session.roots, session.run.folder)
    findings = placer.place(report.findings, vouch=partial(vouch, session.checkout.git, session.revision))
    dropped = sum(had and not (each.own_fix or each.unplaced) for had, each in zip(offered, findings, strict=True))
    if dropped and not session.analyzers:
        session.note(
            f"Nothing shows that {dropped:,} of the report's fixes were made for the code as it is now, so their "
            "findings are treated as having none. Add --analyzer for fresh fixes."
        )
    return findings


async def take_in(session: Session, exported: list[Finding]) -> None:
    """Does its work once for each base. The worktree must be at the base if there is an analyzer."""
    run, queue = session.run, session.queue
    if run.scanned_base != run.base:
        scan = await _scan_base(session) if session.analyzers else None
        with session.store.database.transaction():
            queue.record(entries=_entries(session, exported, scanned=False))
            if scan and not run.scanned_base and not session.imports_findings:
                queue.record(entries=_entries(session, scan.findings, scanned=True))
            elif scan:
                queue.record(entries=_watch(session, scan.findings))
            if not run.scanned_base:
                recall_dismissals(session)
                recall_failures(session)
            run.scanned_base = run.base
            session.store.save_run()
    apply_scope(session)


async def _scan_base(session: Session) -> Scan:
    session.say("Running the analyzer")
    scan = await scan_untouched(session)
    if changed := [path for path in session.worktree.tidy() if not path.endswith(tuple(scan.reports))]:
        raise UserError(f"The analyzer changed {changed[0]}. It must only report: give a fixing command as --fixer.")
    session.run.reports = scan.reports
    for text in scan.notes:
        session.note(text)
    if unparsed := sorted({finding.path for finding in scan.unparsed}):
        session.note(f"The analyzer could not parse {len(unparsed)} of the files, such as {unparsed[0]}.")
    return scan


def own_fix_of(session: Session, finding: Finding, document: Document, scanned: bool = True) -> PinnedFix | None:
    """`scanned` findings come from the worktree's files, whose line endings may not be git's."""
    if finding.own_fix and scanned:
        on_disk = (session.worktree.read(finding.path) or b"").removeprefix(document.bom)
        finding = in_git_form(finding, on_disk, document.body)
    fix = finding.own_fix
    return PinnedFix(tuple(map(document.pin_edit, fix.edits)), fix.safe) if fix and fix.edits else None


def _entries(session: Session, findings: list[Finding], scanned: bool) -> list[Entry]:
    seen: Counter[object] = Counter()
    entries: list[Entry] = []
    unfit = _unfit(session, {finding.path for finding in findings if not finding.unplaced})
    for finding in sorted(findings, key=lambda finding: (finding.path, line_of(finding))):
        identity = (session.run.base, scanned, finding.path, finding.rule, finding.span, finding.message, finding.key)
        seen[identity] += 1
        finding = _as_skills_see_it(session, finding)
        entry = Entry(short_id(identity, seen[identity]), replace(finding, own_fix=None), line_of(finding))
        entry.watched, entry.unfit = scanned, unfit.get(finding.path, "")
        if not finding.unplaced and (finding.own_fix or len(session.run.bases) > 1):
            document = session.ledger.base(finding.path)
            entry.finding, entry.own_fix = pinned(finding, document), own_fix_of(session, finding, document, scanned)
        entries.append(entry)
    return entries


def _unfit(session: Session, paths: set[str]) -> dict[str, str]:
    stated = unfit_files(session.checkout.git, paths) if paths else {}
    unstated = [path for path in paths - stated.keys() if path in session.revision.paths]
    bodies = (content.removeprefix(BOM_UTF8) for content in session.revision.read_many(unstated))
    return stated | {
        path: foreign_reason(path, body, session.run.folder) for path, body in zip(unstated, bodies, strict=True)
    }


def _as_skills_see_it(session: Session, finding: Finding) -> Finding:
    rule = session.rule(finding)
    if finding.kind == "smells" and rule.security:
        finding = replace(finding, kind="security")
    if finding.secret or rule.secret:
        finding = replace(finding, secret=True, own_fix=None, message=_QUOTED.sub("…", finding.message))
    return finding


def _watch(session: Session, scanned: list[Finding]) -> list[Entry]:
    """Finds out which known findings the analyzer reports too. The rest of its findings are only background."""
    queue, changed, background = session.queue, list[Entry](), list[Finding]()
    fresh = by_file(finding for finding in scanned if not finding.unplaced)
    for path in {*fresh, *queue.by_path}:
        known = [
            entry
            for entry in queue.by_path.get(path, ())
            if not entry.finding.unplaced and not session.has_landed(entry)
        ]
        document = session.ledger.base(path)
        matching = match([entry.finding for entry in known], fresh[path], document)
        background += [fresh[path][index] for index in matching.new]
        for index, entry in enumerate(known):
            if index in matching.pairs:
                entry.own_fix = own_fix_of(session, fresh[path][matching.pairs[index]], document) or entry.own_fix
            elif entry.watched:
                entry.finding = replace(entry.finding, unplaced="the branch has moved, and it is no longer reported")
            entry.watched = index in matching.pairs
        changed += known
    return changed + background_entries(session, background, scanned=True)


def background_entries(session: Session, findings: list[Finding], scanned: bool) -> list[Entry]:
    """They are kept so as not to look new, and are neither counted nor worked on."""
    return [replace(entry, counted=False, aside="skipped") for entry in _entries(session, findings, scanned)]
