import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sonarremedy.app.cli import config_main
from sonarremedy.app.operations.setup.projects import configure_project
from sonarremedy.core.model.project import repository_of
from sonarremedy.tools.config.projects import projects_file
from sonarremedy.tools.config.sources import load_settings
from sonarremedy.tools.git.checkout import Checkout
from support.project import CHECK, Project, cli
from support.sample_code import TWO_SAFE_FIXES

URL = "https://git.example.com/team/shop.git"
SONAR_TOKEN = "squ_" + "0a1b" * 10


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    """Outside any checkout. Windows asks the system for the user's folder, unless this variable is set."""
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path)


def save(name, *words):
    result = cli("configure-project", "--name", name, "--json", *words)
    assert result.code == 0, result.err
    return result.json["project"]


def saved():
    return json.loads(projects_file().read_text("utf-8"))


def checks(*words):
    result = cli(*words, "--json")
    assert result.code == 0, result.err
    return result.json["plan"]["checks"]


def clone(folder, url):
    other = Project(folder).commit({"a/x.py": "", "b/x.py": ""})
    other.git("remote", "add", "origin", url)
    return other


def test_a_project_is_saved_with_variable_names_only(project, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", SONAR_TOKEN)
    shown = save(
        *("shop", "--sonar-url", "https://sonar.example.com/sonar", "--project-key", "team:shop", "--repo-url", URL),
        *("--local-path", "project", "--worktree-root", "trees", "--token-env", "SHOP_TOKEN", "--pat-env", "SHOP_PAT"),
        *("--check", "pytest -q", "--workers", "2"),
    )
    settings = {"sonar_url": "https://sonar.example.com/sonar", "sonar_project": "team:shop", "workers": 2}
    settings |= {"token_env": "SHOP_TOKEN", "pat_env": "SHOP_PAT", "check": ["pytest -q"]}
    settings |= {"worktree_root": str(tmp_path / "trees")}
    expected = {"local_path": str(project.root), "repo_url": URL, "settings": settings}
    assert saved() == {"format": 1, "projects": {"shop": expected}}
    assert shown["variables"] == {"SHOP_TOKEN": True, "SHOP_PAT": False}
    listed = project.cli("projects").out
    assert "shop (fits this checkout)" in listed and "Not set in this shell: SHOP_PAT" in listed
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_change_keeps_the_rest_and_removal_keeps_the_others():
    save("shop", "--repo-url", URL, "--model", "openai/a", "--max-cost", "5", "--workers", "2")
    save("other")
    assert save("shop", "--workers", "3", "--unset", "max-cost")["settings"] == {"model": ["openai/a"], "workers": 3}
    assert saved()["projects"]["shop"]["repo_url"] == URL
    assert cli("configure-project", "--name", "shop", "--remove", "--workers", "2").code == 2
    save("shop", "--remove")
    assert list(saved()["projects"]) == ["other"]
    assert "The saved ones: other" in cli("--project", "shop", "status").error


def test_sonar_switches_are_kept_but_not_the_one_that_overwrites_an_analysis():
    scan = "scanner -Dsonar.projectKey={project}"
    settings = save("shop", "--new-code", "--scan", scan, "--sonar-branch", "next")["settings"]
    assert settings == {"new_code": True, "scan": [scan], "sonar_branch": "next"}
    assert cli("configure-project", "--name", "shop", "--scan-real-project").code == 2


def test_a_folder_that_is_no_checkout_is_pointed_out():
    assert "not a git checkout" in cli("configure-project", "--name", "shop", "--local-path", "typo").out


@pytest.mark.parametrize(
    ("flag", "value", "secret"),
    [
        *((flag, SONAR_TOKEN, SONAR_TOKEN) for flag in ("--token-env", "--project-key", "--name", "--pass-env")),
        ("--token-env", "a1b2" * 10, "a1b2a1b2"),
        ("--token-env", "SONAR_TOKEN=hunter22", "hunter22"),
        ("--token-env", "plainwordtoken", "plainwordtoken"),
        ("--pat-env", "ghp_" + "Ab" * 18, "AbAb"),
        ("--api-key-env", "sk-proj-Ab1" + "x" * 20, "Ab1"),
        ("--sonar-url", "https://admin:hunter22@sonar.example.com", "hunter22"),
        ("--sonar-url", "https://sonar.example.com/?t=hunter22", "hunter22"),
        ("--sonar-url", "admin:hunter22@sonar.example.com", "hunter22"),
        ("--repo-url", "https://hunter22@git.example.com/a.git", "hunter22"),
        ("--repo-url", "ssh://me:hunter22@git.example.com/a.git", "hunter22"),
        ("--repo-url", "me:hunter22@git.example.com:a.git", "hunter22"),
        ("--check", "mvn verify -Dsonar.token=hunter22 && true", "hunter22"),
        ("--check", "deploy plainwordtoken", "plainwordtoken"),
        (SONAR_TOKEN, "plainwordtoken", SONAR_TOKEN),
    ],
)
def test_a_secret_is_refused_and_not_repeated(monkeypatch, flag, value, secret):
    monkeypatch.setenv("MY_TOKEN", "plainwordtoken")
    result = cli("configure-project", "--name", "shop", flag, value, "--json")
    assert result.code == 2 and result.error
    assert secret not in result.out + result.err
    assert not projects_file().exists()


def test_honest_values_are_not_taken_for_secrets(monkeypatch):
    monkeypatch.setenv("SONAR_PROJECT_KEY", "team_shop_AYx3kQ9vLm2Zr8TnB4cD")
    words = ("--project-key", "team_shop_AYx3kQ9vLm2Zr8TnB4cD", "--token-env", "SONAR_TOKEN_PROJECT_2024_EU")
    words += ("--repo-url", "ssh://git@git.example.com:7999/a/b.git", "--check", "pytest -k task-runner-integration-2")
    assert len(save("shop", *words)["settings"]) == 3


@pytest.mark.parametrize(
    "words", [("--workers", "0"), ("--check", "a && b"), ("--unset", "colour"), ("--model", " "), ("--limit", "3")]
)
def test_a_bad_setting_changes_nothing(words):
    save("shop", "--workers", "2")
    before = saved()
    assert cli("configure-project", "--name", "shop", *words).code == 2
    assert saved() == before


def test_the_checkout_gives_its_folder_and_its_remote_without_credentials(tmp_path, monkeypatch):
    other = clone(tmp_path / "clone", URL.replace("//", "//me:hunter22@"))
    monkeypatch.chdir(other.root / "a")
    save("shop")
    assert saved()["projects"]["shop"] == {"local_path": str(other.root / "a"), "repo_url": URL, "folder": "a"}


def test_a_saved_project_runs_from_anywhere_with_no_approval(project):
    project.commit(TWO_SAFE_FIXES)
    save("shop", "--local-path", project.root, "--check", CHECK)
    assert checks("recover", "--project", "shop") == checks("recover", "--repo", project.root) == [CHECK]
    assert cli("--project", "shop", "recover", "--execute", "--json").counts == {"fixed": 2}
    status = cli("--project", "shop", "status", "--json").json
    assert status["status"] == "done" and str(project.root) in status["next"]


def test_a_saved_project_comes_last(project, monkeypatch):
    save("shop", "--local-path", project.root, *("--workers", 1, "--attempts", 1, "--job-size", 1, "--batch", 1))
    project.write({".sonarremedy/config.toml": "attempts = 2\njob_size = 2\nbatch = 2\n"})
    monkeypatch.setenv("SONARREMEDY_JOB_SIZE", "3")
    monkeypatch.setenv("SONARREMEDY_BATCH", "3")
    settings = load_settings(Checkout.find(project.root), {"batch": "4"}, None, False)
    assert (settings.workers, settings.attempts, settings.job_size, settings.batch) == (1, 2, 3, 4)


def test_the_repository_still_needs_approval_over_a_saved_project(project):
    save("shop", "--local-path", project.root, "--check", "mine")
    project.write({".sonarremedy/config.toml": 'check = "run x://a:must-be-seen@b"'})
    error = project.cli("recover").error
    assert "needs approval" in error and "must-be-seen" in error


def test_another_clone_is_known_by_its_remote_and_folder(tmp_path):
    first, second = clone(tmp_path / "first", URL), clone(tmp_path / "second", "git@git.example.com:Team/shop")
    for folder in "ab":
        save(folder, "--local-path", first.root / folder, "--check", f"check-{folder}")
    assert checks("recover", "--repo", second.root / "b") == ["check-b"]
    assert checks("recover", "--repo", second.root) == []
    assert checks("recover", "--repo", clone(tmp_path / "third", URL.replace("shop", "shop2")).root / "b") == []


def test_an_ambiguous_checkout_asks_for_the_name_and_then_stays_put(tmp_path, monkeypatch):
    first, second, third = (clone(tmp_path / name, URL) for name in ("first", "second", "third"))
    save("one", "--local-path", first.root, "--check", "check-one")
    save("two", "--local-path", second.root, "--check", "check-two")
    assert checks("recover", "--repo", second.root) == ["check-two"]
    monkeypatch.chdir(third.root)
    assert "one, two. Choose one with --project NAME" in cli("recover").error
    assert checks("--project", "one", "recover") == ["check-one"]
    assert str(third.root) in cli("--project", "one", "status").error


@pytest.mark.parametrize(
    "urls",
    [
        ("https://github.com/a/b", "git@github.com:A/b.git", "ssh://git@ssh.github.com:443/a/b.git/"),
        ("https://me@dev.azure.com/o/My%20P/_git/r", "git@ssh.dev.azure.com:v3/o/My%20P/r"),
        ("https://o.visualstudio.com/DefaultCollection/p/_git/r", "o@vs-ssh.visualstudio.com:v3/o/p/r"),
        ("https://git.example.com/scm/p/r.git", "ssh://git@git.example.com:7999/p/r.git"),
    ],
)
def test_spellings_of_one_remote(urls):
    assert len(set(map(repository_of, urls))) == 1


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"format": 2, "more": 1}', "Update sonarremedy"),
        (b'{"format": "one"}', "Make it 1"),
        (b"[]", '"format": 1'),
        (b'{"format": 1,', "not valid JSON"),
        (b'{"format": 1, "projects": {"a": {}, "a": {}}}', '"a" is repeated'),
        (b'{"format": 1, "projects": {"a": {"path": "x"}}}', "`projects.a.path`"),
        ('{"format": 1}'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_not_overwritten(content, complaint):
    save("shop")
    projects_file().write_bytes(content)
    assert complaint in cli("configure-project", "--name", "shop").error
    assert projects_file().read_bytes() == content


def test_a_bad_value_in_the_file_names_its_project(project):
    save("shop", "--local-path", project.root, "--workers", "2")
    projects_file().write_text(projects_file().read_text().replace('"workers": 2', '"workers": "many"'))
    assert "`workers` in the project shop in" in project.cli("recover").error


def test_saves_at_once_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: configure_project(f"p{n}", {"repo_url": URL}), range(16)))
    assert len(saved()["projects"]) == 16


