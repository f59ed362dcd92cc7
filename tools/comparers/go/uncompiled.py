"""What a Go file says that its package's object code does not show."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ....core.languages import parse
from ....core.languages.source import Source, descendants
from ....core.proof.sameness import Versions

_DIRECTIVE = re.compile(r"//(go:|export |line |\s*\+build)")
_EXPECTED_OUTPUT = re.compile(r"(?i)(//|/\*)\s*(unordered )?output:")
_PLATFORM = re.compile(r"\b(GOOS|GOARCH|UintSize|IntSize|PathSeparator)\b")


def uncompiled_change(file: Versions) -> str:
    """Names it, if there is one."""
    old, new = (parse(file.path, body.removeprefix(b"\xef\xbb\xbf")) for body in (file.before, file.after))
    assert old and new
    before, after = set(_parts(old)), set(_parts(new))
    # A new constant that is not exported matters only where it is used.
    changed = (before - after) | {part for part in after - before if part[0] != "a private constant"}
    return min(changed)[0] if changed else ""


def _parts(source: Source) -> Iterator[tuple[str, str]]:
    for node in source.root.named_children:
        text = source.text(node)
        if node.type == "comment" and _DIRECTIVE.match(text):
            following = next((each for each in source.root.named_children if _follows(each, node)), None)
            yield "a directive", f"{text} {source.text(following).split('(')[0] if following else ''}"
        elif node.type == "const_declaration":
            names = [name for spec in node.named_children for name in spec.children_by_field_name("name")]
            is_private = not any(source.text(name)[0].isupper() for name in names)
            yield "a private constant" if is_private else "an exported constant", _tokens(source, node)
        elif node.type == "type_declaration":
            yield "a type", _tokens(source, node)
        elif node.child_by_field_name("type_parameters") or "[" in source.field(node, "receiver"):
            yield "generic code, which is compiled where it is used", _tokens(source, node)
        elif node.type == "import_declaration":
            specs = (each for each in descendants(node) if each.type == "import_spec")
            yield from (("an import for its effect", source.flat(s)) for s in specs if source.field(s, "name") == "_")
        elif node.type != "comment" and _PLATFORM.search(text):
            yield "code that is compiled differently for other systems", _tokens(source, node)
        elif node.type != "comment" and (expected := _EXPECTED_OUTPUT.search(text)):
            yield "an example's output", text[expected.start() :]


def _follows(node: Node, comment: Node) -> bool:
    return node.start_byte > comment.start_byte and node.type != "comment"


def _tokens(source: Source, node: Node) -> str:
    if node.type == "comment":
        return ""
    if not node.child_count or node.type.endswith("string_literal"):
        return source.text(node).strip()
    return " ".join(filter(None, (_tokens(source, child) for child in node.children)))
