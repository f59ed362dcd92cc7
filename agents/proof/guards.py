"""The first step of the proof, which runs none of the code. It is how a change set becomes a fix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...core.editing.matching import located
from ...core.errors import Refusal
from ...core.guards import check_guards, risks_of
from ...core.guards.change import FileEdit
from ...core.guards.edit import edit_of
from ...core.guards.policy import POLICIES
from ...core.guards.redeclared import redeclared
from ...core.languages.bindings import shallowness
from ...core.model.changeset import ChangeSet
from ...core.model.finding import Finding
from ...core.model.fix import REACH_WORDS, Fix, Reach, Risk
from ...core.proof.sameness import ANSWERABLE
from ...core.text.document import Document, Hunk
from ..state.projects import project_at, project_with
from ..state.sources import Sources
from ..state.workspace import Workspace
from .sandbox import NO_SANDBOX, reason_to_wait


@dataclass(frozen=True)
class Guards:
    sources: Sources
    workspace: Workspace

    def screen(self, change: ChangeSet, before: Callable[[str], Document]) -> Fix:
        """`before` gives each file that the change set starts from. Raises Refusal, or Conflict."""
        fix, sources, is_task = change.as_fix(), self.sources, POLICIES[change.kind].is_task
        old = {path: before(path) for path in fix.paths}
        new = {path: old[path].apply(fix.hunks(path)) for path in old}
        afterwards = project_with(sources.ledger, {path: each.body for path, each in new.items()})
        entries = [sources.queue.entries[each] for each in change.claims if not is_task]  # A task claims files.
        refusals, reaches = list[Refusal](), list[Reach]()
        for path, document in old.items():
            findings = _seen_from(path, change.findings)
            shown = map(document.locate, change.shown.get(path, ()))
            edit = FileEdit(
                path,
                document.body,
                new[path].body,
                tuple(located(finding, document) for finding in findings),
                tuple(map(sources.rule, findings)),
                change.origin,
                change.kind,
                shown=tuple(range(span.line, span.end_line + 1) for span in shown),
                confidence=change.proposal.confidence if change.proposal else None,
                project=project_at(sources.revision),
                afterwards=afterwards,
                beside={other: each.body for other, each in old.items() if other != path},
                rechecked=all(entry.watched or entry.scan_key for entry in entries),
                siblings=b"\n".join(each.body for other, each in new.items() if other != path and not is_task),
            )
            try:
                check_guards(edit)
            except Refusal as refusal:
                reason = sources.hide(path, f"In {path}: " * is_task + refusal.reason)
                refusals.append(Refusal("guards", reason, refusal.code))
                continue
            fix.add_risks(Risk(code, sources.hide(path, f"{path} " * is_task + text)) for code, text in risks_of(edit))
            fix.diff += sources.diff(path, document, new[path])
            reaches.append(self._reach(path, document, fix.hunks(path)))
        if refusals:
            raise Refusal("guards", "\n".join(each.reason for each in refusals), refusals[0].code)
        bodies = {path: (old[path].body, new[path].body) for path in old}
        changes = [edit_of(path, *both).change for path, both in bodies.items()]
        fix.shallow = bool(shallowness(changes))
        fix.introduces = tuple(sorted({name for each in changes for name in each.introduced()}))
        changed = (each for path, both in bodies.items() for each in redeclared(path, *both))
        fix.redeclares = tuple(sorted({each.was.word for each in changed}))
        # A repository's own recipe can write any code, as a model can.
        is_foreign = change.origin in ("model", "agent") or (bool(change.recipes) and change.origin != "analyzer")
        unseen = is_foreign and reason_to_wait(self.workspace, bodies)
        fix.add_risks([Risk(NO_SANDBOX, unseen)] if unseen else [])
        fix.reach = "executed" if change.kind == "coverage" else max(reaches, key=list(REACH_WORDS).index)
        review = self.workspace.settings.review
        for_a_bug = sources.may_change_behaviour(change.findings)
        # Comparing on this machine would say nothing about an older release.
        is_doubted = for_a_bug or any(code != "release" for code in fix.risk_codes.values())
        fix.sameness = "known_rewrite" if change.origin == "analyzer" and not is_doubted else None
        fix.needs_evidence = not fix.sameness and POLICIES[change.kind].keeps_behaviour
        risky = any(code not in ANSWERABLE or not fix.needs_evidence for code in fix.risk_codes.values())
        fix.held = bool(unseen) or review == "all" or (review == "risky" and risky)
        return fix

    def _unexecuted(self, path: str, document: Document) -> frozenset[int]:
        """Lines that a fix added are known to run only if those that it changed were."""
        ids = set(self.sources.reach[path].unexecuted)
        ids.update(*(fix.added_ids(path) for fix in self.sources.ledger.at_tip(path) if fix.reach != "executed"))
        heirs = (document.number(line) for line in ids & document.heirs.keys())
        return frozenset(document.numbers[line] for line in ids & document.numbers.keys()).union(heirs)

    def _reach(self, path: str, before: Document, hunks: Sequence[Hunk]) -> Reach:
        known = self.sources.reach.get(path)
        if not known or known.level != "statements":
            return "file" if known and known.level == "file" else "unreached"
        unexecuted = self._unexecuted(path, before)
        places = [place or range(place.start - 1, place.start + 1) for place in map(before.place, hunks)]
        return "executed" if known.loaded and all(map(unexecuted.isdisjoint, places)) else "compiled"


def _seen_from(path: str, findings: Sequence[Finding]) -> list[Finding]:
    """The findings of a file, or else those of another as they lie in this one."""

    def moved(finding: Finding) -> Finding:
        spans = [span for other, span in finding.elsewhere if other == path]
        return replace(finding, path=path, span=next(iter(spans), None), related=tuple(spans[1:]))

    return [each for each in findings if each.path == path] or list(map(moved, findings))
