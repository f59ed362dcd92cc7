import json

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.core.text.span import Span
from sonarremedy.tools.reports.reading import parse_report, read_reports
from sonarremedy.tools.reports.reported import Region


def read_pages(pages, name="export.json"):
    return parse_report(json.dumps(pages).encode(), name)


def issue(key="k", **fields):
    return {"key": key, "rule": "python:S1", "component": "org:shop:src/a.py", "project": "org:shop", **fields}


def page(keys, total, index=1):
    return {"paging": {"pageIndex": index, "total": total}, "issues": [issue(str(key)) for key in keys]}


def read(**fields):
    (finding,) = read_pages([{"issues": [issue(**fields)]}]).findings
    return finding


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "CLOSED"},
        {"resolution": "WONTFIX"},
        {"status": "REVIEWED"},
        {"status": "OPEN", "issueStatus": "IN_SANDBOX"},
    ],
)
def test_settled_issue_is_left_out(fields):
    report = read_pages([{"issues": [issue("a", **fields), issue("b", status="CONFIRMED")]}])
    assert [finding.key for finding in report.findings] == ["b"]


def test_latest_copy_of_an_issue_decides():
    old, new = issue(updateDate="2026-01-01"), issue(updateDate="2026-02-01", status="CLOSED")
    assert read_pages([{"issues": [old, new]}]).findings == read_pages([{"issues": [new, old]}]).findings == []


def test_different_issues_that_share_a_key_are_both_kept():
    issues = [issue(message="one"), issue(message="two")]
    findings = read_pages([{"issues": issues}, {"issues": issues}]).findings
    assert [(finding.key, finding.message) for finding in findings] == [("k", "one"), ("", "two")]


def test_issues_without_keys_are_all_kept():
    assert len(read_pages([{"issues": [issue(None), issue(None)]}]).findings) == 2


def test_issue_without_a_line_is_file_level_and_one_without_a_file_is_unplaced(place):
    issues = [issue("a"), issue("b", line=1), issue("c", component="org:shop")]
    whole, on_line, on_project = place(read_pages([{"issues": issues}]).findings, {"src/a.py": "x\n"})
    assert (whole.path, whole.span, whole.unplaced) == ("src/a.py", None, "")
    assert on_line.span == Span(1, 1)
    assert "project" in on_project.unplaced


def test_module_path_is_joined_or_else_learnt(place):
    issues = [issue(component="org:core:src/A.java", subProject="org:core")]
    components = [{"key": "org:core", "path": "core"}, {"key": "org:core:src/A.java", "path": "src/A.java"}]
    assert read_pages([{"issues": issues, "components": components}]).findings[0].path == "core/src/A.java"
    assert place(read_pages([{"issues": issues}]).findings, {"core/src/A.java": ""})[0].path == "core/src/A.java"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"type": "BUG", "severity": "BLOCKER"}, ("smells", "BLOCKER", False)),
        ({"type": "VULNERABILITY"}, ("security", "MAJOR", False)),
        (
            {"impacts": [{"severity": "LOW"}, {"softwareQuality": "SECURITY", "severity": "HIGH"}]},
            ("security", "CRITICAL", False),
        ),
        ({"type": "VULNERABILITY", "tags": ["former-hotspot"]}, ("hotspots", "MAJOR", False)),
        ({"type": "SECURITY_HOTSPOT"}, ("hotspots", "MAJOR", False)),
        ({"rule": None, "securityCategory": "auth", "vulnerabilityProbability": "LOW"}, ("hotspots", "MINOR", True)),
        ({"rule": "secrets:S6290"}, ("security", "MAJOR", True)),
        ({"rule": "java:S6437"}, ("security", "MAJOR", True)),
        ({"rule": "external_bandit:B105"}, ("security", "MAJOR", True)),
        ({"rule": "external_ruff:S105"}, ("security", "MAJOR", True)),
        ({"rule": "java:S105", "tags": ["owasp-a3"]}, ("smells", "MAJOR", False)),
    ],
)
def test_kind_severity_and_secret(fields, expected):
    finding = read(**fields)
    assert (finding.kind, finding.severity, finding.secret) == expected


def test_related_locations_stay_within_the_file():
    locations = [
        {"component": "org:shop:src/a.py", "textRange": {"startLine": 4}},
        {"component": "org:shop:src/b.py", "textRange": {"startLine": 5}},
    ]
    assert read(line=1, flows=[{"locations": locations}]).related == (Region(4, 4),)


def test_powershell_cut_off_fields():
    text_range = "@{startLine=3; endLine=4; startOffset=2; endOffset=9}"
    finding = read(textRange=text_range, flows="System.Object[]", impacts=" ", tags="cwe former-hotspot")
    assert (finding.where, finding.kind) == (Region(3, 4, 2, 9), "hotspots")


def test_powershell_cut_off_issue():
    flat = "@{key=k; rule=js:S1; component=p:a.js; project=p; line=7; textRange=; flows=System.Object[]; message=a; b}"
    report = read_pages([{"issues": [flat]}])
    assert [(f.path, f.where, f.message) for f in report.findings] == [("a.js", Region(7, 7), "a; b")]
    assert "-Depth 100" in report.notes[0]


@pytest.mark.parametrize(
    ("pages", "note"),
    [
        ([page(range(20), 454)], "20 of 454 issues"),
        ([page(range(2), 4), page(range(2), 4)], "2 of 4"),
        ([page(range(2), 3), page(range(2, 4), 2)], "2 of 3"),
        ([page(range(10_000), 10_001)], "10,000 of 10,001"),
        ([page(range(10_000), 10_000)], "stops counting"),
        ([{"issues": [issue("a"), issue("b", project="other")]}], "2 Sonar projects"),
    ],
)
def test_notes(pages, note):
    (found,) = read_pages(pages).notes
    assert note in found


def test_shortfall_is_judged_over_all_files(tmp_path):
    paths = [tmp_path / "1.json", tmp_path / "2.json"]
    paths[0].write_text(json.dumps(page(range(3), 5)))
    paths[1].write_text(json.dumps(page(range(2, 6), 6, index=2)))
    report = read_reports(paths)
    assert (len(report.findings), report.notes) == (6, [])


def test_malformed_page_is_named():
    with pytest.raises(UserError, match=r'page 2: in entry 1 of "issues", "line" holds text'):
        read_pages([{"issues": [issue(line="seven")]}], "page 2")
