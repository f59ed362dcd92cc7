"""`config.json`, which the team shares, and `config.local.json`, which is one machine's."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ...core.errors import UserError
from ...core.model.settings import first_problem
from ...core.tasks.trajectory import Coder
from ..files.text_file import replace_text
from ..git.command import Git
from .folder import LOCAL_CONFIG, TrackerFolder


class _Section(BaseModel):
    """sudocode has more keys, which are left to it."""

    model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True, frozen=True)


class WorktreeSettings(_Section):
    worktree_storage_path: str | None = None
    auto_create_branches: bool = True
    auto_delete_branches: bool = False
    enable_sparse_checkout: bool = False
    sparse_checkout_patterns: list[str] = []
    branch_prefix: str = Field(default="sudocode", pattern=r"^\w[\w-]*(/\w[\w-]*)*$")
    cleanup_orphaned_worktrees_on_startup: bool = True


class EditorSettings(_Section):
    editor_type: str = "vs-code"


class LocalSettings(_Section):
    worktree: WorktreeSettings = WorktreeSettings()
    editor: EditorSettings = EditorSettings()
    agents: dict[Coder, dict[str, Any]] = {}


class SharedSettings(_Section):
    source_of_truth: Literal["jsonl", "markdown"] = "jsonl"


def local_settings(folder: TrackerFolder) -> LocalSettings:
    """It can name programs for an agent to start, so one that came with the repository is not trusted."""
    file, table = folder.path / LOCAL_CONFIG, folder.config(LOCAL_CONFIG)
    if table and Git(folder.path).ask("ls-files", "--", LOCAL_CONFIG):
        raise UserError(f"{file} is tracked by git, so it is not trusted. Run `git rm --cached` on it.")
    try:
        return LocalSettings.model_validate(table)
    except ValidationError as error:
        raise UserError("`{1}` in {0}: {2}. Fix it.".format(file, *first_problem(error))) from None


def write_config(folder: TrackerFolder, name: str, table: dict[str, Any]) -> None:
    replace_text(folder.inside(folder.path / name), json.dumps(table, indent=2) + "\n")
