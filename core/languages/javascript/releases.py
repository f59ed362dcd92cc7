"""The oldest Node.js that a package declares, and the Node.js that code needs."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ..parts import Need, Releases, Version, version
from ..project import Project
from ..source import Source

_DECLARED = re.compile(rb'"engines"\s*:\s*\{[^}]*"node"\s*:\s*"([^"]*)')
_LOWER_BOUND = re.compile(rb"(?:^|[>^~|]=?) *v?(\d+(?:\.\d+)?)")
_COMPILER = re.compile(rb'"(?:@babel/(?:core|cli)|babel-c(?:ore|li)|@swc/core|esbuild|vite|next|react-scripts)"')
# By the kind of node.
_SYNTAX = {
    "arrow_function": Need((4, 0), "an arrow function"),
    "template_string": Need((4, 0), "a template string"),
    "lexical_declaration": Need((4, 0), "`let` and `const`"),
    "class_body": Need((4, 0), "a class"),
    "method_definition": Need((4, 0), "a method"),
    "shorthand_property_identifier": Need((4, 0), "a shorthand property"),
    "spread_element": Need((5, 0), "`...`"),
    "object_pattern": Need((6, 0), "destructuring"),
    "array_pattern": Need((6, 0), "destructuring"),
    "rest_pattern": Need((6, 0), "a rest parameter"),
    "assignment_pattern": Need((6, 0), "a default value"),
    "**": Need((7, 0), "`**`"),
    "await_expression": Need((7, 6), "`await`"),
    "optional_chain": Need((14, 0), "`?.`"),
    "??": Need((14, 0), "`??`"),
    **{operator: Need((15, 0), f"`{operator}`") for operator in ("??=", "||=", "&&=")},
}
_LIBRARY = {
    name: version(release)
    for release, names in {
        "4.0": ".startsWith .endsWith Object.assign",
        "6.0": ".includes",
        "7.0": "Object.entries Object.values",
        "11.0": ".flat .flatMap",
        "12.0": "Object.fromEntries globalThis .matchAll",
        "14.18": "node:",
        "15.0": ".replaceAll",
        "16.6": ".at",
        "16.9": "Object.hasOwn",
        "17.0": "structuredClone",
        "18.0": ".findLast .findLastIndex",
        "20.0": ".toSorted .toReversed .toSpliced",
    }.items()
    for name in names.split()
}


class NodeReleases(Releases):
    name = "Node.js"

    def oldest(self, project: Project, path: str) -> tuple[Version, str] | None:
        for file in project.nearest(path, "package.json"):
            if (declared := _DECLARED.search(project.read(file))) and (bounds := _LOWER_BOUND.findall(declared[1])):
                return min(version(each.decode()) for each in bounds), file
        return None

    def needs(self, project: Project, path: str, source: Source, nodes: Sequence[Node]) -> Iterator[Need]:
        """A compiler writes older syntax, but adds nothing to the library."""
        is_compiled = not path.endswith("js") or any(
            _COMPILER.search(project.read(file)) for file in project.nearest(path, "package.json")
        )
        for node in nodes:
            if not is_compiled and (need := _syntax(node)):
                yield need
            names = (name for name in _names(source, node) if name in _LIBRARY)
            yield from (Need(_LIBRARY[name], f"`{name.lstrip('.')}`") for name in names)


def _syntax(node: Node) -> Need | None:
    if node.type == "spread_element" and node.parent and node.parent.type == "object":
        return Need((8, 3), "`...` in an object")
    if node.type == "catch_clause" and not node.child_by_field_name("parameter"):
        return Need((10, 0), "`catch` with no parameter")
    return _SYNTAX.get(node.type)


def _names(source: Source, node: Node) -> tuple[str, ...]:
    if node.type == "call_expression" and (called := node.children[0]).type == "member_expression":
        return source.text(called), "." + source.field(called, "property")
    if node.type == "string_fragment":
        return ("node:",) if re.fullmatch(r"node:[a-z_/]+", source.text(node)) else ()
    return (source.text(node),) if node.type == "identifier" else ()
