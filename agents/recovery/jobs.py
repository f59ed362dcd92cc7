"""Cuts a job: which findings it takes, and which lines a worker is shown."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from ...core.editing.matching import line_of, located
from ...core.languages.regions import function_at, imports_region, region_for
from ...core.languages.related import MOST_USES, related_lines
from ...core.model.entry import Entry
from ...core.model.finding import Finding
from ...core.model.fix import short_id
from ...core.model.job import Job, JobFile, Snippet, job_kind
from ...core.model.settings import Settings
from ...core.proof.test_locations import nearest_test, new_test_path
from ...core.text.document import Document
from ...core.text.span import Span
from ..proposers.job_context import asked_lines
from ..state.sources import Sources
from .uses import MOST_FILES, use_lines

_CODE_CHARACTERS = 6000
_OTHER_FILES = 5
_MOST_WIDENINGS = 3


class JobSize(NamedTuple):
    """A job takes no further finding once it has this many, or shows this much code."""

    findings: int
    characters: int = _CODE_CHARACTERS
    one_kind: bool = True


def size_for(settings: Settings, outside: bool) -> JobSize:
    """Each round costs an outside agent a run of the command, so it gets a file whole unless a size is set."""
    if outside and settings.job_size == Settings.model_fields["job_size"].default:
        return JobSize(500, 150_000, one_kind=False)
    return JobSize(settings.job_size)


def own_fix_job(sources: Sources, path: str, entries: Sequence[Entry]) -> Job:
    paths = dict.fromkeys(patch.path for entry in entries if entry.own_fix for patch in entry.own_fix.elsewhere)
    own, *others = (JobFile(each, sources.ledger.tip(each)) for each in (path, *paths))
    return replace(_job(own, entries), others=tuple(others), own_fixes=True)


def files_for(sources: Sources, entry: Entry) -> set[str]:
    """Those that a model's job must hold for a finding, besides its own."""
    finding = entry.finding
    if job_kind(finding) != "fix":
        return set(dict(finding.elsewhere))
    return use_lines(sources, located(finding, sources.ledger.tip(finding.path))).keys() - {finding.path}


def model_job(
    sources: Sources, path: str, waiting: Sequence[Entry], size: JobSize | None = None, busy: Collection[str] = ()
) -> Job:
    """The first of the waiting findings, with more that fit and need no busy file. With no size, exactly these."""
    document, first = sources.ledger.tip(path), waiting[0]
    if job_kind(first.finding) != "fix":
        return _wide_job(sources, first)
    candidates = waiting if size is None else [first] if first.alone else _company(first, waiting, size)
    taken: list[Entry] = []
    shown: set[int] = set()
    elsewhere: dict[str, set[int]] = {}
    asked = cache(partial(asked_lines, sources, path))
    for entry in candidates:
        finding = located(entry.finding, document)
        used = use_lines(sources, finding)
        for other, line in ((other, line) for other, line in entry.named if other == path or other in used):
            named = sources.ledger.tip(other)
            used.setdefault(other, set()).update(region_for(other, named.body, named.locate(Span(line, line))))
        more = shown.union(used.pop(path, ()), _own_lines(sources, document, finding), asked(entry.asked))
        if taken and size and (used.keys() & busy or len(used | elsewhere) > MOST_FILES):
            continue
        if taken and size and _size(document, more) > size.characters:
            break
        taken.append(entry)
        shown = more
        elsewhere |= {other: lines | elsewhere.get(other, set()) for other, lines in used.items()}
    taken.sort(key=lambda each: _position(located(each.finding, document)))
    others = tuple(_job_file(sources, other, elsewhere[other], imports=False) for other in sorted(elsewhere))
    return replace(_job(_job_file(sources, path, shown), taken), others=others)


def _own_lines(sources: Sources, document: Document, finding: Finding) -> set[int]:
    path, body = finding.path, document.body
    related = related_lines(path, body, finding.span, finding.message, sources.rule(finding).shows)
    return related.union(*(region_for(path, body, span) for span in (finding.span, *finding.related[:MOST_USES])))


