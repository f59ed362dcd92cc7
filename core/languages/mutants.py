"""Breaks chosen lines on purpose, in ways that still compile, to see whether tests notice."""

from collections.abc import Callable, Collection

from tree_sitter import Node

from .languages import kinds
from .source import Source, descendants, is_bare_string, outward, parse

Mutation = Callable[[Source, Node], tuple[Node, str] | None]
"""Gives a node, and the text to put in its place."""

_OTHER_OPERATOR = {
    "==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
    "-": "+", "*": "+", "/": "*", "&&": "||", "||": "&&", "and": "or", "or": "and", "-=": "+=",
}  # fmt: skip
_OTHER_TRUTH = {"True": "False", "False": "True", "true": "false", "false": "true"}
_OPERATIONS = kinds(
    "binary_expression binary_operator boolean_operator comparison_operator augmented_assignment"
    " augmented_assignment_expression assignment_expression"
)
_NUMBERS = kinds("integer number decimal_integer_literal integer_literal int_literal")
_STRINGS = kinds("string string_literal interpreted_string_literal")
_LOOPS = kinds("while_statement for_statement do_statement")
_EFFECTS = kinds("expression_statement raise_statement throw_statement")
_NOTHING = {"python": "None", "javascript": "undefined", "typescript": "undefined as never", "csharp": "default!"}
_JAVA_NOTHING = {"boolean_type": "false", "integral_type": "0", "floating_point_type": "0"}


def mutants(path: str, body: bytes, lines: Collection[int]) -> list[bytes]:
    """Versions of the body with other results, other values, and fewer effects. None for an unknown language."""
    source = parse(path, body)
    if source is None:
        return []
    nodes = [node for node in descendants(source.root) if source.lines_of(node).start in lines and not _may_hang(node)]
    versions = (_mutated(source, nodes, mutation) for mutation in (_other_result, _other_value, _no_effect))
    return [version for version in dict.fromkeys(versions) if version != body]


def _may_hang(node: Node) -> bool:
    for holder in outward(node):
        if holder.parent and holder.parent.type in _LOOPS:
            return holder != holder.parent.child_by_field_name("body")
    return False


def _mutated(source: Source, nodes: list[Node], mutation: Mutation) -> bytes:
    """At most one change a line, so that two cannot cancel out."""
    parts, done = list[bytes](), 0
    for node in nodes:
        change = mutation(source, node)
        if change and change[0].start_byte >= done and (not parts or b"\n" in source.body[done : change[0].start_byte]):
            parts += [source.body[done : change[0].start_byte], change[1].encode()]
            done = change[0].end_byte
    return b"".join([*parts, source.body[done:]])


def _other_result(source: Source, node: Node) -> tuple[Node, str] | None:
    if node.type != "return_statement" or not node.named_children:
        return None
    nothing = _NOTHING.get(source.language.name)
    if source.language.name == "java":
        function = next(
            (each for each in outward(node) if each.type in ("method_declaration", "lambda_expression")), None
        )
        result = function and function.child_by_field_name("type")
        nothing = _JAVA_NOTHING.get(result.type, "null") if result else None
    return (node.named_children[0], nothing) if nothing else None


def _other_value(source: Source, node: Node) -> tuple[Node, str] | None:
    text = source.text(node)
    if node.type in _OPERATIONS:
        # Other languages join strings with a plus, and would not compile with a minus.
        loose = {"+": "-", "+=": "-="} if source.language.name in ("python", "javascript") else {}
        others = _OTHER_OPERATOR | loose
        return next(((child, others[child.type]) for child in node.children if child.type in others), None)
    if text in _OTHER_TRUTH and node.type != "string_content" and not node.type.endswith("fragment"):
        return node, _OTHER_TRUTH[text]
    if node.type in _NUMBERS and text.isdecimal() and len(text) < 9:
        return node, str(int(text) + 1)
    if node.type in _STRINGS and not (node.parent and is_bare_string(node.parent)) and text[-1:] in "\"'":
        closing = 3 if len(text) >= 6 and text.endswith(text[-1] * 3) else 1
        return node, f"{text[:-closing]}~{text[-closing:]}"
    return None


def _no_effect(source: Source, node: Node) -> tuple[Node, str] | None:
    if node.type not in _EFFECTS or is_bare_string(node):
        return None
    if source.language.name == "python":
        # Dropping a variable's first value would only show that the line runs.
        first = node.named_children[0] if node.named_children else node
        target = first.child_by_field_name("left") if first.type == "assignment" else None
        return None if target and target.type in ("identifier", "pattern_list") else (node, "pass")
    return node, "{}"
