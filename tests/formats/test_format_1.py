"""What format 1 stored, opened by today's product. Neither the samples nor what is expected of them may change."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from sonarremedy.tools.store.index import queue_project
from support import bug_team
from support.project import cli
from support.scenes import CHECK, SCENES, UNITTEST, usual_fleet
from support.scripted_model import in_turn
from support.serving import deliver, serving
from support.sonar_shop import analyse
from support.stored import SAMPLES
from support.tracking import ready, shown

slow = pytest.mark.slow
STORED = {"fixed": 3, "blocked": 1, "deferred": 2, "dismissed": 1}


def test_every_scene_has_a_sample_and_every_table_a_row(project):
    assert set(SCENES) <= {folder.name for folder in SAMPLES.glob("*/*")}
    project.json("lessons", "add", "Anything.")
    with closing(sqlite3.connect(project.root / ".sonarremedy/queue.sqlite3")) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    dumps = "".join(file.read_text("utf-8") for file in SAMPLES.rglob("queue.sqlite3.sql"))
    assert tables <= set(re.findall(r'^INSERT INTO "(\w+)"', dumps, re.MULTILINE))


def test_a_recovery_shows_its_kept_and_parked_fixes(opened):
    world = opened("1/recovery")
    project, status = world.project, world.project.cli("status", "--json")
    assert (status.json["run"], status.json["status"], status.counts) == (world.facts["run"], "blocked", STORED)
    assert status.json["spend"]["requests"] == 4
    [parked] = project.json("review")["fixes"]
    assert "-import plugin" in parked["diff"] and "may have effects" in parked["risks"][0]
    fixes = {fix["rules"][0]: (fix["state"], fix["origin"], fix["evidence"]) for fix in project.report()["fixes"]}
    evidence = ["locally_verified", "analyzer_confirmed"]
    assert fixes["E722"] == ("proven", "model", evidence) and fixes["F401"] == ("parked", "analyzer", evidence)
    reasons = {each["path"]: each["reason"] for each in project.report()["left"]}
    assert "it is too hard" in reasons["parser1.py"] and "It is generated." in reasons["parser2.py"]


@slow
def test_a_recovery_is_carried_on_and_landed(opened):
    world = opened("1/recovery", "model")
    project = world.project
    assert project.cli("approve", "--all", "--json").counts == {"fixed": 4, "deferred": 1, "dismissed": 2}
    again = project.recover(*world.model.flags, "--test-report", "junit.xml", check=CHECK)
    assert (again.json["run"], again.counts["fixed"], world.model.requests) == (world.facts["run"], 4, [])
    project.json("land", "--execute")
    assert project.read("boxes.py").strip() == "class Box:\n    size = 1"
    assert "except Exception:" in project.read("parser0.py")
    assert f"SonarRemedy-Run: {world.facts['run']}" in project.git("log", "-1")


@slow
def test_dismissals_hold_in_a_new_run(opened):
    project = opened("1/recovery").project
    assert project.recover("--fresh", "--path", "parser2.py", check=CHECK).counts["dismissed"] == 1


@slow
def test_an_archive_is_imported_and_carried_on(opened, tmp_path):
    world = opened("1/recovery", "model")
    project, elsewhere = world.project, ("--state", tmp_path / "state")
    project.git("branch", "-D", project.branch)
    imported = project.cli("state", "import", project.root / "state.json.gz", *elsewhere, "--json")
    assert (imported.json["run"], imported.counts) == (world.facts["run"], STORED)
    done = project.recover(*world.model.flags, "--test-report", "junit.xml", *elsewhere, check=CHECK)
    assert (done.json["run"], done.counts) == (world.facts["run"], STORED | {"deferred": 1, "dismissed": 2})
    assert "except Exception:" in project.git("show", f"{done.json['branch']}:parser0.py")


def test_an_archives_digest_still_approves_it(opened, tmp_path):
    world = opened("1/outside-agent")
    approval = ("--approve-checks-sha256", world.facts["archive_sha256"], "--state", tmp_path / "state")
    imported = world.project.json("state", "import", world.project.root / "state.json.gz", *approval)
    assert (imported["checks_sha256"], imported["unapproved"]) == (world.facts["archive_sha256"], {})


@slow
def test_an_outside_agents_proposal_is_taken_and_the_other_job_keeps_its_lease(opened):
    project = opened("1/outside-agent").project
    jobs = {job["path"]: job for job in (json.loads(f.read_bytes()) for f in project.root.rglob("job.json"))}
    result = project.recover("--review", "none", check=CHECK)
    assert result.counts == {"fixed": 1, "pending": 1} and "except Exception:" in project.on_branch("parser0.py")
    [file] = project.root.rglob("job.json")
    file.unlink()
    project.recover("--review", "none", check=CHECK)
    written, stored = json.loads(file.read_bytes()), jobs["parser1.py"]
    assert stored.keys() <= written.keys() and written["proposal_template"] == stored["proposal_template"]


@slow
def test_a_bug_goes_on_from_its_gate(opened):
    world = opened("1/bug-at-its-gate", "model")
    world.model.script = bug_team.team()
    question = world.project.json("status")["question"]
    assert "divides by a length of zero" in json.dumps(question)
    assert world.project.json("approve", question["id"])["status"] == "done"
    assert list(map(bug_team.role_of, world.model.prompts)) == ["developer", "validator", "security"]


def test_a_fixed_bug_has_its_report_and_its_lessons(opened):
    project = opened("1/bug-fixed").project
    assert all(part in project.cli("report").out for part in ("RED, THEN GREEN", "ZeroDivisionError", "Guard each"))
    lessons = {each["text"]: each for each in project.json("lessons")["lessons"]}
    assert lessons["Prices are in cents."]["tags"] == ["rule:E722"] and len(lessons) == 3
    assert "path:basket.py" in lessons["Guard each division by a length."]["tags"]


@slow
def test_a_fixed_bug_lands(opened):
    project = opened("1/bug-fixed").project
    project.json("land", "--execute")
    assert "if not prices" in project.read("basket.py") and "test_empty" in project.read("tests/test_basket.py")


@slow
def test_a_roles_answer_is_taken(opened):
    project = opened("1/bug-with-an-outside-agent").project
    [file] = project.root.rglob("job.json")
    stored = json.loads(file.read_bytes())
    standing = project.cli("bugfix", bug_team.REPORT, "--check", UNITTEST, "--execute", "--json").json
    assert "divides by a length of zero" in standing["steps"][0]["summary"]
    written = json.loads((file.parent.with_name("architect") / "job.json").read_bytes())
    assert stored.keys() <= written.keys()


def test_a_tracker_has_its_items_and_its_execution(opened):
    world = opened("1/tracker")
    project, (first, second) = world.project, world.facts["issues"]
    assert (shown(project, first)["status"], ready(project)) == ("needs_review", [])
    assert shown(project, world.facts["spec"])["feedback_received"][0]["content"] == "Never round."
    assert shown(project, first)["events"][-1]["details"] == {"status": ["in_progress", "needs_review"]}
    execution = project.json("execution show", world.facts["execution"])
    assert (execution["status"], execution["files_changed"]) == ("completed", ["fee.py"])
    assert "assistant_message" in [each["type"] for each in project.json("execution logs", first)["entries"]]
    project.json("issue close", first)
    assert ready(project) == [second]


@slow
def test_an_execution_takes_a_follow_up_and_is_synced(opened):
    world = opened("1/tracker", "model")
    project, answer = world.project, {"summary": "Doubled.", "edits": [bug_team.edit("fee.py", "1", "2")]}
    world.model.script = in_turn(json.dumps(answer))
    followed = project.json("execution follow-up", world.facts["execution"], "Double it", "--execute")
    project.json("execution sync", followed["id"], "--execute")
    assert project.read("fee.py") == "FEE = 2\n"


def test_settings_come_from_each_file(opened):
    project = opened("1/settings").project
    settings = {each["key"]: (each["value"], each["source"]) for each in project.json("config")["settings"]}
    assert settings["max_cost"] == (5, "config.toml") and settings["workers"] == (3, "project shop")
    assert queue_project(project.root / ".sonarremedy") == "shop" and "shop" in cli("projects").out
    [decision] = project.json("rules", "list")["decisions"]
    assert decision == {"rule": "nosonar", "status": "allowed", "path": "made", "reason": "It is generated."}
    initialised = project.json("init")
    assert (initialised["editors"], initialised["gate"]) == (["claude"], ["shop-test -q"])
    assert project.read(".claude/rules/sonarremedy.md").count("sonarremedy:begin") == 1


@slow
def test_approvals_hold_and_digests_stay_the_same(opened):
    world = opened("1/settings")
    project = world.project
    assert project.json("recover")["status"] == "planned"
    assert "npm" in project.cli("recover", "--checks", project.root / "detected.json").error
    for file in world.places["user-state"].glob("approved-1/*"):
        file.unlink()
    assert world.facts["approved"][0] in project.cli("recover", "--fresh").error
    assert project.json("recover", "--fresh", "--approve-checks-sha256", ",".join(world.facts["approved"]))


@slow
def test_fetched_findings_are_read(opened, tmp_path):
    project = opened("1/sonar-project").project
    assert project.cli("status", "--json").counts == {"pending": 3}
    sliced = project.cli(
        "slice", "--export", project.root / "fetched.json", "--state", tmp_path / "state", "--execute", "--json"
    )
    assert sliced.counts == {"pending": 3}
    findings = project.json("report", "--state", tmp_path / "state")["left"]
    assert {(each["rule"], each["line"]) for each in findings} == {("python:S1940", 2)}


@slow
def test_a_delivery_is_known_and_its_comment_is_found_again(opened):
    world = opened("1/sonar-project", "sonar", "github")
    world.github.comments = world.facts["comments"]
    project = analyse(world.project)
    with serving(project) as url:
        assert deliver(url, {"taskId": "1", "status": "SUCCESS", "project": {"key": "shop"}}) == 200
    assert project.json("prompts", "--severity", "minor", "--execute")["comment"]["action"] in ("unchanged", "updated")
    assert len(world.github.comments) == 1
    assert project.json("metrics")["current"]["findings"] == 3


@slow
def test_pull_requests_are_recognised_with_no_state(opened):
    world = opened("1/pull-requests", "github")
    project, world.github.pulls = world.project, world.facts["pulls"]
    project.recover("--rule", "F541,UP004", check=CHECK)
    [pull] = project.json("pr", "--execute")["pull_requests"]
    assert pull["branch"].endswith("/up004") and pull["action"] in ("unchanged", "updated")
    assert len(world.github.pulls) == 2 and project.cli("status", "--json").counts["dismissed"] == 1


@slow
def test_a_fleet_knows_its_manifest_and_carries_out_the_answer_that_waited(opened):
    pytest.importorskip("dbos")
    world = opened("1/fleet")
    with usual_fleet(world) as fleet:
        again = fleet.json("fleet submit", world.project.root / "fleet.toml", "--execute")
        assert (again["repositories"][0]["action"], again["limits"]["max_cost"]) == ("unchanged", 25)
        assert fleet.statuses() == {"cart": "queued"}
        [cart] = fleet.work()["repositories"]
        assert (cart["run"], cart["status"], cart["findings"]["fixed"]) == (world.facts["run"], "done", 3)
        assert fleet.on_branch("cart", "boxes.py").strip() == "class Box:\n    size = 1"
