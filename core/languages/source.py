"""A parsed file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from tree_sitter import Node, Tree

from ..text.span import Span
from .grammar import Grammar, first_field

WORD = re.compile(r"[\w$]+")


class Source:
    """Line numbers come from byte offsets, since tree-sitter's rows do not count a lone carriage return."""

    def __init__(self, grammar: Grammar, body: bytes, tree: Tree | None = None) -> None:
        self.grammar = grammar
        self.body = body
        self.lines = body.splitlines(keepends=True)
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.tree = tree or grammar.parser.parse(body)
        self.root = self.tree.root_node

    def text(self, node: Node) -> str:
        return self.body[node.start_byte : node.end_byte].decode(errors="replace")

    def flat(self, node: Node) -> str:
        """Its text, on one line."""
        return " ".join(self.text(node).split())

    def field(self, node: Node, name: str) -> str:
        return self.text(child) if (child := node.child_by_field_name(name)) else ""

    def function_of(self, node: Node | None) -> Node | None:
        return next((holder for holder in outward(node) if holder.type in self.grammar.functions), None)

    def lines_of(self, node: Node) -> range:
        last = max(node.start_byte, node.end_byte - 1)
        return range(bisect_right(self.starts, node.start_byte), bisect_right(self.starts, last) + 1)

    def node_at(self, span: Span) -> Node:
        """The smallest node that holds the span."""
        if not self.lines:
            return self.root
        line, end_line = (min(n, len(self.lines)) - 1 for n in (span.line, span.end_line))
        indent = len(self.lines[line]) - len(self.lines[line].lstrip())
        start = self.starts[line] + max(indent, span.column or 0)
        width = len(self.lines[end_line].rstrip())
        end = self.starts[end_line] + (width if span.end_column is None else min(width, span.end_column))
        return self.root.named_descendant_for_byte_range(start, max(start, end)) or self.root

    def name_of(self, definition: Node) -> str:
        """A function's or class's name. A function without one goes by what it is assigned to."""
        name = definition.child_by_field_name("name")
        if name is None and (parent := definition.parent):
            name = first_field(parent, "name", "key", "left")
        return self.text(name) if name else ""

    def symbol_at(self, line: int) -> str:
        """The dotted name of the definition that holds a line, or nothing at the top level."""
        named = self.grammar.functions | self.grammar.classes
        holders = [node for node in outward(self.node_at(Span(line, line))) if node.type in named]
        return ".".join(filter(None, map(self.name_of, reversed(holders))))


def outward(node: Node | None) -> Iterator[Node]:
    """A node, then each of its ancestors."""
    while node is not None:
        yield node
        node = node.parent


def descendants(node: Node) -> Iterator[Node]:
    """A node, then each named node below it, in the order of the text."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(node.named_children))


def is_bare_string(node: Node) -> bool:
    """A docstring, or a directive such as 'use strict'."""
    if node.type != "expression_statement" or node.named_child_count != 1:
        return False
    return node.named_children[0].type in {"string", "concatenated_string"}
