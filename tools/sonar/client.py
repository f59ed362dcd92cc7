"""Everything that SonarRemedy asks of Sonar. Calls block, and every failure is a UserError."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ...core.errors import UserError
from ...core.model.finding import KINDS, Kind
from ..reports.fields import Malformed, text
from ..reports.reported import ParsedReport, ReportedFinding
from ..reports.sonar_issue import is_open
from . import scratch
from .address import Address
from .connection import Connection
from .debt import DuplicatedBlock, coverage_findings, duplicate_blocks, duplication_findings
from .gate import QualityGate, read_gate
from .issues import Resolution, Silenced, line_statuses, read_found, search_hotspots, silenced_in
from .measures import Unread, list_files, project_measures, unread_files
from .projects import Analysis, analysed_requests, analyses, latest_analysis, require_analysis
from .rules import RuleDescriptions
from .search import Search
from .server import Server, TokenPermissions, describe_server, permissions_on
from .target import Target
from .tasks import AnalysisTask, wait_for

__all__ = ["Address", "Fetched", "Sonar", "Target"]

_FETCHES = 3


@dataclass(frozen=True)
class Fetched:
    findings: list[ReportedFinding]
    notes: list[str]
    """One-line warnings, any shortfall among them."""
    complete: bool
    """If not, a finding's absence proves nothing."""
    analysis: Analysis


