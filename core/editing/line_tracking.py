"""What one change of a file did to a finding's lines. Layout, comments and moves do not count as changes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from ..guards.suppressions import find_suppressions
from ..languages import language_of
from ..languages.plain.reading import WITH_HASH_COMMENTS
from ..model.finding import Finding
from ..text.line_diff import Block, changed_blocks

Ending = Literal["fixed", "suppressed"]
_MOST_LINES = 200
_DIRECTIVE_LINES_ABOVE = 2
_SHORTEST_MOVED = 12
_LONGEST_WRAP = 20
_HASH_COMMENT = re.compile(rb"(?<=\S)\s+#(?!.*(?:TODO|FIXME)).*")
_SLASH_COMMENT = re.compile(rb"(?<=\S)\s+/[/*](?!.*(?:TODO|FIXME)).*")
_WRAPPING = b"(),\\"
_STANDS_ALONE = (b"#", b"//", b"/*", b"@", b"[", b"{/*", b"<!--")


def flagged_lines(finding: Finding) -> tuple[int, ...]:
    """With the secondary locations, since complexity is reported on a name and fixed in the body."""
    spans = filter(None, (finding.span, *finding.related))
    return tuple(dict.fromkeys(n for span in spans for n in range(span.line, span.end_line + 1)[:_MOST_LINES]))


def follow(path: str, before: bytes, after: bytes, lines: Sequence[int]) -> Ending | tuple[int, ...]:
    """Where the lines are afterwards, or else what ended them."""
    old, new = _code(path, before), _code(path, after)
    blocks = changed_blocks(old, new)
    places = [_place(line - 1, old, new, blocks) for line in lines if line <= len(old)]
    now = tuple(dict.fromkeys(index + 1 for place, _ in places for index in place))
    if _is_newly_suppressed(path, before, after, now):
        return "suppressed"
    return "fixed" if any(changed for _, changed in places) else now


def _code(path: str, content: bytes) -> list[bytes]:
    grammar = (language := language_of(path)) and language.grammar
    has_hashes = grammar.line_comment == "#" if grammar else path.endswith(WITH_HASH_COMMENTS)
    comment = _HASH_COMMENT if has_hashes else _SLASH_COMMENT
    return [b"".join(comment.sub(b"", line).split()).replace(b"'", b'"') for line in content.splitlines()]


def _place(index: int, old: list[bytes], new: list[bytes], blocks: list[Block]) -> tuple[Sequence[int], bool]:
    """The lines that took its place, and whether it was really changed."""
    above = [block for block in blocks if block.old_start <= index]
    if not above or index >= above[-1].old_end:
        return [index + (above[-1].new_end - above[-1].old_end if above else 0)], False
    own = above[-1]
    successors = range(own.new_start, own.new_end)
    if not old[index]:
        return (), False
    if _unwrapped(old[own.old_start : own.old_end]) == _unwrapped(new[own.new_start : own.new_end]):
        # The same code on as many lines differs in more than its wrapping.
        return successors, len(successors) == own.old_end - own.old_start
    for first in successors:
        for stop in range(first + 2, min(own.new_end, first + _LONGEST_WRAP) + 1):
            if _unwrapped(new[first:stop]) == _unwrapped([old[index]]):
                return range(first, stop), False
    added = (n for block in (own, *blocks) for n in range(block.new_start, block.new_end))
    twins = (n for n in added if new[n] == old[index] and (n in successors or len(old[index]) >= _SHORTEST_MOVED))
    return (successors, True) if (twin := next(twins, None)) is None else ([twin], False)


def _unwrapped(lines: Sequence[bytes]) -> bytes:
    return b"".join(lines).translate(None, _WRAPPING)


def _is_newly_suppressed(path: str, before: bytes, after: bytes, lines: Sequence[int]) -> bool:
    old, new = before.splitlines(), after.splitlines()
    known = Counter(each.text for each in find_suppressions(path, before))
    added = Counter(each.text for each in find_suppressions(path, after)) - known
    for each in find_suppressions(path, after):
        text = b"".join(new[each.line - 1 : each.line])
        below = _DIRECTIVE_LINES_ABOVE * text.lstrip().startswith(_STANDS_ALONE)
        is_new = each.text in added and (text not in old or not known[each.text])
        if is_new and any(0 <= line - each.line <= below for line in lines):
            return True
    return False
