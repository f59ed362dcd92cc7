"""Holds a fresh scan against the findings that were known, and lays each difference at a fix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.editing.matching import line_of, located, match, symbol_of
from ...core.editing.splitting import words
from ...core.languages import parse
from ...core.model.entry import Entry
from ...core.model.finding import Finding, bare_rule, by_file
from ...core.model.fix import Fix, by_path
from ...core.text.document import Document
from ...tools.reports.analyzer import Scan
from ..state.entries import own_fix_of
from ..state.queue import FindingQueue
from ..state.sources import Sources


@dataclass
class Complaint:
    finding: Finding
    """As just reported."""
    text: str
    fixes: list[Fix]
    """Those that may have caused it. The last is the likeliest."""
    curable: bool = False
    """The analyzer's own fix for it may be tried."""


@dataclass
class Judgement:
    complaints: list[Complaint] = field(default_factory=list[Complaint])
    cleared: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """By fix, the findings that went though it did not aim at them."""
    missed: set[str] = field(default_factory=set[str])
    """Findings that an analyzer's fix lay on, but was not for."""
    refreshed: list[Entry] = field(default_factory=list[Entry])
    vanished: list[Entry] = field(default_factory=list[Entry])
    """Gone from files that the batch did not edit."""


def judge(sources: Sources, queue: FindingQueue, batch: Sequence[Fix], scan: Scan) -> Judgement:
    judgement = Judgement()
    fresh = by_file(finding for finding in scan.findings if not finding.unplaced)
    unparsed = by_file(scan.unparsed)
    edited = by_path(batch)
    for path, fixes in edited.items():
        if path in unparsed and _expected(queue, path):
            text = f"The analyzer can no longer parse {path}: {unparsed[path][0].message}"
            judgement.complaints.append(Complaint(unparsed[path][0], text, fixes))
        else:
            _judge_edited(sources, queue, path, fixes, fresh[path], judgement)
    for path in {*fresh, *queue.by_path} - edited.keys() if scan.whole else ():
        _judge_untouched(queue, path, batch, fresh[path], judgement)
    return judgement


def _expected(queue: FindingQueue, path: str) -> list[Entry]:
    """What the analyzer reports on the branch as it stands."""
    fixes = queue.ledger.having("proven", path) + queue.ledger.having("landed", path)
    gone = {each for fix in fixes for each in (*fix.findings, *fix.cleared)}
    entries = queue.by_path.get(path, ())
    return [entry for entry in entries if entry.watched and not entry.finding.unplaced and entry.id not in gone]


def described(finding: Finding) -> str:
    return f"{finding.rule} at line {line_of(finding)}: {finding.message}"


def _judge_edited(
    sources: Sources, queue: FindingQueue, path: str, fixes: list[Fix], fresh: list[Finding], judgement: Judgement
) -> None:
    document = queue.ledger.on_branch(path, fixes)
    claims = {each: fix for fix in fixes for each in fix.findings}
    known = sorted(_expected(queue, path), key=lambda entry: entry.id in claims)
    matching = match([entry.finding for entry in known], fresh, document)
    still = {known[index].id: fresh[other] for index, other in matching.pairs.items()}
    unaimed = [entry for entry in known if entry.id not in claims and entry.id not in still]
    for entry in known:
        fix, finding = claims.get(entry.id), still.get(entry.id)
        if fix and finding:
            own = fix.origin.startswith("analyzer")
            if own and not finding.own_fix and not all(each in still for each in fix.findings):
                judgement.missed.add(entry.id)
            else:
                text = f"The finding is still there: {described(finding)}"
                judgement.complaints.append(Complaint(finding, text, [fix], curable=own))
        elif finding and finding.own_fix and not fixes[0].held:
            entry.own_fix = own_fix_of(sources, finding, document)
            judgement.refreshed.append(entry)
    for finding in (fresh[index] for index in matching.new):
        text = f"A new finding appeared: {described(finding)}"
        judgement.complaints.append(Complaint(finding, text, causes(finding, document, fixes), curable=True))
    for entry in unaimed:
        cause = causes(located(entry.finding, document), document, fixes)[-1]
        judgement.cleared.setdefault(cause.id, []).append(entry.id)
    if not fresh and _unexplained(unaimed, document, fixes):
        text = f"The analyzer stopped reporting on all of {path}, as it does for a file that it skips."
        judgement.complaints.append(Complaint(unaimed[0].finding, text, fixes))


def _unexplained(gone: Sequence[Entry], document: Document, fixes: Sequence[Fix]) -> bool:
    """Whether findings went that no edit was near, shares a name with, or was about."""
    rules = {bare_rule(rule) for fix in fixes for rule in fix.rules}
    return any(
        line_of(entry.finding) in document.numbers
        and bare_rule(entry.finding.rule) not in rules
        and not linked(located(entry.finding, document), document, fixes)
        for entry in gone
    )


def causes(finding: Finding, document: Document, fixes: list[Fix]) -> list[Fix]:
    return linked(finding, document, fixes) or fixes


def linked(finding: Finding, document: Document, fixes: Sequence[Fix], by_symbol: bool = True) -> list[Fix]:
    """The fixes that wrote a finding's lines; else that changed a name on them; else that changed its symbol."""
    span, path = finding.span, finding.path
    if not span:
        return []
    for ids in (document.ids[span.line - 1 : span.line], document.ids[span.line - 1 : span.end_line]):
        if writers := [fix for fix in fixes if not fix.added_ids(path).isdisjoint(ids)]:
            return writers
    flagged = b"".join(document.lines[span.line - 1 : span.line])
    names = words([flagged[span.column : span.end_column if span.line == span.end_line else None]])
    symbol = symbol_of(finding, document) if by_symbol else ""
    return [fix for fix in fixes if names & changed_names(fix)] or [
        fix for fix in fixes if symbol and symbol in _symbols(fix, finding, document)
    ]


def changed_names(fix: Fix) -> set[bytes]:
    lines = [line.encode() + b"\n" for line in fix.diff.split("\n") if not line.startswith(("--- a/", "+++ b/"))]
    return words(line for line in lines if line[:1] == b"-") ^ words(line for line in lines if line[:1] == b"+")


def _symbols(fix: Fix, finding: Finding, document: Document) -> set[str]:
    source = parse(finding.path, document.body)
    lines = (document.number((*hunk.removed, *hunk.added_ids)[0]) for hunk in fix.hunks(finding.path))
    return {source.symbol_at(line) for line in lines} if source else set()


def _judge_untouched(
    queue: FindingQueue, path: str, batch: Sequence[Fix], fresh: list[Finding], judgement: Judgement
) -> None:
    known = _expected(queue, path)
    if Counter(bare_rule(entry.finding.rule) for entry in known) == Counter(bare_rule(each.rule) for each in fresh):
        return
    matching = match([entry.finding for entry in known], fresh, queue.ledger.on_branch(path))
    judgement.vanished += [entry for index, entry in enumerate(known) if index not in matching.pairs and entry.open]
    for finding in (fresh[index] for index in matching.new):
        text = f"A new finding appeared in {path}: {described(finding)}"
        judgement.complaints.append(Complaint(finding, text, list(batch)))
