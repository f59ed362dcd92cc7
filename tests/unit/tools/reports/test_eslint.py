import pytest

from sonarremedy.core.text.span import Span

SOURCE = '\ufefff("é😀"); var b;\r\n/* \u2028 */ var c;\r\n'


def no_var(line, column, start):
    place = {"line": line, "column": column, "endLine": line, "endColumn": column + 6}
    fix = {"range": [start, start + 3], "text": "let"}
    return {"ruleId": "no-var", "severity": 2, "message": "No {{var}}.", **place, "fix": fix}


def as_json(messages):
    return [
        {"filePath": "C:\\ci\\a.js", "messages": messages, "suppressedMessages": [no_var(1, 1, 0)], "source": SOURCE}
    ]


def as_sarif(messages):
    def entry(message):
        names = {"startLine": "line", "startColumn": "column", "endLine": "endLine", "endColumn": "endColumn"}
        region = {theirs: message.get(ours) for theirs, ours in names.items()}
        return {
            "ruleId": message["ruleId"],
            "level": ["warning", "error"][message["severity"] - 1],
            "message": {"text": message["message"]},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": "file:///C:/ci/a.js"}, "region": region}}],
        }

    invocation = {"toolConfigurationNotifications": [entry(message) for message in messages if not message["ruleId"]]}
    results = [entry(message) for message in messages if message["ruleId"]]
    return {"runs": [{"tool": {"driver": {"name": "ESLint"}}, "invocations": [invocation], "results": results}]}


MESSAGES = [no_var(1, 11, 10), no_var(3, 5, 26)]


@pytest.mark.parametrize("form", [as_json, as_sarif])
def test_both_formats_give_the_same_findings(form, parse, place):
    findings = place(parse(form(MESSAGES)).findings, {"a.js": SOURCE})
    assert [finding.span for finding in findings] == [Span(1, 1, 13, 19), Span(2, 2, 10, 16)]
    assert {(f.rule, f.message, f.severity, f.tool) for f in findings} == {
        ("no-var", "No {{var}}.", "CRITICAL", "ESLint")
    }


def test_fix_ranges_count_utf16_units_after_the_bom(parse, place, fixed):
    first, second = place(parse(as_json(MESSAGES)).findings, {"a.js": SOURCE})
    assert fixed(SOURCE.encode(), first).decode() == SOURCE.replace("var b", "let b")
    assert fixed(SOURCE.encode(), second).decode() == SOURCE.replace("var c", "let c")


def test_fix_of_the_bom_is_dropped(parse, place):
    (finding,) = place(parse(as_json([no_var(1, 1, -1)])).findings, {"a.js": SOURCE})
    assert (finding.own_fix, finding.unplaced) == (None, "")


@pytest.mark.parametrize(("content", "line"), [(SOURCE.replace("\r\n", "\n"), 1), ("// new\r\n" + SOURCE[1:], 2)])
def test_changed_file_keeps_the_finding_and_loses_the_fix(content, line, parse, place):
    (finding,) = place(parse(as_json(MESSAGES[:1])).findings, {"a.js": content})
    assert (finding.span, finding.own_fix) == (Span(line, line, 13, 19), None)


@pytest.mark.parametrize("form", [as_json, as_sarif])
@pytest.mark.parametrize(
    ("severity", "message", "unparsed"),
    [(2, "Parsing error: x", 1), (1, "File ignored by default.", 1), (2, "Unused eslint-disable directive", 0)],
)
def test_messages_without_a_rule(form, severity, message, unparsed, parse):
    report = parse(form([{"ruleId": None, "severity": severity, "message": message}]))
    assert (report.findings, len(report.unparsed)) == ([], unparsed)
