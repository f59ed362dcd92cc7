"""What a function's text says about the values that it may be given."""

import re
from collections.abc import Iterable
from contextlib import suppress

from tree_sitter import Node

from ....core.languages.grammar import items
from ....core.languages.source import descendants
from .scopes import bound_by
from .syntax import has, leaves, part, string_value, text

_ANY = ("any", "unknown")
_KINDS = {
    "string": r"\bstring\b|['\"`]",
    "number": r"\bnumber\b|\b\d",
    "boolean": r"\b(?:boolean|true|false)\b",
    "null": r"\bnull\b",
    "undefined": r"\b(?:undefined|void)\b|\?|\bPartial\b|\bRecord\b",
    "array": r"\[|Array\b|\bIterable\b",
    "object": r"\{|\b(?:object|Record)\b",
}
_TESTED = {
    "string": r"['\"]string['\"]|\bString\(",
    "number": r"['\"]number['\"]|\bNumber\b|\bisNaN\b|\bisFinite\b|\bparse(?:Int|Float)\b",
    "boolean": r"['\"]boolean['\"]|=\s*=\s*(?:true|false)\b",
    "null": r"\bnull\b|\?\.|\?\?",
    "undefined": r"\bundefined\b|[=!]=\s*null\b|\?\.|\?\?|\bvoid\b",
    "array": r"isArray\b|instanceof\s+Array\b|\.concat\(",
    "object": r"['\"]object['\"]|\bis(?:Plain)?Object\b",
    "function": r"['\"]function['\"]",
}
_BUILT_IN = frozenset({"Array", "ReadonlyArray", "Record", "Partial", "Readonly", "Set", "Map", "Date", "Promise"})


def tested_kinds(function: Node) -> dict[str, list[str]]:
    """The kinds of value that the code asks about or has as defaults, and so expects, each with their names."""
    found: dict[str, set[str]] = {}
    for node in descendants(function):
        is_test = node.type in {"binary_expression", "call_expression"} or has(node, "optional_chain")
        if is_test and len(code := text(node)) < 120 and not re.search(r"&&|\|\||=>|\{", code):
            for kind in (kind for kind, pattern in _TESTED.items() if re.search(pattern, code)):
                found.setdefault(kind, set()).update(re.findall(r"([\w$]+)(?![\w$.\['\"(])", code))
        elif node.type == "assignment_pattern" and (default := part(node, "right")) and default.type == "object":
            found.setdefault("object", set()).add(text(next(bound_by(node), None)))
    return {kind: sorted(names) for kind, names in found.items()}


def descends(function: Node, name: str) -> bool:
    """Whether it may follow its input to any depth, by naming itself or in a `while` loop."""
    inside = descendants(part(function, "body") or function)
    return any(node.type == "while" or (not node.child_count and text(node) == name) for node in inside)


def declared_kinds(root: Node, function: Node) -> list[dict[str, object] | None]:
    """For each parameter, the kinds that its type allows for it and inside it. None where it has no type."""
    declarations = (
        node for node in descendants(root) if node.type in {"type_alias_declaration", "interface_declaration"}
    )
    types = {text(part(node, "name")): node for node in declarations}
    parameters = (each for each in items(part(function, "parameters")) if text(part(each, "pattern")) != "this")
    return [_allowed(parameter, types) for parameter in parameters]


def _allowed(parameter: Node, types: dict[str, Node]) -> dict[str, object] | None:
    if not (annotation := part(parameter, "type")):
        return None
    queue, is_open = [annotation], False
    for node in queue:
        for name in (text(each) for each in descendants(node) if each.type == "type_identifier"):
            if name in types and types[name] not in queue:
                queue.append(types[name])
            is_open |= name not in types and name not in _BUILT_IN
    written = " ".join(map(text, queue))
    is_open |= any(text(token) in _ANY for node in queue for token in leaves(node))
    inside = [kind for kind, pattern in _KINDS.items() if is_open or re.search(pattern, written)]
    outer = _outer_kinds(items(annotation)[0], types, 0)
    optional = parameter.type == "optional_parameter" or has(parameter, "=")
    return {"itself": sorted({*outer, *(["undefined"] if optional else [])}), "inside": inside, "open": is_open}


def _outer_kinds(node: Node, types: dict[str, Node], depth: int) -> set[str]:
    if node.type in {"union_type", "parenthesized_type", "readonly_type"}:
        return {kind for each in items(node) for kind in _outer_kinds(each, types, depth)}
    name = text(part(node, "name") or node)
    if name in types and depth < 8:
        return _outer_kinds(value, types, depth + 1) if (value := part(types[name], "value")) else {"object"}
    if node.type in {"array_type", "tuple_type"} or name in {"Array", "ReadonlyArray"}:
        return {"array"}
    if node.type == "object_type":
        return {"object"}
    if name in _ANY or (node.type in {"type_identifier", "generic_type"} and name not in _BUILT_IN):
        return set(_KINDS)  # An imported type or a type parameter may stand for anything.
    return {name} & set(_KINDS)


def constants_in(nodes: Iterable[Node]) -> dict[str, list[object]]:
    """In the order of the nodes, so that the nearest to the edit can come first."""
    found: dict[str, dict[object, None]] = {"strings": {}, "numbers": {}, "keys": {}, "patterns": {}}
    for node in (each for holder in nodes for each in descendants(holder)):
        if node.type == "string" and len(text(node)) < 60:
            found["strings"][string_value(node)] = None
        elif node.type == "string_fragment" and len(text(node)) < 20:
            found["strings"][text(node)] = None
        elif node.type == "number":
            with suppress(ValueError, OverflowError):
                number = float(int(text(node), 0) if text(node)[1:2] in {"x", "X"} else text(node))
                found["numbers"][number if abs(number) < 1e300 else 0] = None
        elif node.type == "regex":
            found["patterns"][text(node)] = None
        elif node.type in {"property_identifier", "shorthand_property_identifier_pattern"} and not _is_called(node):
            found["keys"][text(node)] = None
    return {kind: list(values)[:40] for kind, values in found.items()}


def _is_called(name: Node) -> bool:
    call = name.parent and name.parent.parent
    return text(name) in {"length", "prototype", "__proto__"} or (
        call is not None and part(call, "function") == name.parent
    )
