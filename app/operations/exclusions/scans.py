"""Reports suppressions and exclusions. Nothing is changed: each may be legitimate, so a person judges it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Generic, Literal, TypeVar, get_args

from pydantic import BaseModel

from ....core.errors import UsageError
from ....core.exclusions.decisions import Status
from ....core.exclusions.finding import Exclusion, find_exclusions, is_scanned
from ....core.exclusions.rule import DANGERS, Category, Danger
from ....core.exclusions.text import language_name
from ....core.model.scope import names_path
from ....core.secrets.detection import without_secret_lines
from ....tools.advisory import Advisor, Score, legitimacy
from ....tools.git.checkout import Checkout
from ....tools.git.files import Unread, project_files, read_source
from ....tools.store.folder import OWN_FOLDER
from .rules import known_rule, read_decisions, relative

Certainty = Literal["certain", "ambiguous"]
_LINES_AROUND = 5


class ScanHit(BaseModel):
    path: str
    line: int
    rule: str
    language: str
    category: Category
    danger: Danger
    text: str
    targets: tuple[str, ...]
    """The rules or paths that it names."""
    status: Status
    decision_reason: str
    typesafe_legitimacy: Score | None = None


class FoundSuppression(ScanHit):
    certainty: Certainty
    why: str


Item = TypeVar("Item", bound=ScanHit)


class ScanResult(BaseModel, Generic[Item]):
    files: int
    total: int
    counts: dict[str, dict[str, int]]
    """For each field that groups the findings, how many have each value."""
    findings: list[Item]
    """Blocked, pending, then allowed; within each, the most dangerous first."""
    unread: dict[str, str]
    """Files that may hold more, and why they were not read."""
    notes: list[str]


@dataclass(frozen=True)
class ScanFilter:
    path: Sequence[str] = ()
    rule: Sequence[str] = ()
    language: Sequence[str] = ()
    category: Sequence[str] = ()
    danger: Sequence[str] = ()
    status: Sequence[str] = ()
    certainty: Sequence[str] = ()

    def wanted(self) -> dict[str, set[str]]:
        """By field. A value may be a list with commas."""
        closed = {"category": Category, "danger": Danger, "status": Status, "certainty": Certainty}
        wanted: dict[str, set[str]] = {}
        for field in ("rule", "language", *closed):
            words = {word.strip().lower() for each in getattr(self, field) for word in each.split(",")}
            if field in closed and (wrong := words - set(get_args(closed[field]))):
                raise UsageError(f"--{field} takes {', '.join(get_args(closed[field]))}, and not `{min(wrong)}`.")
            if words:
                wanted[field] = set(map(known_rule, words)) if field == "rule" else words
        return wanted


def scan_suppressions(checkout: Checkout, only: ScanFilter, typesafe: bool = False) -> ScanResult[FoundSuppression]:
    """The directives in source code."""

    def describe(each: Exclusion, fields: dict[str, Any]) -> FoundSuppression | None:
        if each.rule.form not in ("comment", "code"):
            return None
        return FoundSuppression(**fields, certainty="certain" if each.certain else "ambiguous", why=each.reason)

    scan = _scan(ScanResult[FoundSuppression], checkout, only, describe, ("certainty", "status", "rule"))
    _advise(checkout, (each for each in scan.findings if each.certainty == "ambiguous"), typesafe, scan.notes)
    return scan


def scan_exclusions(checkout: Checkout, only: ScanFilter, typesafe: bool = False) -> ScanResult[ScanHit]:
    """Directives, scanner properties and build settings."""
    groups = ("danger", "category", "language", "status", "rule")
    scan = _scan(ScanResult[ScanHit], checkout, only, lambda _, fields: ScanHit(**fields), groups)
    _advise(checkout, scan.findings, typesafe, scan.notes)
    return scan


def _scan(
    result: type[ScanResult[Item]],
    checkout: Checkout,
    only: ScanFilter,
    describe: Callable[[Exclusion, dict[str, Any]], Item | None],
    groups: Sequence[str],
) -> ScanResult[Item]:
    wanted = only.wanted()
    decisions, notes = read_decisions(checkout)
    scan = result(files=0, total=0, counts={}, findings=[], unread={}, notes=notes)
    for path in _paths(checkout, only.path):
        try:
            content = read_source(checkout, path)
        except Unread as reason:
            scan.unread[_shown(path)] = str(reason)
            continue
        scan.files += content is not None
        for each in find_exclusions(path, content) if content else ():
            decision = decisions.about(each.rule.id, path, checkout.folder)
            fields: dict[str, Any] = {
                "path": _shown(path),
                "line": each.line,
                "language": language_name(path),
                "text": each.text,
                "rule": each.rule.id,
                "category": each.rule.category,
                "danger": each.danger,
                "targets": each.targets,
                "status": decision.status if decision else "pending",
                "decision_reason": decision.reason if decision else "",
            }
            item = describe(each, fields)
            if item and all(getattr(item, field, None) in words for field, words in wanted.items()):
                scan.findings.append(item)
    scan.findings.sort(
        key=lambda each: (("blocked", "pending", "allowed").index(each.status), DANGERS.index(each.danger))
    )
    scan.total = len(scan.findings)
    scan.counts = {
        field: dict(Counter(getattr(each, field) for each in scan.findings).most_common()) for field in groups
    }
    return scan


def _paths(checkout: Checkout, patterns: Sequence[str]) -> list[str]:
    listed, globs = project_files(checkout), tuple(relative(checkout, each) for each in patterns)
    for glob in globs:
        if not any(names_path((glob,), path, checkout.folder) for path in listed):
            raise UsageError(f"--path {glob} names no file in {checkout.project}. Give a path from that folder.")
    return [
        path
        for path in listed
        if is_scanned(PurePosixPath(path).name) and OWN_FOLDER not in path.split("/")
        if not globs or names_path(globs, path, checkout.folder)
    ]


def _shown(path: str) -> str:
    """JSON cannot hold a name that is not Unicode."""
    return path.encode(errors="backslashreplace").decode()


def _advise(checkout: Checkout, findings: Iterable[ScanHit], wanted: bool, notes: list[str]) -> None:
    """The most dangerous of those that nobody has decided on."""
    advisor = Advisor(wanted)
    for each in (each for each in findings if each.status == "pending"):
        code = _code_around(checkout, each) if advisor.active else ""
        each.typesafe_legitimacy = legitimacy(advisor, each.text, each.language, code)
        if not each.typesafe_legitimacy:
            break
    notes.extend(filter(None, [advisor.note]))


def _code_around(checkout: Checkout, found: ScanHit) -> str:
    """Secrets go before the cut, which could part one from what gives it away."""
    try:
        lines = (read_source(checkout, found.path) or b"").splitlines()
    except Unread:
        return ""
    safe = without_secret_lines(b"\n".join(lines).decode(errors="replace")).split("\n")
    return "\n".join(safe[max(found.line - 1 - _LINES_AROUND, 0) : found.line + _LINES_AROUND])
