import json
import sys
import time
from pathlib import Path

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.checks import approving, checks_file
from support.outside_agent import answer
from support.project import CHECK
from support.sample_code import BREAKING_EDIT, GOOD_EDIT, PARSER, TWO_SAFE_FIXES, parsers


@pytest.fixture
def queue(project, step):
    """Three files with a finding each, from a saved report. No check is bound."""
    project.commit(parsers(3))
    region = {"region": {"startLine": 4}}
    results = [
        {
            "ruleId": "E722",
            "message": {"text": "Bare except"},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": f"parser{number}.py"}} | region}],
        }
        for number in range(3)
    ]
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ruff"}}, "results": results}]}
    (export := project.root.parent / "report.sarif").write_text(json.dumps(log))
    step("slice", "--export", export)
    return export


def a_month_passes(monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 30 * 24 * 3600)


def results(stepped):
    return {each["path"]: each["result"] for each in stepped["receipts"]}


def test_the_limit_holds_and_a_job_keeps_its_lease(queue, step):
    first = step("run", "--limit", "2")
    leases = [Path(job["job_path"]).read_bytes() for job in first["jobs"]]
    assert sorted(job["path"] for job in first["jobs"]) == ["parser0.py", "parser1.py"]
    assert [Path(job["job_path"]).read_bytes() for job in step("run", "--limit", "1")["jobs"]] == leases
    answer(first["jobs"][0])
    assert len(step("run", "--resume", "--limit", "2")["jobs"]) == 1
    assert len(step("run")["jobs"]) == 2


def test_each_proposal_gets_its_verdict_before_any_check_is_bound(queue, step):
    jobs = {job["path"]: job for job in step("run")["jobs"]}
    answer(jobs["parser0.py"])
    answer(jobs["parser1.py"], ("except:", "except:  # noqa"))
    answer(jobs["parser2.py"], status="deferred", edits=[], reason="cross_file_refactor_required")
    resumed = step("run", "--resume")
    assert results(resumed) == {"parser0.py": "recorded", "parser1.py": "refused", "parser2.py": "deferred"}
    [again] = resumed["jobs"]
    assert "noqa" in json.loads(Path(again["job_path"]).read_bytes())["rejection"]
    assert resumed["next"].startswith("sonarremedy configure --checks")
    assert step("integrate", code=3)["status"] == "blocked"


def test_an_expired_lease_refuses_its_proposal_and_waits_for_a_person(project, queue, step, monkeypatch):
    late, early, silent = step("run")["jobs"]
    answer(early)
    step("run", "--resume")
    assert "has not expired" in project.cli("reconcile", "--job", late["job_id"], "--execute").error
    a_month_passes(monkeypatch)
    answer(late)
    resumed = step("run")
    assert "lease has expired" in resumed["receipts"][0]["reason"]
    assert (resumed["jobs"], resumed["proposed"]) == ([], [early["job_id"]])
    assert resumed["expired"] == [late["job_id"], silent["job_id"]]
    assert project.cli("reconcile", "--json").json["affected"] == resumed["expired"]
    step("reconcile", "--job", late["job_id"], "--retry")
    assert step("reconcile")["findings"]["deferred"] == 1
    [renewed] = step("run")["jobs"]
    assert renewed["path"] == late["path"]


def test_a_proposal_of_an_earlier_lease_is_refused(queue, step, monkeypatch):
    [job] = step("run", "--limit", "1", "--lease-seconds", "60")["jobs"]
    old = answer(job)
    a_month_passes(monkeypatch)
    step("reconcile", "--retry")
    [job] = step("run")["jobs"]
    answer(job, lease=old["lease"])
    [receipt] = step("run", "--resume")["receipts"]
    assert (receipt["result"], "`lease`" in receipt["reason"]) == ("refused", True)


def test_a_proposal_for_other_bytes_is_refused(queue, step):
    [job] = step("run", "--limit", "1")["jobs"]
    replacements = [dict(zip(("old", "new"), GOOD_EDIT, strict=True))]
    answer(job, edits=[{"path": job["path"], "before_sha256": "0" * 64, "replacements": replacements}])
    assert results(step("run", "--resume")) == {job["path"]: "refused"}


def test_a_proposal_that_writes_a_secret_is_refused(queue, step, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "plain-but-secret")
    [job] = step("run", "--limit", "1")["jobs"]
    answer(job, ("except:", "except Exception:  # plain-but-secret"))
    assert "value of a secret" in step("run", "--resume")["receipts"][0]["reason"]


