"""Finds the lines that moved after a scan, by Sonar's line hash or the report's snippet."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import md5
from itertools import accumulate

from .columns import FileText
from .prefixes import Lost
from .reported import Region, ReportedFinding

CHANGED = Lost("its line has changed or gone since the scan")
AMBIGUOUS = Lost("its line is ambiguous: the file has changed since the scan, and several places fit")
_WHITESPACE = b" \t\r\n\f"
_NOT_ASCII = bytes(range(128, 256))


class Anchors:
    def __init__(self, text: FileText) -> None:
        self._text = text
        # A report cannot quote the bytes of another encoding, so there only ASCII is compared.
        self._ignored = _WHITESPACE if text.is_utf8 else _WHITESPACE + _NOT_ASCII
        self._searched: dict[str, list[int]] = {}

    def shifts(self, findings: Sequence[tuple[ReportedFinding, Region]]) -> list[int | Lost]:
        """How many lines each finding of one scan has moved down."""
        if all(self._is_in_place(finding, region) for finding, region in findings):
            return [0] * len(findings)
        places = [self._places(finding, region) for finding, region in findings]
        claimants: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
        for (_, region), lines in zip(findings, places, strict=True):
            if lines:
                claimants[lines].add(region.line)
        # Equal lines keep their order, so they are settled when as many are flagged as exist.
        settled = {
            lines: dict(zip(sorted(old), lines, strict=True))
            for lines, old in claimants.items()
            if len(old) == len(lines)
        }
        known = sorted((old, new - old) for moves in settled.values() for old, new in moves.items())
        return [
            settled[lines][region.line] - region.line if lines in settled else _by_neighbours(region.line, lines, known)
            for (_, region), lines in zip(findings, places, strict=True)
        ]

    def _is_in_place(self, finding: ReportedFinding, region: Region) -> bool:
        lines = self._text.lines
        if finding.line_hash:
            return 1 <= region.line <= len(lines) and finding.line_hash in _hashes(lines[region.line - 1])
        if not finding.snippet:
            return True
        return self._starts_at(finding.snippet, region.line) and self._fits_context(finding, 0)

    def _starts_at(self, snippet: str, line: int) -> bool:
        wanted = snippet.encode().splitlines()
        actual = self._text.lines[line - 1 : line - 1 + len(wanted)] if line > 0 else []
        actual += [b""] * (len(wanted) - len(actual))
        return all(a in b or self._squeezed(a) in self._squeezed(b) for a, b in zip(wanted, actual, strict=True))

    def _fits_context(self, finding: ReportedFinding, shift: int) -> bool:
        return finding.context is None or self._starts_at(finding.context.text, finding.context.line + shift)

    def _places(self, finding: ReportedFinding, region: Region) -> tuple[int, ...] | None:
        """The lines where it may start now, or None if the report says nothing about its text."""
        if finding.line_hash:
            return self._by_hash.get(finding.line_hash, ())
        if not self._squeezed(finding.snippet.encode()):
            return None
        lines = self._search(finding.snippet)
        height = len(finding.snippet.encode().rstrip().splitlines())
        # Some tools quote the lines around the region too.
        if height > region.end_line - region.line + 1 and any(0 <= region.line - line < height for line in lines):
            return (region.line,)
        return tuple([line for line in lines if self._fits_context(finding, line - region.line)] or lines)

    def _search(self, snippet: str) -> list[int]:
        if snippet not in self._searched:
            body, starts = self._squeezed_file
            wanted = self._squeezed(snippet.encode())
            blank = next(n for n, line in enumerate(snippet.encode().splitlines()) if self._squeezed(line))
            lines: list[int] = []
            position = body.find(wanted)
            while position >= 0:
                line = bisect_right(starts, position)
                lines.append(max(line - blank, 1))
                position = body.find(wanted, starts[line])
            self._searched[snippet] = lines
        return self._searched[snippet]

    def _squeezed(self, content: bytes) -> bytes:
        return content.translate(None, self._ignored)

    @cached_property
    def _squeezed_file(self) -> tuple[bytes, list[int]]:
        lines = [self._squeezed(line) for line in self._text.lines]
        return b"".join(lines), [0, *accumulate(map(len, lines))]

    @cached_property
    def _by_hash(self) -> dict[str, tuple[int, ...]]:
        numbers: defaultdict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(self._text.lines, 1):
            for digest in _hashes(line):
                numbers[digest].append(number)
        return {digest: tuple(lines) for digest, lines in numbers.items()}


def _by_neighbours(line: int, places: tuple[int, ...] | None, known: list[tuple[int, int]]) -> int | Lost:
    """The shift that the nearest settled findings above and below suggest."""
    if places == ():
        return CHANGED
    position = bisect_left(known, (line,))
    on_line = position < len(known) and known[position][0] == line
    neighbours = known[position if on_line else max(position - 1, 0) : position + 1]
    shifts = {shift for _, shift in neighbours if places is None or line + shift in places}
    if len(shifts) == 1:
        return shifts.pop()
    if not shifts and len(neighbours) < 2 and (places is None or line in places):
        return 0
    return AMBIGUOUS


def _hashes(line: bytes) -> Iterable[str]:
    """Sonar hashes a line as UTF-8, after the scanner has read it as either that or Windows' default."""
    bare = line.translate(None, b" \t")
    if bare.isascii():
        return (md5(bare, usedforsecurity=False).hexdigest(),)
    readings = (bare.decode(name, "replace").encode() for name in ("utf-8", "cp1252"))
    return {md5(reading, usedforsecurity=False).hexdigest() for reading in readings}
