"""A second project that is analysed as the team's is, for servers that have no branches."""

import contextlib
import json

from ...core.errors import HttpError, UsageError, UserError
from ..reports.fields import Json, children, entries, text
from .connection import Connection, Value
from .gate import assigned_gate
from .projects import branches, find_project, if_forbidden, require_project
from .target import Target

TAG = "sonarremedy-scratch"
_NAME = "SonarRemedy scratch"
_COPIED_PERIODS = ("NUMBER_OF_DAYS", "PREVIOUS_VERSION")


def create_scratch(sonar: Connection, original: str, key: str) -> list[str]:
    """Safe to repeat. Returns what still differs."""
    if sonar.is_cloud:
        raise UsageError("A scratch project is not created on Sonar Cloud. Use a branch, or give --scratch-project.")
    project = require_project(sonar, Target(original))
    existing = find_project(sonar, key)
    if key == original or (existing and not _is_scratch(existing)):
        raise UserError(f"The Sonar project {key} exists, and is not a scratch project. Choose another key.")
    if not existing:
        main = _main_branch(sonar, original)
        with if_forbidden("The token may not create projects. Grant Create Projects, or give --scratch-project."):
            # A private project's code must not become public.
            sonar.post(
                "projects/create", project=key, name=_NAME, mainBranch=main, visibility=text(project, "visibility")
            )
    remedy = "Grant its user Administer on that project, then run this again."
    with if_forbidden(f"The token created the Sonar project {key}, but may not configure it. {remedy}"):
        sonar.post("project_tags/set", project=key, tags=TAG)
        _copy(sonar, original, key)
    return differences(sonar, original, key)


def delete_scratch(sonar: Connection, key: str) -> None:
    """A project that is already gone is no error."""
    if project := find_project(sonar, key):
        if not _is_scratch(project):
            raise UserError(f"The Sonar project {key} is not a scratch project, so it stays. Delete it in Sonar.")
        sonar.post("projects/delete", project=key)


def differences(sonar: Connection, original: str, key: str) -> list[str]:
    """One line for each way in which the two projects are analysed differently."""
    for project in (original, key):
        require_project(sonar, Target(project))
    found: list[str] = []
    profiles = _profiles(sonar, key)
    for language, name in _profiles(sonar, original).items():
        if profiles.get(language) != name:
            found.append(f"{key} does not use the {language} profile {name}, as {original} does.")
    if (gate := text(assigned_gate(sonar, original), "name")) != text(assigned_gate(sonar, key), "name"):
        found.append(f"{key} does not use the quality gate {gate}, as {original} does.")
    wanted, actual = _settings(sonar, original), _settings(sonar, key)
    differing = (name for name in sorted(wanted.keys() | actual.keys()) if wanted.get(name) != actual.get(name))
    return [*found, *(f"The setting {name} differs between {original} and {key}." for name in differing)]


def _is_scratch(project: Json) -> bool:
    """A scan can rename a project, so the tag marks it. The name does so until the tag is set."""
    return TAG in entries(project, "tags") or (text(project, "name") == _NAME and not text(project, "analysisDate"))


def _copy(sonar: Connection, original: str, key: str) -> None:
    profiles = _profiles(sonar, key)
    for language, name in _profiles(sonar, original).items():
        if profiles.get(language) != name:
            sonar.post("qualityprofiles/add_project", project=key, language=language, qualityProfile=name)
    if (gate := text(assigned_gate(sonar, original), "name")) not in ("", text(assigned_gate(sonar, key), "name")):
        sonar.post("qualitygates/select", projectKey=key, gateName=gate)
    wanted, actual = _settings(sonar, original), _settings(sonar, key)
    if dropped := sorted(actual.keys() - wanted.keys()):
        sonar.post("settings/reset", component=key, keys=",".join(dropped))
    for name, value in wanted.items():
        if actual.get(name) != value:
            with contextlib.suppress(HttpError):  # It then shows as a difference.
                sonar.post("settings/set", component=key, key=name, **value)
    _copy_period(sonar, original, key)


def _copy_period(sonar: Connection, original: str, key: str) -> None:
    """Community Build keeps a project's new code period on its main branch."""
    for branch in (_main_branch(sonar, original), ""):
        period = sonar.get_if_there("new_code_periods/show", 403, project=original, branch=branch) or {}
        if not period.get("inherited") and text(period, "type") in _COPIED_PERIODS:
            sonar.post("new_code_periods/set", project=key, type=text(period, "type"), value=text(period, "value"))
            return


def _main_branch(sonar: Connection, project: str) -> str:
    return next((text(branch, "name") for branch in branches(sonar, project) if branch.get("isMain")), "")


def _profiles(sonar: Connection, project: str) -> dict[str, str]:
    answer = sonar.get("qualityprofiles/search", project=project, organization=sonar.organization)
    return {text(profile, "language"): text(profile, "name") for profile in children(answer, "profiles")}


def _settings(sonar: Connection, project: str) -> dict[str, dict[str, Value]]:
    """The project's own settings, each as the parameters that set it."""
    settings: dict[str, dict[str, Value]] = {}
    for setting in children(sonar.get("settings/values", component=project), "settings"):
        if not setting.get("inherited"):
            fields = [json.dumps(row, sort_keys=True) for row in children(setting, "fieldValues")]
            forms: dict[str, Value] = {
                "value": text(setting, "value"),
                "values": entries(setting, "values"),
                "fieldValues": fields,
            }
            settings[text(setting, "key")] = {form: value for form, value in forms.items() if value}
    return settings
