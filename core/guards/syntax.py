"""Refuses an edit after which the file no longer parses. An analyzer may report such a file as clean."""

from functools import lru_cache
from pathlib import PurePosixPath

from tree_sitter import Node

from ..languages.plain.reading import data_error
from ..languages.source import Source
from ..languages.tokens import touches
from .case import Case
from .edit import Side, quote


def broken_syntax(case: Case) -> str | None:
    old, new, compile_error = case.old, case.new, case.language.semantics.compile_error
    if old.source is None or new.source is None:
        suffix = PurePosixPath(old.path).suffix.lower()
        error = data_error(suffix, new.body)
        if error and not (old.body and data_error(suffix, old.body)):
            return f"The file no longer parses: {error}. Keep it well-formed."
    elif (was := compile_error(old.source)) and not was[0]:
        if (now := compile_error(new.source)) and now[0]:
            where = quote(new.line(now[1]))
            return f"The code no longer compiles: {now[0]}, at {where}. Keep the indentation and brackets whole."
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
