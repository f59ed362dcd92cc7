"""The same assertions hold for the stand-in, the current server and 9.9."""

import json
from collections import Counter
from types import SimpleNamespace

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.reports.reading import parse_report
from sonarremedy.tools.reports.reported import Region
from sonarremedy.tools.sonar.client import Target
from sonarremedy.tools.sonar.debt import DuplicatedBlock
from sonarremedy.tools.sonar.tasks import AnalysisTask
from support.sonar_site import commit_files

NEGATED = "def differs(a, b):\n    return not a == b\n"
QUIET_TWIN = "\n\ndef unlike(a, b):\n    return not a == b  # NOSONAR\n"
COPIED = "def total(rows):\n" + "".join(f"    rows.append(rows[{n}] * {n} + len(rows))\n" for n in range(20))
CHANGED = ("fixed", "suppressed", "broken", "excluded", "moved", "accepted", "false")
ODD_PATH = "src/a,b & é+.py"
COVERAGE = """<coverage version="1"><file path="src/cart.py">
<lineToCover lineNumber="1" covered="true"/><lineToCover lineNumber="2" covered="false"/>
<lineToCover lineNumber="3" covered="false"/><lineToCover lineNumber="4" covered="true"/>
<lineToCover lineNumber="5" covered="true" branchesToCover="2" coveredBranches="1"/>
</file><file path="src/fixed.py"><lineToCover lineNumber="2" covered="true"/></file></coverage>"""
FIRST = {
    "sonar-project.properties": "sonar.sources=src\nsonar.tests=tests\nsonar.coverageReportPaths=coverage.xml\n",
    "coverage.xml": COVERAGE,
    **{f"src/{name}.py": NEGATED for name in CHANGED},
    "src/fixed.py": NEGATED + QUIET_TWIN,
    ODD_PATH: NEGATED,
    "src/cart.py": 'def host(a):\n    print(a < 1, "é")\n    print(a)\n    print(2)\n    return a or "10.1.2.3"\n',
    "src/reviewed.py": 'HOST = "10.9.8.7"\n',
    "src/one.py": COPIED,
    "src/two.py": f"import os\n\n\n{COPIED}",
    "src/empty.py": "",
    "tests/test_good.py": "def test_good():\n    assert len([]) == 0\n",
    "tests/test_bad.py": "def test_bad(:\n    pass\n",
}
SECOND = {
    "src/fixed.py": NEGATED.replace("not a ==", "a !=") + QUIET_TWIN,
    "src/suppressed.py": "\n" + NEGATED.replace("== b", "== b  # NOSONAR"),
    "src/broken.py": NEGATED.replace("b):", "b:"),
    "src/moved.py": f"import os\n\n\n{NEGATED}",
    "src/added.py": "def small(a, b):\n    return not a > b\n",
}


@pytest.fixture
def sonar(site):
    with site.client() as sonar:
        yield sonar


@pytest.fixture(scope="module")
def story(site, tmp_path_factory):
    """A project is analysed, people settle three findings, and a second commit is analysed."""
    folder, target = tmp_path_factory.mktemp("project"), Target(site.new_key())
    revision = commit_files(folder, FIRST)
    analysis = site.scan(folder, target)
    with site.client() as sonar:
        first = SimpleNamespace(fetched=sonar.findings(target), gate=sonar.gate(target), revision=revision)
    first.analysis, first.saved = analysis, site.request("GET", "issues/search", componentKeys=target.project).content
    keys = {finding.path: finding.key for finding in first.fetched.findings if finding.key}
    site.post("issues/do_transition", issue=keys["src/accepted.py"], transition="wontfix")
    site.post("issues/do_transition", issue=keys["src/false.py"], transition="falsepositive")
    site.post("hotspots/change_status", hotspot=keys["src/reviewed.py"], status="REVIEWED", resolution="SAFE")
    site.post("settings/set", component=target.project, key="sonar.exclusions", values=["src/excluded.py"])
    revision = commit_files(folder, SECOND)
    analysis = site.scan(folder, target)
    return SimpleNamespace(target=target, first=first, keys=keys, revision=revision, analysis=analysis)


