import pytest

from support.project import cli


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("dete", ["detect-checks"]), ("doctor --f", ["--fix"]), ("init --editor c", ["claude"])],
)
def test_bash_completes_commands_flags_and_choices(monkeypatch, typed, offered):
    monkeypatch.setenv("_SONARREMEDY_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"sonarremedy {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == offered
