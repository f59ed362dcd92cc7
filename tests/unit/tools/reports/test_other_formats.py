"""What the contract's one finding does not show of each tool's report."""

import gzip
import json
from pathlib import Path

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.reports.reading import parse_report
from sonarremedy.tools.reports.reported import Region

SAMPLES = Path(__file__).parents[3] / "contract" / "reports"
CODE = "def total():\n    café = 1\n"


def sample(name, *changes):
    text = next(SAMPLES.glob(f"{name}.*")).read_text(encoding="utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def read(name, *changes):
    return parse_report(sample(name, *changes).encode(), "saved")


@pytest.mark.parametrize("name", ["pmd", "pylint", "bandit", "semgrep", "clippy", "rdjson", "sonar_generic"])
def test_columns_are_read_in_the_tools_unit(name, place):
    (finding,) = place(read(name).findings, {"src/cart.py": CODE})
    assert CODE.encode().splitlines()[1][finding.span.column : finding.span.end_column].decode() == "café"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "safe"), [("semgrep", False), ("clippy", True), ("golangci", False), ("rdjson", False)]
)
def test_fixes(name, safe, ending, place, fixed):
    code = CODE.replace("\n", ending).encode()
    (finding,) = place(read(name).findings, {"src/cart.py": code}, fresh=True)
    assert (fixed(code, finding), finding.own_fix.safe) == (code.replace(b"caf", b"_caf"), safe)


def test_clippy_marks_its_fixes():
    assert read("clippy", ("MachineApplicable", "MaybeIncorrect")).findings[0].fix.safe is False
    assert read("clippy", ("MachineApplicable", "HasPlaceholders")).findings[0].fix is None


def test_clippy_reports_each_target_and_a_lint_counts_once():
    assert len(parse_report(sample("clippy").encode() * 2, "saved").findings) == 1


def test_an_unknown_tools_rdjson_fix_is_dropped_where_the_unit_matters(place):
    assert place(read("rdjson", ("Biome", "lint")).findings, {"src/cart.py": CODE}, fresh=True)[0].own_fix is None


@pytest.mark.parametrize(("new", "expected"), [("", b"a\nc\n"), ("x", b"a\nx\nc\n")])
def test_rdjsonl_with_whole_lines(new, expected, parse, place, fixed):
    lines = {"start": {"line": 2}}
    entry = {"message": "m", "location": {"path": "a", "range": lines}, "suggestions": [{"range": lines, "text": new}]}
    (finding,) = place(parse(entry).findings, {"a": "a\nb\nc\n"}, fresh=True)
    assert fixed(b"a\nb\nc\n", finding) == expected


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("semgrep", '"extra": {', '"extra": {"is_ignored": true, '),
        ("spotbugs", "<BugInstance ", '<BugInstance last="3" '),
        ("spotbugs", "<ShortMessage>", '<UserAnnotation designation="NOT_A_BUG"/><ShortMessage>'),
        ("mypy", '"error"', '"note"'),
        ("pylint", "W0612", "I0020"),
        *(
            (name, "OPEN", status)
            for name in ("sonar_tools", "sonar_tools_csv")
            for status in ("ACCEPTED", "FALSE-POSITIVE", "WONTFIX", "CLOSED", "SAFE", "ACKNOWLEDGED")
        ),
    ],
)
def test_what_is_settled_is_left_out(name, old, new):
    assert read(name, (old, new)).findings == []


def test_sonar_tools_sarif(parse):
    def result(status, kind, **more):
        place = {"artifactLocation": {"uri": "file:///src/a.py"}, "region": {"startLine": 2, "startColumn": 4}}
        properties = {"key": status, "status": status, "legacyType": kind, "projectKey": "shop", **more}
        return {"ruleId": "python:S1", "locations": [{"physicalLocation": place}], "properties": properties}

    exact = {"textRange": {"startLine": 2, "endLine": 2, "startOffset": 4, "endOffset": 8}}
    results = [
        result("OPEN", "BUG", sq_json=exact),
        result("TO_REVIEW", "SECURITY_HOTSPOT"),
        result("SAFE", "SECURITY_HOTSPOT"),
        result("FALSE-POSITIVE", "BUG"),
    ]
    bug, hotspot = parse({"runs": [{"tool": {"driver": {"name": "SonarQube"}}, "results": results}]}).findings
    assert (bug.path, bug.key, bug.where, bug.facets) == ("src/a.py", "OPEN", Region(2, 2, 4, 8), ("BUG",))
    assert (hotspot.kind, hotspot.where) == ("hotspots", Region(2, 2))


