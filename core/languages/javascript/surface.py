"""What a JavaScript or TypeScript module takes from others, and what it shows them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..grammar import items, words
from ..parts import Import, InertImports
from ..source import WORD, Source, outward
from ..typed import TypedSurface, modifiers_of

_REQUIRE = re.compile(rb"require\(\s*.(.*).\s*\)")
_NODE_MODULES = words(
    "assert buffer child_process crypto events fs http https net os path process querystring stream url util zlib"
)
_IS_MODULE = re.compile(rb"^\s*(?:import|export)\b|\brequire\(|\bmodule\.exports\b|\bexports\.", re.MULTILINE)
_OTHER_MEMBERS = words("function_signature enum_assignment export_specifier")


class TypeScriptImports(InertImports):
    """The compiler drops unused imports itself."""

    def read(self, source: Source, node: Node) -> Iterator[tuple[str, str]]:
        if node.type == "import_statement" and (module := source.field(node, "source")):
            clause = re.sub(r"\b(?:import|type|from)\b|[\w$*]+ as ", "", source.flat(node).partition(module)[0])
            yield from ((module[1:-1], name) for name in WORD.findall(clause) or [""])
        elif node.type == "call_expression" and (required := _REQUIRE.fullmatch(source.body, *node.byte_range)):
            holder = next((n for n in outward(node.parent) if n.type != "member_expression"), None)
            name = holder and source.field(holder, "name")
            yield from ((required[1].decode(errors="replace"), word) for word in (WORD.findall(name) if name else [""]))
        else:
            yield from super().read(source, node)


class JavaScriptImports(TypeScriptImports):
    def effect(self, path: str, old: Source, new: Source, gone: Import) -> str:
        if not gone.name or gone.module.startswith("node:") or gone.module in _NODE_MODULES:
            return super().effect(path, old, new, gone)
        still = rf"(?:from|import|require\()\s*['\"]{re.escape(gone.module)}['\"]"
        return "" if re.search(still.encode(), new.body) else "may have effects"


class TypeScriptSurface(TypedSurface):
    modifiers = words("")

    def declares(self, source: Source, node: Node) -> bool:
        return node.type in _OTHER_MEMBERS or super().declares(source, node)

    def name(self, source: Source, node: Node) -> str:
        name = source.field(node, "alias") or super().name(source, node)
        return "" if node.type == "assignment_expression" and not re.search(r"exports\b|\.prototype\.", name) else name

    def is_private(self, source: Source, node: Node, name: str, prefix: str) -> bool:
        if prefix or "." in name or node.type in ("method_definition", "export_specifier"):
            return name.startswith("#") or "private" in modifiers_of(source, node)
        return not _is_exported(source, node, name)


class JavaScriptSurface(TypeScriptSurface):
    assigning_declares_fields = True

    def signature(self, source: Source, node: Node) -> str:
        return str(len(items(node.child_by_field_name("parameters")) or node.children_by_field_name("parameter")))


def _is_exported(source: Source, node: Node, name: str) -> bool:
    """Everything at the top of a script is global. A module shows only what it exports."""
    statement = node
    while statement.parent and statement.parent.parent:
        statement = statement.parent
        if statement.type == "statement_block" or statement.type.startswith("for_"):
            return False
    if re.match(r"export\b|(?:module\.)?exports\b", source.text(statement)) or not _IS_MODULE.search(source.body):
        return True
    exported = rf"(?:\bexports\b[\w.]*\s*=|\bexport(?: default)?)\s*(?:\{{[^}}]*)?(?<![\w$]){re.escape(name)}(?![\w$])"
    return bool(re.search(exported.encode(), source.body))
