"""A scanned file: what lies at each of its offsets."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from ..languages import language_of, parse
from ..languages.plain.reading import kind_of_file
from ..languages.source import Source, outward

Ground = Literal["comment", "string", "code", "unknown"]

_HEADING = re.compile(r"^[ \t]*\[+([\w.:* -]+)\]|<artifactId>([^<]*)</artifactId>|</plugin>", re.MULTILINE)
# `/*` is also in every glob, so only one that opens a line is taken for a comment.
_BLOCK_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*/\*[\s*].*?(?:\*/|\Z)", re.MULTILINE | re.DOTALL)
_UNQUOTED = r"""(?:[^"']|"[^"]*"|'[^']*')*?"""
_LINE_COMMENT = re.compile(rf"[ \t]*(?:#|//|[!;]|-- |' |rem )|{_UNQUOTED} (?:#|//) ", re.IGNORECASE)
_TRAILING_COMMENT = re.compile(rf"{_UNQUOTED}(?:#|(?<!:)//|/\*|-- |'[^']*$)")
_STRINGS = re.compile(r"string|jsx_text|regex|char")
_KEY_START = re.compile(r"""["'\[]?[\w.-]*$""", re.ASCII)
_LONGEST_KEY = 40
_LONGEST_LEAD = 1000


def language_name(path: str) -> str:
    language = language_of(path)
    return kind_of_file(path) or (language.name if language else PurePosixPath(path.lower()).suffix[1:] or "other")


class ScannedFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.name = PurePosixPath(path).name
        self.body = b"\n".join(content.removeprefix(BOM_UTF8).splitlines())
        self.characters = self.body.decode("latin-1")
        """One for each byte, so that a pattern's offsets are the parser's."""
        self.lower = self.characters.lower()

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.characters))]

    @cached_property
    def _headings(self) -> list[tuple[int, str]]:
        return [(-1, ""), *((each.start(), each[1] or each[2] or "") for each in _HEADING.finditer(self.characters))]

    @cached_property
    def _comment_edges(self) -> list[int]:
        return [edge for found in _BLOCK_COMMENT.finditer(self.characters) for edge in found.span()]

    @cached_property
    def _source(self) -> Source | None:
        return parse(self.path, self.body)

    def between(self, start: int, end: int) -> str:
        return self.body[start:end].decode(errors="replace")

    def whole(self, start: int, end: int) -> tuple[int, int]:
        """A pattern may start inside a key, and stop short of its closing bracket."""
        before = _KEY_START.search(self.lead(start)[-_LONGEST_KEY:]) if self.characters[start].isalpha() else None
        closed = self.characters.startswith("]", end) and "[" in self.characters[start:end]
        return start - (len(before[0]) if before else 0), end + closed

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def section_at(self, offset: int) -> str:
        return f"{self.name} {self._headings[bisect_right(self._headings, offset, key=lambda each: each[0]) - 1][1]}"

    def lead(self, offset: int) -> str:
        """The line, up to the offset."""
        return self.characters[max(self._starts[self.line_at(offset) - 1], offset - _LONGEST_LEAD) : offset]

    def ground_at(self, offset: int) -> Ground:
        """Without a grammar, only a plain comment can be told."""
        if not self._source:
            commented = bisect_right(self._comment_edges, offset) % 2 or _LINE_COMMENT.match(self.lead(offset))
            return "comment" if commented else "unknown"
        for node in outward(self._source.root.descendant_for_byte_range(offset, offset + 1)):
            if node.type in self._source.grammar.comments:
                return "comment"
            if node.is_named and _STRINGS.search(node.type):
                return "string"
            if node.is_error:
                return "unknown"
        return "code"

    def follows_comment_sign(self, offset: int) -> bool:
        return bool(_TRAILING_COMMENT.match(self.lead(offset) + self.characters[offset : offset + 2]))
