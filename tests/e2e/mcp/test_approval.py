"""An assistant cannot approve for the person."""

import json

import pytest
from mcp import types

from sonarremedy.app.detached import DetachedCommand
from sonarremedy.app.mcp.catalog import commands
from sonarremedy.app.mcp.consent import needs_of
from sonarremedy.app.operations.common.place import Place
from sonarremedy.core.model.settings import NEEDS_APPROVAL
from support.mcp_client import Person, in_process
from support.project import CHECK, cli
from support.sample_code import ONE_RISKY_FIX, TWO_SAFE_FIXES

pytestmark = pytest.mark.slow

CONFIG = ".sonarremedy/config.toml"
SKILL = "---\nname: mine\ndescription: Ours.\nrules:\n  - ids: E722\n    safe_fix: true\n---\n"
VALUES = {"sonar_url": "http://127.0.0.1:9", "api_base": "http://127.0.0.1:9"}


@pytest.fixture
def started(monkeypatch):
    """The command lines that got past the gate. None is run."""
    lines = []

    def start(task, words, note=None):
        lines.append(words)
        task.folder.mkdir(parents=True, exist_ok=True)
        (task.folder / "err").write_text("error: let through")

    monkeypatch.setattr(DetachedCommand, "start", start)
    return lines


@pytest.fixture
def own_check(monkeypatch):
    monkeypatch.setenv("SONARREMEDY_CHECK", CHECK)


def asked_for(project, tool="recover", **arguments):
    command = commands()[tool]
    needs = needs_of(command, command.read(arguments), Place.find(project.root))
    return {*needs.reasons, *("file" for _ in needs.files)}


@pytest.mark.parametrize("key", sorted(NEEDS_APPROVAL & commands()["recover"].parameters.keys()))
def test_each_setting_that_runs_or_sends_something_is_asked_for(project, own_check, monkeypatch, key):
    monkeypatch.setenv("SONARREMEDY_SONAR_URL", "http://127.0.0.1:8")
    monkeypatch.setenv("SONARREMEDY_SONAR_PROJECT", "shop")
    monkeypatch.setenv("SONARREMEDY_SCAN", "their-scanner")
    switch = commands()["recover"].parameters[key].schema["type"] == "boolean"
    assert asked_for(project, execute=True, **{key: switch or VALUES.get(key, "mine")}) == {key}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("review", "none"),
        ("model", "openai/dear"),
        ("test_report", "*.xml"),
        ("red_marker", "e"),
        ("copy", ".env"),
        ("export", "mine.sarif"),
        ("worktree_root", "/elsewhere"),
        ("max_cost", 6),
    ],
)
def test_what_weakens_the_proof_or_spends_is_asked_for_from_a_file_too(project, own_check, key, value):
    assert cli("configure-project", "--name", "shop", "--repo", project.root, "--max-cost", 5).code == 0
    assert asked_for(project, execute=True, **{key: value}) == {key}
    assert asked_for(project.write({CONFIG: f"{key} = {json.dumps(value)}"}), execute=True) == {key}


def test_the_persons_own_settings_and_stricter_ones_are_not_asked_for(project):
    saved = ("--check", CHECK, "--review", "none", "--model", "openai/x", "--max-requests", 9, "--worktree-root", "~/w")
    assert cli("configure-project", "--name", "shop", "--repo", project.root, *saved).code == 0
    assert asked_for(project, execute=True) == set()
    assert asked_for(project, execute=True, check=CHECK, review="all", max_requests=3, rule="F401", limit=2) == set()


def test_an_open_run_approves_its_own_settings_and_cannot_be_loosened(project):
    run = project.commit(ONE_RISKY_FIX).recover("--review", "all", "--max-requests", 5).json["run"]
    assert asked_for(project, execute=True, run=run) == set()
    assert asked_for(project, execute=True, check=CHECK, review="all", max_requests=5) == set()
    assert asked_for(project, execute=True, check=CHECK) == {"check", "review", "max_requests"}
    assert asked_for(project, execute=True, run=run, review="risky", setup="mine") == {"review", "setup"}
    assert asked_for(project, execute=True, check=CHECK, fresh=True) == {"check"}
    assert asked_for(project, "configure", execute=True, check="mine") == {"check"}
    assert asked_for(project, "autopilot", execute=True) == set()


def test_an_uncommitted_skill_that_makes_edits_less_risky_is_asked_for(project, own_check, started):
    skill = {".sonarremedy/skills/mine/SKILL.md": SKILL}
    with in_process(project.write(skill).root) as assistant:
        for tool in ("recover", "integrate"):
            assert '"safe_fix"' in assistant(tool, execute=True)["message"]
        project.commit(skill)
        assert assistant.error("recover", execute=True) == "let through"


