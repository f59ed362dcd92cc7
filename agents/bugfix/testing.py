"""The tester, which sorts each failure: caused by the fix, a wrong assertion, or already there."""

from ...core.document import Document
from ...core.errors import Refusal, Refused
from ...core.fix import short_id
from ...core.guards.testing import is_test_file
from ...core.inert import inert
from ...core.tasks.answers import Marking, Triage
from ...core.tasks.bug import Phase
from ...core.tasks.limits import only_adds_markers
from ...core.tasks.task import Stops
from ...core.wording import count, one_line
from ...prompts import code_span
from ..context import may_serve
from ..tasks.consulting import Role, consult
from ..tasks.editing import edited, require_editable
from ..tasks.observing import try_out
from ..workplace import open_worktree
from .desk import BugDesk
from .diagnosing import topic_of

_MOST_NAMED = 10


async def run_tests(desk: BugDesk) -> Phase:
    bug, session = desk.task, desk.session
    if not bug.troubles and not bug.talk and session.settings.final_check:
        await _show_fix(desk)
        trial = await try_out(session, bug.baseline, session.settings.final_check, [*bug.sources, *bug.tests])
        bug.troubles, bug.still_failing = trial.told(), list(dict.fromkeys([*bug.still_failing, *trial.failing]))
    if bug.troubles:
        await _triage(desk)
        return "developer"
    old, bug.marks = bug.still_failing, None
    if old and bug.file_failures:
        try:
            await _file_and_mark(desk, old[:_MOST_NAMED])
        except (Stops, Refused) as error:
            session.note(f"The tests that already fail are not all filed and marked. {error}")
    details = [f"Already fails, and is left: {test} {bug.filed.get(test, '')}".strip() for test in old[:_MOST_NAMED]]
    details += [f"And {len(old) - _MOST_NAMED:,} more."] * bool(old[_MOST_NAMED:])
    details += [f"Already fails, and is left: `{e.check}`" for e in bug.baseline if e.failed and not e.failing]
    details += [f"Marked as expected to fail, in {path}" for path in bug.marks or ()]
    but = ", but for what fails without the fix too" * any(each.failed for each in bug.baseline)
    desk.record("tester", "PASS", f"{count(len(bug.baseline), 'check')} passed{but}.", [], details)
    return "validator"


async def _show_fix(desk: BugDesk) -> None:
    await open_worktree(desk.session)
    desk.session.worktree.show(desk.task.files)


async def _triage(desk: BugDesk) -> None:
    """These failures are known to be absent at the base. The model only says which side is wrong."""
    bug = desk.task

    def check(triage: Triage) -> None:
        if triage.cause == "wrong_assertion":
            if not (may_serve(desk.session, triage.path) and is_test_file(triage.path)):
                raise Refusal("answer", "Give as `path` the existing test file that holds the wrong assertion.")
            require_editable(desk, triage.path)
            stem = triage.path.rpartition("/")[2].rpartition(".")[0]
            if triage.path not in bug.tests and not any(stem in text for text in bug.troubles):
                raise Refusal("answer", f"The failure does not come from {triage.path}.")

    def values() -> dict[str, object]:
        return {"diagnosis": bug.agreed, "diff": bug.diff, "failures": bug.troubles}

    triage = await consult(desk, Role("tester", Triage, values, check, topic_of(desk)))
    if triage.cause == "fix":
        desk.send_back("tester", "CAUSED BY THE FIX", [f"The fix breaks what passed: {triage.reason}", *bug.troubles])
        return
    bug.tests = list(dict.fromkeys([*bug.tests, triage.path]))
    said = f"An assertion in {triage.path} expects the bug, so correct it along with the fix: {triage.reason}"
    desk.send_back("tester", "WRONG ASSERTION", [said, *bug.troubles])


async def _file_and_mark(desk: BugDesk, tests: list[str]) -> None:
    bug, session = desk.task, desk.session
    if not (bug.destination and bug.destination.github):
        session.note("The tests that already fail were not filed, since no GitHub with a token is known.")
        return
    for test in (test for test in tests if test not in bug.filed):
        marker, title = f"<!-- sonarremedy:failing:{short_id(test)} -->", one_line(f"Failing test: {test}", 200)
        body = f"{code_span(test)} fails at {session.run.base}, with no change made."
        bug.filed[test] = desk.github.file_issue(marker, inert(title), inert(body)).html_url
        desk.save()
    marks: dict[str, bytes] = {}

    def check(marking: Marking) -> None:
        for edit in marking.edits:
            require_editable(desk, edit.path)
        marks.clear()
        marks.update(edited(desk, marking.edits, {}, bug.files))
        for path, content in marks.items():
            before, after = Document.of(bug.files.get(path, desk.before(path).content)), Document.of(content)
            if not (is_test_file(path) and only_adds_markers(before.body, after.body, list(bug.filed.values()))):
                raise Refusal("edit", f"In {path}, only add expected-failure markers, each with its test's address.")

    await consult(desk, Role("marker", Marking, lambda: {"filed": bug.filed}, check, " ".join(tests)))
    bug.marks = marks if marks and await _marks_hold(desk, marks) else None


async def _marks_hold(desk: BugDesk, marks: dict[str, bytes]) -> bool:
    """Each marker must take one old failure away, and do nothing else."""
    bug, session = desk.task, desk.session
    await open_worktree(session)
    session.worktree.show(bug.files | marks)
    trial = await try_out(session, bug.baseline, [each.check for each in bug.baseline], [*bug.sources, *bug.tests])
    gone = set(bug.still_failing) - set(trial.failing)
    cited = {test for test, url in bug.filed.items() if any(url.encode() in content for content in marks.values())}
    passes = sum(each.unexpected_passes for each in trial.observed) - sum(e.unexpected_passes for e in bug.baseline)
    if trial.told() or not cited <= gone or passes > 0:
        session.note("The tests that already fail were filed, but not marked: the proposed markers did not hold.")
        return False
    return True
