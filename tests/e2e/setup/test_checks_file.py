import json
import os
import sys

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.tools.config.checks_file import Binding, draft, read_checks_file, text_of
from sonarremedy.tools.runners.commands import command_line
from support.checks import approving, checks_file, script
from support.project import CHECK
from support.sample_code import TWO_SAFE_FIXES

EVERYTHING = {
    "setup": ("npm ci",),
    "copy": (".env.test",),
    "pass_env": ("NPM_TOKEN",),
    "check": ("pytest -q", "in web: npm test", "in api for api,shared/**: go test ./...", "for *.sql: lint-sql"),
    "final_check": ("in web: npm run e2e",),
    "test_report": ("reports/*.xml",),
    "red_marker": ("FAILED",),
    "analyzer": ("lint --sarif",),
    "analyzer_output": ("lint.sarif",),
    "fixer": ("lint --fix",),
    "format": ("tidy {files}",),
    "check_timeout": 60,
}
posix = pytest.mark.skipif(os.name == "nt", reason="The programs are scripts with a shebang.")


def test_a_draft_reads_back_as_the_settings_that_made_it(tmp_path):
    (file := tmp_path / "checks.json").write_text(text_of(draft(EVERYTHING, ["Is e2e needed?"])))
    assert read_checks_file(file).settings() == EVERYTHING


def test_the_digest_follows_each_setting_but_not_layout_or_notes(tmp_path):
    def digest(settings, notes=()):
        return Binding.of(draft(settings, notes), tmp_path).sha256

    others = {digest(EVERYTHING | {key: None}) for key in EVERYTHING}
    assert len(others - {digest(EVERYTHING)}) == len(EVERYTHING)
    assert digest(dict(reversed(EVERYTHING.items())), ["A note"]) == digest(EVERYTHING)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ({"checks": []}, 'has no "checks"'),
        ({"check": ["pytest"]}, "`check` in"),
        ({"checks": "pytest"}, "`checks` in"),
        ({"checks": [" "]}, "`checks.0.command` in"),
        ({"checks": [{"command": "pytest", "cwd": "a"}]}, "`checks.0.cwd` in"),
        ({"checks": [{"command": "pytest", "folder": "../a"}]}, "leaves the project"),
        ({"checks": [{"command": "pytest", "covers": ["a,b"]}]}, "is unclear"),
        ({"checks": ["npm\xa0test"]}, "invisible character U+00A0"),
        ({"checks": ["pytest"], "setup": ["a\x00"]}, "invisible character U+0000"),
        ({"checks": ["build && test"]}, "without a shell"),
        ({"checks": ["pytest"], "timeout": True}, "`timeout` in"),
        ({"checks": ["pytest --token=0123456789abcdef"]}, "seems to hold a secret"),
        ({"checks": ["pytest"], "format": 2}, "Update sonarremedy"),
    ],
)
def test_a_bad_file_gets_a_line_that_names_it(tmp_path, content, complaint):
    (file := tmp_path / "checks.json").write_text(json.dumps({"format": 1} | content))
    with pytest.raises(UserError) as caught:
        read_checks_file(file)
    assert complaint in str(caught.value)
    assert str(file) in str(caught.value)
    assert "0123456789abcdef" not in str(caught.value)


def test_nothing_runs_before_approval_and_once_is_enough(project, tmp_path, open_tmp_path):
    trace = tmp_path / "ran"
    project.commit(TWO_SAFE_FIXES)
    file = checks_file(tmp_path, checks=[CHECK, command_line(["git", "init", str(trace)])])
    recover = ("recover", "--checks", file, "--execute", "--json")
    refused = project.cli(*recover)
    assert (refused.code, "git init" in refused.error) == (1, True)
    assert "of something else" in project.cli(*recover, "--approve-checks-sha256", "0" * 64).error
    assert not trace.exists()
    assert project.cli(*recover, *approving(refused)).counts == {"fixed": 2}
    assert trace.exists()
    assert project.cli(*recover).code == 0
    checks_file(tmp_path, setup=["git status"])
    assert "needs approval" in project.cli(*recover, *approving(refused)).error


@posix
def test_a_changed_program_needs_a_new_approval(project, tmp_path):
    project.commit(TWO_SAFE_FIXES)
    runner = script(tmp_path / "runner", f'exec "{sys.executable}" check.py')
    recover = ("recover", "--checks", checks_file(tmp_path, checks=[str(runner)]), "--execute", "--json")
    approval = approving(project.cli(*recover))
    script(runner, "true")
    assert approving(project.cli(*recover, *approval)) != approval


@posix
def test_a_program_that_changes_in_mid_run_is_not_started(project, tmp_path, open_tmp_path):
    project.commit(TWO_SAFE_FIXES)
    trace, successor = tmp_path / "ran", tmp_path / "successor"
    script(successor, f"touch {trace}")
    runner = script(tmp_path / "runner", f"mv {successor} {tmp_path / 'runner'}")
    recover = ("recover", "--checks", checks_file(tmp_path, checks=[str(runner)]), "--execute", "--json")
    result = project.cli(*recover, *approving(project.cli(*recover)))
    resumed = project.cli("recover", "--run", result.json["run"], "--execute", "--json")
    for each in (result, resumed):
        assert (each.code, each.json["status"]) == (3, "blocked")
        assert f"{runner} is not the program that was approved" in each.json["message"]
    assert not trace.exists()


def test_a_repository_s_settings_may_name_the_file_but_not_approve_it(project):
    project.commit(TWO_SAFE_FIXES).write({".sonarremedy/config.toml": 'checks = "checks.json"\n'})
    checks_file(project.root)
    refused = project.cli("recover", "--json")
    assert "checks.json needs approval" in refused.error
    assert project.cli("recover", "--json", *approving(refused)).json["plan"]["checks"] == [CHECK]
    assert project.cli("recover", "--json").code == 1, "A plan remembers no approval."


def test_a_broken_file_counts_as_red_only_with_a_marker(project, tmp_path):
    project.commit(TWO_SAFE_FIXES)

    def recover(marker):
        words = ("recover", "--checks", checks_file(tmp_path, red_markers=[marker]), "--execute", "--json", "--fresh")
        return project.cli(*words, *approving(project.cli(*words)))

    assert recover("never printed").json["status"] == "blocked"
    assert recover("Error").counts == {"fixed": 2}