def of_kind(findings, kind):
    return {finding.path: finding for finding in findings if finding.kind == kind}


def test_describes_the_server(sonar):
    server = sonar.server()
    assert (server.edition, server.has_branches) == ("community", False)
    assert int(server.version.split(".")[0]) >= 9


def test_reads_issues_and_hotspots(story):
    fetched = story.first.fetched
    smells = of_kind(fetched.findings, "smells")
    assert smells.keys() == {ODD_PATH, *(f"src/{name}.py" for name in CHANGED)}
    odd = smells[ODD_PATH]
    assert (odd.rule, odd.severity, odd.where) == ("python:S1940", "MINOR", Region(2, 2, 11, 21))
    assert odd.line_hash == "f2d1b51207a41572c5b32d1b773fc6da"
    hotspots = of_kind(fetched.findings, "hotspots")
    assert {path: (found.rule, found.where.line) for path, found in hotspots.items()} == {
        "src/cart.py": ("python:S1313", 5),
        "src/reviewed.py": ("python:S1313", 1),
    }
    assert (fetched.complete, fetched.notes) == (True, [])


def test_live_and_saved_issues_are_equal(story):
    live = {found.key: found for found in story.first.fetched.findings if found.kind == "smells"}
    saved = parse_report(story.first.saved, "issues.json").findings
    for finding in saved:
        finding.explanation = live[finding.key].explanation
    assert {finding.key: finding for finding in saved} == live


def test_issues_bring_their_rule_as_plain_text(story, sonar):
    explanation = of_kind(story.first.fetched.findings, "smells")[ODD_PATH].explanation
    assert explanation == sonar.rule_text("python:S1940")
    assert "```\nif " in explanation
    assert " < " in explanation
    assert "<p>" not in explanation
    assert sonar.rule_text("python:S0") == ""


def test_an_analysis_names_its_revision(story, sonar):
    assert (story.first.analysis.revision, story.analysis.revision) == (story.first.revision, story.revision)
    latest = sonar.analysis(story.target)
    assert latest.key == story.analysis.key != story.first.analysis.key
    assert latest.date > story.first.analysis.date


def test_coverage_becomes_findings(story):
    coverage = of_kind(story.first.fetched.findings, "coverage")
    cart = coverage["src/cart.py"]
    assert (cart.where, cart.related) == (Region(2, 3), (Region(5, 5),))
    assert cart.message == "Tests miss 2 of 5 lines and 1 condition."
    assert cart.line_hash == "dc7837c23d9488c74024316e85df12dc"
    assert coverage.keys().isdisjoint({"src/fixed.py", "src/empty.py", "tests/test_good.py"})


def test_duplication_becomes_findings(story, sonar):
    duplication = of_kind(story.first.fetched.findings, "duplication")
    assert {path: found.where for path, found in duplication.items()} == {
        "src/one.py": Region(1, 21),
        "src/two.py": Region(4, 24),
    }
    assert duplication["src/one.py"].message == "Duplicated code of 21 lines, also at src/two.py:4-24."
    (group,) = sonar.duplicates(story.target, "src/two.py")
    assert set(group) == {DuplicatedBlock("src/one.py", 1, 21), DuplicatedBlock("src/two.py", 4, 24)}


def test_only_a_real_fix_is_fixed(story, sonar):
    resolutions = sonar.resolutions(story.target, [*(story.keys[f"src/{name}.py"] for name in CHANGED), "no-such-key"])
    expected = ["fixed", "suppressed", "unparsed", "left_out", "open", "accepted", "false_positive", "unknown"]
    assert list(resolutions.values()) == expected


def test_tells_which_files_were_not_read(story, sonar):
    paths = [path for path in FIRST if path.endswith(".py")]
    expected = {"src/broken.py": "unparsed", "tests/test_bad.py": "unparsed", "src/excluded.py": "left_out"}
    assert sonar.unread(story.target, paths) == expected


