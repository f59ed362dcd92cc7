import gzip
import json

import pytest

from support.bug_team import CHECK, FILES, REPORT, Case, edit
from support.project import Project
from support.tracking import issue


@pytest.fixture
def case(project, model):
    return Case(project, model)


def carry(project, tmp_path, approved=False):
    """Into a shallow clone. Gives that, and what the import says."""
    exported = project.json("state", "export", archive := tmp_path / "state.gz")
    clone = Project(tmp_path / "second")
    clone.git("pull", "--quiet", "--depth=1", project.root.as_uri(), "main")
    approval = ("--approve-checks-sha256", exported["tasks"][0]["checks_sha256"]) * approved
    return clone, clone.json("state", "import", archive, *approval)


def test_a_bug_that_waits_goes_on_beside_a_recovery_without_asking_a_role_again(case, tmp_path):
    question = case.start().json["question"]
    recovery = case.project.recover(check=CHECK).json["run"]
    clone, imported = carry(case.project, tmp_path)
    assert (imported["run"], [task["title"] for task in imported["tasks"]]) == (recovery, [REPORT])
    assert clone.json("review")["bugs"] == [question]
    assert "not approved here" in clone.cli("approve", question["id"]).error
    case.project = clone
    assert case.start().json["status"] == "done"
    assert case.roles == ["investigator", "architect", "developer", "validator", "security"]


def test_a_finished_bug_brings_its_branch_and_is_proven_again_when_it_lands(case, tmp_path, monkeypatch):
    failing = "import os\nassert not os.environ.get('ELSEWHERE') or 'not prices' not in open('basket.py').read()\n"
    case.project.commit({"tests/test_machine.py": failing})
    branch = case.through()["branch"]
    clone, _ = carry(case.project, tmp_path, approved=True)
    assert clone.git("rev-parse", branch) == case.project.git("rev-parse", branch)
    monkeypatch.setenv("ELSEWHERE", "1")
    assert "the checks fail" in clone.cli("land", "--execute").error
    monkeypatch.delenv("ELSEWHERE")
    clone.json("land", "--execute")
    assert "if not prices" in clone.read("basket.py")

    changes = {
        "leaves the code": lambda content: content["bug"]["files"].update({".git/config": ""}),
        "is no name": lambda content: content["bug"]["destination"].update(remote="ssh://elsewhere/x"),
        "is no bug fix": lambda content: content["run"].update(own_branch="main"),
        "is no id": lambda content: content["bug"].update(tip="--all"),
        "cannot be read": lambda content: content.update(commits="UEFDSw=="),
    }
    for said, change in changes.items():
        change(content := json.loads(gzip.decompress((tmp_path / "state.gz").read_bytes())))
        (damaged := tmp_path / "damaged.gz").write_bytes(gzip.compress(json.dumps(content).encode()))
        assert said in clone.cli("state", "import", damaged, "--force").error
    assert clone.json("status")["status"] == "done"


def test_an_execution_is_followed_up_and_synced_in_another_clone(tracked, model, tmp_path):
    name = issue(tracked, "Add a fee")
    tracked.git("add", ".")
    tracked.commit(FILES)
    flags = ("--check", CHECK, *model.flags, "--execute")
    model.script = lambda _: json.dumps({"summary": "Done.", "edits": [edit("fee.py", "", "FEE = 1\n")]})
    first = tracked.json("execution start", name, *flags)
    Project.at(tmp_path / first["worktree_path"]).write({"loose.txt": "mine"})
    assert "uncommitted work" in tracked.json("state", "export", tmp_path / "own.gz")["notes"][0]
    assert "would delete" in tracked.cli("state", "import", tmp_path / "own.gz", "--force").error

    clone, imported = carry(tracked, tmp_path)
    assert [(task["kind"], task["status"]) for task in imported["tasks"]] == [("execution", "done")]
    assert clone.json("execution show", name)["unsynced"] == 1
    assert str(tmp_path).encode() not in gzip.decompress((tmp_path / "state.gz").read_bytes())
    model.script = lambda _: json.dumps({"summary": "Done.", "edits": [edit("fee.py", "1", "2")]})
    assert clone.json("execution follow-up", name, "Double it", *flags)["status"] == "completed"
    clone.json("execution sync", name, "--execute")
    assert clone.read("fee.py") == "FEE = 2\n"
