"""Cuts a job: which findings it takes, and which lines a worker is shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...core.editing.matching import line_of, located
from ...core.errors import Refusal
from ...core.guards.testing import is_test_file
from ...core.languages import language_of
from ...core.languages.regions import function_at, imports_region, region_for
from ...core.model.entry import Entry
from ...core.model.fix import short_id
from ...core.model.job import Job, JobFile, Snippet, job_kind
from ...core.model.proposal import Proposal
from ...core.proof.test_locations import nearest_test, new_test_path
from ...core.text.document import Document
from ...core.text.span import Span
from ..state.session import Session

_CODE_CHARACTERS = 6000
"""A job takes no further finding once it shows this much code."""
_RELATED_PLACES = 12
_OTHER_FILES = 5


def own_fix_job(session: Session, path: str, entries: Sequence[Entry]) -> Job:
    return replace(_job(JobFile(path, session.ledger.tip(path)), entries), own_fixes=True)


def model_job(session: Session, path: str, waiting: Sequence[Entry], exactly: bool = False) -> Job:
    """The first of the waiting findings, with as many others of its kind as fit; or else `exactly` these."""
    document, first = session.ledger.tip(path), waiting[0]
    if job_kind(first.finding) != "fix":
        return _wide_job(session, first)
    alike = [entry for entry in waiting if entry.finding.kind == first.finding.kind and not entry.alone]
    candidates = waiting if exactly else [first] if first.alone else alike[: session.settings.job_size]
    taken: list[Entry] = []
    shown: set[int] = set()
    for entry in candidates:
        finding = located(entry.finding, document)
        spans = (finding.span, *finding.related[:_RELATED_PLACES])
        more = shown.union(*(region_for(path, document.body, span) for span in spans))
        if taken and not exactly and _size(document, more) > _CODE_CHARACTERS:
            break
        taken.append(entry)
        shown = more
    return _job(_sheet(session, path, shown), sorted(taken, key=lambda each: line_of(located(each.finding, document))))


def model_jobs(session: Session, waiting: Sequence[Entry]) -> Iterator[Job]:
    """The jobs that one file's findings would take, one after another."""
    while waiting:
        yield (job := model_job(session, waiting[0].finding.path, waiting))
        taken = {entry.id for entry in job.entries}
        waiting = [entry for entry in waiting if entry.id not in taken]


def _wide_job(session: Session, entry: Entry) -> Job:
    finding = entry.finding
    own = _sheet(session, finding.path, _around(session, finding.path, (finding.span, *finding.related)))
    if finding.kind == "coverage":
        taken = {*session.revision.paths, *session.ledger.edited_paths()}
        path = new_test_path(finding.path, nearest_test(finding.path, session.tests), taken)
        return replace(_job(own, [entry]), others=(JobFile(path, session.ledger.tip(path), (Snippet(range(1, 1)),)),))
    others = tuple(
        _sheet(session, path, _around(session, path, (span for other, span in finding.elsewhere if other == path)))
        for path in list(dict(finding.elsewhere))[:_OTHER_FILES]
    )
    return replace(_job(own, [entry]), others=others)


def _around(session: Session, path: str, pinned: Iterable[Span | None]) -> set[int]:
    """The first two places with their functions, since a duplicate takes two; then more, as far as they fit."""
    document, shown = session.ledger.tip(path), set[int]()
    for index, span in enumerate(each and document.locate(each) for each in pinned):
        whole = range(span.line, min(span.end_line, len(document.lines)) + 1) if span else ()
        more = shown.union(whole, region_for(path, document.body, span), function_at(path, document.body, span))
        if index > 1 and _size(document, more) > _CODE_CHARACTERS:
            break
        shown = more
    return shown


def with_named_tests(session: Session, job: Job, proposal: Proposal) -> Job:
    """A coverage job's proposal may choose its own test files. Raises Refusal."""
    if job.kind != "coverage" or not proposal.edits:
        return job
    paths = dict.fromkeys(edit.path for edit in proposal.edits)
    if wrong := [path for path in paths if not _may_hold_tests(session, path)]:
        raise Refusal("edit", f"{wrong[0][:200]!r} is no place for a test. Add tests only, as in {job.others[0].path}.")
    return replace(job, others=tuple(JobFile(path, session.ledger.tip(path)) for path in paths))


def _may_hold_tests(session: Session, path: str) -> bool:
    if not (language_of(path) and is_test_file(path)) or PurePosixPath(path).name == "conftest.py":
        return False
    inside = PurePosixPath(path).is_relative_to(session.run.folder)
    return inside and (path in session.revision.paths or session.worktree.may_create(path))


def _job(own: JobFile, entries: Sequence[Entry]) -> Job:
    findings = tuple(located(entry.finding, own.document) for entry in entries)
    return Job(short_id(own.path, sorted(entry.id for entry in entries)), own, tuple(entries), findings)


def _sheet(session: Session, path: str, shown: set[int]) -> JobFile:
    document = session.ledger.tip(path)
    withheld = session.withheld(path, document)
    regions = [Snippet(lines) for lines in _runs(shown - withheld)]
    imports = imports_region(path, document.body)
    if imports.start and not (shown | withheld) & {imports.start, *imports}:
        regions.append(Snippet(imports, imports=True))
    return JobFile(path, document, tuple(regions))


def _size(document: Document, lines: set[int]) -> int:
    return sum(len(document.lines[line - 1]) for line in lines)


def _runs(lines: set[int]) -> list[range]:
    starts = sorted(line for line in lines if line - 1 not in lines)
    ends = sorted(line for line in lines if line + 1 not in lines)
    return [range(start, end + 1) for start, end in zip(starts, ends, strict=True)]
