"""What differs from one agent to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from ...core.tasks.trajectory import Move


@dataclass(frozen=True)
class AgentLaunch:
    folder: Path
    session: str
    scratch: Path
    """A private folder that lasts as long as the program runs."""

    def file(self, name: str, text: str) -> str:
        (self.scratch / name).write_bytes(text.encode(errors="replace"))
        return str(self.scratch / name)


@dataclass(frozen=True)
class AgentEvent:
    """What one event says."""

    moves: Sequence[Move] = ()
    session: str = ""
    summary: str = ""
    failure: str | None = None
    """Empty for a success, which overrules an earlier failure. None if the event says neither."""


@dataclass(frozen=True)
class Adapter:
    program: str
    install: str
    keys: tuple[str, ...]
    arguments: Callable[[Any, AgentLaunch], list[str]]
    """Takes the agent's own kind of settings."""
    read: Callable[[dict[str, JsonValue]], AgentEvent]


def failed(reason: str) -> AgentEvent:
    reason = reason.strip() or "no reason given"
    return AgentEvent([Move("error", reason)], failure=reason)


def flag(name: str, value: str | None) -> list[str]:
    """One argument, so that the value cannot be taken for another flag."""
    return [f"{name}={value}"] if value else []
