"""How the tools present themselves: arguments, results and hints."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple, TypeVar

from mcp import types
from pydantic import BaseModel, Field, ValidationError

from ...core.errors import UsageError
from ...core.model.proposal import BoundDriver, BoundProposal
from ...core.model.settings import first_problem
from ...core.tasks.replies import RoleReply
from .calls import Json
from .catalog import CatalogEntry
from .policy import policy_of
from .results import AdvisedBug, Jobs, RunProgress, operations_models, output_schema

PREFIX = "sonar_remedy_"
Arguments = TypeVar("Arguments", bound=BaseModel)
_Name = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Controls(BaseModel):
    """Every tool takes these."""

    wait: float | None = Field(None, ge=0, le=3600, description="Seconds to wait for the work, which goes on anyway.")
    cursor: str | None = Field(None, description="A result's `page.cursor`, for its next page.")


class _ProjectArguments(BaseModel, extra="forbid"):
    repo: _Name | None = Field(None, description="The project's folder. Default: here.")
    project: _Name | None = Field(None, description="A saved project, for its settings and its folder.")
    state: _Name | None = Field(None, description="Where state lives. Default: `.sonarremedy`.")


class _RunArguments(_ProjectArguments):
    run: _Name | None = Field(None, description="The run. Default: the latest.")


class JobsArguments(_RunArguments):
    limit: int = Field(5, ge=1, le=50, description="Jobs, at most.")


class ProposeArguments(_RunArguments):
    proposals: list[BoundProposal] = Field([], max_length=50, description="Filled-in `proposal_template`s.")
    drivers: list[BoundDriver] = Field([], max_length=50, description="Those of `driver_jobs`.")
    reply: RoleReply | None = Field(None, description="For a bug fix instead: the role's filled-in template.")


class OwnTool(NamedTuple):
    arguments: type[BaseModel]
    results: list[Any]
    read_only: bool
    help: str


OWN_TOOLS = {
    "jobs": OwnTool(
        JobsArguments, [Jobs], True, "The jobs that wait for your edits, when a run is `awaiting_proposals`."
    ),
    "propose": OwnTool(
        ProposeArguments,
        [RunProgress, AdvisedBug],
        False,
        "Have your edits proven. `verdicts` gives the reason for a rejection.",
    ),
    "cancel": OwnTool(
        _ProjectArguments,
        [RunProgress, AdvisedBug],
        False,
        "Stop the run. Nothing is lost: sonar_remedy_recover carries it on.",
    ),
}
_FOLLOWS_A_RUN = {
    "recover": " With `execute` it runs detached. Commands in the arguments are put to the person for approval.",
    "status": " With `wait`, it waits for a run that sonar_remedy_recover started.",
}


def parsed(model: type[Arguments], given: Json) -> Arguments:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise UsageError("The arguments are not as asked: `{}` {}.".format(*first_problem(error))) from None


def described(commands: Iterable[CatalogEntry]) -> list[types.Tool]:
    own = [
        _tool(name, each.help, each.arguments.model_json_schema(), each.results, each.read_only, False)
        for name, each in OWN_TOOLS.items()
    ]
    return [*(_command_tool(each) for each in commands if each.name not in OWN_TOOLS), *own]


def _command_tool(command: CatalogEntry) -> types.Tool:
    policy, parameters = policy_of(command), command.parameters
    schema = {
        "properties": {name: each.schema for name, each in parameters.items()},
        "required": [name for name, each in parameters.items() if each.required],
    }
    models = operations_models(policy.result) + [RunProgress] * (command.name in _FOLLOWS_A_RUN)
    models += [AdvisedBug] * (command.name in ("status", "bugfix"))
    text = command.help + _FOLLOWS_A_RUN.get(command.name, " The person is asked first." * (policy.effect == "asks"))
    read_only = policy.effect == "reads" and not policy.unlisted(dict.fromkeys(parameters))
    return _tool(command.name, text, schema, models, read_only, policy.destructive)


def _tool(name: str, text: str, schema: Json, models: list[Any], read_only: bool, destructive: bool) -> types.Tool:
    properties = schema["properties"] | Controls.model_json_schema()["properties"]
    return types.Tool(
        name=PREFIX + name,
        description=text,
        input_schema=schema | {"type": "object", "properties": properties, "additionalProperties": False},
        output_schema=output_schema(models),
        annotations=types.ToolAnnotations(read_only_hint=read_only, destructive_hint=destructive),
    )
