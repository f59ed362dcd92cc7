"""Reads a fleet's manifest."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, TypeVar, cast

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from ...core.errors import UserError
from ...core.model.fleet import Order, PullTerms
from ...core.model.project import is_remote, objection
from ...core.model.settings import OF_THE_SANDBOX, Amount, Count, Seconds, Settings, first_problem
from ..config.sources import SETTING_KEYS, read_config
from .reports import digest_of_report

_LARGEST = 16 * 2**20
_NOT_FOR_A_FLEET = {
    "copy": "names ignored files, which a clone does not have. Make them with `setup`",
    "worktree_root": "is each worker's own. Give it to `fleet worker` as --worktree-root",
    "remote": "has no use, since `url` names the remote. Take it out",
    **dict.fromkeys(OF_THE_SANDBOX, "is for each worker to decide. Give it to `fleet worker` as a flag"),
}
_STARTS_WITH_A_HOST = re.compile(r"[\w-]+(\.[\w-]+)+/")
_Table = TypeVar("_Table", bound=BaseModel)
_Word = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^([^-\x00-\x1f][^\x00-\x1f]*)?$")
]


def _false_as_no_limit(value: object) -> object:
    if value is True:
        raise ValueError("give a number, or false for no limit")
    return None if value is False else value


class _FleetLimits(BaseModel, extra="forbid"):
    max_cost: Annotated[Amount | None, BeforeValidator(_false_as_no_limit)] = None
    max_tokens: Annotated[Count | None, BeforeValidator(_false_as_no_limit)] = None
    max_requests: Annotated[Count | None, BeforeValidator(_false_as_no_limit)] = None
    requests_per_minute: Annotated[Seconds | None, BeforeValidator(_false_as_no_limit)] = None


class _PullRequestTable(BaseModel, extra="forbid"):
    by: Literal["rule", "folder"] = "rule"
    max_lines: Count = PullTerms.max_lines
    max_open: Count = PullTerms.max_open
    draft: bool = False


def _switch(value: object) -> object:
    if isinstance(value, dict):
        return _table(cast(object, value), "pull_requests")
    return ({} if value else None) if isinstance(value, bool) else value


class _RepositoryEntry(BaseModel):
    url: Annotated[_Word, Field(min_length=1)]
    branch: _Word = ""
    folder: _Word = ""
    approve_checks_sha256: str = ""
    submodules: bool = False
    pull_requests: Annotated[_PullRequestTable | None, BeforeValidator(_switch)] = None


@dataclass
class Manifest:
    limits: dict[str, Any]
    """Only those that it names, so that a manifest with none lifts none."""
    orders: list[Order] = field(default_factory=list[Order])
    reports: dict[str, Path] = field(default_factory=dict[str, Path])
    """By digest."""


def read_manifest(file: Path) -> Manifest:
    """Paths that it holds start from its own folder."""
    if not file.is_file():
        raise UserError(f"{file} is not a file. Give a manifest in TOML, with a [[repository]] for each.")
    if file.stat().st_size > _LARGEST:
        raise UserError(f"{file} is larger than {_LARGEST >> 20} MB. Split it, and submit each part.")
    tables = read_config(file)
    if unknown := sorted(tables.keys() - {"fleet", "defaults", "repository"}):
        raise UserError(
            f"`{unknown[0]}` in {file} is not known there. It takes [fleet], [defaults] and [[repository]]."
        )
    entries = tables.get("repository", [])
    if not isinstance(entries, list) or not (entries or "fleet" in tables):
        raise UserError(f"{file} names no repository. Start each with [[repository]], in double brackets.")
    where = f"[fleet] in {file}"
    limits = _valid(_FleetLimits, _table(tables.get("fleet", {}), where), where).model_dump(exclude_unset=True)
    manifest, defaults = Manifest(limits), _table(tables.get("defaults", {}), f"[defaults] in {file}")
    _check_keys(defaults, f"[defaults] in {file}")
    seen: dict[str, int] = {}
    for number, entry in enumerate(cast(list[object], entries), 1):
        where = f"repository {number} in {file}"
        own = _table(entry, where)
        _check_keys(own, where)
        # Either names who proposes the fixes, so an entry's takes the place of both.
        replaced = {"model", "model_command"} if own.keys() & {"model", "model_command"} else set[str]()
        shared = {key: value for key, value in defaults.items() if key not in replaced}
        order = _order(shared | own, file.resolve().parent, where, manifest.reports)
        if (first := seen.setdefault(order.name, number)) != number:
            raise UserError(f"Repositories {first} and {number} in {file} are both {order.name}. Keep one.")
        manifest.orders.append(order)
    return manifest


def in_manifest_terms(message: str) -> str:
    """The engine's advice names flags. Commands, which it puts in backticks, are left as they are."""

    def as_key(found: re.Match[str]) -> str:
        key = found[0].removeprefix("--").replace("-", "_")
        return f"`{key}`" if key in (*SETTING_KEYS, "approve_checks_sha256") else found[0]

    return re.sub(r"`[^`]*`|(?<![\w-])--[a-z][a-z0-9-]*", as_key, message.replace("--setup, --copy or", "--setup or"))


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UserError(f"Expected a table for {where}. Write its keys on the lines below its heading.")
    return {key.replace("-", "_"): each for key, each in cast(dict[str, Any], value).items()}


