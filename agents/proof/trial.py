"""Tries a batch in the worktree: the analyzer, then the checks, then the bytes."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ...core.editing.formatting import same_but_for_layout
from ...core.editing.matching import pinned
from ...core.editing.splitting import split_own_fixes
from ...core.errors import Refusal, Step
from ...core.model.fix import Fix, by_path
from ...core.proof.bisection import named_files
from ...core.text.document import Conflict, Document
from ...tools.reports.analyzer import AnalyzerFailed
from ..recovery.intake import own_fix_of
from ..recovery.staging import Offer, vet
from ..state.session import Session
from .amending import amend
from .analyzer import Complaint, Judgement, judge
from .checks import CheckResult, run_checks, time_limit
from .formatting import absorb, rewritten, run_formatters

_FURTHER_ROUNDS = 12
_REFORMATS = 2
QUOTED_OUTPUT = 1500


@dataclass(frozen=True)
class Failure:
    """Something that a batch did, and that cannot yet be laid at one fix."""

    step: Step
    summary: str
    output: str = ""
    suspects: frozenset[str] = frozenset()
    """The files that the output points to."""
    result: CheckResult = field(default_factory=CheckResult)

    def refusal(self) -> Refusal:
        return Refusal(self.step, f"{self.summary}\n{self.output[-QUOTED_OUTPUT:]}".strip())


@dataclass
class Trial:
    """`fixes` shrinks as the analyzer refuses some, and changes as further rounds add to others."""

    session: Session
    fixes: list[Fix]
    judgement: Judgement = field(default_factory=Judgement)
    _shown: dict[str, Document] = field(default_factory=dict[str, Document])
    _rounds: Counter[str] = field(default_factory=Counter[str])
    _reformats: int = 0

    async def run(self) -> Failure | None:
        while True:
            await self._format()
            if failure := await self._satisfy_analyzer():
                return failure
            if self.session.settings.format and not all(fix.formatted for fix in self.fixes):
                continue
            tried = list(self.fixes)
            failure = await self.check(may_reformat=True) if self.fixes else None
            if self.fixes == tried:
                return failure

    async def _format(self) -> None:
        session = self.session
        if session.settings.format and self._lay_out():
            waiting = by_path(fix for fix in self.fixes if not fix.formatted)
            session.activity["integrator"] = f"formatting {len(waiting)} files"
            bodies, _ = await run_formatters(session, {path: self._shown[path] for path in waiting})
            self._absorb(bodies)
            for fix in self.fixes:
                fix.formatted = True

    def _absorb(self, bodies: Mapping[str, bytes]) -> bool:
        baseline = self.session.run.baseline
        assert baseline
        untidy = {*baseline.unformatted, *baseline.churn}
        return sum(absorb(self.session, self.fixes, path, bodies[path], path not in untidy) for path in bodies) > 0

    def _lay_out(self) -> set[str]:
        ledger = self.session.ledger
        self.fixes = ledger.fitting(fix for fix in self.fixes if fix.state == "staged")
        self._shown = {path: ledger.on_branch(path, fixes) for path, fixes in by_path(self.fixes).items()}
        self.session.worktree.show({path: document.content for path, document in self._shown.items()})
        return set(self._shown)

    async def check(self, may_reformat: bool = False, covering: Collection[str] = ()) -> Failure | None:
        """A build may format as it runs. Its changes then join the fixes, which must be tried again."""
        session, baseline = self.session, self.session.run.baseline
        assert baseline
        paths = self._lay_out()
        session.activity["integrator"] = f"checking {len(self.fixes)} fixes"
        result = await run_checks(session, paths.union(covering), time_limit(session, baseline.seconds))
        bodies = {
            path: body
            for path, body in rewritten(session, self._shown).items()
            if same_but_for_layout(self._shown[path], Document.of(body))
        }
        changed = [path for path in await session.tidy() if path not in bodies or path not in baseline.churn]
        if may_reformat and self._reformats < _REFORMATS and self._absorb(bodies):
            self._reformats += 1
        elif result.failure:
            suspects = named_files(paths, "\n".join((result.output, *result.broken)), set(baseline.usual_lines))
            return Failure("checks", f"{result.failure}.", result.output, frozenset(suspects), result)
        elif changed:
            summary = f"Running the checks changed the tracked file {changed[0]}."
            return Failure("bytes", summary, suspects=frozenset(paths.intersection(changed)))
        return None

    async def _satisfy_analyzer(self) -> Failure | None:
        session = self.session
        while (paths := self._lay_out()) and session.analyzers:
            session.activity["integrator"] = f"analysing {len(self.fixes)} fixes"
            try:
                scan = await session.analyzers.scan(session.revision, paths, session.run.reports)
            except AnalyzerFailed as error:
                await session.tidy()
                return Failure("analyzer", str(error), error.output, frozenset(named_files(paths, error.output, ())))
            if session.settings.analyzer_output:
                await session.tidy()
            session.worktree.require_whole()
            self.judgement = judge(session, self.fixes, scan)
            complaints = self.judgement.complaints
            if not complaints:
                break
            if not [complaint for complaint in complaints if self._act_on(complaint)]:
                suspects = {path for complaint in complaints for fix in complaint.fixes for path in fix.paths}
                return Failure("analyzer", complaints[0].text, suspects=frozenset(suspects))
        return None

    def _act_on(self, complaint: Complaint) -> bool:
        """Amends or refuses a fix, if it is clear which."""
        fix = complaint.fixes[-1]
        if any(each.state != "staged" for each in complaint.fixes):
            return True  # The next scan shows whether it still holds.
        try:
            if complaint.curable and self._rounds[fix.findings[0]] < _FURTHER_ROUNDS and self._amend(fix, complaint):
                return True
        except Conflict:
            return True
        if len(complaint.fixes) == 1:
            self.session.queue.refuse_fix(fix, Refusal("analyzer", complaint.text))
        return len(complaint.fixes) == 1

    def _amend(self, fix: Fix, complaint: Complaint) -> bool:
        """Adds the analyzer's own fix for what a fix uncovered."""
        session, finding = self.session, complaint.finding
        scanned = self._shown[finding.path]
        own = own_fix_of(session, finding, scanned)
        if not own:
            return False
        self.fixes = session.ledger.fitting(each for each in self.fixes if each.state == "staged")
        document = session.ledger.on_branch(finding.path, self.fixes)
        edits = [edit for edit in map(document.locate_edit, own.edits) if edit]
        if len(edits) < len(own.edits) or fix not in self.fixes:
            raise Conflict
        offer = Offer(fix.job, finding.path, "analyzer" if own.safe else "analyzer_unsafe")
        try:
            [piece] = split_own_fixes(document, [edits])
            addition, _ = vet(session, offer, document, piece.hunks, [pinned(finding, scanned)])
        except Refusal:
            return False
        rounds = self._rounds[fix.findings[0]] + 1
        self._rounds[amend(session, self.fixes, fix, addition).findings[0]] = rounds
        return True