def wizard(monkeypatch, capsys, answers, *words):
    monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
    with pytest.raises(SystemExit) as ended:
        config_main(words)
    return ended.value.code, *capsys.readouterr()


def test_the_wizard_asks_again_after_a_token_and_offers_what_is_saved(tmp_path, monkeypatch, capsys):
    other = clone(tmp_path / "clone", URL)
    answers = [other.root, "", "https://sonar.example.com", "key", "", "main", SONAR_TOKEN, "MINE", "", "make test", ""]
    code, out, err = wizard(monkeypatch, capsys, answers, "--project", "shop", "--persist", "--json")
    assert code == 0 and "never its value" in err and SONAR_TOKEN not in out + err
    settings = {"sonar_url": "https://sonar.example.com", "sonar_project": "key", "token_env": "MINE"}
    settings |= {"check": ["make test"]}
    assert json.loads(out)["project"]["settings"] == settings | {"sonar_branch": "main"}
    assert wizard(monkeypatch, capsys, ["shop", *[""] * 5, "-", *[""] * 4, "y"])[0] == 0
    assert saved()["projects"]["shop"] == {"local_path": str(other.root), "repo_url": URL, "settings": settings}


@pytest.mark.parametrize("answers", [[""] * 3, [""] * 10, [*[""] * 10, "n"]])
def test_the_wizard_saves_nothing_unasked(monkeypatch, capsys, answers):
    code, _, err = wizard(monkeypatch, capsys, answers, "--project", "shop")
    assert code == 1 and "saved" in err.splitlines()[-1]
    assert not projects_file().exists()


def test_several_projects_through_a_pipe_keep_those_that_were_finished():
    answers = "\n".join(["one", *[""] * 10, "y", "two", *[""] * 10, "y", "three", ""])
    command = [sys.executable, "-m", "sonarremedy.app", "configure-projects"]
    done = subprocess.run(command, input=answers, capture_output=True, text=True)
    assert done.returncode == 1 and "\nerror: The answers ended early" in done.stderr
    assert list(saved()["projects"]) == ["one", "two"]
