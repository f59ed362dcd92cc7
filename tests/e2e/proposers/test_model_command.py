import json
import sys
from pathlib import Path

import pytest

import support
from sonarremedy.tools.runners.commands import command_line
from support.sample_code import GOOD_EDIT, PARSER, parsers
from support.scripted_model import Refuse, in_turn, rewriting

PROGRAM = Path(support.__path__[0], "stand_in_assistant.py")


class Assistant:
    def __init__(self, notes):
        self.notes = notes
        notes.mkdir()

    def command(self, *steps):
        return command_line([sys.executable, str(PROGRAM), str(self.notes), *steps])

    def flags(self, *steps):
        return "--model-command", self.command(*steps), "--answer-format", "json"

    @property
    def starts(self):
        return [json.loads(file.read_bytes()) for file in sorted(self.notes.iterdir())]


@pytest.fixture
def assistant(tmp_path):
    return Assistant(tmp_path / "notes")


def test_each_prompt_goes_to_a_new_empty_folder_with_only_the_named_secret(project, assistant, monkeypatch):
    monkeypatch.setenv("SONAR_TOKEN", "not-for-the-assistant")
    monkeypatch.setenv("ASSISTANT_TOKEN", "only-for-the-assistant")
    result = project.commit(parsers(1)).recover(*assistant.flags("need", "fix"), "--api-key-env", "ASSISTANT_TOKEN")
    assert (result.code, result.counts, result.json["spend"]["requests"]) == (0, {"fixed": 1}, 2)
    assert project.on_branch("parser0.py") == PARSER.replace(*GOOD_EDIT)
    first, second = assistant.starts
    assert "except:" in first["prompt"]
    assert second["prompt"].startswith(first["prompt"])
    assert 'parser0.parse("1")' in second["prompt"]
    for start in (first, second):
        assert (start["files"], Path(start["folder"]).exists()) == ([], False)
        assert {"SONAR_TOKEN", "ASSISTANT_TOKEN"} & set(start["variables"]) == {"ASSISTANT_TOKEN"}


def test_the_cap_holds_across_workers_and_restarts(project, assistant):
    project.commit(parsers(3))
    for cap, code, counts in [(2, 4, {"fixed": 2, "pending": 1})] * 2 + [(3, 0, {"fixed": 3})]:
        result = project.recover(*assistant.flags("fix"), "--max-requests", cap)
        assert (result.code, result.counts, len(assistant.starts)) == (code, counts, cap)
        assert ("--max-requests" in result.json["message"]) == (code == 4)


def test_the_cap_holds_for_a_model_and_counts_failed_requests(project, model):
    model.script = in_turn(Refuse(500), *[rewriting(*GOOD_EDIT)] * 3)
    result = project.commit(parsers(3)).recover(*model.flags, "--max-requests", 3)
    assert (result.json["status"], len(model.requests)) == ("budget_spent", 3)
    assert result.counts == {"fixed": 2, "pending": 1}


@pytest.mark.parametrize(
    ("step", "said"), [("refuse", "Please sign in."), ("silence", "gave no answer"), ("hang", "did not finish")]
)
def test_a_command_that_never_answered_stops_the_run_and_costs_no_attempt(project, assistant, step, said):
    timeout = 0.5 if step == "hang" else 60
    result = project.commit(parsers(1)).recover(*assistant.flags(step), "--attempts", 1, "--model-timeout", timeout)
    assert (result.code, said in result.error) == (1, True)
    assert project.cli("status", "--json").counts == {"pending": 1}


def test_one_failure_after_an_answer_is_tried_again(project, assistant):
    result = project.commit(parsers(2)).recover(*assistant.flags("fix", "refuse", "fix"), "--workers", 1)
    assert (result.counts, len(assistant.starts)) == ({"fixed": 2}, 3)


def test_a_command_from_a_file_needs_approval(project, assistant):
    config = f"model_command = {json.dumps(assistant.command('fix'))}\nanswer_format = 'json'\n"
    refused = project.commit(parsers(1) | {".sonarremedy/config.toml": config}).recover()
    assert ("needs approval" in refused.error, assistant.starts) == (True, [])
    assert project.recover("--approve-checks-sha256", refused.error.split()[-1]).counts == {"fixed": 1}


def test_the_flag_takes_the_place_of_a_saved_model_in_the_plan(project, assistant, monkeypatch):
    monkeypatch.setenv("SONARREMEDY_MODEL", "openai/other")
    plan = project.commit(parsers(1)).cli("recover", "--json", *assistant.flags("fix")).json["plan"]
    assert (plan["model"], plan["requests"], assistant.starts) == (assistant.command("fix"), 1, [])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--model-command", "one | two"), "without a shell"),
        (("--model-command", "one", "--model", "openai/x"), "Give one of them"),
        (("--model-command", "one", "--max-cost", "1"), "--max-requests"),
        (("--model-command", "no-such-assistant"), "was not found"),
        (("--max-requests", "0"), "--max-requests"),
    ],
)
def test_bad_settings_get_one_line(project, words, said):
    assert said in project.commit(parsers(1)).recover(*words).error
