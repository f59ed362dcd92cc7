"""From a command as a person types it to a list of arguments. No shell is involved."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import UsageError, UserError

_SHELL_OPERATOR = re.compile(r"&&|\|\|?|;|<|&|\d?>>?(?:&\d|/dev/null)?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_TAKE_COMMAS = ("-pl", "--projects")
"""Maven's."""
_BATCH_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""")


@dataclass(frozen=True)
class Command:
    text: str
    arguments: tuple[str, ...]
    variables: Mapping[str, str]
    """Assignments typed before the program, as in `CI=true npm test`."""

    def filled(self, lists: Mapping[str, Sequence[str]]) -> list[str]:
        """A placeholder by itself becomes one argument for each item. Inside an argument, commas join the items."""
        pattern = re.compile("|".join(map(re.escape, lists)) or "(?!)")
        words: list[str] = []
        for argument in self.arguments:
            spread = argument in lists and not (words and words[-1] in _TAKE_COMMAS)
            words += lists[argument] if spread else [pattern.sub(lambda found: ",".join(lists[found[0]]), argument)]
        return words

    def takes(self, placeholder: str) -> bool:
        return any(placeholder in argument for argument in self.arguments)


def parse_command(text: str, windows: bool = os.name == "nt") -> Command:
    """On Windows a backslash is part of a path, and escapes nothing."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if windows:
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError:
        raise UsageError(f"The command `{text}` has an unclosed quote. Close it.") from None
    if operator := next(filter(_SHELL_OPERATOR.fullmatch, _QUOTED.sub("_", text).split()), None):
        raise UsageError(
            f"The command `{text}` uses `{operator}`, but commands run without a shell. "
            "Give each command its own flag, or name a script."
        )
    variables: dict[str, str] = {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, variables[name] = words.pop(0).partition("=")
    if not words:
        raise UsageError(f"The command `{text}` names no program. Give one.")
    return Command(text, tuple(words), variables)


def command_line(arguments: Sequence[str]) -> str:
    """Arguments as a person would type them here."""
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)


def require_plain_for_batch_files(program: str, names: Sequence[str]) -> None:
    """Windows hands a `.cmd` program's arguments to its shell, whatever their quoting."""
    if program.lower().endswith((".cmd", ".bat")) and (name := next(filter(_BATCH_SYNTAX.search, names), None)):
        raise UserError(f"The name {name} cannot be passed safely to {program}. Leave it out with --path.")


def find_program(name: str, folders: Sequence[Path], search_path: str | None) -> str:
    """A name with a folder in it is tried from each of `folders`. On Windows this also finds `npm.cmd` for `npm`."""
    for candidate in [str(folder / name) for folder in folders] if os.path.dirname(name) else [name]:
        if found := shutil.which(candidate, path=search_path):
            return found
    raise UserError(f"The program `{name}` was not found, or cannot be run. Install it, or give its full path.")
