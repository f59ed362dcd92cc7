"""Parts that the statically typed languages share."""

from tree_sitter import Node

from .grammar import words
from .parts import Surface
from .source import Source
from .tokens import tree_tokens

_PARTS = ("receiver", "type_parameters", "parameters", "type", "returns", "result", "superclass", "interfaces")


class TypedSurface(Surface):
    callers_name_parameters = False
    modifiers = words("public protected internal static final sealed readonly abstract virtual const async")
    """Those that callers depend on."""

    def signature(self, source: Source, node: Node) -> str:
        holder = node.parent if node.type == "variable_declarator" and node.parent else node
        parts = [part for part in map(holder.child_by_field_name, _PARTS) if part]
        parts += [child for child in node.named_children if child.type in ("throws", "base_list", "class_heritage")]
        tokens = [token for part in parts for token in tree_tokens(source, [part.byte_range])]
        shown = [t.text for t in tokens if t.role != "comment" and (t.role != "name" or self.callers_name_parameters)]
        modifiers = set[str]() if in_interface(node) else modifiers_of(source, node) & self.modifiers
        return " ".join([*sorted(modifiers), *(text for text in shown if text not in ("final", "readonly"))])


def modifiers_of(source: Source, node: Node) -> set[str]:
    while node.parent and node.type in ("variable_declarator", "variable_declaration"):
        node = node.parent
    return {word for child in node.children if "modifier" in child.type for word in source.text(child).split()}


def in_interface(node: Node) -> bool:
    member = node.parent if node.type == "variable_declarator" else node
    holder = member and member.parent and member.parent.parent
    return holder is not None and holder.type == "interface_declaration"
