"""Risks that come from an edit's circumstances, whatever it says."""

from collections.abc import Iterator

from .case import Case

LEAST_CONFIDENCE = 0.7


def sensitive_rule(case: Case) -> Iterator[str]:
    findings = case.change.findings
    if any(f.kind in ("security", "hotspots") or f.secret for f in findings) or any(r.security for r in case.rules):
        yield "is a security fix"
    if any(rule.reminder for rule in case.rules):
        yield "answers a reminder, which an edit can silence without doing the work"


def low_confidence(case: Case) -> Iterator[str]:
    confidence = case.change.confidence
    if confidence is not None and confidence < LEAST_CONFIDENCE:
        yield f"has low confidence ({confidence:g})"
