"""Which findings a change is for. With no analyzer to ask, this is all that earns a finding its credit."""

import os.path
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from ..languages.bindings import Shallow, shallowness, shallowness_of_each
from ..languages.source import outward
from ..model.finding import Finding
from ..model.job import Snippet
from ..model.rule import Rule
from ..model.topics import Topic, is_about
from ..text.document import Document, Hunk
from ..text.span import Span
from .ties import PlacedHunk

_TOPICS: dict[Shallow, Topic] = {"comments": "comments", "variables": "names", "definitions": "names"}
_TOKEN = re.compile(rb"\w+|\S")
_LONGEST_LINE = 500

Group = Sequence[PlacedHunk]


class Aims:
    """For the findings of one file, by their indexes."""

    def __init__(
        self,
        document: Document,
        findings: Sequence[Finding],
        rule: Callable[[Finding], Rule],
        regions: Sequence[Snippet],
    ) -> None:
        self._document, self._findings, self._rule = document, findings, rule
        self._path, self._regions = findings[0].path, [each.lines for each in regions if not each.imports]
        self._starting: defaultdict[int, set[int]] = defaultdict(set)
        self._covering: defaultdict[int, set[int]] = defaultdict(set)
        for index, finding in enumerate(findings):
            self._starting[finding.span.line if finding.span else 0].add(index)
            for span in _spans(finding):
                for line in range(span.line, min(span.end_line, len(document.lines)) + 1):
                    self._covering[line].add(index)

    def of(self, groups: Sequence[Group]) -> list[set[int]]:
        """For each group of hunks: the findings on its lines, or else those of its function or its region."""
        kinds: list[Shallow] = [shallowness([hunk.change for hunk in group]) for group in groups]
        owners = [self._touched(group, kind) for group, kind in zip(groups, kinds, strict=True)]
        shallow, deep = (
            {index for own, kind in zip(owners, kinds, strict=True) if bool(kind) == wanted for index in own}
            for wanted in (True, False)
        )
        for group, kind, own in zip(groups, kinds, owners, strict=True):
            hunks = [] if own else self._own(group)
            # Its callers only follow a new signature, whatever findings lie near them.
            for hunk in list(filter(_changes_a_signature, hunks)) or hunks:
                near = self._near(hunk)
                fitting = self._fitting(near, kind) if kind else set[int]()
                served = near & (deep | shallow if kind else deep)
                nearest = self._nearest(fitting, hunk) or served or self._nearest(near - shallow or near, hunk)
                if _changes_a_signature(hunk) and (on_it := self._nearest(self._about("signature", near), hunk)):
                    own.update(on_it)
                else:
                    own.update(_without(nearest, self._about("signature", nearest - served)))
        return owners

    def _own(self, group: Group) -> list[PlacedHunk]:
        return [hunk for hunk in group if hunk.path == self._path]

    def _about(self, topic: Topic, among: Iterable[int]) -> set[int]:
        return {i for i in among if is_about(topic, self._findings[i], self._rule(self._findings[i]))}

    def _fitting(self, among: set[int], kind: Shallow) -> set[int]:
        return self._about(_TOPICS[kind], among)

    def _touched(self, group: Group, kind: Shallow) -> set[int]:
        own = self._own(group)
        kinds = shallowness_of_each([hunk.change for hunk in group])
        met: list[tuple[set[int], Shallow]] = [
            (self._on_lines(hunk), each) for hunk, each in zip(group, kinds, strict=True) if hunk.path == self._path
        ]
        touched = {index for found, each in met for index in (self._fitting(found, each) if each else found)}
        if not kind:
            touched |= self._restructured(group, touched)
        touched = touched or {index for found, _ in met for index in found}
        if len(touched) > 1:
            rearranged = self._about("structure", touched) | self._about("layout", touched)
            touched = _without(touched, (i for i in touched - rearranged if self._is_carried(own, i)))
            touched = _without(touched, (i for i in touched - rearranged if self._is_passed_by(own, i, touched)))
        return touched

    def _on_lines(self, hunk: PlacedHunk) -> set[int]:
        near = (index for line in hunk.place or [hunk.place.start] for index in self._covering.get(line, ()))
        return {index for index in near if any(span.overlaps(hunk.place) for span in _spans(self._findings[index]))}

    def _restructured(self, group: Group, touched: set[int]) -> set[int]:
        """Findings on the shape of a function, for a change to it that goes beyond those that it touches."""
        own = self._own(group)
        headers = {i for hunk in own for lines in _functions(hunk) for i in self._starting.get(lines.start, ())}
        if not (shaped := self._about("structure", headers) - self._about("signature", headers)):
            return shaped
        beyond = [line for hunk in own for line in hunk.place if touched.isdisjoint(self._covering.get(line, ()))]
        unmatched = [hunk.change.unmatched() for hunk in group]
        gone, come = (sum(each.is_definition for both in unmatched for each in both[side]) for side in (0, 1))
        return shaped if come > gone or len(beyond) > 1 else set()

    def _is_carried(self, own: Group, index: int) -> bool:
        """Its lines only moved, or were indented."""
        span = self._findings[index].span
        flagged = self._document.lines[span.line - 1 : span.end_line] if span else ()
        added = b"".join(line.strip() + b"\n" for hunk in own for line in hunk.hunk.added)
        return bool(flagged) and b"\n" + b"".join(line.strip() + b"\n" for line in flagged) in b"\n" + added

    def _is_passed_by(self, own: Group, index: int, touched: set[int]) -> bool:
        """Its line is changed once, and at the place of another finding."""
        span = self._findings[index].span
        met = [hunk for hunk in own if any(each.overlaps(hunk.place) for each in _spans(self._findings[index]))]
        if not span or len(met) != 1 or len(met[0].place) != 1 or len(met[0].hunk.added) != 1:
            return False
        [hunk], others = met, (each for i in touched if (each := self._findings[i].span) and each.end_column)
        old, new = (_TOKEN.findall(lines[0][:_LONGEST_LINE]) for lines in (hunk.removed, hunk.hunk.added))
        changes = sum(tag != "equal" for tag, *_ in SequenceMatcher(None, old, new, autojunk=False).get_opcodes())
        if changes != 1 or changes_span(self._document, hunk.hunk, span):
            return False
        return any(changes_span(self._document, hunk.hunk, other) for other in others)

    def _near(self, hunk: PlacedHunk) -> set[int]:
        """Those of its function, or else of its region. One on the whole file is in every region."""
        regions = [lines for lines in self._regions if lines.start <= hunk.place.start <= lines.stop]
        inside = {index for lines in regions for line in (0, *lines) for index in self._starting.get(line, ())}
        functions = _functions(hunk) if inside else ()
        return next(filter(None, ({i for i in inside if self._line(i) in each} for each in functions)), inside)

    def _line(self, index: int) -> int:
        return span.line if (span := self._findings[index].span) else 0

    def _nearest(self, among: set[int], hunk: PlacedHunk) -> set[int]:
        distances = {i: abs(self._line(i) - hunk.place.start) if self._line(i) else 0 for i in among}
        least = min(distances.values(), default=0)
        return {index for index, distance in distances.items() if distance == least}