def _valid(kind: type[_Table], table: dict[str, Any], where: str) -> _Table:
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        key, complaint = first_problem(error)
        if error.errors()[0]["type"] == "string_pattern_mismatch":
            complaint = "cannot start with a hyphen or hold a control character"
        raise UserError(f"`{key}` of {where}: {complaint}. Fix it.") from None


def _check_keys(table: dict[str, Any], where: str) -> None:
    known = [*_RepositoryEntry.model_fields, *SETTING_KEYS]
    for key, value in table.items():
        if key in _NOT_FOR_A_FLEET:
            raise UserError(f"`{key}` of {where} {_NOT_FOR_A_FLEET[key]}.")
        if key not in known:
            near = "".join(f" Did you mean `{each}`?" for each in get_close_matches(key, known, 1))
            home = " It belongs under [fleet]." * (key in _FleetLimits.model_fields)
            raise UserError(f"`{key}` of {where} is not a known key.{home or near or ' Take it out.'}")
        for text in cast(list[object], value) if isinstance(value, list) else [value]:
            words = text.split(",") if isinstance(text, str) and key == "pass_env" else [text]
            for problem in filter(None, (objection(key, word.strip()) for word in words if isinstance(word, str))):
                raise UserError(f"`{key}` of {where} {in_manifest_terms(problem)}.")


def _order(table: dict[str, Any], home: Path, where: str, reports: dict[str, Path]) -> Order:
    entry = _valid(_RepositoryEntry, table, where)
    settings = _valid(Settings, {key: value for key, value in table.items() if key in SETTING_KEYS}, where)
    beside = {name: file for name in settings.export if (file := home / Path(name).expanduser()).is_file()}
    digests = {name: digest_of_report(file) for name, file in beside.items()}
    reports |= {digests[name]: file for name, file in beside.items()}
    in_clone = [
        ("folder", entry.folder),
        ("checks", settings.checks or ""),
        ("conventions", settings.conventions or ""),
    ]
    for key, path in (*in_clone, *(("export", name) for name in settings.export if name not in beside)):
        if (parsed := PureWindowsPath(path)).anchor or ".." in parsed.parts or path.startswith("~"):
            also = "no file here, and " * (key == "export")
            raise UserError(f"`{key}` of {where} is {also}no path inside the repository. Fix it.")
    if not is_remote(entry.url) and _STARTS_WITH_A_HOST.match(entry.url) and not (home / entry.url).exists():
        raise UserError(f"`url` of {where} is no URL, and no folder here. Start it with https://, or the like.")
    folder = PurePosixPath(entry.folder.replace("\\", "/")).as_posix()
    return Order(
        entry.url if is_remote(entry.url) else str((home / Path(entry.url).expanduser()).resolve()),
        entry.branch.removeprefix("refs/heads/"),
        "" if folder == "." else folder,
        settings.model_dump(mode="json", exclude_defaults=True),
        digests,
        entry.approve_checks_sha256,
        entry.submodules,
        entry.pull_requests and PullTerms(**entry.pull_requests.model_dump()),
    )
