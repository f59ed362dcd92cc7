"""What a JavaScript or TypeScript module shows to others."""

import re
from collections.abc import Collection

from tree_sitter import Node

from ..grammar import items, words
from ..parts import Member, Surface
from ..project import Project
from ..source import Source
from ..typed import modifiers_of
from .imports import CODE

_IS_MODULE = re.compile(rb"^\s*(?:import|export)\b|\brequire\(|\bmodule\.exports\b|\bexports\.", re.MULTILINE)
_OTHER_MEMBERS = words("function_signature enum_assignment export_specifier")


class TypeScriptSurface(Surface):
    def declares(self, source: Source, node: Node) -> bool:
        return node.type in _OTHER_MEMBERS or super().declares(source, node)

    def name(self, source: Source, node: Node) -> str:
        name = source.field(node, "alias") or super().name(source, node)
        return "" if node.type == "assignment_expression" and not re.search(r"exports\b|\.prototype\.", name) else name

    def is_private(self, source: Source, node: Node, name: str, prefix: str) -> bool:
        if prefix or "." in name or node.type in ("method_definition", "export_specifier"):
            by_convention = bool(prefix) and name.startswith("_") and node.type != "property_signature"
            return name.startswith("#") or by_convention or "private" in modifiers_of(source, node)
        return not _is_exported(source, node, name)

    def user(self, project: Project, path: str, member: Member, suffixes: Collection[str]) -> str:
        """Nothing stops a test from reaching into a class, but a module's own names stay inside it."""
        if not member.prefix or member.name.startswith("#"):
            return ""
        owner = "" if member.name.startswith("_") else member.prefix
        return next((each for each in project.holding(CODE, member.name, owner) if each != path), "")

    def signature(self, source: Source, node: Node) -> str:
        """Types are the compiler's to check, and no caller names a parameter."""
        return str(len(items(node.child_by_field_name("parameters")) or node.children_by_field_name("parameter")))


class JavaScriptSurface(TypeScriptSurface):
    assigning_declares_fields = True
    has_compiler = False

    def use(self, was: Member, now: Member | None) -> str:
        """The guard on names sees to a variable that is gone."""
        return super().use(was, now) if now or was.prefix else "(?!)"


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