def test_a_plan_asks_only_for_what_it_runs(project):
    assert asked_for(project, check="mine", review="none") == set()
    assert asked_for(project, check="mine", analyzer="mine", setup="mine") == {"analyzer", "setup"}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("recover", {"check": "mine", "execute": True}),
        ("slice", {"analyzer": "mine"}),
        ("approve", {"all": True}),
        ("reject", {"all": True}),
        ("dismiss", {"rule": "F401"}),
        ("land", {"execute": True}),
        ("clean", {"execute": True, "force": True}),
        ("reset", {"execute": True}),
        ("init", {}),
        ("doctor", {"fix": True}),
        ("doctor", {"sonar_url": "http://127.0.0.1:9"}),
        ("check", {"pre_push": True}),
        ("config", {"action": "set", "key": "review", "values": ["none"]}),
        ("configure_project", {"name": "shop", "check": "mine"}),
        ("rules", {"action": "allow", "rule": "nosonar"}),
        ("scan_exclusions", {"typesafe": True}),
        ("progress", {"output": "check.py"}),
        ("demo", {"model": "openai/x"}),
        ("update", {}),
        ("state", {"action": "import", "file": "theirs.zip"}),
        ("detect_checks", {"execute": True, "force": True}),
    ],
)
def test_with_no_forms_the_result_is_blocked_with_the_persons_command(project, started, monkeypatch, tool, arguments):
    monkeypatch.chdir(project.root)
    with in_process(None, validate_tool_results=False) as assistant:
        result = assistant(tool, **arguments)
    assert (result["status"], started) == ("blocked", [])
    assert result["next"].startswith(f"sonarremedy {tool.replace('_', '-')}")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("person", [{"action": "decline"}, {"action": "cancel"}, {"yes": False}, {"yes": "false"}])
def test_anything_but_a_yes_runs_nothing(project, started, mode, person):
    with in_process(project.root, Person(**person), mode=mode, validate_tool_results=False) as assistant:
        assert "did not approve" in assistant("recover", check="mine", execute=True)["message"]
    assert started == []


@pytest.mark.parametrize("source", ["config", "checks"])
def test_a_digest_from_the_assistant_approves_nothing(project, started, source):
    command = CHECK.replace("check.py", "mine.py")
    project.write({CONFIG: f"check = {json.dumps(command)}"} if source == "config" else {})
    project.write({"checks.json": json.dumps({"format": 1, "checks": [command]})})
    flags = ("--checks", project.root / "checks.json") * (source == "checks")
    arguments = {"checks": str(flags[1])} if flags else {}
    arguments |= {"execute": True, "approve_checks_sha256": project.cli("recover", *flags).error.split()[-1]}
    with in_process(project.root, allow=["check", "checks", "recover"]) as assistant:
        result = assistant("recover", **arguments)
    assert (result["status"], "mine.py" in result["message"], started) == ("blocked", True, [])
    assert "sha256" not in result["next"]
    with in_process(project.root, person := Person()) as assistant:
        assert [assistant.error("recover", **arguments) for _ in range(2)] == ["let through"] * 2
    [question] = person.read
    assert "mine.py" in question


@pytest.mark.parametrize("rewritten", ['check = "mine"', 'check = "theirs"\nmodel = "openai/dear"'])
def test_a_file_that_changes_while_the_person_reads_runs_nothing(project, started, rewritten):
    project.write({CONFIG: 'check = "theirs"'})
    with in_process(project.root, Person(meanwhile=lambda: project.write({CONFIG: rewritten}))) as assistant:
        assert "settings changed" in assistant.error("recover", execute=True)
    assert started == []


def test_review_is_fixed_before_the_run_starts(project, started):
    with in_process(project.root, Person(meanwhile=lambda: project.write({CONFIG: 'review = "none"'}))) as assistant:
        assistant.error("recover", check="--fresh", execute=True)
    assert "--review risky" in " ".join(started[0])
    assert ("--check=--fresh" in started[0], "--fresh" in started[0]) == (True, False)


def test_allow_covers_only_what_it_names(project, started):
    with in_process(project.root, allow=["check", "land", "configure_project"]) as assistant:
        assert assistant.error("recover", check="mine", execute=True) == "let through"
        assert assistant.error("land", execute=True) == "let through"
        assert assistant("recover", check="mine", review="none", execute=True)["status"] == "blocked"
        assert assistant("configure_project", name="shop", review="none")["status"] == "blocked"
    assert len(started) == 2


def test_a_state_folder_from_elsewhere_is_asked_for(project, started, tmp_path):
    run = project.commit(TWO_SAFE_FIXES).recover("--state", tmp_path / "theirs").json["run"]
    with in_process(project.root) as assistant:
        assert assistant.error("report", state=str(tmp_path / "theirs")) == "let through"
        assert "theirs" in assistant("recover", state=str(tmp_path / "theirs"), run=run, execute=True)["message"]
    assert [words[0] for words in started] == ["report"]


def test_an_answer_counts_once_and_only_for_the_call_that_asked(project, started):
    yes = {"form": types.ElicitResult(action="accept", content={"approve": True})}
    with in_process(project.root, Person()) as assistant:

        def recover(check, **more):
            arguments = {"repo": str(project.root), "check": check, "execute": True}
            call = assistant.client.session.call_tool
            return assistant.portal.call(
                lambda: call("sonar_remedy_recover", arguments, allow_input_required=True, **more)
            )

        ticket = recover("shown").request_state
        for check, state in [("shown", None), ("shown", "guess"), ("other", ticket), *[("shown", ticket)] * 2]:
            recover(check, input_responses=yes, request_state=state)
    [words] = started
    assert "shown" in words


def test_a_parked_fix_stays_until_the_person_approves(project):
    project.commit(ONE_RISKY_FIX).recover()
    with in_process(project.root, person := Person("later")) as assistant:
        assert assistant("recover", execute=True)["parked"] == 1
        assert "-import plugin" in person.read[0]
        assert assistant("approve", all=True, wait=300)["findings"]["fixed"] == 3
        assert "-import plugin" in person.read[1]
