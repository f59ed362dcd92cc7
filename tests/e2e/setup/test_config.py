import pytest

from support.project import cli

FILE = ".sonarremedy/config.toml"


def test_each_setting_shows_its_source(project, monkeypatch):
    cli("configure-project", "--name", "shop", "--local-path", project.root, "--model", "a", "--workers", "2")
    project.write({FILE: 'workers = 3\nattempts = 4\ncheck = "make"\nlimit = 0\nwrkers = 1\n'})
    monkeypatch.setenv("SONARREMEDY_ATTEMPTS", "5")
    monkeypatch.setenv("SONARREMEDY_API_BASE", "http://me:hunter22@models.example.com")
    result = project.cli("config", "--json")
    shown = {each["key"]: (each["value"], each["source"]) for each in result.json["settings"]}
    assert [shown[key] for key in ("model", "workers", "attempts", "check", "review")] == [
        (["a"], "project shop"),
        (3, "config.toml"),
        (5, "SONARREMEDY_ATTEMPTS"),
        (["make"], "config.toml"),
        ("risky", "default"),
    ]
    assert {each["key"] for each in result.json["settings"] if each["problem"]} == {"limit", "wrkers"}
    assert "hunter22" not in result.out
    assert project.cli("config", "get", "workers").out == "3\n"


def test_set_and_unset_keep_comments(project):
    project.write({FILE: "# Ours\nmax-cost = 1  # dollars\nwrkers = 1\n"})
    for words in (("set", "max_cost", "2.5"), ("set", "check", "pytest -q", "mypy ."), ("unset", "wrkers")):
        assert project.cli("config", *words).code == 0
    assert project.read(FILE) == '# Ours\nmax-cost = 2.5  # dollars\ncheck = ["pytest -q", "mypy ."]\n'


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("set", "wrkers", "2"), "Try workers"),
        (("set", "workers", "many"), "integer"),
        (("set", "token_env", "squ_0123456789abcdef0123456789"), "never its value"),
        (("set", "workers"), "config set KEY VALUE"),
    ],
)
def test_bad_values_write_nothing(project, words, said):
    assert said in project.cli("config", *words).error
    assert not (project.root / ".sonarremedy").exists()
