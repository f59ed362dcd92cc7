"""Pages of Sonar's `api/issues/search` and `api/hotspots/search`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..fields import (
    SAVE_DEEPER,
    Json,
    Malformed,
    as_object,
    entries,
    is_cut_off,
    number,
    revived,
    saved_error,
    text,
    wrong_type,
)
from ..report_format import ReportFormat
from ..reported import ParsedReport, ReportedFinding
from ..sonar_issue import WINDOW, is_issue, is_open, read_issue

_LISTS = ("issues", "hotspots")


class _Page(NamedTuple):
    first: bool
    total: int
    keys: set[str]


class _Issue(NamedTuple):
    updated: str
    message: str
    finding: ReportedFinding | None


class SonarSearch(ReportFormat[Json]):
    """Gathers pages, which may come from several files and searches."""

    name = "a saved Sonar issue or hotspot search"

    def __init__(self) -> None:
        self._issues: dict[str, _Issue] = {}
        self._pages: defaultdict[str, list[_Page]] = defaultdict(list)
        self._projects: set[str] = set()
        self._cut_off = False

    def knows(self, document: bytes | Json) -> bool:
        return isinstance(document, dict) and (is_issue(document) or _is_page(document) or bool(_sonar_error(document)))

    def read(self, document: Json, report: ParsedReport) -> None:
        if error := _sonar_error(document):
            raise saved_error(error)
        self._add_page({"issues": [document]} if is_issue(document) else document)

    def _add_page(self, page: Json) -> None:
        paging = revived(page.get("paging")) or {}
        total = number(paging, "total") if "total" in paging else _count(page)
        first = (number(paging, "pageIndex") or number(page, "p") or 1) == 1
        components = filter(None, map(revived, entries(page, "components")))
        paths = {text(component, "key"): text(component, "path") for component in components}
        names = [name for name in _LISTS if page.get(name) is not None]
        if total != 0 and (not names or page.get("issues", ()) is None):
            raise Malformed('it holds no list of "issues" or "hotspots", which is not a clean scan. Export it again.')
        for name in names:
            keys: set[str] = set()
            for position, entry in enumerate(entries(page, name), 1):
                issue = revived(entry)
                if issue is None:
                    raise wrong_type(name, entry, "a list of objects")
                try:
                    keys.add(self._add_issue(issue, paths, hotspot=name == "hotspots"))
                except Malformed as error:
                    raise Malformed(f'in entry {position} of "{name}", {error.cause}', error.advice) from None
            if total is not None and name == names[0]:
                self._pages[name].append(_Page(first, total, keys))

    def _add_issue(self, issue: Json, paths: dict[str, str], hotspot: bool) -> str:
        key, updated = text(issue, "key") or f"#{len(self._issues)}", text(issue, "updateDate")
        message, known = text(issue, "message"), self._issues.get(key)
        if known and known.updated == updated and known.message != message:
            # An export edited by hand can give two issues one key. Both stay, and the second goes without.
            key, issue = f"{key} {message}", {**issue, "key": None}
        if key not in self._issues or updated > self._issues[key].updated:
            self._issues[key] = _Issue(updated, message, read_issue(issue, paths, hotspot) if is_open(issue) else None)
        self._projects.add(text(issue, "project"))
        self._cut_off = self._cut_off or (is_cut_off(issue.get("flows")) and issue["flows"] != "")
        return key

    def finish(self, report: ParsedReport) -> None:
        notes = [note for name, pages in self._pages.items() for note in _shortfalls(name, pages)]
        if len(projects := sorted(self._projects - {""})) > 1:
            listed = ", ".join(projects[:3]) + (", …" if len(projects) > 3 else "")
            notes.append(f"The export mixes {len(projects)} Sonar projects ({listed}). Check the search's project key.")
        if self._cut_off:
            notes.append(f"PowerShell cut off parts of the export, such as secondary locations. {SAVE_DEEPER}")
        report.findings += [issue.finding for issue in self._issues.values() if issue.finding]
        report.notes += notes


def _is_page(node: Json) -> bool:
    """Otherwise "issues" may be an envelope's own name for whole pages, or for a count."""
    if "paging" in node or "ps" in node:
        return any(name in node for name in _LISTS)
    firsts = [entries(node, name)[:1] for name in _LISTS if node.get(name) is not None]
    return bool(firsts) and all(is_issue(revived(entry) or {}) for first in firsts for entry in first)


def _sonar_error(node: Json) -> str:
    messages = [text(error, "msg") for error in map(as_object, entries(node, "errors")) if error and "msg" in error]
    return "; ".join(messages) if len(node) == 1 else ""


def _count(page: Json) -> int | None:
    """The total as old servers and home-made envelopes state it."""
    return next((page[key] for key in ("total", "total_issues", "totalIssues") if type(page.get(key)) is int), None)


def _shortfalls(name: str, pages: list[_Page]) -> Iterable[str]:
    """Searches are told apart by their totals, which can drift a little between one page and the next."""
    totals = {page.total for page in pages if page.first} or {max(page.total for page in pages)}
    held: dict[int, set[str]] = {total: set() for total in sorted(totals)}
    for page in pages:
        held[page.total if page.total in held else min(held, key=lambda total: abs(total - page.total))] |= page.keys
    for total, keys in held.items():
        if len(keys) < total:
            remedy = "Save the other pages too (`ps=500&p=2` and so on)"
            if total > WINDOW:
                remedy = f"One search gives at most {WINDOW:,}: save every page of several, split by `severities`"
            yield f"The export holds {len(keys):,} of {total:,} {name}. {remedy}."
        elif total == len(keys) == WINDOW:
            yield f"The export holds {WINDOW:,} {name}, where Sonar Cloud stops counting. Split by `severities`."
