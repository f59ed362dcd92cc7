import pytest

from support.project import Project
from support.sample_code import GOOD_EDIT, parsers
from support.scripted_model import rewriting


def found(project, *words):
    return [each["text"] for each in project.cli("lessons", *words, "--json").json["lessons"]]


def test_lessons_are_added_searched_shared_and_removed(project, tmp_path):
    assert found(project) == [] and not (project.root / ".sonarremedy").exists()
    [kept] = project.cli("lessons", "add", "Caches hide stale prices.", "--tag", "a,b", "--json").json["lessons"]
    project.cli("lessons", "add", "Bisect with the nightly data.", "--kind", "procedure")
    assert found(project, "search", 'caching" OR (price*') == found(project, "--tag", "b") == [kept["text"]]
    assert project.git("status", "--porcelain") == ""

    project.cli("lessons", "share", kept["id"][:5])
    project.git("add", ".")
    project.git("commit", "-m", "Share")
    project.git("clone", "--quiet", ".", str(tmp_path / "other"))
    other = Project.at(tmp_path / "other")
    assert found(other, "search", "stale") == found(other) == [kept["text"]] and len(found(project)) == 2
    other.cli("lessons", "remove", kept["id"])
    assert found(other) == [] and "No lesson has the id" in other.cli("lessons", "remove", kept["id"]).error


@pytest.mark.parametrize("saved", ["---\ntags: a\n---\nText\n", "\ufeff---\r\ntags: [a]\r\n---\r\n\r\nText"])
def test_a_shared_lesson_reads_the_same_however_it_was_saved(project, saved):
    assert found(project.write({".sonarremedy/lessons/note.md": saved}), "--tag", "a") == ["Text"]


@pytest.mark.parametrize(("saved", "error"), [("---\ntag: a\n---\nText", "`tag` in"), ("---\nkind: lesson", "no end")])
def test_a_damaged_lesson_is_named(project, saved, error):
    assert error in project.write({".sonarremedy/lessons/note.md": saved}).cli("lessons").error


def test_the_reason_for_a_rejection_reaches_later_jobs_on_that_rule(project, model):
    model.script = rewriting(*GOOD_EDIT)
    project.commit(parsers(1)).recover(*model.flags, "--review", "all")
    project.cli("reject", "--all", "--reason", "Catch only ValueError here")
    project.recover(*model.flags, "--fresh")
    assert "Catch only" not in model.prompts[0]
    assert "Lesson: A person rejected a fix for this rule: Catch only ValueError here" in model.prompts[-1]
