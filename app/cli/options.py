"""Options that several commands take."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ...core.errors import UsageError
from ..flags import COMMIT_MESSAGE_HELP

_LARGEST_INPUT = 8 * 2**20

Repo = Annotated[Path | None, Option("--repo", metavar="DIR", help="The project's folder. Default: here.")]
ProjectName = Annotated[
    str | None, Option("--project", metavar="NAME", help="A saved project, for its settings and its folder.")
]
State = Annotated[
    Path | None, Option("--state", metavar="DIR", file_okay=False, help="Where state lives. Default: `.sonarremedy`.")
]
DatabaseUrl = Annotated[
    str | None,
    Option("--database-url", metavar="URL", help="A fleet's Postgres. Default: SONARREMEDY_DATABASE_URL, else SQLite."),
]
InFleet = Annotated[bool, Option("--fleet", help="In the fleet, and not in a checkout. `--run` takes a repository.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Execute = Annotated[bool, Option("--execute", help="Do it. Without this, only the plan is printed.")]
Fresh = Annotated[bool, Option("--fresh", help="Start a new run, though one is open.")]
Approval = Annotated[
    str | None, Option("--approve-checks-sha256", metavar="HEX", help="Approves the commands in a file, by its digest.")
]
RunId = Annotated[str | None, Option("--run", metavar="ID", help="The run. Default: the latest.")]
Into = Annotated[str | None, Option(metavar="BRANCH", help="Your current branch, if the run started on another.")]
CommitMessage = Annotated[str | None, Option(metavar="TEMPLATE", help=COMMIT_MESSAGE_HELP)]


def declare(command: Callable[..., object], parameters: Sequence[inspect.Parameter]) -> None:
    """Has Typer read these parameters instead of the function's own."""
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}


def with_project(command: Callable[..., object]) -> Callable[..., object]:
    """Wherever `--repo` names the checkout, `--project` can too. A command that reads settings declares it itself."""
    own = inspect.signature(command).parameters
    if "repo" not in own:
        return command

    @functools.wraps(command)
    def placed(repo: Path | None, project: str | None, **given: Any) -> object:
        if project is not None:
            from ...tools.config.projects import default_repo

            saved = default_repo(project)
            repo = repo or saved
        return command(repo=repo, **given, **({"project": project} if "project" in own else {}))

    parameters = list(own.values())
    if "project" not in own:
        parameters.insert(list(own).index("repo") + 1, own["repo"].replace(name="project", annotation=ProjectName))
    declare(placed, parameters)
    return placed


def with_execute(words: list[str], *more: str) -> str:
    """The command that was typed, to be carried out."""
    from ...tools.runners.commands import command_line

    end = words.index("--") if "--" in words else len(words)
    execute = ["--execute"] * ("--execute" not in words[:end])
    return command_line(["sonarremedy", *words[:end], *more, *execute, *words[end:]])


def typed_or_piped(text: str | None) -> str | None:
    if text != "-":
        return text
    if len(piped := sys.stdin.buffer.read(_LARGEST_INPUT + 1)) > _LARGEST_INPUT:
        raise UsageError(f"The input is over the limit of {_LARGEST_INPUT >> 20} MB. Shorten it.")
    try:
        return piped.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The input is not UTF-8. Send it as UTF-8.") from None
