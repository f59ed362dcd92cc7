"""Coverage and duplication as findings, one for each file."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ...core.model.finding import Kind
from ...core.text.wording import count
from ..reports.fields import Json, child, children, number, text
from ..reports.reported import ParsedReport, Region, ReportedFinding
from ..reports.sonar_issue import TOOL
from .connection import Connection
from .measures import code_of, line_hash, list_files, source_lines
from .target import Target

COVERAGE_RULE = "sonar:coverage"
DUPLICATION_RULE = "sonar:duplication"
_REQUESTS_AT_ONCE = 4
_COPIES_NAMED = 5
_Measures = dict[str, float]


@dataclass(frozen=True)
class DuplicatedBlock:
    path: str
    line: int
    end_line: int


def coverage_findings(sonar: Connection, target: Target) -> ParsedReport:
    files = _measured(sonar, target, "uncovered_lines", "uncovered_conditions", "lines_to_cover")

    def finding(path: str, measures: _Measures) -> ReportedFinding:
        lines = source_lines(sonar, target, path) or []
        missed = [line for line in lines if _is_missed(line) and (line.get("isNew") or not target.only_new)]
        message = f"Tests miss {measures['uncovered_lines']:,.0f} of {count(int(measures['lines_to_cover']), 'line')}"
        if conditions := int(measures["uncovered_conditions"]):
            message += f" and {count(conditions, 'condition')}"
        regions = _runs(number(line, "line") or 0 for line in missed)
        return _finding(target, "coverage", COVERAGE_RULE, f"{message}.", path, regions, lines)

    short = {path: file for path, file in files.items() if file["uncovered_lines"] or file["uncovered_conditions"]}
    report = _report(short, finding)
    if short and all(file["uncovered_lines"] == file["lines_to_cover"] for file in files.values()):
        report.notes.append(f"Sonar shows no covered line in {target}. Check that the scan gets a coverage report.")
    return report


def duplication_findings(sonar: Connection, target: Target) -> ParsedReport:
    def finding(path: str, measures: _Measures) -> ReportedFinding:
        blocks = list(dict.fromkeys(block for group in duplicate_blocks(sonar, target, path) for block in group))
        regions = sorted(Region(block.line, block.end_line) for block in blocks if block.path == path)
        copies = [f"{block.path}:{block.line}-{block.end_line}" for block in blocks if block.path != path]
        message = f"Duplicated code of {count(int(measures['duplicated_lines']), 'line')}"
        if copies:
            message += f", also at {', '.join(copies[:_COPIES_NAMED])}"
        if len(copies) > _COPIES_NAMED:
            message += f" and {len(copies) - _COPIES_NAMED} more"
        lines = (source_lines(sonar, target, path) or []) if regions else []
        return _finding(target, "duplication", DUPLICATION_RULE, f"{message}.", path, regions, lines)

    files = _measured(sonar, target, "duplicated_lines")
    return _report({path: file for path, file in files.items() if file["duplicated_lines"]}, finding)


def duplicate_blocks(sonar: Connection, target: Target, path: str) -> list[tuple[DuplicatedBlock, ...]]:
    """Groups of equal blocks. Those in removed files and in other projects are left out."""
    answer = sonar.get_if_there("duplications/show", 403, key=target.file_key(path), **target.params) or {}
    prefix = target.file_key("")
    groups: list[tuple[DuplicatedBlock, ...]] = []
    for duplication in children(answer, "duplications"):
        group: list[DuplicatedBlock] = []
        for block in children(duplication, "blocks"):
            file = child(child(answer, "files"), text(block, "_ref"))
            key, line = text(file, "key"), number(block, "from") or 1
            if key.startswith(prefix) and text(file, "project") in (target.project, ""):
                group.append(DuplicatedBlock(key.removeprefix(prefix), line, line + (number(block, "size") or 1) - 1))
        groups.append(tuple(group))
    return groups


def _measured(sonar: Connection, target: Target, *metrics: str) -> dict[str, _Measures]:
    """Each source file's measures under their plain names, even if they are those of new code."""
    prefix = "new_" if target.only_new else ""
    files = list_files(sonar, target, [prefix + metric for metric in metrics])
    return {
        path: {metric: file.measures.get(prefix + metric, 0) for metric in metrics}
        for path, file in files.items()
        if not file.is_test
    }


def _report(files: dict[str, _Measures], finding: Callable[[str, _Measures], ReportedFinding]) -> ParsedReport:
    pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
    try:
        report = ParsedReport(list(pool.map(finding, files, files.values())))
    finally:
        pool.shutdown(cancel_futures=True)
    if vague := [found for found in report.findings if found.where is None]:
        report.notes.append(
            f"Sonar gave no lines for the {vague[0].kind} of {count(len(vague), 'file')}. "
            "Give the token's user the See Source Code permission."
        )
    return report


def _is_missed(line: Json) -> bool:
    return number(line, "lineHits") == 0 or (number(line, "coveredConditions") or 0) < (number(line, "conditions") or 0)


def _runs(lines: Iterable[int]) -> list[Region]:
    regions: list[Region] = []
    for line in lines:
        start = regions.pop().line if regions and regions[-1].end_line == line - 1 else line
        regions.append(Region(start, line))
    return regions


def _finding(
    target: Target, kind: Kind, rule: str, message: str, path: str, regions: list[Region], lines: list[Json]
) -> ReportedFinding:
    where = regions[0] if regions else None
    first = next((code_of(line) for line in lines if where and number(line, "line") == where.line), "")
    return ReportedFinding(
        rule,
        message,
        path,
        f"{TOOL} {target.project}",
        where,
        severity="MINOR",
        kind=kind,
        tool=TOOL,
        related=tuple(regions[1:]),
        line_hash=line_hash(first),
    )
