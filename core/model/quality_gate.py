"""What a project's quality gate would say once fixes are merged. Another project's own verdict is no evidence."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ..text.span import Span
from .finding import Finding

NEW = "new"
"""The facet of a finding that lies in new code."""
SIZES = ("coverage", "duplicated_lines_density", "new_lines", "new_lines_to_cover", "new_duplicated_lines")
_SMALLEST_JUDGED_CHANGE = 20
_TYPES = {"bugs": "BUG", "vulnerabilities": "VULNERABILITY", "code_smells": "CODE_SMELL"}
_RATED = {"reliability_rating": "BUG", "security_rating": "VULNERABILITY"}
_GRADES = {"INFO": 1, "MINOR": 2, "LOW": 2, "MAJOR": 3, "MEDIUM": 3, "CRITICAL": 4, "HIGH": 4, "BLOCKER": 5}
_QUALITY = re.compile(r"software_quality_(?:(reliability|security)_rating|([a-z]+)_issues)")


@dataclass(frozen=True)
class Condition:
    metric: str
    comparator: str
    """It fails above ("GT") or below ("LT") the threshold."""
    threshold: float
    before: float | None = None
    """None where Sonar does not judge it, as with little or no new code."""
    after: float | None = None
    basis: Literal["counted", "measured", "estimated", "unchanged"] = "unchanged"

    def fails_at(self, value: float | None) -> bool:
        return value is not None and (value > self.threshold if self.comparator == "GT" else value < self.threshold)


def passes(conditions: Sequence[Condition]) -> bool:
    return not any(each.fails_at(each.after) for each in conditions)


def weight(metric: str, finding: Finding) -> int:
    """What a finding adds to a count, or the grade that it gives to a rating. 0 if it has no bearing."""
    name, facets = metric.removeprefix("new_"), finding.facets
    if name != metric and NEW not in facets:
        return 0
    if finding.kind in ("coverage", "duplication"):
        return int(bool(re.search("cover" if finding.kind == "coverage" else "duplicat", name)))
    if name in _RATED:
        return _GRADES[finding.severity] if _RATED[name] in facets else 0
    if quality := _QUALITY.fullmatch(name):
        wanted = (quality[1] or quality[2]).upper()
        impacts = [facet.split(":") for facet in facets if ":" in facet and wanted in facet.split(":")]
        return max((_GRADES.get(severity, 1) if quality[1] else 1 for _, severity in impacts), default=0)
    is_issue = not set(_TYPES.values()).isdisjoint(facets)
    return int(
        _TYPES.get(name) in facets or (is_issue and name in ("violations", f"{finding.severity.lower()}_violations"))
    )


def forecast(
    conditions: Sequence[Condition],
    fixed: Sequence[Finding],
    left: Sequence[Finding],
    sizes: Mapping[str, float],
    moved: Mapping[str, float],
) -> list[Condition]:
    """`sizes` are the project's measures, and `moved` is what a scan of the fixes added to each measure."""
    return [_forecast(condition, fixed, left, sizes, moved) for condition in conditions]


def _forecast(
    condition: Condition,
    fixed: Sequence[Finding],
    left: Sequence[Finding],
    sizes: Mapping[str, float],
    moved: Mapping[str, float],
) -> Condition:
    metric, before = condition.metric, condition.before
    issues = [finding for finding in fixed if finding.kind not in ("coverage", "duplication")]
    if metric in ("new_coverage", "new_duplicated_lines_density") and issues:
        return replace(
            condition, after=_share_of_new_code(condition, issues, [*fixed, *left], sizes), basis="estimated"
        )
    gone = [grade for finding in issues if (grade := weight(metric, finding))]
    if before is not None and gone:
        remaining = max((weight(metric, finding) for finding in left), default=0)
        # A rating worse than any finding that was read comes from one that was not.
        rating = max(1, remaining) if max(remaining, *gone) >= before else before
        after = rating if metric.endswith("_rating") else max(0, before - len(gone))
        return replace(condition, after=after, basis="counted")
    if before is not None and metric in moved:
        return replace(condition, after=round(before + moved[metric], 1), basis="measured")
    return replace(condition, after=before, basis="unchanged")


def _share_of_new_code(
    condition: Condition, issues: Sequence[Finding], every: Sequence[Finding], sizes: Mapping[str, float]
) -> float | None:
    """A line that a fix changes becomes new code, as uncovered or as duplicated as it was."""
    changed = {(finding.path, finding.span.line) for finding in issues if finding.span}
    if len(changed) + sizes.get("new_lines", 0) < _SMALLEST_JUDGED_CHANGE:
        return None
    if condition.metric == "new_coverage":
        if "coverage" not in sizes:
            return condition.before
        missed = _among(changed, every, "coverage", 100 - sizes["coverage"])
        new = sizes.get("new_lines_to_cover", 0)
        covered = new * (sizes["coverage"] if condition.before is None else condition.before) / 100
        return round(100 * (covered + len(changed) - missed) / max(1, new + len(changed)), 1)
    duplicated = _among(changed, every, "duplication", sizes.get("duplicated_lines_density", 0))
    return round(
        100 * (sizes.get("new_duplicated_lines", 0) + duplicated) / (sizes.get("new_lines", 0) + len(changed)), 1
    )


def _among(changed: Collection[tuple[str, int]], every: Sequence[Finding], kind: str, percent: float) -> float:
    """How many changed lines lie in findings of a kind; or, if none was read, the project's share of them."""
    spans: dict[str, list[Span]] = {
        finding.path: [finding.span, *finding.related] for finding in every if finding.kind == kind and finding.span
    }
    if not spans:
        return len(changed) * percent / 100
    return sum(any(span.line <= line <= span.end_line for span in spans.get(path, ())) for path, line in changed)
