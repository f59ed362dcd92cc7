"""Holds fixes against an analysis. Sonar's own FIXED is not enough: it says so of any issue that it stops seeing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...core.editing.matching import located, match
from ...core.model.entry import Entry
from ...core.model.finding import Finding, by_file
from ...core.model.fix import Fix, by_path
from ...core.text.document import Document
from ..proof.rescan import causes, described, linked
from ..state.queue import FindingQueue
from .snapshot import Snapshot

_UNREAD = {
    "left_out": "the scan left {} out",
    "unparsed": "Sonar could not parse {}",
    "unverifiable": "the token may not see whether Sonar parsed {}",
}


@dataclass
class Verdicts:
    """By fix. One with neither an objection nor a doubt is confirmed."""

    objections: dict[str, str] = field(default_factory=dict[str, str])
    doubts: dict[str, str] = field(default_factory=dict[str, str])
    cleared: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    survivors: set[str] = field(default_factory=set[str])
    """Findings."""
    strays: list[Finding] = field(default_factory=list[Finding])
    """New, and not to be laid at any fix."""


@dataclass
class Judge:
    queue: FindingQueue
    snapshot: Snapshot
    documents: Mapping[str, Document]
    """The edited files, as they were analysed."""
    key_of: Callable[[Entry], str]
    """Empty for a finding that was not there before the fixes."""
    own_scan: bool
    """Nothing but the fixes has changed since the analysis that this one is compared with."""
    verdicts: Verdicts = field(default_factory=Verdicts)

    def judge(self, fixes: Sequence[Fix]) -> Verdicts:
        fresh, doubts = by_file(self.snapshot.findings), self.verdicts.doubts
        for path, in_file in by_path(fixes).items():
            if state := self.snapshot.unread.get(path):
                self._unread(path, in_file, state)
            else:
                self._compare(path, in_file, fresh[path])
        for fix in fixes:
            entries = self.queue.held_by(fix)
            if entries and entries[0].finding.measure is not None:
                self._weigh(fix, entries)
            elif not all(map(self.key_of, entries)):
                doubts.setdefault(fix.id, "the scan did not report its finding before the fix either")
            elif resolution := next(
                filter(None, (self.snapshot.doubtful.get(self.key_of(each)) for each in entries)), None
            ):
                doubts.setdefault(fix.id, f"Sonar's finding went as {resolution.replace('_', ' ')}, not as fixed")
            elif not self.snapshot.complete:
                doubts.setdefault(fix.id, "Sonar did not list every finding")
        if self.own_scan:
            self._find_strays(fixes, {path: found for path, found in fresh.items() if path not in self.documents})
        return self.verdicts

    def _known(self, path: str) -> list[Entry]:
        entries = self.queue.by_path.get(path, ())
        return [entry for entry in entries if self.key_of(entry) and not entry.finding.unplaced]

    def _unread(self, path: str, fixes: list[Fix], state: str) -> None:
        why = _UNREAD[state].format(path)
        for fix in fixes:
            if self.own_scan and state == "unparsed" and self._known(path) and not fix.scanned:
                text = f"Sonar can no longer parse {path}, which would hide all its findings. Use plainer syntax."
                self.verdicts.objections[fix.id] = text
            # The measure of the code that new tests are for shows their effect, wherever they lie.
            elif not fix.strict:
                self.verdicts.doubts[fix.id] = why

    def _compare(self, path: str, fixes: list[Fix], fresh: list[Finding]) -> None:
        document, verdicts = self.documents[path], self.verdicts
        claims = {each: fix for fix in fixes for each in fix.findings}
        known = sorted(self._known(path), key=lambda entry: entry.id in claims)
        matching = match([replace(entry.finding, key=self.key_of(entry)) for entry in known], fresh, document)
        for index, entry in enumerate(known):
            if index in matching.pairs and entry.id in claims:
                still = described(fresh[matching.pairs[index]])
                verdicts.objections[claims[entry.id].id] = f"The tests passed, but Sonar still reports {still}"
                verdicts.survivors.add(entry.id)
            elif index not in matching.pairs and not entry.fix and self.own_scan and self.snapshot.complete:
                cause = causes(located(entry.finding, document), document, fixes)[-1]
                verdicts.cleared.setdefault(cause.id, []).append(entry.id)
        for finding in (fresh[index] for index in matching.new):
            line = document.ids[finding.span.line - 1] if finding.span and document.ids else None
            writers = [fix for fix in fixes if line in fix.added_ids(path)]
            if blamed := causes(finding, document, fixes) if self.own_scan else writers:
                verdicts.objections.setdefault(blamed[-1].id, f"Sonar reports a new finding: {described(finding)}")

    def _find_strays(self, fixes: Sequence[Fix], untouched: Mapping[str, list[Finding]]) -> None:
        """A fix can cause a finding in another file, through a name that it changed."""
        for path, fresh in untouched.items():
            keys = set(map(self.key_of, self._known(path)))
            for finding in (each for each in fresh if each.key not in keys):
                if blamed := linked(finding, self.queue.ledger.base(path), fixes, by_symbol=False):
                    text = f"Sonar reports a new finding in {path}: {described(finding)}"
                    self.verdicts.objections.setdefault(blamed[-1].id, text)
                else:
                    self.verdicts.strays.append(finding)

    def _weigh(self, fix: Fix, entries: Sequence[Entry]) -> None:
        """A coverage or duplication fix must lower its files' figure."""
        figures = {
            entry.id: (before, after)
            for entry in entries
            if (before := entry.scan_measure if self.own_scan else entry.finding.measure)
            and (after := self.snapshot.measure(entry.finding)) is not None
        }
        before, after = (sum(pair[side] for pair in figures.values()) for side in (0, 1))
        what = "uncovered lines and conditions" if fix.strict else "duplicated lines"
        if not figures:
            self.verdicts.doubts.setdefault(fix.id, f"the scan has no figure for {what} there")
        elif after >= before:
            self.verdicts.objections[fix.id] = f"Sonar counts {after:.0f} {what}, and {before:.0f} without the edit."
        self.verdicts.survivors.update(each for each, (was, now) in figures.items() if now >= was)
