"""Splits one edit of a file into the pieces that stand or fall alone, each with the findings that it is for."""

import os.path
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..model.finding import Finding
from ..model.job import Snippet
from ..text.document import Document, Hunk
from ..text.span import Span, TextEdit
from .exact import splice

_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_KEYWORDS = frozenset(b"import from as using static type const let var require final private return".split())


@dataclass(frozen=True)
class Piece:
    hunks: tuple[Hunk, ...]
    findings: tuple[int, ...]
    """Indexes into the findings that were given."""


def words(lines: Iterable[bytes]) -> set[bytes]:
    return set(_WORD.findall(b"".join(lines))) - _KEYWORDS


def split_answer(
    document: Document, body: bytes, findings: Sequence[Finding], regions: Sequence[Snippet], keep_strays: bool = True
) -> list[Piece]:
    """A hunk is for the findings on its lines; else for those of its region; else for those that share its names.

    A hunk that is none of these joins everything, so that the guards judge it, or is left out if strays are not kept.
    """
    hunks = document.diff(body)
    places = [document.place(hunk) for hunk in hunks]
    owners = [{i for i, finding in enumerate(findings) if _touches(place, finding)} for place in places]
    touched = {index for group in owners for index in group}
    for region in regions:
        inside = {i for i, finding in enumerate(findings) if not finding.span or finding.span.line in region.lines}
        for place, group in zip(places, owners, strict=True):
            if not group and not region.imports and region.lines.start <= place.start <= region.lines.stop:
                group.update(inside & touched or _nearest(findings, inside, place))
    names = [_changed_words(document, hunk, place) for hunk, place in zip(hunks, places, strict=True)]
    owned = [(set(group), own) for group, own in zip(owners, names, strict=True) if group]
    everyone = {index for group, _ in owned for index in group} or set(range(len(findings)))
    for group, own in zip(owners, names, strict=True):
        if not group:
            group.update(index for other, theirs in owned if own & theirs for index in other)
        if not group and keep_strays:
            group.update(everyone)
    return [
        Piece(tuple(hunks[i] for i in members), tuple(sorted({index for i in members for index in owners[i]})))
        for members in _connected(owners)
    ]


def _touches(place: range, finding: Finding) -> bool:
    return any(_overlaps(place, span) for span in (finding.span, *finding.related) if span)


def _overlaps(place: range, span: Span) -> bool:
    return place.start <= span.end_line and span.line < place.stop


def changes_span(document: Document, hunk: Hunk, span: Span) -> bool:
    """Whether the bytes that really differ meet the span, and not just its lines."""
    place = document.place(hunk)
    if span.column is None or span.end_column is None:
        return _overlaps(place, span)
    start, end = document.starts[place.start - 1], document.starts[place.stop - 1]
    old, new = document.body[start:end], b"".join(hunk.added)
    same_start = len(os.path.commonprefix([old, new]))
    same_end = len(os.path.commonprefix([old[same_start:][::-1], new[same_start:][::-1]]))
    first, last = document.starts[span.line - 1] + span.column, document.starts[span.end_line - 1] + span.end_column
    return start + same_start <= last and first <= end - same_end


def _nearest(findings: Sequence[Finding], among: set[int], place: range) -> set[int]:
    distances = {i: abs(span.line - place.start) if (span := findings[i].span) else 0 for i in among}
    return {index for index, distance in distances.items() if distance == min(distances.values())}


def _changed_words(document: Document, hunk: Hunk, place: range) -> set[bytes]:
    return words(document.lines[place.start - 1 : place.stop - 1]) ^ words(hunk.added)


def _connected(sets: Sequence[set[int]]) -> list[list[int]]:
    """The indexes of the non-empty sets, grouped by what they share."""
    groups: list[tuple[set[int], list[int]]] = []
    for index, own in enumerate(sets):
        if own:
            linked = [group for group in groups if not own.isdisjoint(group[0])]
            groups = [group for group in groups if own.isdisjoint(group[0])]
            members = sorted([index, *(member for _, members in linked for member in members)])
            groups.append((own.union(*(shared for shared, _ in linked)), members))
    return sorted(members for _, members in groups)


def split_own_fixes(document: Document, fixes: Sequence[Sequence[TextEdit]]) -> list[Piece]:
    """Fixes that share a line stay together. One that clashes with an earlier one is left for a later scan."""
    taken: set[TextEdit] = set()
    lines: list[set[int]] = []
    for edits in fixes:
        if any(_clash(edit, other) for edit in set(edits) - taken for other in taken):
            lines.append(set())
        else:
            taken.update(edits)
            lines.append({line for edit in edits for line in _lines_of(document, edit)})
    return [
        Piece(document.diff(splice(document, (edit for i in members for edit in fixes[i]))), tuple(members))
        for members in _connected(lines)
    ]


def _clash(one: TextEdit, other: TextEdit) -> bool:
    return one.start == other.start or (one.start < other.end and other.start < one.end)


def _lines_of(document: Document, edit: TextEdit) -> range:
    return range(document.line_at(edit.start), document.line_at(max(edit.start, edit.end - 1)) + 1)
