"""Cursor's agent, in print mode."""

from dataclasses import replace

from pydantic import JsonValue

from ...core.tasks.trajectory import Move
from . import claude_code
from .adapter import Adapter, AgentEvent, AgentLaunch, flag
from .settings import CursorSettings
from .values import at, subject, text


def _arguments(settings: CursorSettings, start: AgentLaunch) -> list[str]:
    return [
        "--print",
        "--output-format=stream-json",
        # Every worktree is a new folder, and print mode cannot ask whether to trust it.
        "--trust",
        *(["--force"] if settings.force_mode else []),
        *flag("--model", settings.model),
        *flag("--resume", start.session),
    ]


def _read(event: dict[str, JsonValue]) -> AgentEvent:
    """But for tools, the events are Claude Code's."""
    # The result's text is all messages run together, so the last message is the better summary.
    report = replace(claude_code.read(event), summary="")
    match event:
        case {"type": "tool_call", "subtype": "started" | "completed" as stage, "tool_call": dict(calls)}:
            call = text(event.get("call_id"))
            move = _use if stage == "started" else _result
            tools = {name: body for name, body in calls.items() if name.endswith("ToolCall") or name == "function"}
            return replace(report, moves=[move(_tool(name, body), body, call) for name, body in tools.items()])
        case _:
            return report


def _tool(key: str, body: JsonValue) -> str:
    return text(at(body, "name")) or key.removesuffix("ToolCall")


def _use(tool: str, body: JsonValue, call: str) -> Move:
    return Move("tool_use", subject(at(body, "args") or at(body, "arguments")), tool, call)


def _result(tool: str, body: JsonValue, call: str) -> Move:
    result = at(body, "result")
    success = at(result, "success")
    output = at(success, "content") or at(success, "stdout") or success or result
    return Move("tool_result", text(output), tool, call, failed=isinstance(result, dict) and success is None)


CURSOR = Adapter(
    program="cursor-agent",
    install="Install it as https://cursor.com/docs/cli/installation describes",
    keys=("CURSOR_API_KEY",),
    arguments=_arguments,
    read=_read,
)
