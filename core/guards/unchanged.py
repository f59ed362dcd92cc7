"""Refuses an answer that changes nothing, or only the layout."""

import re

from ..languages.source import outward
from ..languages.tokens import Token
from .case import Case
from .edit import Side

_CHANGE_IT = "Change the flagged code so that the finding no longer applies."


def no_change(case: Case) -> str | None:
    return f"The answer is the same as the original. {_CHANGE_IT}" if case.old.body == case.new.body else None


def reformatting_only(case: Case) -> str | None:
    if case.explains("layout", "strings"):
        return None
    old, new = case.old, case.new
    same = _lines(old) == _lines(new) if old.source is None else _same_tokens(old, new)
    return f"The answer only reformats the code. {_CHANGE_IT}" if same else None


def _lines(side: Side) -> list[bytes]:
    """Without a grammar, only blank lines and the ends of lines surely mean nothing."""
    return [line for line in map(bytes.rstrip, side.lines) if line]


def _same_tokens(old: Side, new: Side) -> bool:
    if list(map(len, old.blocks)) != list(map(len, new.blocks)):
        return False
    return all(_meaning(old, a) == _meaning(new, b) for a, b in zip(old.tokens, new.tokens, strict=True))


def _meaning(side: Side, token: Token) -> tuple[bytes, int]:
    text = side.body[token.start : token.end]
    if token.role == "comment":
        return b" ".join(re.findall(rb"\w+|\S", text)), 0
    # The depth tells a Python statement that moved to another block.
    return text.replace(b"'", b'"'), sum(node.type == "block" for node in outward(token.node))
