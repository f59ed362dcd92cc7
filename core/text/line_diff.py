"""Which lines differ between two versions of a file."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# Past this many line pairs, ignoring very common lines keeps difflib from going quadratic.
_EXACT_PAIRS = 4_000_000


class Block(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def changed_blocks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Block]:
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > _EXACT_PAIRS)
    return [
        Block(head + a, head + b, head + c, head + d) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"
    ]


def likeness(one: bytes, other: bytes) -> float:
    """From 0 to 1, ignoring indentation. Only the start of a very long line counts."""
    return SequenceMatcher(None, one.strip()[:200], other.strip()[:200], autojunk=False).ratio()
