"""What processors and frameworks read in the source, and class files without debug data do not keep."""

from collections.abc import Iterator

from tree_sitter import Node

from ....core.languages import parse
from ....core.languages.grammar import words
from ....core.languages.source import Source, descendants

_FOR_THE_COMPILER = words("Override SuppressWarnings FunctionalInterface SafeVarargs Serial Deprecated")
_OF_TESTS = words(
    "Test ParameterizedTest RepeatedTest DisplayName ValueSource CsvSource MethodSource EnumSource NullSource"
    " EmptySource NullAndEmptySource Before After BeforeEach AfterEach BeforeAll AfterAll Disabled Ignore Nested"
)
_BINDERS = words("formal_parameter spread_parameter variable_declarator")
_CODE = words("block constructor_body")


def annotated_names(path: str, body: bytes) -> list[tuple[str, ...]]:
    """Each annotation, with the names that it may bind by: a method's parameters, or a class's fields."""
    source = parse(path, body)
    if not source:
        return []
    found: list[tuple[str, ...]] = []
    for node in descendants(source.root):
        name = node.child_by_field_name("name") if node.type in ("annotation", "marker_annotation") else None
        if name and node.parent and source.text(name).rpartition(".")[2] not in _FOR_THE_COMPILER | _OF_TESTS:
            holder = (node.parent.type == "modifiers" and node.parent.parent) or node.parent
            simple = source.text(name)
            imports = (source.text(each) for each in source.root.children if each.type == "import_declaration")
            origin = [each for each in imports if each.rstrip("; ").endswith(f".{simple}")]
            found.append(("".join(source.text(node).split()), *origin, *_names(source, holder, True)))
    return found


def _names(source: Source, node: Node, is_holder: bool) -> Iterator[str]:
    if (is_holder or node.type in _BINDERS) and (name := node.child_by_field_name("name")):
        yield source.text(name)
    for child in node.named_children:
        if child.type not in _CODE:
            yield from _names(source, child, False)
