"""JSON with comments, as editors keep their settings. An edit leaves every other character as it is."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_BETWEEN = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value: int
    end: int


def parse(text: str) -> dict[str, Any]:
    """Raises ValueError for anything but an object. A blank text is an empty one."""
    plain = _plain(text)
    table: Any = json.loads(plain) if plain.strip() else {}
    if not isinstance(table, dict):
        raise ValueError("it must hold an object")
    return table  # pyright: ignore[reportUnknownVariableType]


def value_at(table: Any, path: Sequence[str]) -> Any:
    """None where the path leads nowhere."""
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None  # pyright: ignore
    return table  # pyright: ignore[reportUnknownVariableType]


def with_value(text: str, path: Sequence[str], value: object) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _plain(text).strip():
        text += newline * bool(text.lstrip("\ufeff") and not text.endswith("\n")) + "{}" + newline
    plain = _plain(text)
    opening = plain.index("{")
    for depth, key in enumerate(path):
        if plain[opening] != "{":
            raise ValueError(f'"{path[depth - 1]}" must be an object')
        members, closing = _members(plain, opening)
        if not (found := _named(members, key)):
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value}
            return _appended(text, members, closing, depth, {key: value}, newline)
        opening = found.value
        if depth == len(path) - 1:
            return text[: found.value] + json.dumps(value, ensure_ascii=False) + text[found.end :]
    return text


def without(text: str, path: Sequence[str]) -> str:
    """The path must lead to a value."""
    plain, opening = _plain(text), 0
    members: list[_Member] = []
    found = _Member("", 0, plain.index("{"), 0)
    for key in path:
        members, _ = _members(plain, opening := found.value)
        found = _named(members, key) or found
    comma = _comma_after(text, found)
    if comma is None and found != members[0]:
        comma = _comma_after(text, members[members.index(found) - 1])
    start = len(text[: found.start].rstrip())
    # What follows the member on its line must not join a comment before it.
    if plain[start - 1] == " " and text[found.end :].lstrip(", \t")[:1] not in "\r\n":
        start = found.start
    cuts = [(start, found.end), *([] if comma is None else [(comma, comma + 1)])]
    for begin, end in sorted(cuts, reverse=True):
        text = text[:begin] + text[end:]
    return text[:opening] + re.sub(r"\A\{\s+\}", "{}", text[opening:])


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _plain(text: str) -> str:
    """Strict JSON, with everything in the same position."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _members(plain: str, opening: int) -> tuple[list[_Member], int]:
    def skip(position: int) -> int:
        return found.end() if (found := _BETWEEN.match(plain, position)) else position

    decoder, members, at = json.JSONDecoder(), list[_Member](), skip(opening + 1)
    while plain[at] != "}":
        key, after = decoder.raw_decode(plain, at)
        _, end = decoder.raw_decode(plain, skip(after))
        members.append(_Member(key, at, skip(after), end))
        at = skip(end)
    return members, at


def _named(members: list[_Member], key: str) -> _Member | None:
    """Of a repeated key, the last counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _comma_after(text: str, member: _Member) -> int | None:
    rest = _blanked(_COMMENT, text)[member.end :].lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _appended(text: str, members: list[_Member], closing: int, depth: int, new: object, newline: str) -> str:
    unit = found[0] if (found := _INDENT.search(_plain(text))) else "  "
    lines = json.dumps(new, indent=unit, ensure_ascii=False).split("\n")[1:-1]
    added = "".join(newline + unit * depth + line for line in lines)
    head = text[:closing].rstrip()
    gap = text[len(head) : closing]
    if members and _comma_after(text, members[-1]) is None:
        head = f"{head[: members[-1].end]},{head[members[-1].end :]}"
    elif members:
        added += ","
    return head + added + (gap if "\n" in gap else newline + unit * depth) + text[closing:]
