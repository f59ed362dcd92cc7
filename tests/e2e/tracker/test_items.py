import json
import multiprocessing
import random
import subprocess
import sys
import time

import pytest

from sonarremedy.core.tracker.rows import line_of, new_id, rows_in
from support.mcp_client import in_process
from support.tracking import ISSUES, SAMPLES, SPECS, issue, jsonl, needs_samples, ready, row, shown, spec, write_many


@needs_samples
@pytest.mark.slow
def test_sudocodes_own_files(project):
    files = {f".sudocode/{name}": (SAMPLES / name).read_bytes() for name in ("issues.jsonl", "specs.jsonl")}
    project.commit(files)
    for name, content in files.items():
        assert b"".join(line_of(each) + b"\n" for each in rows_in(content, name)) == content
    found = project.json("ready")["issues"]
    assert sorted(each["id"] for each in found) == sorted((SAMPLES / "ready-ids.txt").read_text().split())
    assert [each["priority"] for each in found] == sorted(each["priority"] for each in found)
    assert all(new_id("issue", e["uuid"], 0, lambda _: False) == e["id"] for e in found if len(e["id"]) == 6)
    issue(project, "One more")
    assert project.git("diff", "--numstat") == f"1\t0\t{ISSUES}" and project.git("status", "-s") == f"M {ISSUES}"
    project.git("checkout", ".")
    assert len(project.json("sync")["written"]) == 751 and project.git("diff") == ""
    for file in project.root.glob(".sudocode/*/*.md"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert not any(project.json("sync").values()) and project.git("diff") == ""


def test_a_new_row_has_sudocodes_keys_in_their_order(tracked):
    first = spec(tracked, "Café: the cart", "-d", "Text")
    issue(tracked, "Work", "-d", f"See [[{first}|it]]{{ implements }}, not `[[{first}]]`.", "--tags", "b,a", "-p", "1")
    times = "archived archived_at created_at updated_at"
    written, made = json.loads(tracked.read(SPECS)), json.loads(tracked.read(ISSUES))
    assert (
        " ".join(written)
        == f"id uuid title file_path content priority {times} parent_id parent_uuid relationships tags"
    )
    assert " ".join(made).startswith(f"id uuid title content status priority assignee {times} closed_at parent_id")
    assert "Café" in tracked.read(SPECS) and written["file_path"] == f"specs/{first}_caf_the_cart.md"
    edge = {"from": made["id"], "from_type": "issue", "to": first, "to_type": "spec", "type": "implements"}
    assert (made["relationships"], made["tags"]) == ([edge], ["a", "b"])
    assert (
        shown(tracked, first)["links"][0]["direction"] == "in"
        and "implements this" in tracked.cli("spec show", first).out
    )


def test_blockers_decide_what_is_ready(tracked):
    first, second, third = (issue(tracked, title, "-p", priority) for title, priority in ("a3", "b1", "c0"))
    assert ready(tracked) == [third, second, first]
    tracked.json("link", first, third, "--type", "blocks")
    tracked.json("link", third, second, "--type", "depends-on")
    assert ready(tracked) == [second, first] and shown(tracked, third)["status"] == "blocked"
    assert "neither could be ready" in tracked.cli("link", third, first, "--type", "blocks").error
    tracked.json("issue close", first)
    assert ready(tracked) == [second]
    tracked.json("link", third, second, "--type", "depends-on", "--remove")
    tracked.json("issue update", second, "--archive")
    assert ready(tracked) == [third] and tracked.json("issue list", "--archived")["total"] == 1
    assert [each["type"] for each in shown(tracked, third)["events"]] == [
        "created",
        "blocked",
        "linked",
        "unlinked",
        "unblocked",
    ]


def test_search_hierarchy_and_tags(tracked):
    parent = issue(tracked, "Rounding faults", "--tags", "money")
    child = issue(tracked, "Cents", "--parent", parent, "-d", "Prices are rounded twice, naïvely.")

    def found(*words):
        return [each["id"] for each in tracked.json("issue list", *words)["issues"]]

    assert found("--search", "round") == [parent, child] and found("--search", 'naive "twice* (') == [child]
    assert found("--parent", parent) == [child] and found("--tag", "money") == [parent]
    tracked.json("issue update", child, "-d", "Gone.", "--add-tag", "money")
    assert found("--search", "twice") == [] and len(found("--tag", "money")) == 2
    assert "its own ancestor" in tracked.cli("issue update", parent, "--parent", child).error
    assert [each["id"] for each in shown(tracked, parent)["children"]] == [child]


def test_anchors_follow_an_edited_spec_or_go_stale(tracked):
    text = "# Cart\n\nTotals are in cents.\nTax is added last.\nShipping is free.\n"
    name = spec(tracked, "Cart", "-d", text)
    tracked.json(
        "feedback add", name, issue(tracked, "Work"), "-c", "Which tax?", "--text", "Tax is", "--type", "request"
    )
    said = tracked.json("feedback add", name, "-c", "Always?", "--line", "5")

    def anchors():
        found = sorted(tracked.json("feedback list", name)["feedback"], key=lambda each: each["content"])
        return [(each["anchor"]["line_number"], each["anchor"]["anchor_status"]) for each in found]

    assert anchors() == [(5, "valid"), (4, "valid")] and len(ready(tracked)) == 1
    tracked.json("spec update", name, "-d", "Intro\n\n" + text.replace("added last", "added first"))
    assert anchors() == [(7, "relocated"), (6, "relocated")]
    tracked.write({SPECS: tracked.read(SPECS).replace("Shipping is free.", "Returns cost money.")})
    assert anchors() == [(7, "stale"), (6, "relocated")]
    tracked.json("feedback dismiss", said["id"][:8])
    assert len(anchors()) == 1 and "no line 99" in tracked.cli("feedback add", name, "-c", "x", "--line", "99").error


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ('{"id": "i-2", "title": "cut', "Line 2 of"),
        ("[1]", "not an object"),
        ('{"id": "../up", "title": ""}', "has no `id`"),
        ('{"id": "i-2", "title": "", "tags": "a"}', "`tags` in another form"),
        ("<<<<<<< HEAD", "sync --resolve"),
        (jsonl(row("i-1", uuid="other")), "Two lines"),
    ],
)
def test_a_bad_line_is_an_error_and_never_a_deletion(tracked, line, error):
    content = jsonl(row("i-1")) + line
    tracked.write({ISSUES: content})
    for command in (("ready",), ("issue create", "New"), ("sync",)):
        assert error in tracked.cli(*command).error
    assert tracked.read(ISSUES) == content


