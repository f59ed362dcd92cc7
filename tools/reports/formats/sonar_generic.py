"""Sonar's generic issue format, with the rules listed apart as since SonarQube 10.3, or stated in each issue."""

from ..fields import SAVE_AGAIN, Json, Malformed, as_object, child, children, entries, text
from ..report_format import ReportFormat
from ..reported import ParsedReport
from ..sonar_issue import read_issue


class SonarGeneric(ReportFormat[Json]):
    name = "Sonar's generic issues"

    def knows(self, document: bytes | Json) -> bool:
        return isinstance(document, dict) and any(
            "primaryLocation" in (as_object(first) or {}) for first in entries(document, "issues")[:1]
        )

    def read(self, document: Json, report: ParsedReport) -> None:
        rules = {text(rule, "id"): rule for rule in children(document, "rules")}
        for issue in children(document, "issues"):
            if not (rule_id := text(issue, "ruleId")):
                raise Malformed('an issue has no "ruleId".', SAVE_AGAIN)
            if rules and rule_id not in rules and "severity" not in issue:
                raise Malformed(f'an issue has the "ruleId" {rule_id[:80]!r}, which "rules" does not list.', SAVE_AGAIN)
            rule, primary = rules.get(rule_id, {}), child(issue, "primaryLocation")
            engine = text(issue, "engineId") or text(rule, "engineId") or "external"
            as_imported = {
                **{key: issue.get(key) or rule.get(key) for key in ("type", "severity", "impacts")},
                **_as_searched(primary),
                "rule": f"external_{engine}:{rule_id}",
                "message": text(primary, "message") or text(rule, "name"),
                "project": "project",
                "flows": [{"locations": [_as_searched(each) for each in children(issue, "secondaryLocations")]}],
            }
            finding = read_issue(as_imported, {}, hotspot=False)
            finding.rule, finding.tool, finding.base = rule_id, engine, ""
            finding.explanation = text(rule, "description")[:1500]
            report.findings.append(finding)


def _as_searched(location: Json) -> Json:
    bounds = child(location, "textRange")
    offsets = {"startOffset": bounds.get("startColumn"), "endOffset": bounds.get("endColumn")}
    return {"component": f"project:{text(location, 'filePath')}", "textRange": {**bounds, **offsets}}
