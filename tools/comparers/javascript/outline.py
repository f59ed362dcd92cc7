"""The functions of a file that can be called from its top level, each under the expression that reaches it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ....core.languages.grammar import items, words
from ....core.languages.source import descendants
from .syntax import CLASSES, FUNCTIONS, Rewrite, bare, has, part, string_value, text

_TRANSPARENT = words("parenthesized_expression as_expression satisfies_expression non_null_expression")
_PATH = re.compile(r"[\w$]+(?:\.[\w$]+)*")


@dataclass(frozen=True)
class Entry:
    node: Node
    """A function, or a class that has no constructor."""
    scope: Node
    """The block in which `owner` has its meaning."""
    owner: str
    member: str = ""
    kind: str = "call"
    """Or `get`, `set`, `new`, or `field` for a function that each instance has for itself."""

    @property
    def key(self) -> str:
        """The same for the TypeScript source and for what is emitted from it."""
        name = ".".join(filter(None, (self.owner, self.member)))
        return name if self.kind in {"call", "field"} else f"{self.kind} {name}"


class Outline:
    def __init__(self, root: Node) -> None:
        self.scopes: list[Node] = []
        """The program, and the bodies of the functions that wrap a module, as in `(function () { ... })()`."""
        self.entries = list(self._block(root))

    def _block(self, block: Node) -> Iterator[Entry]:
        self.scopes.append(block)
        for statement in items(block):
            yield from self._statement(statement, block)

    def _statement(self, node: Node, scope: Node) -> Iterator[Entry]:
        if node.type == "export_statement" and (inner := part(node, "declaration")):
            yield from self._statement(inner, scope)
        elif node.type == "export_statement":
            yield from self._value(part(node, "value"), "__default", "", scope)
        elif node.type in FUNCTIONS or node.type in CLASSES:
            yield from self._value(node, text(part(node, "name")), "", scope)
        elif node.type in {"variable_declaration", "lexical_declaration"}:
            for each in items(node):
                yield from self._value(part(each, "value"), text(part(each, "name")), "", scope)
        elif node.type == "expression_statement":
            yield from self._value(items(node)[0], "", "", scope)

    def _value(self, node: Node | None, owner: str, member: str, scope: Node) -> Iterator[Entry]:
        while node and node.type in _TRANSPARENT:
            node = items(node)[0]
        if node is None:
            return
        path = ".".join(filter(None, (owner, member)))
        if node.type == "assignment_expression":
            owner, _, member = text(part(node, "left")).rpartition(".")
            yield from self._value(part(node, "right"), owner or member, owner and member, scope)
        elif node.type == "unary_expression":
            yield from self._value(part(node, "argument"), "", "", scope)
        elif node.type == "call_expression":
            yield from self._call(node, owner, member, scope)
        elif node.type in FUNCTIONS and _PATH.fullmatch(owner):
            yield Entry(node, scope, owner, member)
        elif node.type == "object" and _PATH.fullmatch(path):
            yield from self._members(node, path, scope)
        elif node.type in CLASSES and _PATH.fullmatch(path) and (body := part(node, "body")):
            yield from (members := list(self._members(body, path, scope)))
            if not any(each.kind == "new" for each in members):
                yield Entry(node, scope, path, kind="new")

    def _call(self, node: Node, owner: str, member: str, scope: Node) -> Iterator[Entry]:
        callee, arguments = bare(items(node)[0]), items(part(node, "arguments"))
        if text(callee) == "Object.freeze" and arguments:
            yield from self._value(arguments[0], owner, member, scope)
            return
        if text(part(callee, "property")) == "call":
            callee = bare(items(callee)[0])
        if callee.type in FUNCTIONS or text(callee) == "define":
            for wrapper in (callee, *map(bare, arguments)):
                if wrapper.type in FUNCTIONS and (body := part(wrapper, "body")) and body.type == "statement_block":
                    yield from self._block(body)

    def _members(self, holder: Node, path: str, scope: Node) -> Iterator[Entry]:
        for node in items(holder):
            if not (name := _member_name(part(node, "name", "key", "property"))):
                continue
            per_instance = holder.type == "class_body" and not has(node, "static") and not has(node, "static get")
            owner, value = f"{path}.prototype" if per_instance else path, part(node, "value")
            if node.type == "method_definition" and per_instance and name == "constructor":
                yield Entry(node, scope, path, kind="new")
            elif node.type == "method_definition":
                kind = "get" if has(node, "get") or has(node, "static get") else "set" if has(node, "set") else "call"
                yield Entry(node, scope, owner, name, kind)
            elif not per_instance:
                yield from self._value(value, owner, name, scope)
            elif value and value.type in FUNCTIONS:
                yield Entry(value, scope, owner, name, "field")


def _member_name(name: Node | None) -> str:
    if name and name.type == "computed_property_name":
        return f"@@{symbol[1]}" if (symbol := re.fullmatch(r"\[Symbol\.(\w+)\]", text(name))) else ""
    return string_value(name) if name and name.type == "string" else _public(text(name))


def _public(name: str) -> str:
    return name.replace("#", "__private_")


def open_private_members(root: Node, rewrite: Rewrite) -> None:
    """Turns `#name` into an ordinary property, so that an object's whole state can be read and built again."""
    for node in descendants(root):
        if node.type == "private_property_identifier":
            is_test = node.parent is not None and node.parent.type == "binary_expression"
            name = _public(text(node))
            rewrite.replace(node.start_byte, node.end_byte, json.dumps(name) if is_test else name)
