"""Diffs for people to read."""

from collections.abc import Collection

from .document import Document
from .line_diff import Block, changed_blocks

_CONTEXT = 3
WITHHELD = "[line withheld: it may hold a secret]"


def unified_diff(path: str, before: Document, after: Document, withheld: Collection[int] = ()) -> str:
    """`withheld` are lines of `before` whose text must not be shown."""

    def show(mark: str, lines: tuple[bytes, ...], start: int, end: int) -> list[str]:
        return [
            mark
            + (WITHHELD if mark != "+" and n + 1 in withheld else lines[n].rstrip(b"\r\n").decode(errors="replace"))
            for n in range(start, end)
        ]

    out = [f"--- a/{path}", f"+++ b/{path}"]
    for group in _near_each_other(changed_blocks(before.lines, after.lines)):
        lead = min(_CONTEXT, group[0].old_start)
        trail = min(_CONTEXT, len(before.lines) - group[-1].old_end)
        old, new = group[0].old_start - lead, group[0].new_start - lead
        old_count, new_count = group[-1].old_end + trail - old, group[-1].new_end + trail - new
        out.append(f"@@ -{old + bool(old_count)},{old_count} +{new + bool(new_count)},{new_count} @@")
        for block in group:
            out += show(" ", before.lines, old, block.old_start)
            out += show("-", before.lines, block.old_start, block.old_end)
            out += show("+", after.lines, block.new_start, block.new_end)
            old = block.old_end
        out += show(" ", before.lines, old, old + trail)
    return "\n".join(out) + "\n"


def _near_each_other(blocks: list[Block]) -> list[list[Block]]:
    groups: list[list[Block]] = []
    for block in blocks:
        if groups and block.old_start - groups[-1][-1].old_end <= 2 * _CONTEXT:
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups
