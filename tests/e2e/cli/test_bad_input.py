import pytest

from support.project import CHECK, Project, cli
from support.sample_code import TWO_SAFE_FIXES


def test_no_repository(tmp_path):
    result = cli("recover", "--repo", tmp_path, "--check", CHECK, "--execute")
    assert (result.code, result.out) == (1, "")
    assert "git" in result.error
    assert list(tmp_path.iterdir()) == []


def test_no_commits(tmp_path):
    result = Project(tmp_path).recover()
    assert (result.code, result.json["status"]) == (1, "error")
    assert "commit" in result.error


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ([], "No checks"),
        (["--check", "a && b"], "without a shell"),
        (["--check", "a", "--workers", "0"], "--workers"),
        (["--check", "a", "--review", "some"], "--review"),
        (["--check", "a", "--max-cost", "nan"], "--max-cost"),
        (["--check", "a", "--model", "m", "--api-key-env", "UNSET"], "UNSET"),
        (["--chek", "a"], "--chek"),
    ],
)
def test_wrong_usage(project, words, named):
    result = project.cli("recover", "--execute", *words)
    assert result.code == 2
    assert named in result.error
    assert len(result.err.splitlines()) == 1


@pytest.mark.parametrize(
    ("check", "flags", "named"),
    [
        ("raise SystemExit(1)\n", (), "baseline is red"),
        ("print()\n", (), "blind"),
        ("import time\n\ntime.sleep(600)\n", ("--check-timeout", "0.5"), "--check-timeout"),
    ],
)
def test_checks_that_prove_nothing_block_before_a_model_is_asked(project, model, check, flags, named):
    result = project.commit(TWO_SAFE_FIXES | {"check.py": check}).recover(*flags, *model.flags)
    assert (result.code, result.json["status"], result.counts) == (3, "blocked", {"pending": 2})
    assert named in result.json["message"]
    assert "\n" not in result.json["message"]
    assert model.requests == []
    assert project.commit({"check.py": TWO_SAFE_FIXES["check.py"]}).recover().counts == {"fixed": 2}


def test_a_check_that_does_not_exist(project):
    assert "`no-such-program` was not found" in project.commit(TWO_SAFE_FIXES).recover(check="no-such-program").error


@pytest.mark.parametrize("content", [b"", b'{"runs": [', b"<html>Sign in</html>", b'{"a": 1}', b"[" * 100_000])
def test_a_malformed_report_does_not_hide_the_last_run(project, tmp_path, content):
    run = project.commit({"check.py": "print()\n"}).recover().json["run"]
    (tmp_path / "bad.json").write_bytes(content)
    result = project.recover("--export", tmp_path / "bad.json")
    assert result.code == 1
    assert "bad.json" in result.error
    assert project.cli("status", "--json").json["run"] == run


def test_an_analyzer_that_reports_nothing_is_no_clean_scan(project):
    assert "no clean scan" in project.commit(TWO_SAFE_FIXES).recover("--analyzer", CHECK).error


@pytest.mark.parametrize("content", ["check = [", "chek = 1", "workers = 'many'"])
def test_a_broken_settings_file_is_named(project, content):
    assert "config.toml" in project.write({".sonarremedy/config.toml": content}).recover().error


def test_damaged_state_is_named_and_kept(project):
    project.commit(TWO_SAFE_FIXES).recover()
    [file] = [each for each in (project.root / ".sonarremedy").glob("*.sqlite*") if each.name.startswith("queue")]
    file.write_bytes(b"not a database" * 100)
    assert "state" in project.cli("status").error.lower()
    assert file.read_bytes() == b"not a database" * 100
