"""Where each editor keeps its MCP servers and its instructions, and what SonarRemedy adds to them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any, Literal

from ...core.text import jsonc

EditorName = Literal["vscode", "claude", "opencode"]
SERVER = "sonar-remedy"
PROGRAM = "sonar-remedy-mcp"

_BEGIN, _END = "<!-- sonarremedy:begin (`sonarremedy init` rewrites this part) -->", "<!-- sonarremedy:end -->"
_BLOCK = re.compile(rf"<!-- sonarremedy:begin(?:(?!<!-- sonarremedy:).)*{_END}", re.DOTALL)


@dataclass(frozen=True)
class Editor:
    settings: tuple[str, ...]
    """The first of these files that exists is used, and else the first."""
    instructions: tuple[str, ...]
    tables: tuple[tuple[str, ...], ...]
    """Where the servers are listed. The last that exists is used, and else the first."""
    command_is_list: bool = False

    def entry_path(self, table: dict[str, Any]) -> tuple[str, ...]:
        holding = [path for path in self.tables if jsonc.value_at(table, (*path, SERVER)) is not None]
        existing = [path for path in self.tables if jsonc.value_at(table, path) is not None]
        return (*(holding or existing or self.tables[:1])[-1], SERVER)


EDITORS: dict[EditorName, Editor] = {
    "vscode": Editor((".vscode/mcp.json",), (".github/copilot-instructions.md",), (("servers",),)),
    "claude": Editor((".mcp.json",), (".claude/rules/sonarremedy.md",), (("mcpServers",),)),
    # A new AGENTS.md would stop OpenCode from reading an existing CLAUDE.md.
    "opencode": Editor(
        ("opencode.json", "opencode.jsonc"), ("AGENTS.md", "CLAUDE.md"), (("mcp",), ("mcp", "servers")), True
    ),
}


def _program_of(entry: Any) -> str | None:
    """None for an entry that a person made, which starts the server in some other way."""
    match entry:
        case {"command": str(program) | [str(program), *_]} if PureWindowsPath(program).stem == PROGRAM:
            return program
        case _:
            return None


def with_server(text: str, editor: Editor, program: str, works: Callable[[str], bool]) -> str:
    """An entry that is there keeps all it has, but for a path to the program that no longer works."""
    table = jsonc.parse(text)
    path = editor.entry_path(table)
    if (entry := jsonc.value_at(table, path)) is None:
        kind, command = ("local", [program]) if editor.command_is_list else ("stdio", program)
        return jsonc.with_value(text, path, {"type": kind, "command": command})
    old = _program_of(entry)
    if old in (None, program) or "${" in old or "{env:" in old or works(old):
        return text
    command = program if isinstance(entry["command"], str) else [program, *entry["command"][1:]]
    return jsonc.with_value(text, (*path, "command"), command)


def without_server(text: str, editor: Editor) -> str:
    table = jsonc.parse(text)
    path = editor.entry_path(table)
    if not _program_of(jsonc.value_at(table, path)):
        return text
    text = jsonc.without(text, path)
    emptied = re.search(rf'"{path[-2]}"\s*:\s*\{{\}}', text) and jsonc.value_at(jsonc.parse(text), path[:-1]) == {}
    return jsonc.without(text, path[:-1]) if emptied else text


def with_instructions(text: str, instructions: str) -> str:
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    block = f"{_BEGIN}\n{instructions}\n{_END}".replace("\n", newline)
    if _BLOCK.search(text):
        return _BLOCK.sub(lambda _: block, text, count=1)
    return f"{text}{newline * (2 - text.endswith(newline)) if text else ''}{block}{newline}"


def without_instructions(text: str) -> str:
    return re.sub(rf"(?:(?<=\n)\r?\n)?{_BLOCK.pattern}(?:\r?\n)?", "", text, flags=re.DOTALL)
