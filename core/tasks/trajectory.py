"""What an agent did, in one form for all agents."""

from dataclasses import dataclass
from typing import Literal

Coder = Literal["claude-code", "codex", "copilot", "cursor"]
MoveType = Literal[
    "system_message", "user_message", "assistant_message", "thinking", "tool_use", "tool_result", "error"
]


@dataclass(frozen=True)
class Move:
    type: MoveType
    content: str
    """For a tool's use, its command, path or arguments."""
    tool: str = ""
    call: str = ""
    """Pairs a tool's use with its result."""
    failed: bool = False