def _changes_a_signature(hunk: PlacedHunk) -> bool:
    """As by a line that it adds among the parameters."""
    holders = (node.type for token in hunk.change.new.tokens[:1] for node in outward(token.node))
    return not hunk.place and any(each.endswith(("parameters", "parameter_list")) for each in holders)


def _without(among: set[int], unlikely: Iterable[int]) -> set[int]:
    return among.difference(unlikely) or among


def _functions(hunk: PlacedHunk) -> list[range]:
    """Those that hold its start, from the line of each one's name. The innermost comes first."""
    if not (source := hunk.change.old.source):
        return []
    line = hunk.place.start
    holders = (node for node in outward(source.node_at(Span(line, line))) if node.type in source.grammar.functions)
    found = [range(source.lines_of(n.child_by_field_name("name") or n).start, source.lines_of(n).stop) for n in holders]
    return [lines for lines in found if hunk.place or lines.start < line]


def _spans(finding: Finding) -> list[Span]:
    return [span for span in (finding.span, *finding.related) if span]


def changes_span(document: Document, hunk: Hunk, span: Span) -> bool:
    """Whether the bytes that really differ meet the span, and not just its lines."""
    place = document.place(hunk)
    if span.column is None or span.end_column is None:
        return span.overlaps(place)
    start, end = document.starts[place.start - 1], document.starts[place.stop - 1]
    old, new = document.body[start:end], b"".join(hunk.added)
    same_start = len(os.path.commonprefix([old, new]))
    same_end = len(os.path.commonprefix([old[same_start:][::-1], new[same_start:][::-1]]))
    first, last = document.starts[span.line - 1] + span.column, document.starts[span.end_line - 1] + span.end_column
    return start + same_start <= last and first <= end - same_end
