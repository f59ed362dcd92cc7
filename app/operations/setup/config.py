"""Shows each setting with its source, and edits the repository's `config.toml`."""

import os
from collections.abc import Sequence
from typing import Any, cast

import tomlkit
from pydantic import BaseModel, ValidationError

from ....core.errors import UsageError
from ....core.model.project import without_user
from ....core.model.settings import NEEDS_APPROVAL, Settings, first_problem, no_such_setting
from ....core.secrets.detection import holds_secret
from ....tools.config.projects import project_for
from ....tools.config.sources import SETTING_KEYS, read_config
from ....tools.files.text_file import read_text, replace_text
from ....tools.store.folder import StateFolder
from ....tools.tracker.folder import TrackerFolder
from ..common.place import Place
from ..tracker.config import is_tracker_key, set_tracker_setting, tracker_settings
from .projects import checked

_FILE = "config.toml"


class Setting(BaseModel):
    key: str
    value: Any
    source: str
    """`default`, a variable's name, `config.toml`, or `project NAME`."""
    problem: str | None = None


class Configuration(BaseModel):
    file: str
    settings: list[Setting]
    notes: list[str] = []


def show_config(place: Place, key: str | None = None, project: str | None = None) -> Configuration:
    """A bad value is shown with its problem, and commands that are not yet approved are shown too."""
    file = StateFolder(place.checkout).path / _FILE
    saved, written = project_for(place.checkout, project), read_config(file)
    layers = [(f"project {saved[0]}", saved[1].settings)] if saved else []
    layers.append((_FILE, written))
    for each in SETTING_KEYS:
        if value := os.environ.get(variable := f"SONARREMEDY_{each.upper()}"):
            layers.append((variable, {each: value}))
    found = {
        each: (value, "default")
        for each, value in Settings().model_dump(mode="json", include={*SETTING_KEYS, "copy_paths"}).items()
    }
    found |= {each: (value, source) for source, values in layers for each, value in values.items()}
    tracker = TrackerFolder.near(place.checkout.project)
    own = [
        Setting(key=k, value=_withheld(v), source=s)
        for k, (v, s) in (tracker_settings(tracker) if tracker else {}).items()
    ]
    if key and is_tracker_key(key):
        folder = TrackerFolder.find(place.checkout.project)
        if not (named := [each for each in own if f"{each.key}.".startswith(f"{key}.")]):
            raise UsageError(f"`{key}` is not set. `sonarremedy config` lists the settings.")
        return Configuration(file=str(folder.path), settings=named)
    settings = [_described(each, *found[each]) for each in ([_known(key)] if key else found)]
    return Configuration(file=str(file), settings=settings if key else settings + own)


def set_config(place: Place, key: str, values: Sequence[str], project: str | None = None) -> Configuration:
    """With no values, the setting is removed. Comments and other settings stay."""
    if is_tracker_key(key):
        set_tracker_setting(tracker := TrackerFolder.find(place.checkout.project), key, values)
        return show_config(place, key, project) if values else Configuration(file=str(tracker.path), settings=[])
    folder = StateFolder(place.checkout)
    file, name = folder.path / _FILE, key.replace("-", "_")
    if not file.resolve().is_relative_to(place.checkout.root):
        raise UsageError(f"{file} is a link that leaves the project. Edit it yourself.")
    if values or name not in read_config(file):
        name = _known(key)
    read_config(file)
    document = tomlkit.parse(read_text(file).removeprefix("\ufeff"))
    spelled = name.replace("_", "-") if name.replace("_", "-") in document else name
    if values or spelled in document:
        if values:
            document[spelled] = checked(name, values[0] if len(values) == 1 else list(values))
        else:
            document.remove(spelled)
        folder.create()
        replace_text(file, document.as_string())
    if name not in SETTING_KEYS:
        return Configuration(file=str(file), settings=[])
    result = show_config(place, name, project)
    if values and (source := result.settings[0].source) != _FILE:
        result.notes.append(f"It is saved, but {source} comes first.")
    if values and name in NEEDS_APPROVAL:
        result.notes.append("The next `recover` shows the file's commands and addresses once, for approval.")
    return result


def _known(key: str) -> str:
    if (name := key.replace("-", "_")) in SETTING_KEYS:
        return name
    raise no_such_setting(key, SETTING_KEYS)


def _described(key: str, value: Any, source: str) -> Setting:
    try:
        value, problem = Settings.model_validate({key: value}).model_dump(mode="json")[key], None
    except ValidationError as error:
        value, problem = str(value), first_problem(error)[1]
    return Setting(key=key, value=_withheld(value), source=source, problem=problem)


def _withheld(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_withheld, cast(list[Any], value)))
    if isinstance(value, str):
        return "(withheld: it seems to hold a secret)" if holds_secret(value) else without_user(value)
    return value
