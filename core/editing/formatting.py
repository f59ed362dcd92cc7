"""Which of a formatter's changes belong to an edit."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from ..text.document import Document, Hunk

_NEAR = 1
_LONGEST_BLOCK = 80
IMPORT = re.compile(rb"\s*(?:import|from \S+ import|using [\w. =]+;)")
_LAYOUT = b" \t\r\n(){},;'\"\\*/#"


def blocks_of(document: Document, body: bytes) -> list[list[Hunk]]:
    """Neighbouring hunks stay together, since half of a new indentation is broken code."""
    blocks: list[list[Hunk]] = []
    for hunk in document.diff(body):
        if blocks and document.place(blocks[-1][-1]).stop == document.place(hunk).start:
            blocks[-1].append(hunk)
        else:
            blocks.append([hunk])
    return blocks


def distance(document: Document, block: list[Hunk], lines: Collection[int]) -> int:
    start, stop = document.place(block[0]).start, document.place(block[-1]).stop
    return min(max(start - line, line - stop + 1, 0) for line in lines)


def is_near(document: Document, block: list[Hunk], lines: Collection[int]) -> bool:
    size = sum(len(hunk.removed) for hunk in block)
    return distance(document, block, lines) <= _NEAR and size <= _LONGEST_BLOCK + len(lines)


def same_but_for_layout(before: Document, after: Document) -> bool:
    """Imports aside, which formatters sort and prune."""

    def signs(lines: Iterable[bytes]) -> Counter[int]:
        return Counter(b"".join(line for line in lines if not IMPORT.match(line)).lower().translate(None, _LAYOUT))

    return signs(before.lines) == signs(after.lines)
