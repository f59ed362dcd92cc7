"""The developer, who proposes a fix and its test."""

from ...core.errors import Refusal
from ...core.guards.testing import is_test_file
from ...core.new_tests import nearest_test
from ...core.tasks.answers import Development
from ...core.tasks.bug import Phase
from ..context import Served, served_lines
from ..tasks.consulting import Role, consult
from ..tasks.editing import diff_of, edited, require_editable
from .desk import BugDesk
from .diagnosing import cited_code, cited_lines, report_of, topic_of

_WHOLE_TEST_FILE, _HEAD, _TAIL = 120, 50, 25


async def develop(desk: BugDesk) -> Phase:
    bug, session = desk.task, desk.session
    shown, files, outside = cited_lines(desk), dict[str, bytes](), list[str]()

    def check(answer: Development) -> None:
        # An edit to any other file is not even read. The validator's verdict names it.
        outside[:] = dict.fromkeys(edit.path for edit in answer.edits if not _may_be_read(desk, edit.path))
        files.clear()
        files.update(edited(desk, [edit for edit in answer.edits if edit.path not in outside], shown, {}))
        if not files and not outside:
            raise Refusal("edit", "The edits change nothing.")

    def values() -> dict[str, object]:
        first = bug.sources[0]
        conventions = [each.text for each in session.conventions.matching(first, ())]
        return {
            "report": report_of(desk),
            "diagnosis": bug.agreed,
            "concerns": bug.design.findings if bug.design else (),
            "sources": bug.sources,
            "tests": {path: path in session.revision.paths for path in bug.tests},
            "served": [*cited_code(desk), *_tests_shown(desk)],
            "conventions": conventions,
            "last": bug.diff,
            "objections": bug.objections,
        }

    answer = await consult(desk, Role("developer", Development, values, check, topic_of(desk)))
    bug.files, bug.diff, bug.test, bug.tip = files, diff_of(desk, files), answer.test, ""
    bug.complaints = [outside_the_diagnosis(path) for path in outside]
    if not answer.stewardship:
        bug.complaints.append("The developer's `stewardship` holds neither what it stores, nor why it declines to.")
    details = [f"New test: {answer.test}"] * bool(answer.test)
    desk.record("developer", "PROPOSED", answer.summary, [*files, *outside], details, answer.stewardship)
    return "integrator"


def outside_the_diagnosis(path: str) -> str:
    return f"{path[:200]} is outside the approved diagnosis. Leave it as it is."


def _may_be_read(desk: BugDesk, path: str) -> bool:
    """Another test file may lose an expected-failure marker, which the integrator sees to."""
    try:
        require_editable(desk, path)
    except Refusal:
        return False
    return path in (*desk.task.sources, *desk.task.tests) or (
        is_test_file(path) and path in desk.session.revision.paths
    )


def _tests_shown(desk: BugDesk) -> list[Served]:
    session, served = desk.session, list[Served]()
    existing = [path for path in desk.task.tests if path in session.revision.paths]
    for path in existing or filter(None, [nearest_test(desk.task.sources[0], session.tests)]):
        end = len(desk.before(path).lines) + 1
        parts = [range(1, end)] if end <= _WHOLE_TEST_FILE else [range(1, _HEAD), range(end - _TAIL, end)]
        served += [served_lines(session, path, lines) for lines in parts]
    return served
