import json
import sys

import pytest

from support.project import cli
from support.typesafe import typesafe_stand_in

FILES = {
    "src/a.py": "import os  # noqa: F401\nx = 1  # NOSONAR\n",
    "gen/b.py": "y = 1  # NOSONAR\n",
    "sonar-project.properties": "sonar.coverage.exclusions=src/a.py\n",
    "README.md": "Never write # NOSONAR\n",
}


@pytest.fixture
def shop(project):
    return project.commit(FILES)


@pytest.fixture
def typesafe(monkeypatch):
    with typesafe_stand_in(monkeypatch) as server:
        yield server


def rows(project, command, *words, field="rule"):
    result = project.cli(command, "--json", *words)
    assert result.code == 0, result.err
    return [(each["path"], each[field]) for each in result.json["findings"]]


def decisions(project):
    return json.loads(project.read(".sonarremedy/rules.json"))


def test_both_scans_report_and_change_nothing(shop):
    before = shop.snapshot()
    certainties = rows(shop, "scan-suppressions", field="certainty")
    assert certainties == [("gen/b.py", "certain"), ("src/a.py", "certain"), ("src/a.py", "ambiguous")]
    counts = shop.cli("scan-exclusions", "--json").json["counts"]
    assert counts["danger"] == {"high": 2, "medium": 1, "low": 1}
    assert counts["language"] == {"python": 3, "properties": 1}
    assert counts["category"] == {"suppression": 3, "coverage-exclusion": 1}
    assert "src/a.py:1  # noqa: F401" in shop.cli("scan-suppressions").out
    assert "4 exclusions in 4 files read" in shop.cli("scan-exclusions").out
    assert shop.snapshot() == before and not (shop.root / ".sonarremedy").exists()


def test_filters(shop):
    coverage = [("sonar-project.properties", "sonar-coverage-exclusions")]
    assert rows(shop, "scan-exclusions", "--category", "coverage-exclusion") == coverage
    assert rows(shop, "scan-exclusions", "--language", "Properties,java") == coverage
    assert rows(shop, "scan-exclusions", "--danger", "high", "--path", ".\\src\\") == [("src/a.py", "nosonar")]
    assert rows(shop, "scan-suppressions", "--certainty", "ambiguous") == [("src/a.py", "noqa")]
    assert cli("scan-suppressions", "--repo", shop.root / "gen", "--json").json["total"] == 1


@pytest.mark.parametrize("words", [("--danger", "grave"), ("--rule", "nosnar"), ("--path", "typo"), ("--path", "../x")])
def test_a_mistyped_filter_is_never_a_clean_scan(shop, words):
    result = shop.cli("scan-exclusions", *words)
    assert result.code == 2 and words[1] in result.error


def test_files_are_read_as_on_disk_and_those_not_read_are_named(shop):
    directive = "x = 1  # NOSONAR\n"
    shop.write({".gitignore": "out/\n", "out/a.py": directive, "new é.py": directive, "a.bin": b"\0# NOSONAR"})
    shop.write({"wide.cs": directive.encode("utf-16"), "huge.js": " " * (5 * 2**20 + 1), "old.py": b"# \xe9 NOSONAR"})
    (shop.root / "gen/b.py").unlink()
    assert [path for path, _ in rows(shop, "scan-suppressions", "--rule", "nosonar")] == [
        "new é.py",
        "old.py",
        "src/a.py",
    ]
    unread = shop.cli("scan-exclusions", "--json").json["unread"]
    assert unread == {"huge.js": "larger than 5 MB", "wide.cs": "UTF-16: save it as UTF-8"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not Unicode")
def test_links_are_not_followed_and_any_name_can_be_shown(project, tmp_path):
    (tmp_path / "outside.py").write_text("# NOSONAR")
    (project.root / "link.py").symlink_to(tmp_path / "outside.py")
    (project.root / ".sonarremedy").symlink_to(tmp_path)
    project.write({"\udcff.py": "# NOSONAR"})
    assert rows(project, "scan-suppressions") == [("\\udcff.py", "nosonar")]
    assert "leaves the repository" in project.cli("rules", "allow", "noqa").error


def test_the_narrowest_decision_wins_and_blocks_can_fail_a_build(shop):
    assert shop.cli("scan-exclusions", "--fail-on-blocked").code == 0
    shop.cli("rules", "block", "NOSONAR")
    shop.cli("rules", "allow", "nosonar", "--path", shop.root / "gen", "--reason", "generated, # NOSONAR")
    blocked, allowed = {"rule": "nosonar", "status": "blocked"}, {"rule": "nosonar", "status": "allowed", "path": "gen"}
    assert decisions(shop) == {"format": 1, "rules": [blocked, allowed | {"reason": "generated, # NOSONAR"}]}
    assert shop.git("status", "--porcelain", "-uall") == "?? .sonarremedy/rules.json"
    statuses = rows(shop, "scan-suppressions", field="status")
    assert statuses == [("src/a.py", "blocked"), ("src/a.py", "pending"), ("gen/b.py", "allowed")]
    assert [shop.cli(scan, "--fail-on-blocked").code for scan in ("scan-exclusions", "scan-suppressions")] == [4, 4]
    assert "nosonar is allowed in gen (generated" in shop.cli("rules", "list").out


def test_a_decision_is_replaced_and_removed(shop):
    for action in ("allow", "block"):
        shop.cli("rules", action, "noqa", "--path", "src/", "--path", "./gen")
    assert [(each["path"], each["status"]) for each in decisions(shop)["rules"]] == [
        ("gen", "blocked"),
        ("src", "blocked"),
    ]
    assert len(shop.cli("rules", "remove", "noqa", "--path", "src", "--json").json["decisions"]) == 1
    assert shop.cli("rules", "remove", "noqa").code == 0
    assert shop.cli("rules", "--json").json["decisions"] == []
    assert "no decision on noqa" in shop.cli("rules", "remove", "noqa").error


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("allow", "nosnar"), "Did you mean nosonar?"),
        (("block",), "Name the rule"),
        (("list", "noqa"), "takes no rule"),
    ],
)
def test_wrong_use_of_rules_writes_nothing(shop, words, complaint):
    assert complaint in shop.cli("rules", *words).error
    assert not (shop.root / ".sonarremedy").exists()


