"""The checks file: a project's commands, which run only once a person has approved their digest."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from ...core.errors import UsageError, UserError
from ...core.model.check import Check
from ...core.secrets.detection import holds_secret
from ..files.json_file import FORMAT, read_json
from ..runners.commands import parse_command
from ..runners.executables import Executables, executables_of
from .approvals import digest_of

FILE_NAME = "checks.json"
"""In a project's `.sonarremedy` folder, git does not ignore this name."""

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class PlacedCheck(BaseModel, frozen=True, extra="forbid"):
    command: Text
    folder: Text | None = None
    covers: tuple[Text, ...] = ()

    def as_typed(self) -> str:
        check = Check(self.command, self.folder or "", self.covers)
        read = Check.parse(str(check))
        if (self.folder or self.covers) and (read.command, read.covers) != (check.command, check.covers):
            raise UsageError(f"The place of `{self.command}` is unclear. Keep commas and colons out of its paths.")
        return str(read)


def _placed(value: Any) -> Any:
    return {"command": value} if isinstance(value, str) else value


Checks = tuple[Annotated[PlacedCheck, BeforeValidator(_placed)], ...]


class ChecksFile(BaseModel, frozen=True, extra="forbid"):
    setup: tuple[Text, ...] = ()
    copies: tuple[Text, ...] = ()
    pass_env: tuple[Text, ...] = ()
    checks: Checks = ()
    final_checks: Checks = ()
    test_reports: tuple[Text, ...] = ()
    red_markers: tuple[Annotated[str, StringConstraints(min_length=1)], ...] = ()
    analyzers: tuple[Text, ...] = ()
    analyzer_outputs: tuple[Text, ...] = ()
    fixers: tuple[Text, ...] = ()
    formatters: tuple[Text, ...] = ()
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)] | None = None
    notes: tuple[str, ...] = ()
    """For people, since JSON has no comments. No part of the digest."""

    def settings(self) -> dict[str, Any]:
        """By their keys in `config.toml`."""
        values = {key: getattr(self, name) for name, key in SETTING_OF.items()}
        values |= {key: tuple(each.as_typed() for each in values[key]) for key in _CHECK_SETTINGS}
        return {key: value for key, value in values.items() if value}


SETTING_OF = {
    "setup": "setup",
    "copies": "copy",
    "pass_env": "pass_env",
    "checks": "check",
    "final_checks": "final_check",
    "test_reports": "test_report",
    "red_markers": "red_marker",
    "analyzers": "analyzer",
    "analyzer_outputs": "analyzer_output",
    "fixers": "fixer",
    "formatters": "format",
    "timeout": "check_timeout",
}
REPLACED_BY_A_FILE = set(SETTING_OF.values()) - {"analyzer", "analyzer_output"}
"""A run that gets a new file keeps none of these, but it keeps its source of findings."""
_CHECK_SETTINGS = ("check", "final_check")
_COMMAND_SETTINGS = ("setup", *_CHECK_SETTINGS, "analyzer", "fixer", "format")


def commands_in(settings: Mapping[str, Any]) -> list[Check]:
    return [Check.parse(text) for key in _COMMAND_SETTINGS for text in settings.get(key) or ()]


def draft(settings: Mapping[str, Any], notes: Sequence[str] = ()) -> ChecksFile:
    """From settings by their keys in `config.toml`, as in `{"setup": ["npm ci"], "check": ["in web: npm test"]}`."""
    name_of = {key: name for name, key in SETTING_OF.items()}
    table = {name_of[key]: value for key, value in settings.items() if value}
    for name in table.keys() & {name_of[key] for key in _CHECK_SETTINGS}:
        checks = (Check.parse(str(each)) for each in table[name])
        table[name] = [PlacedCheck(command=c.command, folder=c.folder or None, covers=c.covers) for c in checks]
    return ChecksFile.model_validate({**table, "notes": notes})


def text_of(content: ChecksFile) -> str:
    """As it is saved, in UTF-8."""
    table = {"format": FORMAT, **content.model_dump(mode="json", exclude_defaults=True)}
    return f"{json.dumps(table, indent=2, ensure_ascii=False)}\n"


def read_checks_file(file: Path) -> ChecksFile:
    if not file.is_file():
        raise UserError(f"There is no checks file at {file}. Draft one with `sonarremedy detect-checks`.")
    content = read_json(file, ChecksFile)
    if not content.checks:
        raise UserError(f'{file} has no "checks", so no fix could be proven. Add a command that must pass.')
    try:
        settings = content.settings()
        _require_visible(text for key, texts in settings.items() if key != "check_timeout" for text in texts)
        for each in commands_in(settings):
            if holds_secret(each.command):
                raise UserError('a command seems to hold a secret. Keep it in a variable, named in "pass_env".')
            parse_command(each.command)
    except UserError as error:
        raise UserError(f"In {file}: {error}") from None
    return content


def _require_visible(texts: Iterable[str]) -> None:
    """A person approves what they see, and a no-break space does not part a command's words."""
    for text in texts:
        if hidden := next((sign for sign in text if not sign.isprintable()), None):
            raise UserError(f"{text[:80]!a} holds the invisible character U+{ord(hidden):04X}. Take it out.")


@dataclass(frozen=True)
class Binding:
    """What a person approves: the commands, and the programs that they start on this machine."""

    settings: dict[str, Any]
    executables: Executables

    @classmethod
    def of(cls, content: ChecksFile, project: Path) -> "Binding":
        settings = content.settings()
        return cls(settings, executables_of(commands_in(settings), project))

    @property
    def sha256(self) -> str:
        """For `--approve-checks-sha256`."""
        return digest_of([self.settings, self.executables])
