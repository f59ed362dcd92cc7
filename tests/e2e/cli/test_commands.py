"""The rules that all commands share. A new command comes under them by itself."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict

import pytest

from sonarremedy.app.cli import main
from support.command_tree import COMMANDS, flags_of
from support.project import cli
from support.sample_code import TWO_SAFE_FIXES

ENDING = [name for name in COMMANDS if name not in ("serve", "fleet worker")]
SAME_HELP = (
    "--repo",
    "--state",
    "--project",
    "--json",
    "--approve-checks-sha256",
    "--commit-message",
    "--into",
    "--database-url",
)
OTHER_MEANINGS = {
    "--format": {"report"},
    "--since": {"metrics"},
    "--path": {"update"},
    "--output": {"fetch", "document"},
    "--status": {"scan-suppressions", "scan-exclusions", "execution list"},
}
"""Where a flag takes another kind of value than elsewhere."""
NO_CHECKOUT = {"configure-project", "execution agents"}
"""They take `--repo`, and need nothing to be there."""
UNKNOWN = "zz99"
ENOUGH = {
    **dict.fromkeys(("approve", "reject", "dismiss", "defer", "bugfix", "execution start"), (UNKNOWN,)),
    **dict.fromkeys(("fleet status", "fleet cancel", "fleet retry"), (UNKNOWN,)),
    **dict.fromkeys(("issue update", "spec update"), ("--title", "A")),
}
"""What makes the usage right, beside the required arguments."""


def by_flag(describe):
    """For each flag, its commands by how they describe it."""
    found = defaultdict(lambda: defaultdict(set))
    for name, command in COMMANDS.items():
        for spelling, option in flags_of(command).items():
            if name not in OTHER_MEANINGS.get(option.opts[0], ()) and not option.hidden:
                found[spelling][describe(option)].add(name)
    return found


def differing(found):
    return {flag: dict(ways) for flag, ways in found.items() if len(ways) > 1}


def taking(flag):
    return [name for name in ENDING if flag in flags_of(COMMANDS[name])]


def giving(parameter):
    value = parameter.metavar.partition("|")[0] if "|" in parameter.metavar else UNKNOWN
    return (parameter.opts[0], value) if parameter.param_type_name == "option" else (value,)


def called(name, *words):
    """Its exit code and its one object. An error is also the last line of standard error."""
    least = [word for each in COMMANDS[name].params if each.required for word in giving(each)]
    result = cli(*name.split(), *least, *ENOUGH.get(name, ()) * ("--run" not in words), *words, "--json")
    printed = json.loads(result.out)
    assert all(re.fullmatch("[a-z][a-z0-9_]*", key) for key in printed), name
    assert (printed.get("status") == "error") == bool(printed.get("error")), name
    if printed.keys() == {"status", "error"}:
        assert result.code in (1, 2) and result.err.endswith(f"error: {printed['error']}\n"), name
        assert "\n" not in printed["error"], name
    return result.code, printed


def here(name, project):
    return ("--repo", project.root) if name in taking("--repo") else ("--state", project.root.parent / "state")


@pytest.fixture
def recovered(tracked, tmp_path, monkeypatch):
    tracked.commit(TWO_SAFE_FIXES).recover()
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", tracked.only_git())
    return tracked


def test_everything_has_help():
    silent = [(name, each.name) for name, one in COMMANDS.items() for each in one.params if not each.help]
    assert [each for each in silent if each[1] != "execute"] == []
    assert [name for name, command in COMMANDS.items() if not command.help] == []


def test_a_flag_takes_the_same_kind_of_value_everywhere():
    assert differing(by_flag(lambda option: option.is_flag or option.metavar)) == {}


def test_the_common_flags_have_the_same_help():
    found = by_flag(lambda option: option.help)
    for flag in ("--repo", "--project"):
        found[flag] = {text: names for text, names in found[flag].items() if names != {"configure-project"}}
    assert differing({flag: found[flag] for flag in SAME_HELP}) == {}


def test_a_letter_stands_for_one_flag_wherever_that_is():
    assert differing(by_flag(lambda option: tuple(each for each in option.opts if len(each) == 2))) == {}
    assert differing({flag: ways for flag, ways in by_flag(lambda o: o.opts[0]).items() if len(flag) == 2}) == {}


def test_flags_that_go_together():
    assert [name for name, command in COMMANDS.items() if "--json" not in flags_of(command)] == ["serve"]
    assert taking("--project") == taking("--repo")


@pytest.mark.slow
def test_wrong_usage_exits_2():
    for name in ENDING:
        code, printed = called(name, "--no-such-flag")
        assert code == 2 and "--no-such-flag" in printed["error"], name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flag", "value", "code", "cause"),
    [
        ("--repo", "missing", 1, "is not a folder"),
        ("--repo", "file", 1, "is not a folder"),
        ("--repo", "programs", 1, "is not in a git repository|has no tracker"),
        ("--state", "file", 2, "--state"),
        ("--project", UNKNOWN, 2, UNKNOWN),
        ("--database-url", "nonsense", 2, "postgres"),
        ("--run", UNKNOWN, 1, f"no run {UNKNOWN}"),
    ],
)
def test_a_wrong_place_is_named_with_the_next_step(recovered, flag, value, code, cause):
    for name in set(taking(flag)) - NO_CHECKOUT:
        elsewhere = flag in ("--repo", "--database-url")
        every = ("--all",) * (flag == "--run" and name in taking("--all"))
        exited, printed = called(name, *(() if elsewhere else here(name, recovered)), *every, flag, value)
        assert exited == code, (name, printed)
        assert re.search(cause, printed["error"]) and ". " in printed["error"], (name, printed)


@pytest.mark.slow
def test_an_unknown_id_is_named(recovered):
    for name in ENDING:
        if any(each.name in ("id", "ids", "names") for each in COMMANDS[name].params):
            code, printed = called(name, *here(name, recovered), *("--check", "a") * (name in taking("--check")))
            assert code == 1 and re.search(rf"({UNKNOWN}|no fleet).*\. ", printed["error"]), (name, printed)


@pytest.mark.slow
def test_a_preview_says_so_and_changes_nothing(recovered):
    recovered.commit({"test_it.py": "def test_it():\n    assert True\n", "pyproject.toml": "[tool.pytest]\n"})
    before = recovered.snapshot()
    for name in taking("--execute"):
        if not flags_of(COMMANDS[name])["--execute"].hidden:
            _, printed = called(name, *here(name, recovered))
            assert printed.get("status") in ("planned", "error") or printed["executed"] is False, name
    assert recovered.snapshot() == before


@pytest.mark.slow
def test_every_command_with_a_place_prints_one_object(recovered):
    codes = {name: called(name, *here(name, recovered))[0] for name in sorted({*taking("--repo"), *taking("--state")})}
    assert set(codes.values()) <= {0, 1, 2} and codes["status"] == 0


@pytest.mark.slow
def test_a_saved_project_names_the_checkout_before_or_after_the_command(recovered):
    recovered.json("configure-project", "--name", "shop")
    for command in (["status"], ["issue", "list"], ["land"]):
        expected = recovered.json(" ".join(command))
        assert cli("--project", "shop", *command, "--json").json == expected
        assert cli(*command, "--project", "shop", "--json").json == expected


def test_a_named_run_must_exist_where_there_is_no_state(project):
    assert "no run" in project.cli("clean", "--run", UNKNOWN).error


def test_a_path_that_cannot_be_written_is_named(project):
    project.commit({"test_it.py": "", "pyproject.toml": "[tool.pytest]\n"})
    assert "Check that path" in project.cli("detect-checks", "--output", project.root / "ruff.toml" / "a").error


def test_a_fault_of_ours_still_prints_one_object(project, monkeypatch, capsys):
    monkeypatch.setattr("sonarremedy.app.operations.bugs.lessons.list_lessons", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        main(["lessons", "--repo", str(project.root), "--json"])
    assert json.loads(capsys.readouterr().out)["status"] == "error"


@pytest.mark.slow
def test_a_reader_that_has_had_enough_gets_no_complaint(project):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "sonarremedy.app", "lessons", "--json"]
    ended = subprocess.run(command, cwd=project.root, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (1, b"")