def test_one_job_is_integrated_and_a_red_one_comes_back(project, queue, step):
    good, red, _ = step("run")["jobs"]
    answer(good)
    answer(red, BREAKING_EDIT)
    step("run", "--resume")
    step("configure", "--check", CHECK)
    first = step("integrate", "--job", good["job_id"], code=3)
    assert (first["findings"]["fixed"], first["proposed"]) == (1, [red["job_id"]])
    assert project.on_branch(good["path"]) == PARSER.replace(*GOOD_EDIT)
    [again] = [job for job in step("integrate", code=3)["jobs"] if job["path"] == red["path"]]
    assert "ValueError" in answer(again)["rejection"]
    assert step("slice", "--export", queue)["run"] == first["run"]
    assert project.report()["checks"] == [CHECK]


def test_defer_takes_scheduled_and_proposed_work_and_changes_no_file(project, queue, step):
    before = project.snapshot()
    [leased] = step("run", "--limit", "1")["jobs"]
    answer(leased)
    step("run", "--resume")
    [wave] = project.cli("schedule", "--json").json["waves"]
    assert [job["state"] for job in wave] == ["proposed", "pending", "pending"]
    assert project.cli("defer", "--all", "--json").counts == {"pending": 3}
    assert "Nothing that you named" in project.cli("defer", "--all", "--rule", "", "--execute").error
    deferred = step("defer", "--job", wave[0]["job_id"], "--job", wave[1]["job_id"], "--reason", "next_quarter")
    assert (deferred["findings"]["deferred"], deferred["proposed"]) == (2, [])
    assert "No pending job" in project.cli("defer", "--job", wave[0]["job_id"], "--execute").error
    assert step("defer", "--path", "parser2.py")["status"] == "impossible"
    assert project.report()["left"][0]["reason"] == "deferred by a person: next_quarter"
    assert project.snapshot() == before


def test_a_file_s_jobs_follow_one_another(project, step):
    project.commit(parsers(2) | {"parser0.py": PARSER + "\n\n" + PARSER.replace("parse", "again")})
    step("slice", "--job-size", "1")
    waves = project.cli("schedule", "--json").json["waves"]
    assert [[job["paths"] for job in wave] for wave in waves] == [[["parser0.py"], ["parser1.py"]], [["parser0.py"]]]


def test_an_analyzer_s_own_fixes_need_no_job(project, step):
    project.commit(TWO_SAFE_FIXES)
    step("slice", "--check", CHECK)
    waiting = step("run")
    assert (waiting["jobs"], waiting["next"].split()[1]) == ([], "integrate")
    assert step("integrate")["findings"]["fixed"] == 2


def test_without_execute_no_step_writes(project, queue, tmp_path):
    def state():
        files = (project.root / ".sonarremedy").rglob("*")
        return {file: file.read_bytes() for file in files if file.is_file() and "sqlite3-" not in file.name}

    before = state()
    for words in (
        ["run"],
        ["integrate"],
        ["reconcile"],
        ["defer", "--all"],
        ["autopilot"],
        ["slice", "--export", queue],
    ):
        assert project.cli(*words, "--json").json["status"] == "planned"
    assert not project.cli("configure", "--check", CHECK, "--json").json["executed"]
    assert state() == before
    assert project.cli("slice", "--export", queue, "--state", tmp_path / "other").code == 0
    assert not (tmp_path / "other").exists()


def test_an_analyzer_that_is_bound_later_confirms_the_fixes(project, queue, step, tmp_path):
    answer(step("run", "--limit", "1")["jobs"][0])
    ruff = command_line([sys.executable, "-m", "ruff", "check", "--no-cache", "--output-format=sarif"])
    file = checks_file(tmp_path, analyzers=[ruff])
    step("configure", "--checks", file, *approving(project.cli("configure", "--checks", file, "--execute")))
    assert step("integrate", code=3)["findings"]["total"] == 3
    assert "analyzer_confirmed" in project.report()["fixes"][0]["evidence"]


def test_recover_takes_a_sliced_run_over_and_renews_an_expired_lease(project, queue, step, monkeypatch):
    waiting = step("run", "--limit", "1")
    answer(waiting["jobs"][0])
    a_month_passes(monkeypatch)
    result = project.recover("--export", queue)
    assert (result.json["run"], result.counts, len(result.json["jobs"])) == (waiting["run"], {"pending": 3}, 3)


def test_a_finding_dismissed_before_checks_are_bound_gets_no_job(project, queue, step):
    project.cli("dismiss", "--path", "parser0.py")
    assert sorted(job["path"] for job in step("run")["jobs"]) == ["parser1.py", "parser2.py"]
