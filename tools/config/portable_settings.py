"""A run's settings on their way to another machine, where they run and send nothing until a person approves them."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from ...core.errors import UserError
from ...core.model.run import Run
from ...core.model.settings import Settings
from ...core.secrets.detection import holds_secret
from ..git.checkout import Checkout
from ..runners.environment import Secrets
from .approvals import digest_of, require_approval
from .checks_file import REPLACED_BY_A_FILE

WITHHELD = "[withheld]"
OF_ONE_MACHINE = {"worktree_root", "checks"}
_HARMLESS = frozenset(
    {"export", "kinds", "rule", "path", "severity", "limit", "batch", "attempts", "job_size", "workers", "red_marker"}
    | {"answer_format", "temperature", "model_timeout", "check_timeout", "max_cost", "max_tokens", "max_requests"}
)
"""Whatever is not named here needs approval, so that a new setting is safe by default."""


def portable(settings: Settings, secrets: Secrets) -> tuple[dict[str, Any], list[str]]:
    """The settings with no secret and no folder of this machine, and the texts that were withheld."""
    table = settings.model_dump(mode="json", exclude_defaults=True, exclude=OF_ONE_MACHINE)
    withheld: list[str] = []

    def checked(value: Any) -> Any:
        if isinstance(value, str) and (holds_secret(value) or secrets.redact(value) != value):
            withheld.append(value)
            return WITHHELD
        return value

    # Exports are never read again. They only tell that the findings are not the analyzer's.
    table["export"] = [PureWindowsPath(path).name for path in settings.export]
    table["executables"] = {checked(command): list(digests) for command, digests in settings.executables.items()}
    for key, value in table.items():
        table[key] = list(map(checked, value)) if isinstance(value, list) else checked(value)  # pyright: ignore
    return {key: value for key, value in table.items() if value not in ([], {})}, withheld


def to_approve(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in _HARMLESS}


def approval_digest(settings: Mapping[str, Any]) -> str | None:
    return digest_of(wanted) if (wanted := to_approve(settings)) else None


def approved_settings(
    checkout: Checkout, run: Run, flags: Mapping[str, Any], approved: str | None, remember: bool
) -> dict[str, Any]:
    """An imported run's settings. Those that flags replace need no approval."""
    settings = run.imported or {}
    replaced = {key for key, value in flags.items() if value} | (
        REPLACED_BY_A_FILE if flags.get("checks") else set[str]()
    )
    in_force = {key: value for key, value in to_approve(settings).items() if key not in replaced}
    for key, value in in_force.items():
        if value == WITHHELD or (isinstance(value, list) and WITHHELD in value):
            flag = f"--{key}".replace("_", "-")
            raise UserError(f"The {flag} of run {run.id} held a secret, and was not exported. Give {flag} again.")
    if in_force.keys() - {"executables"}:
        require_approval(checkout, f"The imported run {run.id}", to_approve(settings), approved, remember)
    return Settings.model_validate(settings).model_dump(mode="json")
