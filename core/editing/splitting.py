"""Splits one answer into the pieces that stand or fall alone, each with the findings that it is for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ..model.finding import Finding
from ..model.fix import Patch
from ..model.job import JobFile, Snippet
from ..model.rule import Rule
from ..text.document import Document, Hunk
from ..text.span import TextEdit
from .aims import Aims
from .exact import splice
from .ties import PlacedHunk, connected, placed_hunks, tied_groups

_TIED_BY_A_STRAY = 8
"""Findings. An answer for a whole file must not stand or fall with one odd hunk."""
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_KEYWORDS = frozenset(b"import from as using static type const let var require final private return".split())


@dataclass(frozen=True)
class Piece:
    hunks: tuple[Hunk, ...]
    findings: tuple[int, ...]
    """Indexes into the findings that were given."""
    elsewhere: tuple[Patch, ...] = ()
    """What it changes in other files."""


def words(lines: Iterable[bytes]) -> set[bytes]:
    return set(_WORD.findall(b"".join(lines))) - _KEYWORDS


def split_answer(
    document: Document,
    body: bytes,
    findings: Sequence[Finding],
    regions: Sequence[Snippet],
    keep_strays: bool = True,
    rule: Callable[[Finding], Rule] = lambda _: Rule(),
    others: Iterable[tuple[JobFile, bytes]] = (),
) -> list[Piece]:
    """Hunks that need each other go together, to the findings on or near their lines, or that share their names.

    Hunks for none of these join the nearest findings, so that the guards judge them, or are left out if strays are not
    kept. `others` are further files, each with its new body.
    """
    if not findings:
        return []
    path = findings[0].path
    hunks = placed_hunks(path, document, body)
    hunks += [hunk for other, new in others for hunk in placed_hunks(other.path, other.document, new)]
    members = tied_groups(hunks)
    groups = [[hunks[index] for index in group] for group in members]
    owners = Aims(document, findings, rule, regions).of(groups)
    names = [set[bytes]().union(*map(_changed_words, group)) for group in groups]
    owned = [(set(own), name) for own, name in zip(owners, names, strict=True) if own]
    everyone = {index for own, _ in owned for index in own} or set(range(len(findings)))
    for group, own, name in zip(groups, owners, names, strict=True):
        if not keep_strays and _is_led_from_elsewhere(path, group):
            own.clear()
        elif not own:
            own.update(index for other, theirs in owned if name & theirs for index in other)
        if not own and keep_strays:
            own.update(sorted(everyone, key=partial(_distance, findings, group))[:_TIED_BY_A_STRAY])
    return [
        _piece(path, [hunks[i] for i in sorted(i for g in linked for i in members[g])], (owners[g] for g in linked))
        for linked in connected(owners)
    ]


def _distance(findings: Sequence[Finding], group: Sequence[PlacedHunk], index: int) -> int:
    return abs(span.line - group[0].place.start) if (span := findings[index].span) else 0


def _is_led_from_elsewhere(path: str, group: Sequence[PlacedHunk]) -> bool:
    """Another file declares what changes, so the change is for that file's findings."""
    crosses = any(each.path != path for each in group)
    return crosses and not any(each.path == path and each.redeclares for each in group)


def _piece(path: str, hunks: Sequence[PlacedHunk], owners: Iterable[set[int]]) -> Piece:
    files: dict[str, list[Hunk]] = {path: []}
    for each in hunks:
        files.setdefault(each.path, []).append(each.hunk)
    own, *others = (Patch(name, tuple(listed)) for name, listed in files.items())
    return Piece(own.hunks, tuple(sorted(set[int]().union(*owners))), tuple(others))


def _changed_words(hunk: PlacedHunk) -> set[bytes]:
    return words(hunk.removed) ^ words(hunk.hunk.added)


def split_own_fixes(document: Document, fixes: Sequence[Sequence[TextEdit]]) -> list[Piece]:
    """Fixes that share a line stay together. One that clashes with an earlier one is left for a later scan."""
    taken: defaultdict[int, set[TextEdit]] = defaultdict(set)
    lines: list[set[int]] = []
    for edits in fixes:
        placed = [(edit, line) for edit in edits for line in _lines_of(document, edit)]
        if any(_clash(edit, other) for edit, line in placed if edit not in taken[line] for other in taken[line]):
            placed = []
        for edit, line in placed:
            taken[line].add(edit)
        lines.append({line for _, line in placed})
    return [
        Piece(document.diff(splice(document, (edit for i in members for edit in fixes[i]))), tuple(members))
        for members in connected(lines)
    ]


def _clash(one: TextEdit, other: TextEdit) -> bool:
    return one.start == other.start or (one.start < other.end and other.start < one.end)


def _lines_of(document: Document, edit: TextEdit) -> range:
    return range(document.line_at(edit.start), document.line_at(max(edit.start, edit.end - 1)) + 1)
