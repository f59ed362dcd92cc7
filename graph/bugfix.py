"""The bug-fix graph. The only way to the developer starts at a person's approval."""

from ..agents.bugfix.approving import approve_diagnosis, sign_off
from ..agents.bugfix.commenting import post_comments, tell_tracker
from ..agents.bugfix.delivering import deliver, merge
from ..agents.bugfix.desk import BugDesk
from ..agents.bugfix.developing import develop
from ..agents.bugfix.diagnosing import investigate, review_design
from ..agents.bugfix.integrating import integrate
from ..agents.bugfix.testing import run_tests
from ..agents.bugfix.validating import review_security, validate
from .tasks import Turn, Workflow


def _after_each(desk: BugDesk) -> None:
    if desk.task.stopped:
        desk.record_cycle("stopped")
    post_comments(desk)
    tell_tracker(desk)


BUGFIX = Workflow(
    {
        "investigator": Turn(investigate, ("architect",)),
        "architect": Turn(review_design, ("approval",)),
        "approval": Turn(approve_diagnosis, ("developer", "investigator")),
        "developer": Turn(develop, ("integrator",)),
        "integrator": Turn(integrate, ("tester", "developer")),
        "tester": Turn(run_tests, ("validator", "developer")),
        "validator": Turn(validate, ("security", "developer")),
        "security": Turn(review_security, ("sign_off", "developer")),
        "sign_off": Turn(sign_off, ("delivery", "developer")),
        "delivery": Turn(deliver, ("merge", "done")),
        "merge": Turn(merge, ("done", "developer")),
    },
    _after_each,
)
