"""A person's dismissals, remembered from run to run."""

from collections import defaultdict
from collections.abc import Sequence

from ...core.editing.matching import located, symbol_of
from ...core.model.entry import Entry
from ...core.model.finding import bare_rule
from ...core.model.fix import short_id
from ...core.model.records import Dismissal
from ...tools.store.store import dismissals
from ..state.session import Session


def _describe(session: Session, entry: Entry, reason: str) -> Dismissal:
    finding, symbol, text = entry.finding, "", entry.finding.message.encode()
    if finding.span and not finding.unplaced:
        document = session.ledger.base(finding.path)
        finding = located(finding, document)
        assert finding.span
        symbol, text = symbol_of(finding, document), b"".join(document.lines[finding.span.line - 1 : finding.span.line])
    return Dismissal(finding.path, bare_rule(finding.rule), finding.key, symbol, short_id(text.split()), reason)


def fingerprint(session: Session, entry: Entry) -> str:
    """The same in another run or clone, for as long as the finding's line of code stays."""
    named = _describe(session, entry, "")
    return short_id(named.path, named.rule, named.symbol, named.line_digest)


def remember_dismissals(session: Session, entries: Sequence[Entry], reason: str) -> None:
    for entry in entries:
        session.store.add_dismissal(_describe(session, entry, reason))


def recall_dismissals(session: Session) -> None:
    """Each dismissal covers one finding: the one with its Sonar key, or else with its rule, symbol and line of code."""
    waiting: defaultdict[tuple[str, str], list[Dismissal]] = defaultdict(list)
    for dismissal in dismissals(session.store.database):
        waiting[dismissal.path, dismissal.rule].append(dismissal)
    recalled: list[Entry] = []
    for entry in session.queue.entries.values():
        if entry.counted and (candidates := waiting.get((entry.finding.path, bare_rule(entry.finding.rule)))):
            own = _describe(session, entry, "")
            if found := next((other for other in candidates if _same(own, other)), None):
                candidates.remove(found)
                entry.verdict, entry.reason = "dismissed", found.reason
                recalled.append(entry)
    session.queue.record(entries=recalled)


def _same(one: Dismissal, other: Dismissal) -> bool:
    if one.key and other.key:
        return one.key == other.key
    return (one.symbol, one.line_digest) == (other.symbol, other.line_digest)
