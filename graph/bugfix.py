"""The bug-fix graph. The only way to the developer starts at a person's approval."""

from ..agents.bugfix.approvals import approve_diagnosis, sign_off
from ..agents.bugfix.comments import post_comments, tell_tracker
from ..agents.bugfix.context import BugContext
from ..agents.bugfix.delivery import deliver, merge
from ..agents.bugfix.developer import develop
from ..agents.bugfix.diagnosis import investigate, review_design
from ..agents.bugfix.integrator import integrate
from ..agents.bugfix.tester import run_tests
from ..agents.bugfix.validator import review_security, validate
from .tasks import PhaseNode, Workflow


def _after_each(context: BugContext) -> None:
    if context.task.stopped:
        context.record_cycle("stopped")
    post_comments(context)
    tell_tracker(context)


BUGFIX = Workflow(
    {
        "investigator": PhaseNode(investigate, ("architect",)),
        "architect": PhaseNode(review_design, ("approval",)),
        "approval": PhaseNode(approve_diagnosis, ("developer", "investigator")),
        "developer": PhaseNode(develop, ("integrator",)),
        "integrator": PhaseNode(integrate, ("tester", "developer")),
        "tester": PhaseNode(run_tests, ("validator", "developer")),
        "validator": PhaseNode(validate, ("security", "developer")),
        "security": PhaseNode(review_security, ("sign_off", "developer")),
        "sign_off": PhaseNode(sign_off, ("delivery", "developer")),
        "delivery": PhaseNode(deliver, ("merge", "done")),
        "merge": PhaseNode(merge, ("done", "developer")),
    },
    _after_each,
)
