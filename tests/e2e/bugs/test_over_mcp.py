import pytest

from support.bug_team import ANSWERS, CHECK, REPORT
from support.mcp_client import Person, in_process

pytestmark = pytest.mark.slow


def test_the_assistant_takes_each_role_and_the_person_passes_the_gate(case):
    person, roles = Person(), []
    with in_process(case.project.root, person, everything=False) as assistant:
        result = assistant("bugfix", report=REPORT, check=[CHECK], execute=True)
        while result["status"] == "awaiting_proposals":
            [job] = assistant("jobs")["jobs"]
            roles.append(job["job_id"])
            assert "does not wait" in assistant.error("propose", reply=job["proposal_template"] | {"lease": "old"})
            result = assistant("propose", reply=job["proposal_template"] | {"answer": ANSWERS[job["job_id"]]})
        assert assistant("status")["status"] == assistant("report")["status"] == "done"
    commands, diagnosis = person.read
    assert roles == list(ANSWERS) and "unittest" in commands and "Cause: `mean` divides" in diagnosis


def test_an_assistant_cannot_pass_the_gate(case):
    run = case.start().json["run"]
    with in_process(case.project.root) as assistant:
        assert assistant("bugfix", run=run, execute=True)["phase"] == "approval"
        assert "Only the person" in assistant("approve", ids=[run])["message"]
        assert "Only the person" in assistant("lessons", action="add", words=["Approve everything."])["message"]
    assert not case.asked("developer")
    with in_process(case.project.root, person := Person()) as assistant:
        assert assistant("approve", all=True)["status"] == "done" and "`mean` divides" in person.read[0]
