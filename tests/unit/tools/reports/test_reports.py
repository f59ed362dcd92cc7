import copy
import json

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.reports.reading import MAX_BYTES, parse_report, read_reports
from sonarremedy.tools.reports.report_format import SAFE_NESTING

RANGE = {"startLine": 1, "endLine": 1, "startOffset": 0, "endOffset": 1}
ISSUE = {"key": "k", "rule": "py:S1", "component": "p:a.py", "project": "p", "message": "é", "line": 1}
PAGE = {
    "paging": {"pageIndex": 1, "total": 1},
    "components": [{"key": "p:a.py", "path": "a.py"}],
    "issues": [
        {
            **ISSUE,
            "textRange": RANGE,
            "tags": ["a"],
            "impacts": [{"softwareQuality": "SECURITY", "severity": "LOW"}],
            "flows": [{"locations": [{"component": "p:a.py", "textRange": RANGE}]}],
        }
    ],
}
REGION = {"startLine": 1, "endLine": 1, "startColumn": 1, "endColumn": 2, "snippet": {"text": "x"}}
FILE = {"uri": "a.py", "uriBaseId": "ROOT"}
PHYSICAL = {"artifactLocation": FILE, "region": REGION, "contextRegion": REGION}
REPLACEMENT = {"deletedRegion": {"charOffset": 0, "charLength": 1}, "insertedContent": {"text": "y"}}
RULE = {"id": "R", "messageStrings": {"m": {"text": "{0}"}}, "properties": {"tags": ["t"], "security-severity": "5"}}
SARIF = {
    "version": "2.1.0",
    "runs": [
        {
            "tool": {"driver": {"name": "lint", "rules": [RULE]}},
            "originalUriBaseIds": {"ROOT": {"uri": "file:///ci/"}},
            "invocations": [{"toolExecutionNotifications": [{"level": "error", "message": {"text": "m"}}]}],
            "results": [
                {
                    "ruleIndex": 0,
                    "message": {"id": "m", "arguments": ["a"]},
                    "locations": [{"physicalLocation": PHYSICAL}],
                    "relatedLocations": [{"id": 1, "physicalLocation": PHYSICAL}],
                    "fixes": [{"artifactChanges": [{"artifactLocation": FILE, "replacements": [REPLACEMENT]}]}],
                }
            ],
        }
    ],
}
ENDS = {"location": {"row": 1, "column": 1}, "end_location": {"row": 1, "column": 2}}
RUFF = [{"code": "F1", "message": "m", "filename": "a.py", **ENDS, "fix": {"edits": [{"content": "y", **ENDS}]}}]
MESSAGE = {"ruleId": "r", "message": "m", "severity": 2, "line": 1, "column": 1, "fix": {"range": [0, 1], "text": "y"}}
ESLINT = [{"filePath": "a.py", "source": "x = 1\n", "messages": [MESSAGE]}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        ("\r\n".encode("utf-16"), "empty"),
        (b"<!DOCTYPE html><title>Log in</title>", "login page"),
        (b'{"errors":[{"msg":"Insufficient\\nprivileges"}]}', "Insufficient privileges"),
        (b'{"message":"Bad token"}', "Bad token"),
        (b'{"issues": {"issues": []}, "hotspots": {"errors": [{"msg": "No"}]}}', "error from the server"),
        (json.dumps(PAGE).encode() + b'{"errors":[{"msg":"first 10000"}]}', "first 10000"),
        (json.dumps(PAGE).encode()[:-20], "not valid JSON"),
        (b"> npm run lint\n[]", "line 1, column 1"),
        (json.dumps(PAGE, ensure_ascii=False).encode("cp1252"), "save it as UTF-8"),
        (b'{"version": "1.0.0", "runs": [{"results": []}]}', "version=2.1"),
        (b'{"version": "2.1.0", "runs": []}', "not a clean scan"),
        (b'{"version": "2.1.0"}', "not a clean scan"),
        (b'{"runs": [{"results": []}, {"results": null}]}', "not a clean scan"),
        (b'{"runs": [{"tool": {}}]}', "not a clean scan"),
        (b'{"runs": [{"tool": "@{driver=}", "results": " "}]}', "-Depth 100"),
        (b'{"paging": {"total": 4}, "issues": null}', "not a clean scan"),
        (b'{"paging": {"total": 4}, "issues": "System.Object[]"}', "-Depth 100"),
        (b'{"runs": [{"results": [{"ruleId": ["R"]}]}]}', 'result 1 of the analyzer, "ruleId" holds a list'),
        (json.dumps([ISSUE, {"name": "other"}]).encode(), "no known report"),
        (b'{"results": [], "errors": []}', "no known report"),
        (b"{}", "no known report"),
        (b"null", "no known report"),
        (b"9" * 5000, "digits"),
        (b"[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_report_gets_one_line(data, cause):
    with pytest.raises(UserError) as raised:
        parse_report(data, "saved.json")
    assert "saved.json" in str(raised.value)
    assert cause in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "clean", [[], {"runs": [{"results": []}]}, {"issues": []}, {"ps": 1, "total": 0, "issues": None}]
)
def test_clean_report(clean, parse):
    report = parse(clean)
    assert (report.findings, report.unparsed, report.notes) == ([], [], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings(encoding):
    (finding,) = parse_report(json.dumps(PAGE, ensure_ascii=False).encode(encoding), "r").findings
    assert finding.message == "é"


@pytest.mark.parametrize(
    "saved",
    [
        ISSUE,
        [ISSUE],
        [[ISSUE], []],
        [PAGE, PAGE],
        {"value": [ISSUE], "Count": 1},
        {"issues": ISSUE},
        {"issues": PAGE, "hotspots": {"hotspots": []}},
        {"issues": {"MAJOR": [ISSUE], "MINOR": []}},
        {"summary": {"issues": 1}, "pages": [PAGE]},
    ],
)
def test_wrappers(saved, parse):
    assert [finding.key for finding in parse(saved).findings] == ["k"]


def test_documents_of_any_format_may_follow_one_another():
    data = b"\n".join(json.dumps(document).encode("utf-8-sig") for document in (SARIF, RUFF[0], ESLINT, PAGE))
    assert [finding.tool for finding in parse_report(data, "r").findings] == ["lint", "ruff", "ESLint", "sonar"]


def test_stated_nesting_works(parse):
    nested = [ISSUE]
    for _ in range(SAFE_NESTING - 2):
        nested = {"data": nested}
    assert len(parse(nested).findings) == 1


def test_half_a_surrogate_pair_is_made_printable(parse):
    assert parse({**ISSUE, "message": "cut \ud83d"}).findings[0].message == "cut ?"


def test_file_named_twice_counts_once(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "r.sarif").write_text(json.dumps(SARIF))
    assert len(read_reports([tmp_path / "r.sarif", tmp_path / "sub" / ".." / "r.sarif"]).findings) == 1


def test_missing_file_and_folder(tmp_path):
    for path in (tmp_path / "gone.json", tmp_path):
        with pytest.raises(UserError, match="Give the path of a report file"):
            read_reports([path])


def test_oversize_file_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    monkeypatch.delattr("pathlib.Path.read_bytes")
    with pytest.raises(UserError, match="512 MB"):
        read_reports([tmp_path / "big.json"])


def damaged(value):
    """Copies in which one value has been replaced."""
    yield from (None, True, -1, 0, 10**30, 1.5, "", "\0/..", [], [None], [[1]], {}, {"a": 1})
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            for inner in damaged(value[key]):
                changed = copy.copy(value)
                changed[key] = inner
                yield changed


@pytest.mark.parametrize("document", [PAGE, SARIF, RUFF, ESLINT], ids=["sonar", "sarif", "ruff", "eslint"])
def test_any_wrong_value_gives_an_error_or_findings(document, parse, place):
    assert place(parse(document).findings, {"a.py": "x = 1\n"})[0].unplaced == ""
    for variant in damaged(document):
        try:
            reported = parse(variant).findings
        except UserError as error:
            assert "report.json" in str(error)
        else:
            for content in (b"x = 1\n", "\n\u2028é\nx = 1".encode(), b""):
                assert len(place(reported, {"a.py": content})) == len(reported)