def test_a_file_as_windows_saves_it_keeps_its_form_and_unknown_keys(tracked):
    lines = jsonl(row("i-1", extra={"a": 1}), row("i-2", content="a\u2028b")).replace("\n", "\r\n")
    tracked.write({ISSUES: "\ufeff" + lines.rstrip()})
    tracked.json("issue update", "i-1", "--title", "New")
    issue(tracked, "Third")
    first, second, third, end = tracked.read(ISSUES).split("\r\n")
    assert json.loads(first[1:])["extra"] == {"a": 1} and second in lines and "Third" in third and not end


def test_the_cache_notices_an_edit_and_survives_damage(tracked):
    tracked.write({ISSUES: jsonl(row("i-1"))})
    assert ready(tracked) == ["i-1"]
    tracked.write({ISSUES: jsonl(row("i-2"))})
    assert ready(tracked) == ["i-2"]
    next(tracked.root.glob(".sudocode/sonarremedy/cache*")).write_text("damaged" * 99)
    assert ready(tracked) == ["i-2"]


def test_ready_loads_nothing_heavy(tracked):
    code = "import sys; from sonarremedy.app.cli import main\ntry: main(['ready'])\nfinally: print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=tracked.root, capture_output=True, text=True
    ).stdout.split()
    assert "ready." in loaded and not {"pydantic", "rich", "yaml", "filelock", "asyncio"}.intersection(loaded)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It forks.")
def test_twenty_writers_and_kills_in_mid_write_lose_nothing(tracked, tmp_path):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.preloaded"])
    tracked.write({ISSUES: jsonl(*(row(f"i-{number}", content="x" * 3000) for number in range(300)))})
    writers = [context.Process(target=write_many, args=(tracked.root, f"w{n}", None)) for n in range(20)]
    for each in writers:
        each.start()
    for each in writers:
        each.join()
    assert [each.exitcode for each in writers] == [0] * 20 and len(ready(tracked)) == 360
    chance, done = random.Random(1), tmp_path / "done"
    done.touch()
    for number in range(15):
        (victim := context.Process(target=write_many, args=(tracked.root, f"k{number}", done))).start()
        while f"k{number} " not in done.read_text():
            assert victim.is_alive()
            time.sleep(0.01)
        time.sleep(chance.uniform(0, 0.2))
        victim.kill()
        victim.join()
    titles = [each["title"] for each in tracked.json("ready")["issues"]]
    assert set(done.read_text().splitlines()) <= set(titles) and len(titles) == len(set(titles)) == tracked.read(
        ISSUES
    ).count("\n")


def test_settings(tracked):
    tracked.json("config set", "worktree.branchPrefix", "work")
    tracked.json("config set", "agents.codex.fullAuto", "false")
    assert tracked.cli("config get", "worktree.branchPrefix").out.strip() == "work"
    assert json.loads(tracked.read(".sudocode/config.local.json"))["agents"] == {"codex": {"fullAuto": False}}
    assert "sourceOfTruth" in tracked.cli("config show").out and tracked.git("status", "-s") == ""
    assert "Try worktree.branchPrefix" in tracked.cli("config set", "worktree.branchprefix", "x").error
    assert "sourceOfTruth" in tracked.cli("config set", "sourceOfTruth", "yaml").error


def test_sudocodes_mcp_tools_appear_with_a_tracker(project, monkeypatch):
    monkeypatch.chdir(project.root)
    with in_process(None, everything=False) as assistant:

        def call(tool, **arguments):
            result = assistant.portal.call(lambda: assistant.client.call_tool(tool, arguments))
            assert not result.is_error, result.content
            return result.structured_content

        before = set(assistant.tools())
        project.json("init", "--tracker")
        assert len(set(assistant.tools()) - before) == 10
        wish = call("upsert_spec", title="Cart", description="One\nTwo")["id"]
        first, second = (call("upsert_issue", title=title, priority=1, tags=["x"])["id"] for title in "ab")
        call("link", from_id=first, to_id=second, type="blocks")
        call(
            "add_reference",
            entity_id=wish,
            reference_id=first,
            text="One",
            display_text="it",
            relationship_type="related",
        )
        call("add_feedback", to_id=wish, issue_id=first, content="Why?", type="request", line=2)
        seen = call("show_spec", spec_id=wish)
        assert (
            seen["content"] == f"One [[{first}|it]]{{ related }}\nTwo"
            and seen["feedback_received"][0]["content"] == "Why?"
        )
        assert [each["id"] for each in call("ready")["ready"]["issues"]] == [first]
        call("upsert_issue", issue_id=first, status="closed")
        assert call("show_issue", issue_id=second)["status"] == "open"
        assert (call("list_issues", status="open")["total"], call("list_specs", search="cart")["total"]) == (1, 1)
