"""What the server is, and what the token may do there."""

from dataclasses import dataclass

from ...core.errors import HttpError, UserError
from ..reports.fields import child, children, entries, text
from .connection import Connection
from .projects import require_project
from .target import Target

_OLDEST = (9, 9)


@dataclass(frozen=True)
class Server:
    url: str
    version: str
    edition: str
    """One of "community", "developer", "enterprise", "datacenter" or "cloud". Empty if the server does not say."""
    has_branches: bool
    """It analyses branches and pull requests. On Cloud, the plan may still forbid a branch."""


@dataclass(frozen=True)
class TokenPermissions:
    """Beyond Browse, without which asking is an error. None where the server does not tell."""

    login: str
    see_source: bool | None
    scan: bool | None
    """It may send an analysis to this project."""
    create_projects: bool | None
    administer: bool | None


def describe_server(sonar: Connection) -> Server:
    if sonar.has_token and sonar.get("authentication/validate").get("valid") is False:
        raise UserError(
            f"Sonar at {sonar.url} refuses the token. Set a user token of this server that has not expired."
        )
    if sonar.is_cloud:
        return Server(sonar.url, sonar.version, "cloud", has_branches=True)
    if tuple(int(part) for part in sonar.version.split("-")[0].split(".")[:2]) < _OLDEST:
        raise UserError(f"SonarQube {sonar.version} is older than 9.9. Save its issues to a file, and give --export.")
    navigation = sonar.get_if_there("navigation/global", 403) or {}
    edition = text(navigation, "edition")
    has_branches = edition not in ("", "community") or _has_branch_plugin(sonar)
    return Server(sonar.url, sonar.version, edition, has_branches)


def _has_branch_plugin(sonar: Connection) -> bool:
    try:
        return '"branch-support"' in sonar.get_text("features/list")
    except HttpError:
        return False


def permissions_on(sonar: Connection, project: str) -> TokenPermissions:
    require_project(sonar, Target(project))
    user = sonar.get_if_there("users/current", 403) or {}
    page = sonar.get_if_there("navigation/component", 403, component=project)
    administer = None if page is None else child(page, "configuration").get("showSettings") is True
    files = children(sonar.get("components/tree", component=project, qualifiers="FIL", ps=1), "components")
    see_source = sonar.is_allowed("sources/lines", key=text(files[0], "key"), to=1) if files else None
    if sonar.is_cloud:  # Its permissions belong to organizations, and only administrators may list them.
        return TokenPermissions(text(user, "login"), see_source, None, None, administer)
    held = entries(child(user, "permissions"), "global")
    # No endpoint lists a user's own permissions on a project, so ask for something that only a scanner may have.
    scan = "scan" in held or sonar.is_allowed("analysis_cache/get", project=project)
    return TokenPermissions(text(user, "login"), see_source, scan, "provisioning" in held, administer)
