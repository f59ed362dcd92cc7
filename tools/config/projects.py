"""Saved projects. They live in the user's own folder, where no repository can bring one along."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import BaseModel

from ...core.errors import UsageError, UserError
from ...core.model.project import repository_of
from ..files.json_file import read_json
from ..git.checkout import Checkout


class Project(BaseModel, extra="forbid"):
    local_path: str | None = None
    repo_url: str | None = None
    folder: str = ""
    """Below the repository's root, so that another clone of a repository with several projects finds the right one."""
    settings: dict[str, Any] = {}
    """By their keys in `config.toml`."""


class Projects(BaseModel, extra="forbid"):
    projects: dict[str, Project] = {}


def projects_file() -> Path:
    return user_config_path("sonarremedy") / "projects.json"


def saved_projects() -> dict[str, Project]:
    return read_json(projects_file(), Projects).projects


def named_project(projects: Mapping[str, Project], name: str) -> Project:
    if name not in projects:
        known = (
            f"The saved ones: {', '.join(projects)}" if projects else "Save one with `sonarremedy configure-project`"
        )
        raise UsageError(f"There is no saved project {name}. {known}.")
    return projects[name]


def checkout_at(place: Path) -> Checkout | None:
    try:
        return Checkout.find(place)
    except UserError:
        return None


def remote_urls(checkout: Checkout) -> list[str]:
    """As they are written, and as git rewrites them. Those of `origin` come first."""
    urls: list[str] = []
    for name in sorted(checkout.git.text("remote").splitlines(), key=lambda name: name != "origin"):
        written = checkout.git.ask("config", "--get", f"remote.{name}.url")
        urls += filter(None, (checkout.git.ask("remote", "get-url", "--", name), written))
    return urls


def projects_of(projects: Mapping[str, Project], checkout: Checkout) -> list[str]:
    """Those saved for this very folder, or else those of the same folder in another clone."""
    here = [name for name, project in projects.items() if _same_folder(project.local_path, checkout.project)]
    if here or not any(project.repo_url for project in projects.values()):
        return here
    remotes = set(map(repository_of, remote_urls(checkout)))
    return [
        name
        for name, project in projects.items()
        if project.repo_url and repository_of(project.repo_url) in remotes and project.folder == checkout.folder
    ]


def _same_folder(saved: str | None, folder: Path) -> bool:
    try:
        return bool(saved) and folder.samefile(saved)
    except (OSError, ValueError):
        return False


def project_for(checkout: Checkout, name: str | None) -> tuple[str, Project] | None:
    """The named project, or else the checkout's."""
    projects = saved_projects()
    names = [name] if name is not None else projects_of(projects, checkout)
    if len(names) > 1:
        raise UsageError(f"This checkout fits the saved projects {', '.join(names)}. Choose one with --project NAME.")
    return (names[0], named_project(projects, names[0])) if names else None


def default_repo(name: str) -> Path | None:
    """The project's saved folder. None means here: in a clone of its own, or with no folder saved."""
    project = named_project(saved_projects(), name)
    here = checkout_at(Path())
    if not project.local_path or (here and projects_of({name: project}, here)):
        return None
    return Path(project.local_path)
