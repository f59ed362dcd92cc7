"""What a Python module takes from others, and what it shows them."""

import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from ..grammar import first_field, items, words
from ..parts import Import, Imports, Surface
from ..source import Source, outward

_EFFECTFUL = words("antigravity readline rlcompleter site sitecustomize this usercustomize")
_INERT = (sys.stdlib_module_names | {"typing_extensions", "_typeshed"}) - _EFFECTFUL
_BINDING_DECORATOR = re.compile(r"@(?:staticmethod|classmethod|property)\b")


class PythonImports(Imports):
    def read(self, source: Source, node: Node) -> Iterator[tuple[str, str]]:
        if node.type not in source.grammar.imports:
            return
        origin = "__future__" if node.type.startswith("future") else source.field(node, "module_name")
        for name in map(source.flat, node.children_by_field_name("name") or node.named_children[-1:]):
            imported, _, alias = name.partition(" as ")
            # `from . import a` imports a module of its own.
            yield origin + imported if not origin.strip(".") else origin, alias or imported

    def effect(self, path: str, old: Source, new: Source, gone: Import) -> str:
        holders = [node for node in outward(gone.node) if node.type in ("try_statement", "if_statement")]
        if any(re.match(r"if [\w.]*TYPE_CHECKING:", old.flat(holder)) for holder in holders):
            return ""
        package = gone.module.partition(".")[0]
        if package in ("typing", "typing_extensions") or (package == "__future__" and gone.name != "annotations"):
            return ""
        if holders:
            return "is conditional"
        if re.search(r"(?:^|/)__init__\.pyi?$", path) and not old.function_of(gone.node):
            return "the package re-exports"
        if package in _INERT and package != "__future__":
            return ""
        module = re.escape(gone.module)
        still = rf"^\s*(?:from\s+{module}[\s.]|import\s+(?:[\w.]+\s*,\s*)*{module}\b)"
        return "" if re.search(still.encode(), new.body, re.MULTILINE) else "may have effects"


class PythonSurface(Surface):
    opaque = words("lambda")
    assigning_declares_fields = True

    def name(self, source: Source, node: Node) -> str:
        name = super().name(source, node)
        return name if name.isidentifier() else ""

    def is_private(self, source: Source, node: Node, name: str, prefix: str) -> bool:
        return name == "_" or (bool(prefix) and name.startswith("__") and not name.endswith("__"))

    def signature(self, source: Source, node: Node) -> str:
        """Annotations, and the values of defaults, do not change how a function is called."""
        if (value := node.child_by_field_name("right")) and value.type == "lambda":
            node = value
        if node.type == "assignment":
            exported = source.field(node, "left") == "__all__"
            return " ".join(sorted(re.findall(r"\w+", source.field(node, "right")))) if exported else ""
        listed = items(first_field(node, "parameters", "superclasses"))
        if node.type == "class_definition":
            return " ".join(base for base in ("".join(source.text(n).split()) for n in listed) if base != "object")
        names = [re.split(r"[\s:=]", source.text(n))[0] + ("=" if "default" in n.type else "") for n in listed]
        head = source.body[node.parent.start_byte : node.start_byte] if node.parent else b""
        decorated = node.parent is not None and node.parent.type == "decorated_definition"
        return " ".join([*_BINDING_DECORATOR.findall(head.decode(errors="replace") if decorated else ""), *names])