def test_a_rule_of_another_version_is_noted_and_kept(shop):
    shop.write({".sonarremedy/rules.json": '\ufeff{"format": 1, "rules": [{"rule": "later", "status": "blocked"}]}'})
    assert "later, which is no rule" in shop.cli("scan-exclusions").out
    shop.cli("rules", "allow", "noqa")
    assert [each["rule"] for each in decisions(shop)["rules"]] == ["later", "noqa"]


def test_a_path_typed_into_the_file_is_the_same_path(shop):
    decision = {"rule": "nosonar", "status": "allowed", "path": " .\\gen\\ "}
    shop.write({".sonarremedy/rules.json": json.dumps({"format": 1, "rules": [decision]})})
    assert rows(shop, "scan-suppressions", "--status", "allowed") == [("gen/b.py", "nosonar")]
    assert shop.cli("rules", "remove", "nosonar", "--path", "gen").code == 0


def test_a_broken_rules_file_stops_the_scan(shop):
    shop.write({".sonarremedy/rules.json": '{"format": 1, "rules": [{"rule": "noqa", "status": "fine"}]}'})
    assert "`rules.0.status`" in shop.cli("scan-suppressions").error


def test_a_saved_project_gives_the_folder(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "user"))
    cli("configure-project", "--name", "shop", "--local-path", shop.root)
    assert cli("--project", "shop", "scan-exclusions", "--json").json["total"] == 4


def test_scores_go_to_open_questions_only_and_change_nothing_else(shop, typesafe):
    plain = shop.cli("scan-suppressions", "--json").json
    assert typesafe.requests == []
    scored = shop.cli("scan-suppressions", "--json", "--typesafe").json
    assert typesafe.states == [{"directive": "# noqa: F401", "language": "python", "code": FILES["src/a.py"].strip()}]
    assert scored["findings"][2]["typesafe_legitimacy"]["probability"] == 0.75
    scored["findings"][2]["typesafe_legitimacy"] = None
    assert scored == plain
    shop.cli("rules", "block", "nosonar")
    assert shop.cli("scan-exclusions", "--typesafe").out.count("[justified? 0.75]") == 2


def test_the_twenty_most_dangerous_are_scored(project, typesafe):
    project.write({"a.py": "x = 1  # noqa: E1\n" * 30, "z.py": "x = 1  # noqa\n" * 15})
    scan = project.cli("scan-exclusions", "--typesafe", "--json").json
    assert [each["path"] for each in scan["findings"] if each["typesafe_legitimacy"]] == ["z.py"] * 15 + ["a.py"] * 5
    assert len(typesafe.requests) == 20 and "cap of 20" in scan["notes"][0]


def test_secrets_near_a_directive_stay_here(project, typesafe):
    key = "k = '''-----BEGIN PRIVATE KEY-----\n" + "planted\n" * 20 + "-----END PRIVATE KEY-----'''\n"
    project.write(
        {"a.py": f"{key}x = 1  # noqa\npassword = 'planted'  # nosec\n", "b.py": "p = 'planted'  # nosec B105"}
    )
    project.write({"c.py": "q = 'planted'  # noqa: S105\ny = 1  # noqa: E1"})
    result = project.cli("scan-exclusions", "--typesafe", "--json")
    assert "x = 1" in json.dumps(typesafe.requests) and len(typesafe.requests) == 3
    assert "planted" not in json.dumps(typesafe.requests) + result.out


def test_a_failing_or_keyless_service_leaves_the_scan_whole(shop, typesafe, monkeypatch):
    typesafe.script = lambda state: (503, {})
    for note in ("HTTP 503", "TYPESAFE_API_KEY is not set"):
        result = shop.cli("scan-exclusions", "--typesafe", "--json")
        assert (result.code, result.json["total"]) == (0, 4) and note in result.json["notes"][0]
        monkeypatch.delenv("TYPESAFE_API_KEY", raising=False)
