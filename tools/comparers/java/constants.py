"""The strings and numbers in source code, from which inputs are made."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tree_sitter import Node

_MOST = 60
_LONGEST = 200


def texts_in(nodes: Iterable[Node]) -> list[str]:
    quoted = (node for node in nodes if node.type in ("string_literal", "character_literal"))
    return [*dict.fromkeys(text for node in quoted for text in _text(node) if len(text) <= _LONGEST)][:_MOST]


def numbers_in(nodes: Iterable[Node]) -> list[float]:
    return [*dict.fromkeys(number for node in nodes for number in _number(node) if number < 2**63)][:_MOST]


def _text(node: Node) -> Iterator[str]:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        yield ast.literal_eval((node.text or b"").decode())  # Python's escapes include Java's.


def _number(node: Node) -> Iterator[float]:
    with suppress(ValueError):
        if node.type.endswith("integer_literal"):
            yield int((node.text or b"").rstrip(b"lL"), 0)
        elif node.type == "decimal_floating_point_literal":
            yield float((node.text or b"").rstrip(b"fFdD"))
