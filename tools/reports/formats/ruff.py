"""Ruff's `--output-format json`, which unlike its SARIF says whether a fix is safe."""

from ..fields import Json, child, children, inserted_text, number, text
from ..linters import IN_NOTEBOOK, RUFF, RUFF_UNPARSED_RULES
from ..report_format import ReportFormat
from ..reported import ParsedReport, Region, ReportedEdit, ReportedFinding, ReportedFix
from ..severity import classify, severity_of_level

_IS_SAFE = {"safe": True, "automatic": True, "unsafe": False, "suggested": False, "unspecified": False, "": False}


class RuffJson(ReportFormat[Json]):
    name = "Ruff's JSON"

    def knows(self, document: bytes | Json) -> bool:
        return isinstance(document, dict) and {"filename", "location", "message"} <= document.keys()

    def read(self, document: Json, report: ParsedReport) -> None:
        rule = text(document, "code") or text(document, "name")
        message, path = text(document, "message"), text(document, "filename").replace("\\", "/")
        if rule in RUFF_UNPARSED_RULES:
            report.unparsed.append(ReportedFinding(rule or "invalid-syntax", message, path, tool=RUFF))
            return
        traits = classify(RUFF, rule)
        finding = ReportedFinding(
            rule,
            message,
            path,
            where=_region(document),
            unit="codepoints",
            severity=severity_of_level(RUFF, text(document, "severity") or "error"),
            kind=traits.kind,
            tool=RUFF,
            secret=traits.secret,
            fix=_fix(child(document, "fix")),
            unplaced="" if document.get("cell") is None else IN_NOTEBOOK,
        )
        report.findings.append(finding)


def _region(node: Json) -> Region | None:
    start, end = child(node, "location"), child(node, "end_location")
    line, column, end_column = number(start, "row"), number(start, "column"), number(end, "column")
    if not line:
        return None
    return Region(line, number(end, "row") or line, column and column - 1, end_column and end_column - 1)


def _fix(fix: Json) -> ReportedFix | None:
    safe = _IS_SAFE.get(text(fix, "applicability").lower())
    if safe is None:
        return None
    replacements: list[ReportedEdit] = []
    for edit in children(fix, "edits"):
        region, content = _region(edit), inserted_text(edit, "content")
        if region is None or content is None:
            return None
        replacements.append(ReportedEdit(region, content))
    return ReportedFix(tuple(replacements), safe) if replacements else None