def test_a_size_of_zero_may_be_broken_java_or_only_comments(site, sonar, tmp_path):
    files, target = (
        {"Bad.java": "class Bad {\n  int f() { return (1; }\n", "notes.py": "# Notes\n"},
        Target(site.new_key()),
    )
    commit_files(tmp_path, files)
    site.scan(tmp_path, target, f"sonar.sources={','.join(files)}")
    assert sonar.unread(target, files) == {"Bad.java": "unparsed"}


def test_settled_findings_are_listed_and_not_open(story, sonar):
    assert {silenced.finding.path: silenced.decision for silenced in sonar.silenced(story.target)} == {
        "src/accepted.py": "accepted",
        "src/false.py": "false_positive",
        "src/reviewed.py": "reviewed",
    }
    findings = sonar.findings(story.target, ["smells", "hotspots"]).findings
    assert {finding.path for finding in findings} == {ODD_PATH, "src/moved.py", "src/added.py", "src/cart.py"}


def test_new_code_holds_only_what_was_added(story, sonar):
    findings = sonar.findings(Target(story.target.project, new_code=True)).findings
    assert [finding.path for finding in findings if finding.key] == ["src/added.py"]
    coverage = of_kind(findings, "coverage")
    assert coverage["src/added.py"].where == Region(1, 2)
    assert "src/cart.py" not in coverage


def test_reads_measures(story, sonar):
    measures = sonar.measures(story.target, ["violations", "new_violations", "duplicated_lines", "tests"])
    assert measures == {"violations": 3, "new_violations": 1, "duplicated_lines": 42}
    assert sonar.file_measures(story.target, ["coverage", "ncloc"])["src/cart.py"] == {"coverage": 57.1, "ncloc": 5}


def test_a_first_analysis_passes_the_gate_and_is_no_evidence(story, sonar):
    first, second = story.first.gate, sonar.gate(story.target)
    assert (first.name, first.status, {c.passed for c in first.conditions}) == ("Sonar way", "OK", {None})
    assert ("new_coverage", "LT", 80) in [(c.metric, c.comparator, c.threshold) for c in first.conditions]
    assert any(c.passed is not None for c in second.conditions)
    assert second.small_change
    assert next(c.actual for c in second.conditions if c.metric == "new_coverage") < 80


def test_a_wrong_target_is_never_zero_findings(site, story, sonar):
    project, unscanned = story.target.project, site.new_key()
    site.post("projects/create", project=unscanned, name="Unscanned")
    for target, message in (
        (Target("no-such-project"), "has no project no-such-project"),
        (Target(project, branch="nope"), "no analysis of branch nope .* it has: main"),
        (Target(project, pull_request="7"), "no analysis of pull request 7"),
        (Target(unscanned), "no analysis of project"),
    ):
        for ask in (sonar.findings, sonar.gate, sonar.silenced):
            with pytest.raises(UserError, match=message):
                ask(target)
    assert sonar.analysis(Target(unscanned)) is None
    assert sonar.analysis(Target(project, branch="main")).revision == story.revision


def test_a_wrong_token_is_never_zero_findings(site, story):
    project = story.target.project
    for_scans = site.post("user_tokens/generate", name=project, type="PROJECT_ANALYSIS_TOKEN", projectKey=project)
    tokens = {"squ_wrong": "refuses the token", "": "needs a token", for_scans["token"]: "not an analysis token"}
    for token, message in tokens.items():
        with site.client(token) as sonar, pytest.raises(UserError, match=message):
            sonar.findings(story.target)


@pytest.fixture
def strict_permissions(site):
    """On a new server, everyone may scan and create projects."""
    for permission in ("scan", "provisioning"):
        site.post("permissions/remove_group", groupName="sonar-users", permission=permission)
    yield
    for permission in ("scan", "provisioning"):
        site.post("permissions/add_group", groupName="sonar-users", permission=permission)


