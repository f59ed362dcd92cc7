"""Fixes that are being tried together in the worktree, and what a step of the proof may do with them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from ...core.errors import Refusal, Step
from ...core.model.changeset import ChangeSet
from ...core.model.fix import Fix, by_path, joined
from ...core.proof.check_output import Observed
from ...core.text.document import Document
from ...tools.llm.client import Answering
from ..state.queue import FindingQueue
from ..state.sources import Sources
from ..state.workspace import Workspace
from .checks import CheckResult
from .guards import Guards
from .rescan import Judgement

QUOTED_OUTPUT = 1500


@dataclass(frozen=True)
class Failure:
    """Something that a trial did, and that cannot yet be laid at one fix."""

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
    sources: Sources
    workspace: Workspace
    queue: FindingQueue
    fixes: list[Fix]
    """It shrinks as steps refuse some, and changes as they add to others."""
    checks: Sequence[str]
    expected: Mapping[str, Observed]
    """What each check did on the untouched code."""
    covering: Collection[str] = ()
    """Files that the checks must cover, beside those of the fixes."""
    strict: Collection[str] = ()
    """Checks in which any new output, but for a pass's, is a failure."""
    in_bulk: bool = True
    """Steps then repair or refuse single fixes, and stop at the first red check. Otherwise they only report."""
    model: Answering | None = None
    """Writes drivers."""

    files: dict[str, Document] = field(default_factory=dict[str, Document])
    """What the worktree holds of the fixes."""
    judgement: Judgement = field(default_factory=Judgement)
    results: list[CheckResult] = field(default_factory=list[CheckResult])
    altered: list[str] = field(default_factory=list[str])
    """Tracked files that the checks changed."""
    rounds: Counter[str] = field(default_factory=Counter[str])
    """How often a step has amended something, so that it can give up."""

    def prune(self) -> None:
        """Lets go of the fixes that were refused, and of those that were built on them."""
        self.fixes = self.queue.ledger.fitting(fix for fix in self.fixes if fix.state == "staged")

    def lay_out(self) -> set[str]:
        """Puts the fixes in the worktree, and names their files."""
        self.prune()
        self.files = {path: self.queue.ledger.on_branch(path, fixes) for path, fixes in by_path(self.fixes).items()}
        self.workspace.worktree.show({path: document.content for path, document in self.files.items()})
        return set(self.files)

    def hold(self, fix: Fix) -> None:
        """For one that turns out to need a person. It leaves the trial, to be proven apart."""
        fix.held = True
        self.fixes.remove(fix)
        self.queue.record([fix])
        self.queue.settle(fix.paths)
        self.prune()

    def doing(self, text: str) -> None:
        self.workspace.reporter.activity["integrator"] = text

    def screen(self, change: ChangeSet) -> Fix:
        """For an addition to the fixes. Raises Refusal, or Conflict."""
        guards = Guards(self.sources, self.workspace)
        return guards.screen(change, lambda path: self.queue.ledger.on_branch(path, self.fixes))

    def amend(self, cause: Fix, addition: Fix) -> Fix:
        """Makes an addition part of a fix. One that has become risky leaves the trial, to be proven apart."""
        members = self._entangled(cause, addition)
        amended = joined([*members, replace(addition, rules=())])
        amended.position, amended.formatted = members[-1].position, False
        place = self.fixes.index(members[-1])
        below = [fix for fix in self.fixes[:place] if fix not in members]
        before = {path: self.queue.ledger.on_branch(path, below) for path in amended.paths}
        amended.diff = "".join(self.sources.diff(p, old, old.apply(amended.hunks(p))) for p, old in before.items())
        self.fixes[place : place + 1] = [amended] * (amended.held == cause.held)
        for member in members:
            member.state = "dropped"
        self.queue.record([*members, amended])
        self.prune()
        return amended

    def _entangled(self, cause: Fix, addition: Fix) -> list[Fix]:
        """The fixes that must become one with an addition, for it to take the place of the last of them."""
        fixes = self.fixes
        members = [fix for fix in fixes if fix is cause or addition.sits_on(fix)]
        for fix in fixes[fixes.index(members[0]) : fixes.index(members[-1])]:
            if fix not in members and any(fix.sits_on(member) for member in members):
                members.append(fix)
        return [fix for fix in fixes if fix in members]


class ProofStep(Protocol):
    """It may refuse or amend single fixes. If it does, its failure counts for nothing, and the proof starts again."""

    async def __call__(self, trial: Trial) -> Failure | None: ...
