"""Reads parts of an event whose shape nobody promises."""

import json

from pydantic import JsonValue

_SUBJECTS = ("command", "pattern", "file_path", "path", "url", "query")


def at(value: JsonValue, *keys: str) -> JsonValue:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else []


def text(value: JsonValue) -> str:
    match value:
        case None:
            return ""
        case str(words) | {"type": "text", "text": str(words)}:
            return words
        case list():
            return "\n".join(map(text, value))
        case _:
            return json.dumps(value, ensure_ascii=False)


def subject(arguments: JsonValue) -> str:
    """The command, path or query of a tool's use, or else all its arguments."""
    return text(next(filter(None, (at(arguments, key) for key in _SUBJECTS)), arguments))