def _position(finding: Finding) -> tuple[int, int]:
    return line_of(finding), (finding.span and finding.span.column) or 0


def _company(first: Entry, waiting: Sequence[Entry], size: JobSize) -> list[Entry]:
    fixes = (entry for entry in waiting if job_kind(entry.finding) == "fix" and not entry.alone)
    return list(islice((e for e in fixes if not size.one_kind or e.finding.kind == first.finding.kind), size.findings))


def model_jobs(sources: Sources, waiting: Sequence[Entry], size: JobSize) -> Iterator[Job]:
    """The jobs that one file's findings would take, one after another."""
    while waiting:
        yield (job := model_job(sources, waiting[0].finding.path, waiting, size))
        taken = {entry.id for entry in job.entries}
        waiting = [entry for entry in waiting if entry.id not in taken]


def _wide_job(sources: Sources, entry: Entry) -> Job:
    finding = entry.finding
    own = _job_file(sources, finding.path, _around(sources, finding.path, (finding.span, *finding.related)))
    if finding.kind == "coverage":
        taken = {*sources.revision.paths, *sources.ledger.edited_paths()}
        path = new_test_path(finding.path, nearest_test(finding.path, sources.tests), taken)
        return replace(_job(own, [entry]), others=(JobFile(path, sources.ledger.tip(path), (Snippet(range(1, 1)),)),))
    others = tuple(
        _job_file(sources, path, _around(sources, path, (span for other, span in finding.elsewhere if other == path)))
        for path in list(dict(finding.elsewhere))[:_OTHER_FILES]
    )
    return replace(_job(own, [entry]), others=others)


def _around(sources: Sources, path: str, pinned: Iterable[Span | None]) -> set[int]:
    """The first two places with their functions, since a duplicate takes two; then more, as far as they fit."""
    document, shown = sources.ledger.tip(path), set[int]()
    for index, span in enumerate(each and document.locate(each) for each in pinned):
        whole = range(span.line, min(span.end_line, len(document.lines)) + 1) if span else ()
        more = shown.union(whole, region_for(path, document.body, span), function_at(path, document.body, span))
        if index > 1 and _size(document, more) > _CODE_CHARACTERS:
            break
        shown = more
    return shown


def _job(own: JobFile, entries: Sequence[Entry]) -> Job:
    findings = tuple(located(entry.finding, own.document) for entry in entries)
    return Job(short_id(own.path, sorted(entry.id for entry in entries)), own, tuple(entries), findings)


def _job_file(sources: Sources, path: str, shown: set[int], imports: bool = True) -> JobFile:
    document = sources.ledger.tip(path)
    withheld = sources.withheld(path, document)
    regions = [Snippet(lines) for lines in _runs(_quotable(document, shown) - withheld)]
    lines = imports_region(path, document.body) if imports else range(0)
    if lines.start and not (shown | withheld) & {lines.start, *lines}:
        regions.append(Snippet(lines, imports=True))
    return JobFile(path, document, tuple(regions))


def _quotable(document: Document, shown: set[int]) -> set[int]:
    """An exact edit has to quote text that is shown only once, so a region that another repeats gets more lines."""
    for _ in range(_MOST_WIDENINGS):
        texts = {lines: b"".join(document.lines[lines.start - 1 : lines.stop - 1]) for lines in _runs(shown)}
        whole = b"".join(texts.values())
        if not (repeated := [lines for lines, text in texts.items() if whole.count(text) > 1]):
            break
        shown = shown.union(n for e in repeated for n in (e.start - 1, e.stop) if 0 < n <= len(document.lines))
    return shown


def _size(document: Document, lines: set[int]) -> int:
    return sum(len(document.lines[line - 1]) for line in lines)


def _runs(lines: set[int]) -> list[range]:
    starts = sorted(line for line in lines if line - 1 not in lines)
    ends = sorted(line for line in lines if line + 1 not in lines)
    return [range(start, end + 1) for start, end in zip(starts, ends, strict=True)]
