"""The three-way merge of a text, by line."""

from collections.abc import Iterator

from ..text.line_diff import Block, changed_blocks

MARKER = "<<<<<<< ours"
_Change = tuple[Block, int]
"""With its side."""


def merge_text(base: str, ours: str, theirs: str) -> str:
    """Lines that both changed stand side by side, between git's markers."""
    old, *sides = (text.encode(errors="surrogatepass").split(b"\n") for text in (base, ours, theirs))
    changes = sorted((block, side) for side, lines in enumerate(sides) for block in changed_blocks(old, lines))
    merged: list[bytes] = []
    done = 0
    for group in _overlapping(changes):
        start, end = group[0][0].old_start, max(block.old_end for block, _ in group)
        versions: list[list[bytes]] = []
        for side, lines in enumerate(sides):
            if own := [block for block, each in group if each == side]:
                first, last = own[0], own[-1]
                versions.append(
                    lines[first.new_start - (first.old_start - start) : last.new_end + (end - last.old_end)]
                )
        clash = [MARKER.encode(), *versions[0], b"=======", *versions[-1], b">>>>>>> theirs"]
        merged += [*old[done:start], *(versions[0] if versions[0] == versions[-1] else clash)]
        done = end
    return b"\n".join([*merged, *old[done:]]).decode(errors="surrogatepass")


def _overlapping(changes: list[_Change]) -> Iterator[list[_Change]]:
    """Changes that only touch are apart, but for two insertions at one place."""
    group: list[_Change] = []
    for change in changes:
        block = change[0]
        if group and not any(block.old_start < each.old_end or block[:2] == each[:2] for each, _ in group):
            yield group
            group = []
        group.append(change)
    if group:
        yield group
