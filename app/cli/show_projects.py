"""Saved projects as people read them."""

import json

from ...core.secrets.masking import masked
from ..operations.setup.projects import ProjectChange, ProjectList, SavedProject, values_of
from .show import field, line


def show_configured(result: ProjectChange) -> None:
    line(f"{result.action.capitalize()} the project {result.project.name} in {result.file}", "bold")
    if result.action != "removed":
        _show(result.project)
        field("Next", f"sonarremedy --project {result.project.name} recover")


def show_projects(result: ProjectList) -> None:
    for project in result.projects:
        line(f"{project.name}{' (fits this checkout)' if project.name in result.current else ''}", "bold")
        _show(project)
    if result.projects:
        field("File", result.file)
    else:
        line("No project is saved. Save one with `sonarremedy configure-project` or `sonar-remedy-config`.")


def _show(project: SavedProject) -> None:
    for key, value in values_of(project).items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        line(masked(f"  {key.replace('_', '-'):<18} {text}"))
    if project.local_path and not project.cloned:
        line("  Its local path is not a git checkout. Clone it there, or give another --local-path.", "yellow")
    if missing := [name for name, is_set in project.variables.items() if not is_set]:
        line(masked(f"  Not set in this shell: {', '.join(missing)}"), "yellow")
