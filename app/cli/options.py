"""Options that several commands take."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ...core.errors import UsageError

_LARGEST_INPUT = 8 * 2**20

Repo = Annotated[Path | None, Option("--repo", metavar="DIR", help="The project's folder. Default: here.")]
ProjectName = Annotated[
    str | None, Option("--project", metavar="NAME", help="A saved project, for its settings and its folder.")
]
State = Annotated[Path | None, Option("--state", metavar="DIR", help="Where state lives. Default: `.sonarremedy`.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Execute = Annotated[bool, Option("--execute", help="Do it. Without this, only the plan is printed.")]
Fresh = Annotated[bool, Option("--fresh", help="Start a new run, though one is open.")]
Approval = Annotated[
    str | None, Option("--approve-checks-sha256", metavar="HEX", help="Approves the commands in a file, by its digest.")
]
RunId = Annotated[str | None, Option("--run", metavar="ID", help="The run. Default: the latest.")]
Into = Annotated[str | None, Option(metavar="BRANCH", help="Your current branch, if the run started on another.")]
CommitMessage = Annotated[
    str | None, Option(metavar="TEMPLATE", help="With {subject}, {body}, {rules}, {paths}, {count} and {run}.")
]


def with_execute(words: list[str]) -> str:
    """The command that was typed, to be carried out."""
    from ...tools.processes.commands import command_line

    end = words.index("--") if "--" in words else len(words)
    return command_line(["sonarremedy", *words[:end], "--execute", *words[end:]])


def typed_or_piped(text: str | None) -> str | None:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read(_LARGEST_INPUT).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The input is not UTF-8. Send it as UTF-8.") from None
