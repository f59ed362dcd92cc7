"""A saved report's fix goes only onto the text that it was made for."""

import json
import subprocess
from contextlib import closing
from functools import partial
from hashlib import sha256

import pytest
from ruff import find_ruff_bin

from sonarremedy.tools.git.command import Git
from sonarremedy.tools.git.revision import Revision
from sonarremedy.tools.reports.locating import Placer
from sonarremedy.tools.reports.reading import parse_report
from sonarremedy.tools.reports.stale_fixes import vouch

OLD = "def f(a):\n    a += 1\n    pass\n    return a\n"
MOVED = OLD.replace("    pass", "    a *= 2\n    pass")
REPLACED = OLD.replace("pass", "a.b()")


@pytest.fixture
def results(project, fixed):
    """What each finding's fix makes of `a.py` as it is committed, or None."""

    def results(report):
        git = Git(project.root)
        with closing(Revision(git, git.commit_of("HEAD"))) as revision:
            reported = parse_report(report if isinstance(report, bytes) else json.dumps(report).encode(), "r").findings
            findings = Placer(revision, [project.root]).place(reported, vouch=partial(vouch, git, revision))
            return [each.own_fix and fixed(revision.read("a.py"), each).decode() for each in findings]

    return results


def ruff(project, *flags):
    command = [find_ruff_bin(), "check", "--no-cache", "--no-fix", *flags, "a.py"]
    return subprocess.run(command, cwd=project.root, capture_output=True).stdout


def sarif(region, text="", tool="lint", snippet=None, deleted=None, **run):
    file = {"artifactLocation": {"uri": "a.py"}}
    replacement = {"deletedRegion": deleted or region, "insertedContent": {"text": text}}
    result = {
        "ruleId": "R",
        "locations": [{"physicalLocation": file | {"region": region | {"snippet": snippet and {"text": snippet}}}}],
        "fixes": [{"artifactChanges": [file | {"replacements": [replacement]}]}],
    }
    return {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": tool}}, "results": [result], **run}]}


def at(line, column, end_column, end_line=None):
    return {"startLine": line, "startColumn": column, "endLine": end_line or line, "endColumn": end_column}


@pytest.mark.parametrize("form", ["json", "sarif"])
@pytest.mark.parametrize("now", [OLD + "# More\n", MOVED, REPLACED], ids=["in place", "moved", "gone"])
@pytest.mark.parametrize("dirty", [False, True])
def test_ruff_fix_follows_its_finding_or_is_dropped(project, results, form, now, dirty):
    report = ruff(
        project.commit({"a.py": OLD, "ruff.toml": "fix = true\n"}), "--select=PIE790", "--output-format", form
    )
    project.commit({"a.py": now}).write({"a.py": OLD} if dirty else {})
    before = project.snapshot()
    assert results(report) == [None if now == REPLACED else now.replace("    pass\n", "")]
    assert project.snapshot() == before


def test_ruff_fix_that_took_flags_to_make_is_kept(project, results):
    source = "import datetime\n\nx = datetime.timezone.utc\n"
    project.commit({"a.py": source, "ruff.toml": 'target-version = "py39"\n'})
    report = ruff(project, "--select=UP017", "--target-version=py312", "--output-format=json")
    assert results(report) == [source.replace("timezone.utc", "UTC")]


@pytest.mark.parametrize("evidence", ["hash", "commit", "snippet", "deleted text", "source"])
def test_each_kind_of_evidence_holds_until_the_text_changes(project, results, evidence):
    project.commit({"a.py": "earlier\n"}).commit({"a.py": OLD})
    where, digest = at(3, 5, 9), sha256(OLD.encode()).hexdigest()
    message = {"ruleId": "R", "message": "m", "line": 3, "fix": {"range": [25, 29], "text": "..."}}
    report = {
        "hash": sarif(where, "...", artifacts=[{"location": {"uri": "a.py"}, "hashes": {"sha-256": digest}}]),
        "commit": sarif(where, "...", versionControlProvenance=[{"revisionId": project.git("rev-parse", "HEAD")}]),
        "snippet": sarif(where, "...", snippet="pass"),
        "deleted text": sarif(where, "...", deleted=where | {"snippet": {"text": "pass"}}),
        "source": [{"filePath": "a.py", "messages": [message], "source": OLD}],
    }[evidence]
    project.commit({"b.py": ""})
    assert results(report) == [OLD.replace("pass", "...")]
    project.commit({"a.py": REPLACED})
    assert results(report) == [None]


@pytest.mark.parametrize("change", ["commit", "amend", "branch", "unsaved"])
@pytest.mark.parametrize("snippet", [None, "def"], ids=["no quote", "quotes another line"])
def test_fix_with_no_evidence_needs_a_file_that_never_changed(project, results, change, snippet):
    project.commit({"a.py": OLD}).commit({"b.py": ""})
    report = sarif(at(1, 1, 4), "...", snippet=snippet, deleted=at(3, 5, 9))
    assert results(report) == [OLD.replace("pass", "...")]
    project.write({"a.py": REPLACED})
    if change == "branch":
        project.git("switch", "--quiet", "--create", "other")
    if change == "amend":
        project.git("reset", "--quiet", "--soft", "HEAD~")
    if change != "unsaved":
        project.git("commit", "--quiet", "--all", "--message=More", *["--amend"] * (change == "amend"))
    project.git("switch", "--quiet", "main")
    assert results(report) == [None]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lines", "region", "new"),
    [
        ("    g.pay(dict())", at(2, 11, 17), "    g.pay({})"),
        ("    dict()", at(2, 5, 11), "    {}"),
        ('    x = "é😀"; f(dict(), dict())', at(2, 29, 35), '    x = "é😀"; f(dict(), {})'),
        ("    y = old(1,\n        2) + 3  # c", at(2, 9, 11, 3), "    y = new(1, 2) + 3  # c"),
    ],
)
def test_semgrep_gives_whole_lines_and_counts_bytes(lines, region, new, newline, parse, place, fixed):
    content = f"def f():\n{lines}\nend\n".replace("\n", newline).encode()
    [finding] = place(parse(sarif(region, new, "Semgrep OSS", lines)).findings, {"a.py": content})
    assert fixed(content, finding).decode() == f"def f():\n{new}\nend\n".replace("\n", newline)


@pytest.mark.parametrize(("tool", "text"), [("lint", "pay({})"), ("Semgrep OSS", "other({})")])
def test_fix_that_can_be_read_two_ways_is_dropped(tool, text, parse, place):
    [finding] = place(parse(sarif(at(1, 5, 11), text, tool)).findings, {"a.py": "pay(dict())\n"}, fresh=True)
    assert (finding.own_fix, finding.unplaced) == (None, "")