def test_generic_issues_of_the_older_shape(parse):
    place = {"message": "m", "filePath": "a.py", "textRange": {"startLine": 2}}
    others = [{"filePath": name, "textRange": {"startLine": line}} for name, line in (("a.py", 5), ("b.py", 7))]
    issue = {"engineId": "e", "ruleId": "r", "severity": "BLOCKER", "type": "VULNERABILITY", "primaryLocation": place}
    (finding,) = parse({"issues": [{**issue, "secondaryLocations": others}]}).findings
    assert (finding.tool, finding.rule, finding.severity, finding.kind) == ("e", "r", "BLOCKER", "security")
    assert (finding.path, finding.related) == ("a.py", (Region(5, 5),))


def test_a_generic_issue_whose_rule_is_not_listed_is_refused(parse):
    with pytest.raises(UserError, match="'Unused', which \"rules\" does not list"):
        parse(json.loads(sample("sonar_generic", ('"ruleId": "unused"', '"ruleId": "Unused"'))))


def test_pylints_first_json_reads_as_its_second(parse):
    (entry,) = json.loads(sample("pylint", ("messageId", "message-id")))["messages"]
    assert parse([entry]) == read("pylint")


def test_bandits_password_is_hidden():
    (finding,) = read("bandit", ("B404", "B105"), ("café is unused", "Possible hardcoded password: 'x9'")).findings
    assert finding.secret and "x9" not in finding.message and not finding.snippet


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("pmd", "</pmd>", '<error filename="src/cart.py" msg="ParseException"/></pmd>'),
        ("pylint", "W0612", "E0001"),
        ("bandit", '"errors": []', '"errors": [{"filename": "src/cart.py", "reason": "syntax error"}]'),
        ("semgrep", '"errors": []', '"errors": [{"path": "src/cart.py", "level": "warn", "message": "Timeout"}]'),
        ("code_quality", "F841", "invalid-syntax"),
        ("rdjson", "lint/correctness/noUnusedVariables", "parse"),
    ],
)
def test_a_file_that_was_not_analysed_is_listed_apart(name, old, new):
    assert [each.path for each in read(name, (old, new)).unparsed] == ["src/cart.py"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("spotbugs", 'errors="0"', 'errors="2"'),
        ("semgrep", '"errors": []', '"errors": [{"level": "error", "message": "invalid configuration"}]'),
        ("clippy", '"success": true', '"success": false'),
        ("clippy", "build-finished", "compiler-artifact"),
        ("golangci", '"Report": {', '"Report": {"Error": "directory not found", '),
    ],
)
def test_a_run_that_failed_says_so(name, old, new):
    report = read(name, (old, new))
    assert report.stopped and "may be missing" in report.notes[0]


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("golangci", [("misspell", "typecheck")], "does not compile"),
        ("clippy", [("unused_variables", "E0425"), ('"warning"', '"error"')], "does not compile"),
        ("mypy", [("assignment", "syntax")], "syntax error"),
        ("pylint", [("W0612", "F0001")], "Pylint failed"),
        ("sonar_tools_csv", [("status,", "state,")], '"status" is missing'),
        ("pmd", [("violation", "finding")], "out of place"),
        ("pmd", [("<pmd ", '<!DOCTYPE pmd [<!ENTITY a "b">]><pmd ')], "DOCTYPE"),
        ("spotbugs", [("<BugCollection ", "<!DOCTYPE a><BugCollection ")], "DOCTYPE"),
        ("spotbugs", [("<ShortMessage>", "<a>" * 1000)], "nested too deeply"),
        (
            "spotbugs",
            [("<BugInstance", "<file><BugInstance"), ("</BugInstance>", "</BugInstance></file>")],
            "spotbugsXml",
        ),
    ],
)
def test_refusals(name, changes, cause):
    with pytest.raises(UserError, match=cause):
        read(name, *changes)


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b'<?xml version="1.0"?><testsuites/>', "XML of no known format, with the root <testsuites>"),
        (b"<pmd-cpd></pmd-cpd>", "root <pmd-cpd>"),
        (b'{"name": "shop", "scripts": {}}', "fields name, scripts"),
        (b"[INFO] BUILD SUCCESS", "text of no known format"),
        (gzip.compress(b"[]", mtime=0), "gzip"),
        (b'[]\nSummary\n{"runs": [{"res', "not valid JSON"),
        (b'[]\nle": "a.py", "line": 1}\n', "not valid JSON"),
        (b"[]\n<html>Sign in</html>", "not valid JSON"),
    ],
    ids=range(8),
)
def test_an_unknown_file_is_refused_as_what_it_is(data, what):
    with pytest.raises(UserError, match=what):
        parse_report(data, "saved")


def test_a_report_after_a_summary_is_read_too():
    data = f"{sample('golangci')}1 issues:\n* misspell: 1\n{sample('pylint')}"
    assert len(parse_report(data.encode(), "saved").findings) == 2
