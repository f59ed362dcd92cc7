"""Binds approved commands to the programs that they start, by the programs' digests."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from ...core.errors import Blocked, UserError
from ...core.model.check import Check
from .commands import Command, find_program, parse_command

Executables = dict[str, tuple[str, ...]]
"""By command. One that runs in several folders may have several digests; one that set-up will provide has none."""


def file_sha256(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def program_of(check: Check, project: Path) -> str | None:
    command = parse_command(check.command)
    search_path = command.variables.get("PATH", os.environ.get("PATH"))
    try:
        return find_program(command.arguments[0], [project / check.folder], search_path)
    except UserError:
        return None


def executables_of(checks: Iterable[Check], project: Path) -> Executables:
    bound: Executables = {}
    for check in checks:
        program = program_of(check, project)
        bound[check.command] = (*bound.get(check.command, ()), *([file_sha256(program)] if program else []))
    return bound


def verify(bound: Executables, command: Command, program: str, worktree: Path) -> None:
    """A program in the worktree comes from the run's commit or its approved set-up, and is code under test."""
    if command.text not in bound or Path(os.path.abspath(program)).is_relative_to(worktree):
        return
    if file_sha256(program) not in bound[command.text]:
        raise Blocked(
            f"{program} is not the program that was approved for `{command.text}`, so it was not run. "
            "If you changed it, give --checks again and approve the new digest."
        )
