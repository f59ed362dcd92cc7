"""Reports that other people published, in each form in which people save one."""

import json

import pytest

from sonarremedy.tools.reports.reading import parse_report, read_reports
from support.paths import ROOT

SAMPLES = ROOT.parent / "shared" / "samples"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not beside the checkout")

# Open findings, and those of them that name no file.
COUNTS = {
    "sonar/cloud-2025-python-script-wrapper.json": (459, 0),
    "sonar/cloud-2026-python.json": (20, 0),
    "sonar/server-2018-groovy-closed.json": (17, 0),
    "sonar/server-2018-java-multimodule.json": (106, 0),
    "sonar/server-2024-project-level-issues.json": (5, 3),
    "sonar/server-2026-js-php-hotspots-bom.json": (20, 0),
    "sarif/dockle-no-locations.sarif": (4, 4),
    "sarif/eslint-8-suppressions.sarif": (112, 0),
    "sarif/gosec-null-fix.sarif": (7, 0),
    "sarif/inspectcode-percent-encoded.sarif": (2, 0),
    "sarif/pmd-6.47-apex.sarif": (2, 0),
    "sarif/roslyn-4.2-csharp.sarif": (5, 1),
    "sarif/salesforce-analyzer-multi-run.sarif": (13, 0),
    "sarif/shell-scan-baseline-state.sarif": (27, 0),
    "sarif/spotbugs-4.4-message-templates.sarif": (56, 0),
}
SONAR = [name for name in COUNTS if name.startswith("sonar/")]


def load(name):
    return json.loads((SAMPLES / name).read_bytes())


def findings(name):
    return read_reports([SAMPLES / name]).findings


def mapped(value, change, depth=0):
    value = change(value, depth)
    if isinstance(value, dict):
        return {key: mapped(inner, change, depth + 1) for key, inner in value.items()}
    return [mapped(inner, change, depth + 1) for inner in value] if isinstance(value, list) else value


def collapsed(value, depth):
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def counted(value):
    if isinstance(value, dict):
        return {key: counted(inner) for key, inner in value.items()}
    return {"value": [counted(inner) for inner in value], "Count": len(value)} if isinstance(value, list) else value


def cut_off(value, depth):
    def flat(inner):
        return "System.Object[]" if isinstance(inner, list) else "" if isinstance(inner, dict) else inner

    if depth > 2 and isinstance(value, dict):
        return "@{" + "; ".join(f"{key}={flat(inner)}" for key, inner in value.items()) + "}"
    return " ".join(str(flat(inner)) for inner in value) if depth > 2 and isinstance(value, list) else value


def pages(page):
    name = "issues" if "issues" in page else "hotspots"
    items = page[name]
    return [
        {**page, name: items[start : start + 4], "paging": {"pageIndex": start // 4 + 1, "total": len(items)}}
        for start in range(0, len(items), 4)
    ]


def dumped(value):
    return json.dumps(value, indent=1, ensure_ascii=False).replace("\n", "\r\n")


ANY_FORMS = {
    "utf-8": lambda document: dumped(document).encode(),
    "utf-8 bom": lambda document: dumped(document).encode("utf-8-sig"),
    "utf-16": lambda document: dumped(document).encode("utf-16"),
    "value and count": lambda document: dumped(counted(document)).encode("utf-16"),
    "collapsed lists": lambda document: dumped(mapped(document, collapsed)).encode(),
    "envelope": lambda document: dumped({"saved": "today", "data": document}).encode(),
}
PAGED_FORMS = {
    "array of pages": lambda page: dumped(pages(page)).encode(),
    "a page a line": lambda page: "\n".join(map(json.dumps, pages(page))).encode(),
    "joined files": lambda page: b"".join(dumped(part).encode("utf-8-sig") for part in pages(page)),
    "joined utf-16 files": lambda page: b"".join(dumped(part).encode("utf-16") for part in pages(page)),
    "twice": lambda page: dumped([page, page]).encode(),
}
LOSSY_FORMS = {
    "bare array": lambda page: page.get("issues") or page["hotspots"],
    "bare value and count": lambda page: counted(page.get("issues") or page["hotspots"]),
    "default depth": lambda page: mapped(page, cut_off),
    "pages at default depth": lambda page: mapped(pages(page), cut_off),
}


def test_every_sample_is_listed():
    found = {f"{folder}/{path.name}" for folder in ("sonar", "sarif") for path in (SAMPLES / folder).iterdir()}
    assert found == set(COUNTS)


@pytest.mark.parametrize("name", COUNTS)
def test_count(name):
    read = findings(name)
    assert (len(read), sum(not finding.path for finding in read)) == COUNTS[name]
    assert all(finding.rule and finding.message for finding in read)


@pytest.mark.parametrize("form", ANY_FORMS)
@pytest.mark.parametrize("name", COUNTS)
def test_saved_form_reads_the_same(name, form):
    assert parse_report(ANY_FORMS[form](load(name)), name).findings == findings(name)


@pytest.mark.parametrize("form", PAGED_FORMS)
@pytest.mark.parametrize("name", SONAR)
def test_pages_read_the_same(name, form):
    report = parse_report(PAGED_FORMS[form](load(name)), name)
    assert report.findings == findings(name)
    assert not [note for note in report.notes if "holds" in note]


@pytest.mark.parametrize("form", LOSSY_FORMS)
@pytest.mark.parametrize("name", SONAR)
def test_lossy_form_keeps_every_finding_on_its_line(name, form, parse):
    def essentials(read):
        return [(f.key, f.rule, f.message, f.severity, f.line_hash, f.where and f.where.line) for f in read]

    assert essentials(parse(LOSSY_FORMS[form](load(name))).findings) == essentials(findings(name))


@pytest.mark.parametrize(
    ("name", "theirs", "ours"),
    [
        ("sarif/eslint-8-suppressions.sarif", "/Users/exampleuser/IdeaProjects/create-ai-e2e/", ""),
        ("sarif/shell-scan-baseline-state.sarif", "/home/exampleuser/dd/", ""),
        ("sarif/pmd-6.47-apex.sarif", "/home/exampleuser/IdeaProjects/sfdxAction/", ""),
        ("sarif/inspectcode-percent-encoded.sarif", "", "solution/"),
        ("sarif/salesforce-analyzer-multi-run.sarif", "", ""),
        ("sarif/spotbugs-4.4-message-templates.sarif", "", "src/main/java/"),
        ("sonar/cloud-2026-python.json", "", "backend/"),
        ("sonar/server-2018-java-multimodule.json", "", ""),
    ],
)
def test_paths_map_into_a_checkout(name, theirs, ours, place):
    read = findings(name)
    expected = [ours + finding.path.removeprefix(theirs) for finding in read]
    assert [finding.path for finding in place(read, dict.fromkeys(expected, "\n"))] == expected
    assert not any(path.startswith("/") for path in expected)


def test_details():
    module_file = findings("sonar/server-2018-java-multimodule.json")[0]
    assert module_file.path == "cart-common-folder/src/main/java/com/example/sonarqube/CloseResource.java"
    assert findings("sarif/inspectcode-percent-encoded.sarif")[0].path == "whatever/€path.cs"
    assert findings("sarif/spotbugs-4.4-message-templates.sarif")[0].message.endswith("in Boot.main(String[]).")
    assert {finding.kind for finding in findings("sonar/server-2026-js-php-hotspots-bom.json")} == {"hotspots"}
    assert {(finding.kind, finding.fix) for finding in findings("sarif/gosec-null-fix.sarif")} == {("security", None)}
