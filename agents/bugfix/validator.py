"""The validator and the security reviewer. A model can add to what code has found, and never take from it."""

from ...core.errors import Refusal
from ...core.tasks.bug import Phase
from ...core.tasks.replies import SecurityReview, Validation
from ...core.tasks.task import Stops
from ..tasks.proving import new_findings
from ..tasks.roles import Role, consult
from .context import BugContext
from .diagnosis import report_of, topic_of


async def validate(context: BugContext) -> Phase:
    bug = context.task
    if not bug.talk:
        await context.session.workspace.open()
        if found := [*bug.complaints, *await new_findings(context.session, bug.files)]:
            context.send_back("validator", "REWORKABLE FAIL", found)
            return "developer"

    def check(validation: Validation) -> None:
        if validation.result != "PASS" and not (validation.issues or validation.recommendation):
            raise Refusal("answer", "A FAIL takes its `issues`.")

    def values() -> dict[str, object]:
        return {
            "report": report_of(context),
            "diagnosis": bug.agreed,
            "diff": bug.diff,
            "red": bug.red,
            "risks": bug.risks,
        }

    verdict = await consult(context, Role("validator", Validation, values, check, topic_of(context)))
    issues = [*verdict.issues] or [verdict.recommendation]
    if verdict.result == "REWORKABLE FAIL":
        context.send_back("validator", verdict.result, issues)
        return "developer"
    if verdict.result == "SCOPE FAIL":
        context.record("validator", verdict.result, issues[0], [*bug.files], issues)
        bug.phase, bug.objections = "investigator", issues
        raise Stops(f"A small fix is not enough. {verdict.recommendation or issues[0]}")
    context.record(
        "validator", "PASS", "The fix is minimal, meets the root cause, and its test shows the bug.", [], verdict.issues
    )
    return "security"


async def review_security(context: BugContext) -> Phase:
    bug = context.task
    review = await consult(
        context, Role("security", SecurityReview, lambda: {"report": report_of(context), "diff": bug.diff})
    )
    if blocking := [f"A blocking security finding: {each.text}" for each in review.findings if each.blocking]:
        context.send_back("security", "BLOCKING", blocking)
        return "developer"
    summary = f"The risk is {review.risk}, and no finding blocks."
    context.record("security", "PASS", summary, [], list(map(str, review.findings)))
    return "sign_off"
