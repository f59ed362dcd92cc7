import json
import subprocess
import sys

import pytest

from sonarremedy.tools.reports.reading import parse_report

SOURCE = (
    '\ufeffimport os\r\nx = "é😀"; y = x == None\r\nz = "😀" + f"{{é}}"\r\npassword = "abc"\r\n# print(x)\r\n'
    'w = "{{%s}}" in ("a") or not x in y\r\nimport sys'
).encode()
NOTEBOOK = {
    "cells": [{"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": ["import os"]}],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 4,
}


@pytest.fixture
def scan(tmp_path, place):
    def scan(files, output_format, *options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F,E7,E9,S105,ERA"]
        ran = subprocess.run([*command, *options, "--output-format", output_format], cwd=tmp_path, capture_output=True)
        report = parse_report(ran.stdout, "ruff")
        return place(report.findings, files, [tmp_path], fresh=True), place(report.unparsed, files, [tmp_path]), report

    return scan


def test_spans_and_fixes_with_bom_crlf_and_wide_characters(scan, fixed):
    findings = {(f.rule, f.span.line): f for f in scan({"é a.py": SOURCE}, "json")[0]}
    lines = SOURCE[3:].splitlines()
    flagged = {key: lines[key[1] - 1][f.span.column : f.span.end_column] for key, f in findings.items()}
    assert (flagged["F401", 1], flagged["E711", 2], flagged["F541", 3]) == (b"os", b"None", 'f"{{é}}"'.encode())
    assert fixed(SOURCE, findings["F401", 1]) == SOURCE.replace(b"import os\r\n", b"")
    assert fixed(SOURCE, findings["F401", 7]) == SOURCE.removesuffix(b"import sys")
    assert fixed(SOURCE, findings["E711", 2]) == SOURCE.replace(b"== None", b"is None")
    assert (findings["F541", 3].own_fix.safe, findings["E711", 2].own_fix.safe) == (True, False)
    assert findings["ERA001", 5].own_fix is None
    assert findings["S105", 4].secret


def test_both_formats_agree_and_no_sarif_fix_is_called_safe(scan):
    from_json, from_sarif = (scan({"é a.py": SOURCE}, name)[0] for name in ("json", "sarif"))
    assert len(from_json) > 5
    for ours, theirs in zip(from_json, from_sarif, strict=True):
        for name in ("rule", "message", "path", "span", "severity", "kind", "secret", "tool"):
            assert getattr(ours, name) == getattr(theirs, name)
        if ours.own_fix:
            assert (theirs.own_fix.edits, theirs.own_fix.safe) == (ours.own_fix.edits, False)


@pytest.mark.parametrize("output_format", ["json", "json-lines", "sarif"])
def test_unparsed_files_and_notebooks(output_format, scan):
    files = {"broken.py": b"def (:\n", "latin.py": b'x = "\xe9"\n', "n.ipynb": json.dumps(NOTEBOOK).encode()}
    (in_notebook,), unparsed, _ = scan(files, output_format)
    assert "notebook" in in_notebook.unplaced
    assert {(file.path, file.unplaced) for file in unparsed} == {("broken.py", ""), ("latin.py", "")}


def test_preview_sarif_has_codes_or_says_that_it_has_not(scan):
    (finding,), _, report = scan({"a.py": b"import os\n"}, "sarif", "--preview")
    assert (finding.rule == "F401") != any("--output-format json" in note for note in report.notes)
