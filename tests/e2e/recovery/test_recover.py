import json
import re

import pytest

from support.project import CHECK, cli
from support.sample_code import ONE_RISKY_FIX, TWO_SAFE_FIXES


def test_own_fixes_become_one_commit_a_rule_and_file_and_the_checkout_stays(project):
    before = project.commit(TWO_SAFE_FIXES).snapshot()
    result = project.recover()
    assert (result.code, result.json["status"], result.counts) == (0, "done", {"fixed": 2})
    assert result.json["next"].startswith("sonarremedy land")
    assert project.on_branch("boxes.py") == "class Box:\n    size = 1\n"
    assert sorted(re.search(r"F541|UP004", subject)[0] for subject in project.subjects()) == ["F541", "UP004"]
    assert project.snapshot() == before
    evidence = ["locally_verified", "analyzer_confirmed", "known_rewrite"]
    assert [fix["evidence"] for fix in project.report()["fixes"]] == [evidence] * 2


def test_repeating_a_finished_run_changes_nothing(project):
    first = project.commit(TWO_SAFE_FIXES).recover().json
    tip, check_runs = project.git("rev-parse", first["branch"]), project.report()["check_runs"]
    assert project.recover().json == first
    assert (project.git("rev-parse", first["branch"]), project.report()["check_runs"]) == (tip, check_runs)
    assert project.recover("--fresh").json["run"] != first["run"]


def test_plan_writes_nothing_and_names_the_next_command(project):
    project.commit(TWO_SAFE_FIXES)
    result = project.cli("recover", "--check", CHECK, "--json")
    assert (result.code, result.json["status"], result.counts) == (0, "planned", {"pending": 2})
    assert (result.json["plan"]["own_fixes"], result.json["plan"]["requests"]) == (2, 0)
    assert result.json["next"].endswith("--execute")
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert project.git("branch", "--list", "sonarremedy/*") == ""
    assert "2 findings to fix, in 2 files" in project.cli("recover").out


def test_a_clean_project_is_done(project):
    result = project.commit({"check.py": "print()\n"}).recover()
    assert (result.code, result.json["status"], result.counts) == (0, "done", {})


@pytest.mark.parametrize("scope", [("--rule", "UP004"), ("--path", "boxes.py"), ("--limit", "1")])
def test_scope_skips_the_rest_with_a_reason(project, scope):
    result = project.commit(TWO_SAFE_FIXES).recover(*scope)
    assert (result.code, result.counts) == (0, {"fixed": 1, "skipped": 1})
    assert scope[0] in project.report()["left"][0]["reason"]


def test_uncommitted_work_is_left_alone_and_mentioned(project):
    project.commit(TWO_SAFE_FIXES).write({"boxes.py": "half done (", "notes.txt": "mine"})
    before = project.snapshot()
    result = project.recover()
    assert result.counts == {"fixed": 2}
    assert "Uncommitted work (2 paths)" in result.err
    assert project.snapshot() == before


def test_bom_crlf_mode_and_missing_last_newline_survive(project):
    project.commit(TWO_SAFE_FIXES | {"boxes.py": "\ufeffclass Box(object):\r\n    size = 1  # é\r\n    tail = 2"})
    project.git("update-index", "--chmod=+x", "boxes.py")
    project.git("commit", "--quiet", "--message", "Mode")
    assert project.recover().counts == {"fixed": 2}
    assert project.on_branch("boxes.py") == "\ufeffclass Box:\r\n    size = 1  # é\r\n    tail = 2"
    assert project.git("ls-tree", project.branch, "boxes.py").startswith("100755")


def test_a_fix_that_uncovers_another_is_followed_through(project):
    ladder = "def size(n):\n" + "".join(f"    {'el' * bool(i)}if n == {i}:\n        return {i + 5}\n" for i in range(2))
    project.commit(
        {"a.py": ladder + "    else:\n        return 9\n", "check.py": "import a\n\nassert a.size(1) == 6\n"}
    )
    assert project.recover().counts == {"fixed": 1}
    assert "el" not in project.on_branch("a.py")


