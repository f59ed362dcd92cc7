"""Finds the hunks of one answer that need each other: one declares a name anew, and the other uses it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..languages import language_of, parse
from ..languages.bindings import Change, Stretched, statement_lines
from ..languages.plain import PLAIN
from ..languages.source import WORD, Source, outward
from ..languages.tokens import Stretch, Token, tree_tokens
from ..text.document import Document, Hunk

_LONGEST_STATEMENT = 2000


@dataclass(frozen=True, eq=False)
class PlacedHunk:
    path: str
    document: Document
    hunk: Hunk
    place: range
    stretches: tuple[Stretch, Stretch]
    """In the old version, and in the new."""
    change: Change

    @property
    def removed(self) -> Sequence[bytes]:
        return self.document.lines[self.place.start - 1 : self.place.stop - 1]

    @property
    def redeclares(self) -> bool:
        """It changes a declaration that other files can see. They see nothing of what it imports."""
        imports = any(token.role == "import" for side in self.change for token in side.tokens)
        return any(not b.scope and (b.is_definition or not imports) for side in self.change.unmatched() for b in side)

    @cached_property
    def changed_words(self) -> set[str]:
        """Those that it writes more often than before, or less."""
        texts = (b"".join(lines).decode(errors="replace") for lines in (self.removed, self.hunk.added))
        old, new = (Counter(WORD.findall(text)) for text in texts)
        return {*(old - new), *(new - old)}

    @cached_property
    def mentions(self) -> tuple[set[str], set[str]]:
        """The words of each version, with what the calls around it call: a changed argument belongs to its call."""
        texts = [b"".join(self.removed), b"".join(self.hunk.added)]
        for side, (source, tokens) in enumerate((each.source, each.tokens) for each in self.change):
            if source and tokens:
                texts[side] += b" ".join([b"", *_leads(source, tokens[0], self.stretches[side][0])])
        old, new = (set(WORD.findall(text.decode(errors="replace"))) for text in texts)
        return old, new


def _leads(source: Source, token: Token, start: int) -> Iterator[bytes]:
    """A short statement's lines above a change. Of a long one, such as a table, only the first line of each call."""
    first = source.starts[statement_lines(source, token.start).start - 1]
    if start - first <= _LONGEST_STATEMENT:
        yield source.body[first:start]
        return
    for call in (
        node for node in outward(token.node) if node.type in source.grammar.calls and node.start_byte >= first
    ):
        yield source.body[call.start_byte : start][:_LONGEST_STATEMENT].partition(b"\n")[0]


def placed_hunks(path: str, document: Document, body: bytes) -> list[PlacedHunk]:
    hunks = document.diff(body)
    places = [document.place(hunk) for hunk in hunks]
    old = [(document.starts[place.start - 1], document.starts[place.stop - 1]) for place in places]
    new, shift = list[Stretch](), 0
    for hunk, (start, end) in zip(hunks, old, strict=True):
        size = sum(map(len, hunk.added))
        new.append((start + shift, start + shift + size))
        shift += size - (end - start)
    if not hunks:
        return []
    before, after = _stretched(path, parse(path, document.body), old), _stretched(path, parse(path, body), new)
    return [
        PlacedHunk(path, document, hunk, places[i], (old[i], new[i]), Change(before[i], after[i]))
        for i, hunk in enumerate(hunks)
    ]


def _stretched(path: str, source: Source | None, stretches: Sequence[Stretch]) -> list[Stretched]:
    tokens: list[list[Token]] = [[] for _ in stretches]
    ends = [end for _, end in stretches]
    for token in tree_tokens(source, stretches) if source else ():
        # A comment or a string may run through several hunks.
        index = bisect_right(ends, token.start)
        while index < len(stretches) and stretches[index][0] < token.end:
            tokens[index].append(token)
            index += 1
    return [Stretched(source, (language_of(path) or PLAIN).surface, each) for each in tokens]


def tied_groups(hunks: Sequence[PlacedHunk]) -> list[list[int]]:
    """Indexes into the hunks."""
    links = [{index} for index in range(len(hunks))]
    for one, other in _ties(hunks):
        links[one].add(other)
    return connected(links)


def _ties(hunks: Sequence[PlacedHunk]) -> Iterator[tuple[int, int]]:
    users: defaultdict[tuple[int, str], list[int]] = defaultdict(list)
    for index, hunk in enumerate(hunks):
        for side in (0, 1):
            for word in hunk.mentions[side]:
                users[side, word].append(index)
    unmatched = [hunk.change.unmatched() for hunk in hunks]
    gone, come = ({each.name for both in unmatched for each in both[side]} for side in (0, 1))
    for index, hunk in enumerate(hunks):
        for side, bindings in enumerate(unmatched[index]):
            for name, scope, _, is_definition in bindings:
                is_resigned = is_definition and all(token.text != name for token in hunk.change[side].tokens)
                # Where a member comes or goes, a name that a hunk keeps as it was is a namesake.
                binds_all = scope or is_resigned or (name in gone and name in come)
                for other in (each for each in users[side, name] if binds_all or name in hunks[each].changed_words):
                    start, end = hunks[other].stretches[side]
                    if hunks[other].path != hunk.path:
                        yield from [(index, other)] * (not scope and hunk.redeclares)
                    elif not scope or (start < scope[1] and scope[0] < end):
                        yield index, other


def connected(sets: Iterable[Iterable[object]]) -> list[list[int]]:
    """The indexes of the non-empty sets, grouped by what they share."""
    leaders: dict[int, int] = {}
    first: dict[object, int] = {}

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = index = leaders[leaders[index]]
        return index

    for index, own in enumerate(sets):
        for item in own:
            leaders.setdefault(index, index)
            leaders[leader(index)] = leader(first.setdefault(item, index))
    groups: dict[int, list[int]] = {}
    for index in leaders:
        groups.setdefault(leader(index), []).append(index)
    return list(groups.values())
