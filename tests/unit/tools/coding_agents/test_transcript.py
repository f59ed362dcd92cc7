import json

import pytest

from sonarremedy.core.tasks.trajectory import Move
from sonarremedy.tools.coding_agents.programs import ADAPTERS
from sonarremedy.tools.coding_agents.transcript import LONGEST_CONTENT, LONGEST_LINE, Transcript
from support.stand_in_coder import COMMAND, EVENTS, message


def hear(coder, *events):
    """Bytes are fed as they are."""
    moves = []
    transcript = Transcript(ADAPTERS[coder], "", lambda line, new, session: moves.extend(new))
    for event in events:
        transcript.feed(event if isinstance(event, bytes) else f"{json.dumps(event)}\n".encode())
    return transcript, moves


def misshapen(value):
    """The value with each of its parts replaced in turn."""
    yield from (None, 7, True, "\ud800", [], [[None]], {}, {"type": []})
    if isinstance(value, dict):
        yield from (value | {key: odd} for key in value for odd in misshapen(value[key]))
    elif isinstance(value, list):
        yield from ([odd] for item in value for odd in misshapen(item))


@pytest.mark.parametrize("coder", ADAPTERS)
def test_odd_shapes_give_text_that_can_be_stored(coder):
    events = [*EVENTS[coder]("s", 0), *EVENTS[coder]("s", 1)]
    transcript, moves = hear(coder, *(odd for event in events for odd in misshapen(event)))
    texts = [transcript.summary, transcript.failure, *(move.content + move.tool + move.call for move in moves)]
    assert COMMAND in "".join(texts).encode().decode()


def test_lines_that_are_not_events_are_kept_as_text():
    _, moves = hear("codex", b"Warning \xff\r\n\n", {"type": "new"}, b"[" * 100_000 + b"\n")
    assert moves[0] == Move("system_message", "Warning \ufffd")
    assert [len(move.content) for move in moves[1:]] == [LONGEST_CONTENT]


def test_a_huge_line_is_cut_and_the_next_is_read():
    transcript, moves = hear("claude-code", b"x" * LONGEST_LINE, b"xx\n", message("assistant", type="text", text="Hi"))
    assert moves[0].content.endswith(f"[cut from {LONGEST_LINE} characters]")
    assert transcript.summary == "Hi"


def test_a_character_may_arrive_in_two_pieces():
    assert hear("codex", b"caf\xc3", b"\xa9\n")[1][0].content == "café"


def test_a_session_id_that_looks_like_a_flag_is_ignored():
    assert hear("codex", {"type": "thread.started", "thread_id": "--last"})[0].session == ""


def test_codex_recovers_from_an_error_when_its_turn_completes():
    retry = {"type": "error", "message": "Reconnecting"}
    assert hear("codex", retry, {"type": "turn.completed"})[0].failure == ""
    assert hear("codex", retry, {"type": "turn.failed", "error": {"message": "No quota"}})[0].failure == "No quota"


def test_a_codex_edit_that_was_never_started_is_a_use_and_a_result():
    item = {"id": "1", "type": "file_change", "changes": [{"path": "a.py"}, {"path": "b.py"}], "status": "failed"}
    assert hear("codex", {"type": "item.completed", "item": item})[1] == [
        Move("tool_use", "a.py\nb.py", "edit", "1"),
        Move("tool_result", "", "edit", "1", failed=True),
    ]


@pytest.mark.parametrize(
    ("coder", "event"),
    [
        ("claude-code", message("user", type="tool_result", content=[{"type": "text", "text": "No"}], is_error=True)),
        ("copilot", {"type": "tool.execution_complete", "data": {"success": False, "error": {"message": "No"}}}),
        (
            "cursor",
            {"type": "tool_call", "subtype": "completed", "tool_call": {"aToolCall": {"result": {"rejected": "No"}}}},
        ),
    ],
)
def test_a_refused_tool_fails_but_the_work_does_not(coder, event):
    transcript, [move] = hear(coder, event)
    assert (move.type, move.failed, transcript.failure) == ("tool_result", True, "")
    assert "No" in move.content


@pytest.mark.parametrize(
    ("coder", "event"),
    [
        ("claude-code", message("assistant", type="thinking", thinking="Hm")),
        ("codex", {"type": "item.completed", "item": {"type": "reasoning", "text": "Hm"}}),
        ("copilot", {"type": "assistant.reasoning", "data": {"content": "Hm"}}),
    ],
)
def test_thinking_is_not_the_summary(coder, event):
    transcript, moves = hear(coder, event)
    assert (moves, transcript.summary) == ([Move("thinking", "Hm")], "")
