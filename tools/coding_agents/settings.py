"""What a person may set for each agent."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, JsonValue, StrictBool, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from ...core.errors import UsageError
from ...core.model.settings import first_problem
from ...core.tasks.trajectory import Coder


def _fit_for_a_flag(value: str) -> str:
    if not value.strip() or value.startswith("-") or not value.isprintable():
        raise PydanticCustomError("argument", "must be one line of text that does not start with a dash")
    return value


Argument = Annotated[str, AfterValidator(_fit_for_a_flag)]


class _Table(BaseModel, frozen=True, extra="forbid", alias_generator=to_camel, validate_by_name=True):
    pass


class CoderSettings(_Table, frozen=True):
    model: Argument | None = None


class Permissions(_Table, frozen=True):
    allowed_directories: tuple[Argument, ...] = ()
    disallowed_directories: tuple[Argument, ...] = ()


class ClaudeCodeSettings(CoderSettings, frozen=True):
    type: Literal["claude-code"] = "claude-code"
    system_prompt: str | None = None
    append_system_prompt: str | None = None
    allowed_tools: tuple[Argument, ...] = ()
    disallowed_tools: tuple[Argument, ...] = ()
    mcp_servers: dict[str, dict[str, JsonValue]] = {}
    permissions: Permissions = Permissions()


class CodexSettings(CoderSettings, frozen=True):
    type: Literal["codex"] = "codex"
    full_auto: StrictBool = True
    sandbox: Literal["read-only", "workspace-write", "danger-full-access"] | None = None


class CopilotSettings(CoderSettings, frozen=True):
    type: Literal["copilot"] = "copilot"


class CursorSettings(CoderSettings, frozen=True):
    type: Literal["cursor"] = "cursor"
    force_mode: StrictBool = False


SETTINGS: dict[Coder, type[CoderSettings]] = {
    "claude-code": ClaudeCodeSettings,
    "codex": CodexSettings,
    "copilot": CopilotSettings,
    "cursor": CursorSettings,
}


def settings_of(coder: Coder, values: Mapping[str, Any], source: str) -> CoderSettings:
    try:
        return SETTINGS[coder].model_validate(values)
    except ValidationError as error:
        key, complaint = first_problem(error)
        known = ", ".join(to_camel(name) for name in SETTINGS[coder].model_fields if name != "type")
        where = f"`{key}` in {source}" if key else source
        raise UsageError(f"{where}: {complaint}. The settings of {coder} are {known}.") from None
