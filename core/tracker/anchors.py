"""Where in a text a piece of feedback belongs, also after the text is edited."""

import re
from difflib import SequenceMatcher
from hashlib import sha256

from ..errors import UserError
from .rows import Row, timestamp

_WIDTH = 50
_NEIGHBOURS = 3
_ALIKE = 0.7
_HEADING = re.compile(r"(#{1,6})\s+(.+)")


def line_meant(content: str, line: int | None, text: str | None) -> int:
    if line is not None:
        if not 1 <= line <= (length := content.count("\n") + 1):
            raise UserError(f"There is no line {line}: the text has {length:,}. Give one of them.")
        return line
    if not text or text not in content:
        raise UserError(f"The text {(text or '')[:80]!r} is not there. Quote it exactly, or give its line.")
    return content.count("\n", 0, content.index(text)) + 1


def anchor_at(content: str, line: int) -> Row:
    lines = content.split("\n")
    headings = ((number, found) for number in range(line, 0, -1) if (found := _HEADING.match(lines[number - 1])))
    start, heading = next(headings, (line, None))
    own = lines[line - 1].strip()
    snippet = own[:_WIDTH] + "..." * (len(own) > _WIDTH)
    section = {"section_heading": heading[2].strip(), "section_level": len(heading[1])} if heading else {}
    before, after = _context(lines, line)
    return {
        **section,
        "line_number": line,
        **({"line_offset": line - start} if heading else {}),
        "text_snippet": snippet,
        "context_before": before,
        "context_after": after,
        "content_hash": sha256(snippet.encode(errors="replace")).hexdigest()[:16],
        "anchor_status": "valid",
        "last_verified_at": timestamp(),
        "original_location": {"line_number": line, **({"section_heading": heading[2].strip()} if heading else {})},
    }


def _context(lines: list[str], line: int) -> tuple[str, str]:
    before, after = lines[max(0, line - 1 - _NEIGHBOURS) : line - 1], lines[line : line + _NEIGHBOURS]
    return " ".join(before).strip()[-_WIDTH:], " ".join(after).strip()[:_WIDTH]


def followed(anchor: Row, content: str) -> Row:
    """The same anchor if its line is where it was. A heading alone is no reason to point at other words."""
    line, stale = _find(anchor, content), anchor.get("anchor_status") == "stale"
    if line is None:
        return anchor if stale else anchor | {"anchor_status": "stale", "last_verified_at": timestamp()}
    if line == anchor.get("line_number") and _snippet(anchor) in content.split("\n")[line - 1] and not stale:
        return anchor
    origin = {"original_location": anchor["original_location"]} if "original_location" in anchor else {}
    return anchor | anchor_at(content, line) | {"anchor_status": "relocated", **origin}


def _snippet(anchor: Row) -> str:
    return str(anchor.get("text_snippet") or "").removeprefix("...").removesuffix("...").strip()


def _find(anchor: Row, content: str) -> int | None:
    lines, snippet = content.split("\n"), _snippet(anchor)
    was = anchor["line_number"] if isinstance(anchor.get("line_number"), int) else 1
    numbered = [(number, text.strip()) for number, text in enumerate(lines, 1)]

    def neighbours(number: int) -> float:
        stored = (anchor.get("context_before"), anchor.get("context_after"))
        return sum(_likeness(str(old or ""), new) for old, new in zip(stored, _context(lines, number), strict=True))

    def fit(number: int) -> tuple[float, bool, int]:
        in_section = anchor_at(content, number).get("section_heading") == anchor.get("section_heading")
        return round(neighbours(number), 1), in_section, -abs(number - was)

    same = [number for number, text in numbered if (snippet in text if snippet else not text)]
    if not same and snippet:
        # A line that was reworded must also have kept a neighbour.
        alike = (n for n, text in numbered if _likeness(snippet, text[: len(snippet) + 10]) >= _ALIKE)
        same = [number for number in alike if neighbours(number) >= 1.5]
    return max(sorted(same, key=lambda number: abs(number - was))[:50], key=fit, default=None)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()
