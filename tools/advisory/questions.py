"""The three scores. Each is the probability of a yes, or None when no question was put."""

from ...core.secrets.detection import excuses_secret
from ..reports.severity import classify
from .advisor import Advisor, Score


def precheck(advisor: Advisor, rule: str, message: str, diff: str) -> Score | None:
    """Near 1, the edit addresses the finding."""
    question = "Does the diff remove the cause of the finding that the rule and message describe?"
    return _about_finding(advisor, question, rule, {"message": message, "diff": diff})


def hotspot_risk(advisor: Advisor, rule: str, message: str, code: str) -> Score | None:
    """Near 1, the hotspot is a real risk."""
    question = "Is the flagged code a real security risk that could be exploited, rather than a safe use?"
    return _about_finding(advisor, question, rule, {"message": message, "code": code})


def legitimacy(advisor: Advisor, directive: str, language: str, code: str) -> Score | None:
    """Near 1, the suppression is justified."""
    if excuses_secret(directive):
        return advisor.withhold()
    question = "Is the directive a justified exception in this code, rather than a way to hide a real problem?"
    return advisor.ask(question, {"directive": directive, "language": language, "code": code})


def _about_finding(advisor: Advisor, question: str, rule: str, state: dict[str, str]) -> Score | None:
    tool, _, name = rule.rpartition(":")
    if excuses_secret(rule) or rule == "hotspot:auth" or classify(tool, name, ()).secret:
        return advisor.withhold()
    return advisor.ask(question, {"rule": rule, **state})
