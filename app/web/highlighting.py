"""A unified diff as rows of coloured pieces, with the words that changed marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby
from typing import Any, cast

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, find_lexer_class_for_filename  # pyright: ignore[reportUnknownVariableType]

from ...core.text.wording import printable

Piece = tuple[str, str]
"""Its classes, and its text."""
Row = dict[str, Any]

MOST_ROWS = 20_000
_LONGEST_COMPARED = 1000
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_KINDS = {"+": "added", "-": "removed"}
_CLASSES = {
    token.Comment: "c",
    token.Keyword: "k",
    token.String: "s",
    token.Number: "n",
    token.Name.Function: "f",
    token.Name.Class: "f",
    token.Operator.Word: "k",
}


def files_of(diff: str) -> list[Row]:
    """A hunk is read by its counts, since a removed line may itself look like a file's heading."""
    files: list[Row] = []
    lines, room, opened = iter(diff.split("\n")), MOST_ROWS, False
    for line in lines:
        if line.startswith("diff --git ") or (line.startswith("--- ") and not opened):
            files.append(
                {"path": printable(line.rpartition(" b/")[2].removeprefix("--- a/")), "hunks": [], "notes": []}
            )
            opened = line.startswith("diff")
        elif files and (found := _HUNK.match(line)):
            rows, opened = list(_rows(found, lines)), False
            if (room := room - len(rows)) < 0:
                files[-1]["notes"].append("The diff is too long to show whole. Read the rest with git.")
                break
            files[-1]["hunks"].append(_coloured(rows, files[-1]["path"]))
        elif files and line.startswith(("Binary", "rename from", "new mode", "deleted file")):
            files[-1]["notes"].append(printable(line))
    return files


def _rows(header: re.Match[str], lines: Iterator[str]) -> Iterator[Row]:
    old, new = int(header[1]), int(header[3])
    old_end, new_end = old + int(header[2] or 1), new + int(header[4] or 1)
    while (old < old_end or new < new_end) and (line := next(lines, None)) is not None:
        if not line.startswith("\\"):
            kind = _KINDS.get(line[:1], "same")
            numbers = {"old": None if kind == "added" else old, "new": None if kind == "removed" else new}
            yield {"kind": kind, **numbers, "pieces": printable(line[1:].removesuffix("\r"))}
            old, new = old + (kind != "added"), new + (kind != "removed")


@lru_cache(64)
def _lexer(name: str) -> Lexer:
    return cast(Lexer, (find_lexer_class_for_filename(name) or TextLexer)(stripnl=False))


def _coloured(rows: list[Row], path: str) -> list[Row]:
    marks = _changed_characters(rows)
    for row in rows:
        text: str = row["pieces"]
        row["pieces"] = _pieces(text, path, marks.get(id(row), set()))
    return rows


def _pieces(text: str, path: str, marked: set[int]) -> list[Piece]:
    """Each line by itself, since a hunk may start inside a string. What is shown is always the line's own text."""
    if len(text) > _LONGEST_COMPARED:
        return [("", text)]
    classes = [""] * len(text)
    for start, kind, word in _lexer("x." + path.rpartition(".")[2]).get_tokens_unprocessed(text + "\n"):
        name = next((name for above, name in _CLASSES.items() if kind in above), "")
        classes[start : start + len(word)] = [name] * len(classes[start : start + len(word)])
    keyed = groupby(
        enumerate(text), lambda each: f"{classes[each[0]]} m".strip() if each[0] in marked else classes[each[0]]
    )
    return [(name, "".join(character for _, character in run)) for name, run in keyed]


def _changed_characters(rows: list[Row]) -> dict[int, set[int]]:
    """By row, for a removed line and the added one that takes its place."""
    marks: dict[int, set[int]] = {}
    for _, block in groupby(rows, lambda row: row["kind"] == "same"):
        own = list(block)
        for pair in zip(*([row for row in own if row["kind"] == kind] for kind in ("removed", "added")), strict=False):
            words = [re.findall(r"\w+|\s+|.", row["pieces"][:_LONGEST_COMPARED]) for row in pair]
            if (matcher := SequenceMatcher(None, words[0], words[1], autojunk=False)).ratio() > 0.5:
                changes = [(each[1:3], each[3:]) for each in matcher.get_opcodes() if each[0] != "equal"]
                for side, row in enumerate(pair):
                    spans = ([len("".join(words[side][:end])) for end in each[side]] for each in changes)
                    marks[id(row)] = {index for start, end in spans for index in range(start, end)}
    return marks
