"""Works out what of a call is not the assistant's to decide.

The person speaks through the server's flags and environment, their saved projects, the digests that they have approved,
and the runs that they started. The assistant may have written anything in the repository.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...core.errors import UserError
from ...core.model.run import Run
from ...core.model.settings import NEEDS_APPROVAL, Settings, first_problem
from ...tools.config.approvals import Unapproved
from ...tools.config.checks_file import read_checks_file
from ...tools.config.sources import SETTING_KEYS, own_settings
from ...tools.store.store import FOLLOWED, RECOVERIES
from ..operations.common.place import Place
from .calls import Json
from .catalog import CatalogEntry
from .own_skills import unapproved_skills
from .policy import DIGEST, FREE_SETTINGS, policy_of

_CAPS = ("max_cost", "max_tokens", "max_requests")
_REVIEWS = ("none", "risky", "all")
_LIMITS = ("review", *_CAPS)
_IDLE_IN_A_PLAN = {"check", "final_check", "export", "model", "model_command", *_LIMITS}


@dataclass
class ApprovalNeeds:
    arguments: Json
    """What to run, once approved."""
    reasons: dict[str, str] = field(default_factory=dict[str, str])
    """By the name that `--allow` takes."""
    files: list[Unapproved] = field(default_factory=list[Unapproved])
    skills: list[Unapproved] = field(default_factory=list[Unapproved])
    settings: Settings | None = None

    def lines(self) -> list[str]:
        lasting = (f"from {each.source}, from now on: {each.text}" for each in (*self.files, *self.skills))
        return [*self.reasons.values(), *lasting]


def needs_of(command: CatalogEntry, arguments: Json, place: Place | None) -> ApprovalNeeds:
    """A digest in the arguments is dropped. The person is shown what it stands for, and approves that."""
    arguments = {key: value for key, value in arguments.items() if key != DIGEST}
    policy, needs = policy_of(command), ApprovalNeeds(dict(arguments))
    if policy.asks(arguments):
        needs.reasons[command.name] = command.typed(arguments)
    if policy.settings and place:
        if policy.settings == "binds" and "execute" not in arguments:
            return needs
        # The command must come to the same checkout and run, whatever an export says of its origin.
        needs.arguments["repo"] = str(place.checkout.project)
        resumes = policy.settings != "loads" and arguments.keys().isdisjoint(("fresh", "export", "run"))
        if resumes and (run := place.latest() if policy.settings == "binds" else open_run(place)):
            needs.arguments["run"] = run.id
        wanted = _unasked_settings(needs, place)
        if policy.previews and "execute" not in arguments and not policy.spends_in_preview:
            wanted = {key: value for key, value in wanted.items() if key not in _IDLE_IN_A_PLAN}
        _pin(needs, command)
    else:
        guarded = set(SETTING_KEYS) - FREE_SETTINGS
        wanted = {key: value for key, value in arguments.items() if key in guarded}
    if place and policy.effect == "works" and "execute" in arguments:
        needs.skills = unapproved_skills(place.checkout)
    needs.reasons |= {key: f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in wanted.items()}
    return needs


def require_unchanged(needs: ApprovalNeeds, place: Place) -> None:
    """A file may have been rewritten while the person read the question."""
    now = ApprovalNeeds(needs.arguments)
    if needs.settings and (_effective(now, place), _digests(now)) != (needs.settings, _digests(needs)):
        raise UserError("The settings changed while the person was being asked, so nothing was done. Call it again.")


def _digests(needs: ApprovalNeeds) -> list[str]:
    return [each.digest for each in needs.files]


def open_run(place: Place, run: str | None = None) -> Run | None:
    """The named run, or else the latest until it is landed or left behind. Its settings have been approved."""
    with suppress(UserError), place.store(run, FOLLOWED if run else RECOVERIES) as store:
        left_behind = store.run.status in ("done", "impossible") and store.run.base != place.checkout.head()
        return store.run if run or not (store.run.landed or left_behind) else None
    return None


def _unasked_settings(needs: ApprovalNeeds, place: Place) -> Json:
    arguments = needs.arguments
    needs.settings = _effective(needs, place)
    effective = needs.settings.model_dump(mode="json")
    run = None if "fresh" in arguments else open_run(place, arguments.get("run"))
    changed = _unapproved_changes(effective, _plain(run.settings)) if run else {}
    if run and (not changed or "run" in arguments):
        return changed
    own = _plain(own_settings(place.checkout, arguments.get("project")))
    own["export"] = [_absolute(path) for path in own["export"]]
    own["worktree_root"] = own["worktree_root"] and _absolute(own["worktree_root"])
    if needs.settings.checks:
        approved = Settings.model_validate(read_checks_file(Path(needs.settings.checks)).settings())
        own |= approved.model_dump(mode="json", exclude_unset=True, exclude=set(NEEDS_APPROVAL))
    # Those of NEEDS_APPROVAL that come from a file are in `needs.files`, or were approved before.
    wanted = {k: v for k, v in _unapproved_changes(effective, own).items() if k in arguments or k not in NEEDS_APPROVAL}
    return wanted | {key: value for key, value in changed.items() if key in _LIMITS}


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def _plain(values: Json) -> Json:
    try:
        return Settings.model_validate(values).model_dump(mode="json")
    except ValidationError as error:
        raise UserError("The person's own setting `{}` {}. They must fix it.".format(*first_problem(error))) from None


def _effective(needs: ApprovalNeeds, place: Place) -> Settings:
    """From the engine's own loader, so that no source of settings is missed."""
    from ..operations.recovery.recover import Request, settings_for

    arguments = needs.arguments
    flags = {key: value for key, value in arguments.items() if key in SETTING_KEYS}
    while True:
        approved = ",".join(_digests(needs))
        run = open_run(place, arguments["run"]) if "run" in arguments else None
        asked = (flags, arguments.get("run"), "fresh" in arguments, approved)
        request = Request(*asked, project=arguments.get("project"), kind=run.kind if run else "recovery")
        try:
            return settings_for(place, request, remember=False)
        except Unapproved as unapproved:
            needs.files.append(unapproved)


def _unapproved_changes(settings: Json, theirs: Json) -> Json:
    return {k: v for k, v in settings.items() if k not in FREE_SETTINGS and not _within(k, v, theirs[k])}


def _within(key: str, value: Any, theirs: Any) -> bool:
    if key == "review":
        return _REVIEWS.index(value) >= _REVIEWS.index(theirs)
    if key in _CAPS:
        return theirs is None or (value is not None and value <= theirs)
    return value == theirs


def _pin(needs: ApprovalNeeds, command: CatalogEntry) -> None:
    """Flags come before files, so one that is rewritten as the command starts cannot loosen these."""
    for key in command.parameters.keys() & {*_LIMITS, "model"}:
        value = getattr(needs.settings, key)
        if value not in (None, ()):
            needs.arguments[key] = list(value) if key == "model" else str(value)