class Sonar:
    """Paths start at the scanner's base folder, which need not be the repository's root."""

    def __init__(
        self,
        address: Address,
        cache: Path | None = None,
        say: Callable[[str], None] | None = None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """`cache` is a folder for rule text. `say` hears of each wait before a retry."""
        self._connection = Connection(address, say, sleep)
        self._rules = RuleDescriptions(self._connection, cache)
        self._server: Server | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def server(self) -> Server:
        with self._answers_checked():
            self._server = self._server or describe_server(self._connection)
            return self._server

    def permissions(self, project: str) -> TokenPermissions:
        with self._asking() as sonar:
            return permissions_on(sonar, project)

    def analysis(self, target: Target) -> Analysis | None:
        """The latest. None if the project exists and the target has never been analysed."""
        with self._asking() as sonar:
            return latest_analysis(sonar, target)

    def analyses(self, target: Target, most: int = 500) -> list[Analysis]:
        """Of a branch, the newest first."""
        with self._asking(target) as sonar:
            return analyses(sonar, target, most)

    def pull_requests(self, project: str) -> dict[str, Analysis]:
        with self._asking() as sonar:
            return analysed_requests(sonar, project)

    def ever_raised(self, target: Target) -> ParsedReport:
        """Every issue that Sonar still keeps, whatever its status."""
        with self._asking(target) as sonar:
            search = Search(sonar, target, "issues").run()
            return ParsedReport(
                [finding for _, finding in read_found(search)], notes=[*filter(None, [search.shortfall])]
            )

    def findings(self, target: Target, kinds: Collection[Kind] = KINDS, explain: bool = True) -> Fetched:
        """The open findings of one analysis. Coverage and duplication take a request or two for each such file."""
        with self._asking() as sonar:
            analysis = require_analysis(sonar, target)
            for _ in range(_FETCHES):
                fetched = self._fetch(target, kinds, explain, analysis)
                if (analysis := require_analysis(sonar, target)) == fetched.analysis:
                    return fetched
        raise UserError(f"New analyses of {target} keep arriving while it is read. Run this again when CI is quiet.")

    def silenced(self, target: Target) -> list[Silenced]:
        """What people accepted, called false, marked as fixed or reviewed. A scratch project shows these as open."""
        target = replace(target, new_code=False)
        with self._asking(target) as sonar:
            issues = Search(sonar, target, "issues").run(resolved="true", statuses="RESOLVED")
            hotspots = search_hotspots(sonar, target, "REVIEWED")
            if issues.shortfall or hotspots.shortfall:
                raise UserError(f"Sonar did not list every accepted finding of {target}. Run this again.")
            return [*silenced_in(issues, hotspots=False), *silenced_in(hotspots, hotspots=True)]

    def resolutions(self, target: Target, keys: Iterable[str]) -> dict[str, Resolution]:
        """What became of issues, by their keys in this target. Only "fixed" confirms a fix."""
        with self._asking(target) as sonar:
            return line_statuses(sonar, target, keys)

    def unread(self, target: Target, paths: Iterable[str]) -> dict[str, Unread]:
        """Those of the files that the latest analysis did not parse, and so confirms nothing about."""
        with self._asking(target) as sonar:
            return unread_files(sonar, target, paths)

    def measures(self, target: Target, metrics: Sequence[str]) -> dict[str, float]:
        """A measure that Sonar does not have is left out."""
        with self._asking(target) as sonar:
            return project_measures(sonar, target, metrics)

    def file_measures(self, target: Target, metrics: Sequence[str]) -> dict[str, dict[str, float]]:
        with self._asking(target) as sonar:
            return {path: file.measures for path, file in list_files(sonar, target, metrics).items()}

    def duplicates(self, target: Target, path: str) -> list[tuple[DuplicatedBlock, ...]]:
        """Each group of equal blocks that the file has a part in."""
        with self._asking(target) as sonar:
            return duplicate_blocks(sonar, target, path)

    def rule_text(self, rule: str, context: str = "") -> str:
        with self._asking():
            return self._rules.explanation(rule, context)

    def gate(self, target: Target) -> QualityGate:
        with self._asking(target) as sonar:
            return read_gate(sonar, target)

    def wait(self, task: AnalysisTask, target: Target, timeout: float = 1800) -> Analysis:
        """The analysis that the task made. It is an error if that is not the target's latest."""
        with self._asking() as sonar:
            return wait_for(sonar, task, target, timeout)

    def create_scratch(self, original: str, key: str) -> list[str]:
        """Copies profiles, gate, settings and visibility. Safe to repeat. Returns what still differs."""
        with self._asking() as sonar:
            return scratch.create_scratch(sonar, original, key)

    def differences(self, original: str, key: str) -> list[str]:
        with self._asking() as sonar:
            return scratch.differences(sonar, original, key)

    def delete_scratch(self, key: str) -> None:
        """Refuses any project that `create_scratch` did not make."""
        with self._asking() as sonar:
            scratch.delete_scratch(sonar, key)

    def _fetch(self, target: Target, kinds: Collection[Kind], explain: bool, analysis: Analysis) -> Fetched:
        sonar = self._connection
        searches: list[tuple[Search, bool]] = []
        if not {"smells", "security", "hotspots"}.isdisjoint(kinds):  # Former hotspots come as issues.
            searches.append((Search(sonar, target, "issues").run(resolved="false"), False))
        if "hotspots" in kinds:
            searches.append((search_hotspots(sonar, target, "TO_REVIEW"), True))
        found = [
            (text(entry, "ruleDescriptionContextKey"), finding)
            for search, hotspots in searches
            for entry, finding in read_found(search, hotspots)
            if is_open(entry) and finding.kind in kinds
        ]
        shortfalls = [search.shortfall for search, _ in searches if search.shortfall]
        reports = [
            ParsedReport([finding for _, finding in found], notes=shortfalls + self._explain(found if explain else []))
        ]
        if "coverage" in kinds:
            reports.append(coverage_findings(sonar, target))
        if "duplication" in kinds:
            reports.append(duplication_findings(sonar, target))
        findings = [finding for report in reports for finding in report.findings]
        return Fetched(findings, [note for report in reports for note in report.notes], not shortfalls, analysis)

    def _explain(self, found: list[tuple[str, ReportedFinding]]) -> list[str]:
        """A failed look-up loses no finding, and is not repeated for every other rule."""
        try:
            for context, finding in found:
                finding.explanation = self._rules.explanation(finding.rule, context)
        except (UserError, Malformed) as error:
            return [f"Some findings go without their rule's text. {error}"]
        return []

    @contextmanager
    def _asking(self, target: Target | None = None) -> Generator[Connection]:
        """Checks the token and the target first, since Sonar answers many mistakes with an empty list."""
        self.server()
        with self._answers_checked():
            if target:
                require_analysis(self._connection, target)
            yield self._connection

    @contextmanager
    def _answers_checked(self) -> Generator[None]:
        try:
            yield
        except Malformed as error:
            cause = self._connection.quoted(error.cause)
            raise UserError(f"Cannot read Sonar's answer: {cause} Check that no proxy rewrites it.") from None
