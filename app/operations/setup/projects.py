"""Saves, lists and forgets projects."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import BaseModel, ValidationError

from ....core.errors import UsageError
from ....core.model.project import NOT_KEPT, VARIABLE_NAMES, objection, without_user
from ....core.model.settings import Settings, first_problem
from ....tools.config.projects import (
    Project,
    Projects,
    checkout_at,
    named_project,
    projects_file,
    projects_of,
    remote_urls,
    saved_projects,
)
from ....tools.config.sources import SETTING_KEYS
from ....tools.files.json_file import editing_json
from ....tools.git.checkout import Checkout
from ....tools.runners.commands import parse_command

_PLACE = ("local_path", "repo_url")
_COMMANDS = ("check", "final_check", "setup", "format", "analyzer", "fixer", "scan")
_SONAR_ADDRESSES = ("sonar_url", "sonar_project")
_TOKEN_VARIABLE = re.compile(r"(?:TOKEN|PASSWORD|SECRET|API_?KEY|(?:^|_)PAT)(?:_|$)", re.IGNORECASE)


class SavedProject(Project):
    name: str
    variables: dict[str, bool]
    """Whether each variable that it names is set."""
    cloned: bool
    """Whether `local_path` is a git checkout."""


class ProjectChange(BaseModel):
    file: str
    action: Literal["created", "updated", "removed"]
    project: SavedProject


class ProjectList(BaseModel):
    file: str
    projects: list[SavedProject]
    current: list[str]
    """Those that fit the checkout. With more than one, a command needs `--project`."""


def list_projects(repo: Path | None = None) -> ProjectList:
    projects = saved_projects()
    checkout = Checkout.find(repo) if repo else checkout_at(Path())
    return ProjectList(
        file=str(projects_file()),
        projects=[_described(name, projects[name]) for name in sorted(projects)],
        current=projects_of(projects, checkout) if checkout else [],
    )


def configure_project(name: str, values: Mapping[str, Any], unset: Sequence[str] = ()) -> ProjectChange:
    """Changes only what is named. `values` are `local_path`, `repo_url`, and settings by their keys."""
    name = checked("name", name)
    given = {key: checked(key, value) for key, value in values.items() if value not in (None, [], ())}
    dropped = {_key(key) for key in unset}
    with editing_json(projects_file(), Projects) as saved:
        old = saved.projects.get(name)
        kept = {key: value for key, value in values_of(old).items() if key not in dropped} if old else {}
        place = {key: (kept | given).get(key) for key in _PLACE}
        settings = {key: value for key, value in (kept | given).items() if key not in _PLACE}
        project = Project(**place, folder=old.folder if old else "", settings=settings)
        if "local_path" in given or not (old or "repo_url" in given):
            _locate(project, given.get("local_path"), keep_url="repo_url" in given.keys() | dropped)
        saved.projects[name] = project
    return ProjectChange(
        file=str(projects_file()), action="updated" if old else "created", project=_described(name, project)
    )


def remove_project(name: str) -> ProjectChange:
    with editing_json(projects_file(), Projects) as saved:
        project = named_project(saved.projects, name)
        del saved.projects[name]
    return ProjectChange(file=str(projects_file()), action="removed", project=_described(name, project))


def values_of(project: Project) -> dict[str, Any]:
    return project.model_dump(include=set(_PLACE), exclude_none=True) | project.settings


def suggestions(name: str | None, local_path: str | None = None) -> dict[str, Any]:
    """What a wizard offers: the project as it is saved, or else what the checkout tells."""
    if old := saved_projects().get(name or ""):
        return values_of(old)
    checkout = checkout_at(Path(local_path or ""))
    if not checkout:
        return {}
    return {"name": checkout.project.name, "local_path": str(checkout.project), "repo_url": _remote_of(checkout)}


def checked(key: str, value: Any) -> Any:
    """The value as it is saved. An error names the flag and never the value, which may be a secret."""
    flag = f"--{key}".replace("_", "-")
    if key in ("name", *_PLACE):
        value = str(value).strip()
    else:
        try:
            value = Settings.model_validate({_key(key): value}).model_dump(mode="json")[_key(key)]
        except ValidationError as error:
            raise UsageError(f"{flag}: {first_problem(error)[1]}.") from None
    items: list[Any] = value if isinstance(value, list) else [value]  # pyright: ignore[reportUnknownVariableType]
    for item in items:
        if isinstance(item, str):
            _check_text(flag, key, item)
    return str(Path(items[0]).expanduser().resolve()) if key in ("local_path", "worktree_root") else cast(Any, value)


def _check_text(flag: str, key: str, text: str) -> None:
    if reason := objection(key, text) if text.strip() else "is empty. Give a value, or drop a saved one with --unset":
        raise UsageError(f"{flag} {reason}.")
    tokens = (value for name, value in os.environ.items() if _TOKEN_VARIABLE.search(name) and len(value) >= 8)
    if text not in os.environ and any(token in text for token in tokens):
        raise UsageError(
            f"{flag} holds the value of a secret variable, which is never saved. Give the variable's name."
        )
    if key in _COMMANDS:
        parse_command(text)


def _key(word: str) -> str:
    key = word.lstrip("-").replace("-", "_")
    key = "sonar_project" if key == "project_key" else key
    if key in NOT_KEPT or key not in (*SETTING_KEYS, *_PLACE):
        raise UsageError(f"`{word}` is not a setting that a project keeps. See `sonarremedy configure-project --help`.")
    return key


def _locate(project: Project, local_path: str | None, keep_url: bool) -> None:
    if checkout := checkout_at(Path(local_path or "")):
        project.local_path, project.folder = str(checkout.project), checkout.folder
        project.repo_url = project.repo_url if keep_url else _remote_of(checkout) or project.repo_url


def _remote_of(checkout: Checkout) -> str | None:
    return next((url for url in map(without_user, remote_urls(checkout)) if not objection("repo_url", url)), None)


def _described(name: str, project: Project) -> SavedProject:
    default = {"token_env": Settings().token_env} if project.settings.keys() & _SONAR_ADDRESSES else {}
    names = [value for key, value in (default | project.settings).items() if key in VARIABLE_NAMES]
    variables = {each: bool(os.environ.get(each)) for each in names if isinstance(each, str)}
    cloned = bool(project.local_path and checkout_at(Path(project.local_path)))
    return SavedProject(**dict(project), name=name, variables=variables, cloned=cloned)
