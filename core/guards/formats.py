"""Reports a Python format string that was respelled, and now shows its values in another way or order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..languages.source import descendants
from .case import Case
from .edit import Side, quote

_STRINGS = ("string", "concatenated_string")
_PERCENT = re.compile(r"%(?:%|(\(\w*\))?([-#+ \d.*]*[a-zA-Z]))")
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}!:]*)([^{}]*)\}")
# `%s` and `%d` show a value as a bare field does, and the two styles spell alignment differently.
_PLAIN = re.compile(r"[-<>!:sdiu]")


class _Field(NamedTuple):
    style: str
    names: tuple[str, ...] | None
    """The names in the value's expression. None where only running the code would tell."""


def changed_format(case: Case) -> Iterator[str]:
    if case.edit.language != "python" or not case.explains("strings"):
        return
    old, new = _fields(case.old), _fields(case.new)
    if old and (len(old) != len(new) or any(map(_differ, old, new))):
        yield f"changes how {quote(case.old.line(min(case.old.changed, default=0)))} shows its values"


def _differ(old: _Field, new: _Field) -> bool:
    is_other_value = None not in (old.names, new.names) and old.names != new.names
    return is_other_value or _PLAIN.sub("", old.style) != _PLAIN.sub("", new.style)


def _fields(side: Side) -> list[_Field]:
    found: list[_Field] = []
    for node in side.nodes:
        left, function = node.child_by_field_name("left"), node.child_by_field_name("function")
        if node.type == "binary_operator" and node.children[1].type == "%" and (template := _template(left)):
            found += _percent_fields(side, template, _unwrapped(node.children[-1]))
        elif function and (template := _template(function.child_by_field_name("object"))):
            if side.text(function).endswith(".format"):
                found += _brace_fields(side, template, node.children[-1])
        elif node.type in _STRINGS and node.parent and node.parent.type != "concatenated_string":
            parts = node.named_children if node.type == "concatenated_string" else [node]
            holes = (child for part in parts for child in part.named_children if child.type == "interpolation")
            found += (_hole_field(side, *hole.named_children) for hole in holes)
    return found


def _percent_fields(side: Side, template: Node, right: Node) -> Iterator[_Field]:
    specs = [found for found in _PERCENT.finditer(side.text(template)) if found[2]]
    values = _items(right) if right.type == "tuple" else [right]
    for index, spec in enumerate(specs):
        yield _Field(spec[2], _names(side, values[index]) if len(values) == len(specs) and not spec[1] else None)


def _brace_fields(side: Side, template: Node, arguments: Node) -> Iterator[_Field]:
    specs = [found for found in _BRACES.finditer(side.text(template)) if found[1] is not None]
    items = _items(arguments)
    values = {str(index): item for index, item in enumerate(items)}
    values |= {side.text(item.children[0]): item.children[-1] for item in items if item.type == "keyword_argument"}
    for index, spec in enumerate(specs):
        value = values.get(spec[1] or str(index))
        yield _Field(spec[2], _names(side, value) if value and "splat" not in value.type else None)


def _hole_field(side: Side, value: Node, *style: Node) -> _Field:
    return _Field("".join(map(side.text, style)), _names(side, value))


def _names(side: Side, value: Node) -> tuple[str, ...]:
    return tuple(name for n in descendants(value) if n.type == "identifier" and (name := side.text(n)) != "format")


def _template(node: Node | None) -> Node | None:
    node = node and _unwrapped(node)
    return node if node and node.type in _STRINGS else None


def _unwrapped(node: Node) -> Node:
    return _unwrapped(_items(node)[0]) if node.type == "parenthesized_expression" else node


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]
