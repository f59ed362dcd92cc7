import subprocess

import pytest

from support.project import Project
from support.tracking import ISSUES, issue, ready, shown

pytestmark = pytest.mark.slow


@pytest.fixture
def clones(tracked, tmp_path):
    name = issue(tracked, "Shared", "-d", "a\nb\nc", "--tags", "old,kept")
    tracked.git("commit", "-qam", "Add")
    other = Project(tmp_path / "other")
    other.git("pull", "--quiet", str(tracked.root), "main")
    return tracked, other, name


def pull(one, other):
    for each in (one, other):
        each.git("commit", "-qam", "Edit")
    return subprocess.run(
        ["git", "pull", "--no-rebase", "--no-edit", other.root, "main"], cwd=one.root, capture_output=True, text=True
    )


def check(project, name, *words):
    return next(each for each in project.cli("doctor", "--json", *words).json["checks"] if each["name"] == name)


def test_two_clones_edit_and_merge(clones):
    ours, theirs, name = clones
    assert (
        check(theirs, "merge_driver")["state"] == "missing"
        and check(theirs, "merge_driver", "--fix")["status"] == "fixed"
    )
    ours.json("issue update", name, "-d", "A\nb\nours", "--remove-tag", "old")
    theirs.json("issue update", name, "-d", "a\nb\ntheirs", "-p", "0")
    added = {issue(ours, "Ours"), issue(theirs, "Theirs")}
    assert len(ready(ours)) == 2
    pulled = pull(ours, theirs)
    assert pulled.returncode == 0 and f"the same text in {name}" in pulled.stderr
    seen = shown(ours, name)
    assert (seen["priority"], seen["tags"], set(ready(ours))) == (0, ["kept"], {name, *added})
    assert seen["content"] == "A\nb\n<<<<<<< ours\nours\n=======\ntheirs\n>>>>>>> theirs"
    assert check(ours, "tracker")["state"] == "conflicts"


def test_a_clone_without_the_driver_can_resolve_afterwards(clones):
    theirs, ours, name = clones
    ours.json("issue update", name, "-p", "0")
    theirs.json("issue close", name)
    assert pull(ours, theirs).returncode and "sync --resolve" in ours.cli("ready").error
    ours.json("sync", "--resolve")
    assert (shown(ours, name)["priority"], shown(ours, name)["status"]) == (0, "closed")


def test_a_line_that_does_not_parse_stops_the_merge(clones):
    ours, theirs, name = clones
    ours.json("issue close", name)
    theirs.write({ISSUES: theirs.read(ISSUES) + "{oops\n"})
    before, pulled = ours.read(ISSUES), pull(ours, theirs)
    assert pulled.returncode and "Line 2 of their version" in pulled.stderr and ours.read(ISSUES) == before
