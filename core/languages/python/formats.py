"""The fields of Python's format strings, in a form that `%`, `format` and f-strings share."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from ..grammar import items
from ..source import Source, descendants

_STRINGS = ("string", "concatenated_string")
_PERCENT = re.compile(r"%(?:%|(\(\w*\))?([-#+ \d.*]*[a-zA-Z]))")
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}!:]*)([^{}]*)\}")
# `%s` and `%d` show a value as a bare field does, and the two styles spell alignment differently.
_PLAIN = re.compile(r"[-<>!:sdiu]")


class Field(NamedTuple):
    style: str
    names: tuple[str, ...] | None
    """The names in the value's expression. None where only running the code would tell."""


def differ(old: Field, new: Field) -> bool:
    is_other_value = None not in (old.names, new.names) and old.names != new.names
    return is_other_value or _PLAIN.sub("", old.style) != _PLAIN.sub("", new.style)


def fields(source: Source, nodes: Sequence[Node]) -> list[Field]:
    found: list[Field] = []
    for node in nodes:
        left, function = node.child_by_field_name("left"), node.child_by_field_name("function")
        if node.type == "binary_operator" and node.children[1].type == "%" and (template := _template(left)):
            found += _percent_fields(source, template, _unwrapped(node.children[-1]))
        elif function and (template := _template(function.child_by_field_name("object"))):
            if source.flat(function).endswith(".format"):
                found += _brace_fields(source, template, node.children[-1])
        elif node.type in _STRINGS and node.parent and node.parent.type != "concatenated_string":
            parts = node.named_children if node.type == "concatenated_string" else [node]
            holes = (child for part in parts for child in part.named_children if child.type == "interpolation")
            found += (_hole_field(source, *hole.named_children) for hole in holes)
    return found


def _percent_fields(source: Source, template: Node, right: Node) -> Iterator[Field]:
    specs = [found for found in _PERCENT.finditer(source.flat(template)) if found[2]]
    values = items(right) if right.type == "tuple" else [right]
    for index, spec in enumerate(specs):
        yield Field(spec[2], _names(source, values[index]) if len(values) == len(specs) and not spec[1] else None)


def _brace_fields(source: Source, template: Node, arguments: Node) -> Iterator[Field]:
    specs = [found for found in _BRACES.finditer(source.flat(template)) if found[1] is not None]
    listed = items(arguments)
    values = {str(index): item for index, item in enumerate(listed)}
    values |= {source.flat(item.children[0]): item.children[-1] for item in listed if item.type == "keyword_argument"}
    for index, spec in enumerate(specs):
        value = values.get(spec[1] or str(index))
        yield Field(spec[2], _names(source, value) if value and "splat" not in value.type else None)


def _hole_field(source: Source, value: Node, *style: Node) -> Field:
    return Field("".join(map(source.flat, style)), _names(source, value))


def _names(source: Source, value: Node) -> tuple[str, ...]:
    return tuple(name for n in descendants(value) if n.type == "identifier" and (name := source.flat(n)) != "format")


def _template(node: Node | None) -> Node | None:
    node = node and _unwrapped(node)
    return node if node and node.type in _STRINGS else None


def _unwrapped(node: Node) -> Node:
    return _unwrapped(items(node)[0]) if node.type == "parenthesized_expression" else node
