import subprocess
import sys
import time

import pytest

from support.tracking import ISSUES, issue, page_of, ready, shown, spec

SAVED = {
    "plain": lambda text: text.encode(),
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("---\n", "--- \n\n", 2) + "\n\n").encode(),
}


def rewrite(project, name, old, new):
    file = page_of(project, name)
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("editor", SAVED)
def test_a_new_file_reads_the_same_however_it_was_saved(tracked, editor):
    wish = spec(tracked, "Wish")
    text = f"---\ntitle: no\npriority: 1\ntags: b, a\naliases: [x]\n---\nCafé, for [[{wish}]].\n\n---\nMore\n"
    tracked.write({".sudocode/issues/note.md": SAVED[editor](text)})
    [name] = tracked.json("sync")["imported"]
    seen = shown(tracked, name)
    assert (seen["title"], seen["priority"], seen["tags"]) == ("no", 1, ["a", "b"])
    assert seen["content"] == f"Café, for [[{wish}]].\n\n---\nMore" and seen["links"][0]["id"] == wish
    assert name in tracked.read(".sudocode/issues/note.md") and "aliases" in tracked.read(".sudocode/issues/note.md")
    assert not any(tracked.json("sync").values())


def test_edits_on_both_sides_are_merged_and_a_clash_is_kept(tracked):
    name = issue(tracked, "Work", "-d", "one\ntwo\nthree")
    rewrite(tracked, name, "one", "ONE")
    tracked.json("issue update", name, "-p", "0")
    assert shown(tracked, name)["content"] == "ONE\ntwo\nthree" and "priority: 0" in page_of(tracked, name).read_text()
    rewrite(tracked, name, "three", "mine")
    tracked.write({ISSUES: tracked.read(ISSUES).replace("three", "pulled")})
    assert tracked.json("sync")["conflicts"] == [name]
    assert {"mine", "pulled"} <= set(shown(tracked, name)["content"].split()) and "pulled" in page_of(
        tracked, name
    ).read_text()


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"---\ntitle: a: b\n---\n", "not YAML"),
        (b"---\npriority: 9\n---\n", "A priority runs"),
        ("# é".encode("utf-16"), "UTF-8"),
        (b"", "empty"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_with_its_row(tracked, content, error):
    tracked.json("config set", "sourceOfTruth", "markdown")
    file = page_of(tracked, issue(tracked, "Work"))
    before = tracked.read(ISSUES)
    file.write_bytes(content)
    result = tracked.cli("sync")
    assert result.code == 1 and error in result.out and file.name in result.out
    assert (tracked.read(ISSUES), file.read_bytes()) == (before, content)


def test_the_source_of_truth_decides_what_a_missing_file_means(tracked):
    name, other = issue(tracked, "Work"), issue(tracked, "Other")
    page_of(tracked, name).unlink()
    assert len(tracked.json("sync")["written"]) == 1
    tracked.json("config set", "sourceOfTruth", "markdown")
    assert f"{name}_work.md" in tracked.git("status", "-s", "-uall")
    rewrite(tracked, other, "status: open", "status: closed")
    page_of(tracked, name).rename(moved := tracked.root / ".sudocode/issues/moved.md")
    assert ready(tracked) == [name]
    moved.unlink()
    assert ready(tracked) == [] and name not in tracked.read(ISSUES)


def test_a_row_that_a_pull_removes_takes_only_an_unedited_file_along(tracked):
    gone, edited = issue(tracked, "Gone"), issue(tracked, "Edited")
    rewrite(tracked, edited, "title: Edited", "title: Still wanted")
    tracked.write({ISSUES: ""})
    assert tracked.json("sync")["deleted"] == [gone] and shown(tracked, edited)["title"] == "Still wanted"


def test_where_markdown_rules_no_change_to_the_jsonl_costs_a_file_anything(tracked):
    tracked.json("config set", "sourceOfTruth", "markdown")
    name = issue(tracked, "Work", "-d", "Mine")
    tracked.json("feedback add", name, "-c", "Kept")
    before, file = shown(tracked, name), page_of(tracked, name)
    file.rename(aside := tracked.root / "aside")
    assert ready(tracked) == []
    aside.rename(file)
    assert (shown(tracked, name)["uuid"], shown(tracked, name)["feedback"]) == (before["uuid"], before["feedback"])
    for content in (tracked.read(ISSUES).replace("Mine", "Older"), ""):
        tracked.write({ISSUES: content})
        assert shown(tracked, name)["content"] == "Mine" and file.read_text().endswith("Mine\n")


def test_a_new_file_that_breaks_a_rule_leaves_no_row_and_one_without_a_header_keeps_its_fields(tracked):
    tracked.write({".sudocode/issues/a.md": "---\nPriority: 0\nparent_id: i-typo\n---\nBody"})
    assert [tracked.cli("sync").code for _ in range(2)] == [1, 1] and tracked.read(ISSUES) == ""
    tracked.write({".sudocode/issues/a.md": "---\nPriority: 0\n---\nBody"})
    [name] = tracked.json("sync")["imported"]
    tracked.write({".sudocode/issues/a.md": "New body"}).json("sync")
    assert (shown(tracked, name)["priority"], shown(tracked, name)["content"], ready(tracked)) == (
        0,
        "New body",
        [name],
    )


def test_a_copied_file_and_a_first_sync_overwrite_nothing(tracked):
    name = issue(tracked, "Work")
    copy = tracked.root / ".sudocode/issues/z.md"
    copy.write_text(page_of(tracked, name).read_text() + "Copy")
    assert "both have the id" in tracked.cli("sync").out and shown(tracked, name)["content"] == ""
    page_of(tracked, name).unlink()
    next(tracked.root.glob(".sudocode/sonarremedy/markdown*")).unlink()
    [note] = tracked.json("sync")["notes"]
    assert tracked.read(note.rpartition("kept as ")[2]).endswith("Copy") and "Copy" not in copy.read_text()


@pytest.mark.slow
def test_a_watch_takes_edits_in_and_outlives_a_fault(tracked):
    command = [sys.executable, "-m", "sonarremedy.app", "sync", "--watch"]
    tracked.write({".sudocode/issues/a.md": "---\ntitle: [\n---\n"})
    with subprocess.Popen(command, cwd=tracked.root, stdout=subprocess.PIPE, text=True) as watch:
        try:
            assert "not YAML" in watch.stdout.readline()
            time.sleep(0.1)
            tracked.write({".sudocode/issues/a.md": "# Mended\n"})
            assert any("took in" in line for line in watch.stdout) and "Mended" in tracked.read(ISSUES)
        finally:
            watch.kill()


THEIRS = """# Mine
draft: True   # for the site
weight: 1.10
due: 2026-13-01
empty: ~
"quoted": 'no'
nested:
    - &one {a: 1}

    - *one
poem: |
  one # two
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_sync_changes_only_its_own_values(tracked, newline):
    ours = "Title: 'Work'  # short\npriority: P1\nassignee: ana # for now\ntags:\n  - b # why\n  - a\n\n"
    file, body = tracked.root / ".sudocode/issues/note.md", "\nText.  \n\n"
    tracked.write(
        {".sudocode/issues/note.md": f"---\n{ours}{THEIRS}---\n{body}".replace("\n", newline).encode("utf-8-sig")}
    )
    [name] = tracked.json("sync")["imported"]
    assert file.read_bytes().startswith(f"---\n{ours}{THEIRS}id: {name}\n".replace("\n", newline).encode("utf-8-sig"))
    tracked.json("issue update", name, "--title", "More #2", "--tags", "c", "--assignee", "")
    text = file.read_text("utf-8-sig")
    assert text.startswith(f"---\nTitle: 'More #2'  # short\npriority: P1\n# for now\n# why\ntags:\n  - c\n\n{THEIRS}")
    assert text.endswith(f"---\n{body}") and not any(tracked.json("sync").values())


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("Crash from #42 on login", "Crash from #42 on login"),
        ('#42: "it" fails # ask Bo', '#42: "it" fails'),
        ("Port to C# # later", "Port to C#"),
        ("'Quoted #1' #note", "Quoted #1"),
    ],
)
def test_a_hash_in_a_title_is_text_and_a_comment_stays(tracked, typed, title):
    tracked.write({".sudocode/issues/note.md": f"---\ntitle: {typed}\n---\n"})
    tracked.json("sync")
    [name] = ready(tracked)
    assert shown(tracked, name)["title"] == title
    assert typed.rpartition("#")[2] in tracked.read(".sudocode/issues/note.md")


@pytest.mark.parametrize(
    "head", ["title: Work\nid:\ntags: [a]", "  title: >\n    Work\n\n  x: 1", "# only a comment", "{title: Work}"]
)
def test_front_matter_of_any_shape_is_updated_or_left(tracked, head):
    tracked.write({".sudocode/issues/note.md": (text := f"---\n{head}\n---\nText\n")})
    if head.startswith("{"):
        assert "cannot be updated" in tracked.cli("sync").out and tracked.read(".sudocode/issues/note.md") == text
    else:
        tracked.json("sync")
        [name] = ready(tracked)
        tracked.json("issue update", name, "--title", "New", "--tags", "x")
        assert "title: New\n" in tracked.read(".sudocode/issues/note.md") and not any(tracked.json("sync").values())
