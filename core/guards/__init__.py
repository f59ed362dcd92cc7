"""Rules that refuse an edit, or call it risky."""

from ..errors import Refusal
from ..model.fix import Risk
from .case import Case
from .change import FileEdit
from .policy import ANALYZER_EXEMPT, GUARDS, POLICIES, RISKS, RISKS_OF_A_SAFE_FIX
from .testing import is_test_file


def check_guards(change: FileEdit) -> None:
    """Raises the first guard's refusal."""
    policy = POLICIES[change.job_kind]
    case = Case(change, policy.explains)
    for name, guard in GUARDS.items():
        if name in policy.guards and name not in ANALYZER_EXEMPT.get(change.origin, ()) and (reason := guard(case)):
            raise Refusal("guards", reason, name)


def risks_of(change: FileEdit) -> tuple[Risk, ...]:
    """Why a person should see the edit. Empty when it is not risky."""
    if change.before == change.after:
        return ()
    policy = POLICIES[change.job_kind]
    case = Case(change, policy.explains)
    names = policy.risks & RISKS_OF_A_SAFE_FIX if change.origin == "analyzer" else policy.risks
    names &= policy.risks_in_tests if is_test_file(change.path) else names
    found = (Risk(name, text) for name, risk in RISKS.items() if name in names for text in risk.find(case))
    return tuple(dict.fromkeys(found))
