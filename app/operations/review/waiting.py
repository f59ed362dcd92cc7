"""What waits for a person."""

from pydantic import BaseModel

from ....skills import Skills
from ....tools.store.folder import OWN_FOLDER
from ...results.bug import BugQuestion
from ...results.details import FindingDetail, FixDetail
from ..bugs.answers import bug_meant
from ..bugs.status import open_questions
from ..common.place import Place


class Waiting(BaseModel):
    run: str
    fixes: list[FixDetail]
    """Proven and parked, those of one rule together."""
    findings: list[FindingDetail]
    """With no fix to judge: hotspots, secrets, and what a worker calls a false positive."""
    rules: dict[str, str]
    """What each rule asks for."""
    bugs: list[BugQuestion] = []


def review_list(place: Place, run: str | None = None) -> Waiting:
    """A recovery's, with the questions of every bug fix. A named run has only its own."""
    bugs = [each for each in open_questions(place) if run in (None, each.run)]
    if (bug := bug_meant(place, run)) and (run or not place.latest()):
        return Waiting(run=bug, fixes=[], findings=[], rules={}, bugs=bugs)
    return waiting(place, run).model_copy(update={"bugs": bugs})


def waiting(place: Place, run: str | None = None) -> Waiting:
    with place.store(run) as store:
        entries, fixes = store.snapshot()
        answers = store.answers(undue=True).values()
    answered = {each for answer in answers for each in (*answer.fixes, *answer.findings)}
    blocked = [entry for entry in entries.values() if entry.outcome == "blocked" and entry.id not in answered]
    parked = [fix for fix in fixes.values() if fix.state == "parked" and answered.isdisjoint((fix.id, *fix.findings))]
    skills = Skills(place.checkout.project / OWN_FOLDER / "skills")
    return Waiting(
        run=store.run.id,
        fixes=[FixDetail.of(fix, entries, fixes) for fix in sorted(parked, key=lambda fix: (fix.rules, fix.paths))],
        findings=sorted(
            (FindingDetail.of(entry, fixes) for entry in blocked if not entry.fix),
            key=lambda finding: (finding.rule, finding.path, finding.line or 0),
        ),
        rules={each.finding.rule: skills.rule(each.finding).guidance or each.finding.explanation for each in blocked},
    )
