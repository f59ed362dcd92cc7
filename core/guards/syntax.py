"""Refuses an edit after which the file no longer parses. An analyzer may report such a file as clean."""

import json
import tomllib
from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePosixPath
from xml.etree import ElementTree

import yaml
from tree_sitter import Node

from ..languages.source import Source
from .case import Case
from .edit import Side, quote
from .python_scopes import scan
from .tokens import touches, words

_READERS: dict[str, Callable[[bytes], object]] = {
    ".json": json.loads,
    ".toml": lambda body: tomllib.loads(body.decode()),
    **dict.fromkeys(words(".yml .yaml"), lambda body: list(yaml.parse(body, yaml.CSafeLoader))),  # pyright: ignore
    **dict.fromkeys(words(".xml .csproj .props .targets .config .xaml .resx .svg"), ElementTree.fromstring),
}


def broken_syntax(case: Case) -> str | None:
    old, new = case.old, case.new
    if old.source is None or new.source is None:
        suffix = PurePosixPath(old.path).suffix.lower()
        error = _data_error(suffix, new.body)
        if error and not (old.body and _data_error(suffix, old.body)):
            return f"The file no longer parses: {error}. Keep it well-formed."
    elif case.edit.language == "python" and not scan(old.source).error:
        result = scan(new.source)
        if result.error:
            where = quote(new.line(result.line))
            return f"The code no longer compiles: {result.error}, at {where}. Keep the indentation and brackets whole."
    elif error := _new_error(old, new, _errors(old.source), _errors(new.source)):
        problem = f"lacks {quote(error.type)}" if error.is_missing else "has a syntax error"
        return f"The code {problem} at {new.quote(error.start_byte)}. Answer with complete, balanced code."
    return None


def _new_error(old: Side, new: Side, before: list[Node], after: list[Node]) -> Node | None:
    """Errors that were there already are the grammar's gaps, and do not count."""
    near = [error for error in after if touches(new.stretches, error.start_byte - 1, error.end_byte + 1)]
    was_near = any(touches(old.stretches, error.start_byte - 1, error.end_byte + 1) for error in before)
    return (near or after)[0] if len(after) > len(before) or (near and not was_near) else None


@lru_cache(maxsize=32)
def _errors(source: Source) -> list[Node]:
    errors: list[Node] = []
    pending = [source.root] if source.root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in reversed(node.children) if child.has_error]
        if node.is_error or not inner:
            errors.append(node)
        pending += inner
    return errors


@lru_cache(maxsize=32)
def _data_error(suffix: str, body: bytes) -> str:
    try:
        if suffix in _READERS:
            _READERS[suffix](body)
    except (ValueError, LookupError, RecursionError, ElementTree.ParseError, yaml.YAMLError) as error:
        return " ".join(str(error).split())
    return ""
