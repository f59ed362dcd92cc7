"""The pre-push hook that runs the commands which a repository declares."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ...core.errors import UserError
from ...core.model.settings import first_problem
from ...core.model.versions import without_format
from ..files.text_file import read_text, replace_text
from .checkout import Checkout

DECLARATION = ".sonarremedy-hooks.json"
CALL = "check --pre-push"
HookState = Literal["undeclared", "ok", "missing", "outdated", "foreign", "shared"]

_HEAD = "#!/bin/sh\n# Written by `sonarremedy init`.\n"


class _HooksFile(BaseModel, extra="forbid"):
    commands: list[Annotated[list[str], Field(min_length=1)]] = Field(alias="pre-push")


class PushGate:
    def __init__(self, checkout: Checkout) -> None:
        self._git = git = checkout.git
        self.declaration = checkout.root / DECLARATION
        self._own_folder = (checkout.root / git.text("rev-parse", "--git-common-dir")).resolve()
        # In git's own folder, where no commit can change it.
        self.approval = self._own_folder / "sonarremedy-pre-push.json"
        self.hook = checkout.hooks_folder() / "pre-push"

    def commands(self) -> list[list[str]]:
        if not self.declaration.exists():
            return []
        try:
            table = TypeAdapter(dict[str, Any]).validate_json(read_text(self.declaration).removeprefix("\ufeff"))
            return _HooksFile.model_validate(without_format(self.declaration, table)).commands
        except ValidationError as error:
            problem = ": ".join(filter(None, first_problem(error)))
            shape = '{"pre-push": [["pytest", "-q"]]}'
            raise UserError(f"{self.declaration} is not valid ({problem}). Give it the shape {shape}.") from None

    def approved(self) -> bool:
        return read_text(self.approval) == json.dumps(self.commands())

    def approve(self) -> None:
        replace_text(self.approval, json.dumps(self.commands()))

    def state(self) -> HookState:
        if not self.commands():
            return "undeclared"
        if self.is_ours():
            return "ok" if _text_of(self.hook) == _script() and os.access(self.hook, os.X_OK) else "outdated"
        # Husky's generated hook calls the person's, one folder up.
        callers = [self.hook, *([self.hook.parent.parent / "pre-push"] if self.hook.parent.name == "_" else [])]
        if any(CALL in line.partition("#")[0] for file in callers for line in _text_of(file).splitlines()):
            return "ok"
        return "foreign" if os.path.lexists(self.hook) else "shared" if self._is_shared() else "missing"

    def is_ours(self) -> bool:
        """One that a person has added to is theirs."""
        text = _text_of(self.hook)
        return text.startswith(_HEAD) and text.endswith(f" {CALL}\n") and text.count("\n") == _script().count("\n")

    def install(self) -> None:
        replace_text(self.hook, _script())
        self.hook.chmod(0o755)

    def _is_shared(self) -> bool:
        """Whether other repositories use the folder, or hooks are turned off."""
        setting = self._git.attempt("config", "--show-scope", "--type=path", "core.hooksPath", hooks=True).stdout
        scope, _, path = os.fsdecode(setting).strip().partition("\t")
        return path == os.devnull or (scope in ("global", "system") and os.path.isabs(path))


def _text_of(file: Path) -> str:
    return file.read_bytes().decode(errors="replace") if file.is_file() else ""


def _script() -> str:
    return f"{_HEAD}exec {shlex.quote(Path(sys.executable).as_posix())} -P -m sonarremedy.app {CALL}\n"