def test_an_administrator_may_do_everything(story, sonar):
    held = sonar.permissions(story.target.project)
    assert (held.see_source, held.scan, held.create_projects, held.administer) == (True,) * 4


def test_tells_what_a_plain_user_may_do(site, story, strict_permissions):
    project = story.target.project
    login = project.replace(":", ".")
    site.post("users/create", login=login, name=login, password="A-long-password-1")
    with site.client(site.post("user_tokens/generate", name="reading", login=login)["token"]) as reader:
        held = reader.permissions(project)
        assert (held.login, held.see_source) == (login, True)
        assert (held.scan, held.create_projects, held.administer) == (False,) * 3
        with pytest.raises(UserError, match="may not create projects"):
            reader.create_scratch(project, site.new_key())
        site.post("permissions/add_user", login=login, permission="scan", projectKey=project)
        held = reader.permissions(project)
        assert held.scan is True


def test_an_unknown_task_is_an_error(story, sonar):
    with pytest.raises(UserError, match="has no task nope"):
        sonar.wait(AnalysisTask("nope", story.target.project), story.target)


def test_a_scratch_project_mirrors_the_original(site, sonar):
    original, key = site.new_key(), site.new_key()
    name = original.replace(":", " & ")
    site.post("projects/create", project=original, name="Original", visibility="private", mainBranch="trunk")
    site.post("qualityprofiles/create", language="py", name=name)
    site.post("qualityprofiles/add_project", project=original, language="py", qualityProfile=name)
    site.post("qualitygates/create", name=name)
    site.post("qualitygates/select", projectKey=original, gateName=name)
    site.post("new_code_periods/set", project=original, type="NUMBER_OF_DAYS", value="12")
    site.post("settings/set", component=original, key="sonar.exclusions", values=["a/**", "b c/**"])
    site.post("settings/set", component=original, key="sonar.scm.disabled", value="true")
    row = json.dumps({"ruleKey": "python:S1940", "resourceKey": "old/**"})
    site.post("settings/set", component=original, key="sonar.issue.ignore.multicriteria", fieldValues=[row])

    assert sonar.create_scratch(original, key) == []
    site.post("settings/set", component=key, key="sonar.inclusions", values=["c/**"])
    site.post("settings/reset", component=key, keys="sonar.issue.ignore.multicriteria")
    site.post("qualitygates/select", projectKey=key, gateName="Sonar way")
    site.post("qualityprofiles/add_project", project=key, language="py", qualityProfile="Sonar way")
    assert len(sonar.differences(original, key)) == 4
    assert sonar.create_scratch(original, key) == []
    assert site.request("GET", "components/show", component=key).json()["component"]["visibility"] == "private"
    assert site.request("GET", "project_branches/list", project=key).json()["branches"][0]["name"] == "trunk"
    assert site.request("GET", "new_code_periods/show", project=key, branch="trunk").json()["value"] == "12"

    for refused in (lambda: sonar.delete_scratch(original), lambda: sonar.create_scratch(key, original)):
        with pytest.raises(UserError, match="not a scratch project"):
            refused()
    sonar.delete_scratch(key)
    sonar.delete_scratch(key)
    statuses = [site.request("GET", "components/show", component=project).status_code for project in (original, key)]
    assert statuses == [200, 404]


@pytest.mark.slow
def test_reads_past_the_window(site, sonar, tmp_path):
    """One rule, severity and second: 10,100 issues in one file, and 200 in two others."""
    sizes, target = {"src/huge.py": 10_100, "src/a b.py": 100, "src/c.py": 100}, Target(site.new_key())
    files = {path: "".join(f"x{n} = not a == {n}\n" for n in range(size)) for path, size in sizes.items()}
    commit_files(tmp_path, {path: f"a = int(input())\n{code}" for path, code in files.items()})
    site.scan(tmp_path, target, "sonar.sources=src", "sonar.cpd.exclusions=**/*")
    fetched = sonar.findings(target, ["smells"])
    assert Counter(finding.path for finding in fetched.findings) == sizes
    assert fetched.complete
