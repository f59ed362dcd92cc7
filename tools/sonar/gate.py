"""The quality gate, condition by condition."""

from dataclasses import dataclass

from ..reports.fields import Json, child, children, text
from .connection import Connection
from .measures import as_number
from .target import Target


@dataclass(frozen=True)
class ReportedCondition:
    metric: str
    comparator: str
    """It fails when the value is greater than ("GT") or less than ("LT") the threshold."""
    threshold: float | None
    actual: float | None = None
    passed: bool | None = None
    """None if the analysis did not evaluate it, as when there is no new code."""


@dataclass(frozen=True)
class QualityGate:
    name: str
    status: str
    """One of "OK", "WARN", "ERROR" and "NONE"."""
    conditions: tuple[ReportedCondition, ...]
    small_change: bool
    """Sonar waived the conditions on coverage and duplication, since few lines are new."""


def assigned_gate(sonar: Connection, project: str) -> Json:
    answer = sonar.get_if_there("qualitygates/get_by_project", 403, project=project, organization=sonar.organization)
    return child(answer or {}, "qualityGate")


def read_gate(sonar: Connection, target: Target) -> QualityGate:
    state = child(sonar.get("qualitygates/project_status", projectKey=target.project, **target.params), "projectStatus")
    conditions = {
        text(entry, "metricKey"): ReportedCondition(
            text(entry, "metricKey"),
            text(entry, "comparator"),
            as_number(entry.get("errorThreshold")),
            as_number(entry.get("actualValue")),
            {"OK": True, "WARN": True, "ERROR": False}.get(text(entry, "status")),
        )
        for entry in children(state, "conditions")
    }
    name = text(assigned_gate(sonar, target.project), "name")
    definition = name and sonar.get_if_there("qualitygates/show", 403, name=name, organization=sonar.organization)
    for entry in children(definition or {}, "conditions"):
        metric = text(entry, "metric")
        conditions.setdefault(metric, ReportedCondition(metric, text(entry, "op"), as_number(entry.get("error"))))
    return QualityGate(name, text(state, "status"), tuple(conditions.values()), state.get("ignoredConditions") is True)
