"""Anthropic's Claude Code, in print mode."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path, PurePath

from pydantic import JsonValue

from ...core.tasks.trajectory import Move, MoveType
from .adapter import Adapter, AgentEvent, AgentLaunch, failed, flag
from .settings import ClaudeCodeSettings
from .values import at, items, subject, text


def _arguments(settings: ClaudeCodeSettings, start: AgentLaunch) -> list[str]:
    def placed(directory: str) -> Path:
        return Path(os.path.abspath(start.folder / os.path.expanduser(directory)))

    servers, directories = settings.mcp_servers, settings.permissions
    denied = [rule for directory in directories.disallowed_directories for rule in deny_rules(placed(directory))]
    # Files keep a server's secrets out of the process list, and free text away from a `.cmd` shim.
    files = {
        "system-prompt-file": settings.system_prompt,
        "append-system-prompt-file": settings.append_system_prompt,
        "mcp-config": json.dumps({"mcpServers": servers}) if servers else None,
        "settings": json.dumps({"permissions": {"deny": denied}}) if denied else None,
    }
    return [
        "--print",
        "--output-format=stream-json",
        "--verbose",
        "--permission-mode=acceptEdits",
        *flag("--model", settings.model),
        *flag("--allowedTools", ",".join(settings.allowed_tools)),
        *flag("--disallowedTools", ",".join(settings.disallowed_tools)),
        *(f"--add-dir={placed(directory)}" for directory in directories.allowed_directories),
        *(word for name, content in files.items() if content for word in (f"--{name}", start.file(name, content))),
        *flag("--resume", start.session),
    ]


def deny_rules(directory: PurePath) -> list[str]:
    """Rules are gitignore patterns in which `//` is the root, and drive `C:` is `/c`."""
    path = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", directory.as_posix())
    pattern = re.sub(r"[][*?\\]", r"\\\g<0>", path).rstrip("/")
    return [f"{tool}(/{pattern}/**)" for tool in ("Read", "Edit")]


def read(event: dict[str, JsonValue]) -> AgentEvent:
    return replace(_report(event), session=text(event.get("session_id")))


def _report(event: dict[str, JsonValue]) -> AgentEvent:
    match event:
        case {"type": "system", "subtype": "init"}:
            return AgentEvent(
                [Move("system_message", f"Started with {text(event.get('model')) or 'its default model'}.")]
            )
        case {"type": "assistant" | "user" as speaker, "message": {"content": content}}:
            speech = "assistant_message" if speaker == "assistant" else "user_message"
            return AgentEvent([move for block in items(content) or [content] if (move := _move(block, speech))])
        case {"type": "result"} if event.get("is_error") or text(event.get("subtype")).startswith("error"):
            return failed(text(event.get("errors") or event.get("result") or event.get("subtype")))
        case {"type": "result"}:
            return AgentEvent(summary=text(event.get("result")), failure="")
        case _:
            return AgentEvent()


def _move(block: JsonValue, speech: MoveType) -> Move | None:
    match block:
        case str(words) | {"type": "text", "text": str(words)}:
            return Move(speech, words)
        case {"type": "thinking", "thinking": str(words)}:
            return Move("thinking", words)
        case {"type": "tool_use"}:
            return Move("tool_use", subject(at(block, "input")), text(at(block, "name")), text(at(block, "id")))
        case {"type": "tool_result"}:
            call = text(at(block, "tool_use_id"))
            return Move("tool_result", text(at(block, "content")), call=call, failed=bool(at(block, "is_error")))
        case _:
            return None


CLAUDE_CODE = Adapter(
    program="claude",
    install="Install it with `npm install -g @anthropic-ai/claude-code`",
    keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    arguments=_arguments,
    read=read,
)
