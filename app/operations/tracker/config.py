"""The tracker's settings, as `config` shows and changes them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

from pydantic import ValidationError

from ....core.errors import UsageError
from ....core.model.settings import first_problem, no_such_setting
from ....tools.coding_agents.settings import settings_of
from ....tools.tracker.folder import LOCAL_CONFIG, SHARED_CONFIG, TrackerFolder
from ....tools.tracker.git_setup import write_ignores
from ....tools.tracker.settings import LocalSettings, SharedSettings, write_config
from .maintenance import sync

_MODELS = {SHARED_CONFIG: SharedSettings, LOCAL_CONFIG: LocalSettings}


def is_tracker_key(key: str) -> bool:
    return key.partition(".")[0] in ("sourceOfTruth", "worktree", "editor", "agents")


def tracker_settings(folder: TrackerFolder) -> dict[str, tuple[Any, str]]:
    """Each value with its source, by its dotted key."""
    found: dict[str, tuple[Any, str]] = {}
    for name, model in _MODELS.items():
        found |= {key: (value, "default") for key, value in _flat(model().model_dump())}
        found |= {key: (value, name) for key, value in _flat(folder.config(name)) if is_tracker_key(key)}
    # A server's settings may hold its key.
    return {
        key: ("(withheld)", source) if ".mcpServers." in key else (value, source)
        for key, (value, source) in found.items()
    }


def _flat(table: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from (
            _flat(cast(dict[str, Any], value), f"{above}{key}.") if isinstance(value, dict) else [(above + key, value)]
        )


def set_tracker_setting(folder: TrackerFolder, key: str, values: Sequence[str]) -> None:
    """With no values, it is removed. Other keys stay."""
    name, known = SHARED_CONFIG if key == "sourceOfTruth" else LOCAL_CONFIG, list(tracker_settings(folder))
    *sections, last = key.split(".")
    if key not in known and not (key.startswith("agents.") and sections[1:]):
        raise no_such_setting(key, known)
    holder = table = folder.config(name)
    for section in sections:
        holder[section] = holder[section] if isinstance(holder.get(section), dict) else {}
        holder = holder[section]
    holder.pop(last, None)
    if values:
        holder[last] = _value(last, values)
    try:
        checked = _MODELS[name].model_validate(table)
    except ValidationError as error:
        raise UsageError("`{}`: {}.".format(*first_problem(error))) from None
    for coder, own in checked.agents.items() if isinstance(checked, LocalSettings) else ():
        settings_of(coder, own, f"agents.{coder}")
    # Both forms must agree before the other one starts to rule.
    if name == SHARED_CONFIG and (errors := sync(folder.path.parent).errors):
        raise UsageError(errors[0])
    write_config(folder, name, table)
    write_ignores(folder)


def _value(key: str, values: Sequence[str]) -> object:
    if values[0] in ("true", "false") or values[0].startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(values[0])
    return list(values) if values[1:] or key.endswith(("Patterns", "Tools", "Directories")) else values[0]
