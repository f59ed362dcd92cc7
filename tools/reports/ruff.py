"""Ruff's `--output-format json`, which unlike its SARIF says whether a fix is safe."""

from .fields import Json, child, children, inserted_text, number, text
from .reported import ParsedReport, Region, ReportedEdit, ReportedFinding, ReportedFix
from .severity import classify, severity_of_level

TOOL = "ruff"
UNPARSED_RULES = frozenset({"", "invalid-syntax", "syntax-error", "E999", "E902", "io-error", "panic"})
IN_NOTEBOOK = "it is in a notebook cell, and notebooks are not edited"
NAMES_FOR_CODES = (
    "In preview mode, Ruff's SARIF has rule names in place of codes, so a re-check cannot match them. "
    "Save the report with `--output-format json`."
)
_IS_SAFE = {"safe": True, "automatic": True, "unsafe": False, "suggested": False, "unspecified": False, "": False}


def is_diagnostic(node: Json) -> bool:
    return "filename" in node and "location" in node and "message" in node


def read_diagnostic(diagnostic: Json, report: ParsedReport) -> None:
    rule = text(diagnostic, "code") or text(diagnostic, "name")
    message, path = text(diagnostic, "message"), text(diagnostic, "filename").replace("\\", "/")
    if rule in UNPARSED_RULES:
        report.unparsed.append(ReportedFinding(rule or "invalid-syntax", message, path, tool=TOOL))
        return
    traits = classify(TOOL, rule)
    finding = ReportedFinding(
        rule,
        message,
        path,
        where=_region(diagnostic),
        unit="codepoints",
        severity=severity_of_level(TOOL, text(diagnostic, "severity") or "error"),
        kind=traits.kind,
        tool=TOOL,
        secret=traits.secret,
        fix=_fix(child(diagnostic, "fix")),
        unplaced="" if diagnostic.get("cell") is None else IN_NOTEBOOK,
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