def test_a_saved_report_needs_no_analyzer_and_claims_less_evidence(project, tmp_path):
    region = {"startLine": 1, "startColumn": 10, "endLine": 1, "endColumn": 18}
    place = {"artifactLocation": {"uri": "boxes.py"}}
    result = {
        "ruleId": "old-style",
        "message": {"text": "Drop the base."},
        "locations": [{"physicalLocation": place | {"region": region}}],
        "fixes": [{"artifactChanges": [place | {"replacements": [{"deletedRegion": region}]}]}],
    }
    lost = result | {"locations": [{"physicalLocation": {"artifactLocation": {"uri": "gone.py"}}}], "fixes": []}
    run = {"tool": {"driver": {"name": "lint"}}, "results": [result, lost]}
    (tmp_path / "r.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [run]}), encoding="utf-16")
    unvouched = project.commit(TWO_SAFE_FIXES).recover("--export", tmp_path / "r.sarif")
    assert unvouched.counts == {"blocked": 1, "skipped": 1}, "SARIF does not say that a fix is safe"
    assert project.cli("approve", "--all").code == 0
    assert project.cli("status", "--json").counts == {"fixed": 1, "skipped": 1}
    report = project.report()
    assert report["fixes"][0]["evidence"] == ["locally_verified"]
    assert report["left"][0]["path"] == "gone.py"


def test_a_fixers_diff_serves_only_findings_in_scope(project):
    silent = (
        "import json, subprocess, sys\n"
        "found = subprocess.run([sys.executable, '-m', 'ruff', 'check', '-n', '--output-format=json',"
        " '--exclude=lint.py'],"
        " stdout=-1).stdout\n"
        "print(json.dumps([each | {'fix': None} for each in json.loads(found)]))\n"
    )
    project.commit(TWO_SAFE_FIXES | {"lint.py": silent})
    flags = (
        "--analyzer",
        CHECK.replace("check.py", "lint.py"),
        "--fixer",
        CHECK.replace("-S check.py", "-m ruff check -n --fix"),
    )
    assert project.recover(*flags, "--rule", "F541").counts == {"fixed": 1, "skipped": 1}
    assert project.git("diff", "--name-only", "main", project.branch) == "names.py"


def test_setup_and_copy_build_what_a_clone_lacks(project):
    check = TWO_SAFE_FIXES["check.py"] + 'open("local.env").close()\nopen("built.txt").close()\n'
    files = {"check.py": check, ".gitignore": "local.env\n", "build.py": 'open("built.txt", "w").close()\n'}
    project.commit(TWO_SAFE_FIXES | files).write({"local.env": "x"})
    assert project.recover().json["status"] == "blocked"
    assert project.recover("--copy", "local.env", "--setup", CHECK.replace("check.py", "build.py")).counts == {
        "fixed": 2
    }


def test_commands_see_a_secret_only_by_name(project, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "sk-0123456789abcdef")
    check = "import os\n" + TWO_SAFE_FIXES["check.py"] + 'assert "SHOP_API_KEY" in os.environ\n'
    assert project.commit(TWO_SAFE_FIXES | {"check.py": check}).recover().json["status"] == "blocked"
    assert project.recover("--pass-env", "SHOP_API_KEY").counts == {"fixed": 2}


def test_commands_from_the_repositorys_file_need_approval_once(project):
    project.commit(TWO_SAFE_FIXES | {".sonarremedy/config.toml": f"check = [{json.dumps(CHECK)}]\n"})
    digest = re.search(r"[0-9a-f]{64}", project.cli("recover", "--execute").error)[0]
    assert project.cli("recover", "--execute", "--approve-checks-sha256", digest).code == 0
    assert project.cli("recover", "--execute").code == 0
    project.write({".sonarremedy/config.toml": 'check = ["other"]\n'})
    assert "needs approval" in project.cli("recover", "--execute").error


def test_a_shallow_detached_clone_with_state_elsewhere(project, tmp_path):
    project.commit(ONE_RISKY_FIX)
    project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), str(tmp_path / "ci"))
    project.git("-C", str(tmp_path / "ci"), "switch", "--quiet", "--detach")
    flags = ("--repo", tmp_path / "ci", "--state", tmp_path / "state", "--json")
    assert cli("recover", *flags, "--check", CHECK, "--review", "none", "--execute").counts == {"fixed": 3}
    assert cli("status", "--state", tmp_path / "state", "--json").counts == {"fixed": 3}
    assert not (tmp_path / "ci" / ".sonarremedy").exists()


def test_demo_fixes_parks_and_refuses(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("SONARREMEDY_MODEL", "must/not-be-asked")
    result = cli("demo", "--json")
    assert (result.code, result.json["status"], result.json["spend"]["requests"]) == (0, "done", 0)
    assert result.counts.keys() == {"fixed", "dismissed"}
    fixed, parked, refused = result.json["story"].values()
    assert (len(fixed), len(parked)) == (10, 1)
    assert refused[1:] == ["  Input   order_status(None)", "  Before  'open'", "  After   'cancelled'"]


def test_version_and_help():
    assert re.fullmatch(r"sonarremedy \d+\.\d+\.\d+\n", cli("--version").out)
    assert all(word in cli().out for word in ("Recover", "demo", "land"))
    assert "--max-cost" in cli("recover", "--help").out


def test_a_message_or_a_file_name_does_not_act_from_a_commit(project):
    name, source = (
        "fixes #7 @bo.py",
        "def f(a):\n    if a:\n        b = '[skip ci] #8'\n    else:\n        b = ''\n    return b\n",
    )
    project.commit({name: source, "check.py": f"exec(open({name!r}).read())\nf(0), f(1)\n"})
    project.commit({"ruff.toml": 'lint.select = ["SIM108"]\n'})
    assert project.recover("--review", "none").counts == {"fixed": 1}
    message = project.git("log", "-1", "--format=%B", project.branch)
    words = r"#\d|@bo|\[skip ci\]"
    assert not re.search(words, message)
    assert set(re.findall(words, message.replace("\u200b", ""))) == {"#7", "#8", "@bo", "[skip ci]"}
