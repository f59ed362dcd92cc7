"""Imports that an edit removes, adds or misplaces."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..languages.source import outward
from .case import WORD, Case
from .edit import Side, quote
from .tokens import words

_EFFECTFUL = words("antigravity readline rlcompleter site sitecustomize this usercustomize")
_INERT = (sys.stdlib_module_names | {"typing_extensions", "_typeshed"}) - _EFFECTFUL
_REQUIRE = re.compile(rb"require\(\s*.(.*).\s*\)")
_NODE_MODULES = words(
    "assert buffer child_process crypto events fs http https net os path process querystring stream url util zlib"
)


class _Import(NamedTuple):
    module: str
    name: str
    """What it binds. Empty for an import that is there only for its effects."""
    node: Node


def import_in_function(case: Case) -> str | None:
    before, after = ([i for i in _imports(side) if side.function_of(i.node)] for side in (case.old, case.new))
    if before or not after or _joins_imports(case.new, after[0].node):
        return None
    return f"The edit puts {quote(case.new.text(after[0].node))} inside a function. Import at the top of the file."


def _joins_imports(side: Side, node: Node) -> bool:
    siblings = node.parent.named_children if node.parent else []
    return any("import" in other.type and side.line_at(other.start_byte) not in side.changed for other in siblings)


def new_imports(case: Case) -> Iterator[str]:
    if case.explains("imports"):
        return
    had = {(old.module, old.name) for old in _imports(case.old)}
    for new in _imports(case.new):
        last_word = (WORD.findall(new.name or new.module) or [""])[-1]
        if (new.module, new.name) not in had and last_word not in case.terms | case.mentioned:
            yield f"adds the import {quote(case.new.text(new.node))}"


def removed_imports(case: Case) -> Iterator[str]:
    kept = _imports(case.new)
    for gone in _imports(case.old):
        if all(gone.name != other.name or (not gone.name and gone.module != other.module) for other in kept):
            effect = _python_effect(case, gone) if case.edit.language == "python" else _other_effect(case, gone)
            if effect:
                yield f"removes the import of {quote(gone.name or gone.module)}, which {effect}"


def _python_effect(case: Case, gone: _Import) -> str:
    holders = [node for node in outward(gone.node) if node.type in ("try_statement", "if_statement")]
    if any(re.match(r"if [\w.]*TYPE_CHECKING:", case.old.text(holder)) for holder in holders):
        return ""
    package = gone.module.partition(".")[0]
    if package in ("typing", "typing_extensions") or (package == "__future__" and gone.name != "annotations"):
        return ""
    if holders:
        return "is conditional"
    if re.search(r"(?:^|/)__init__\.pyi?$", case.change.path) and not case.old.function_of(gone.node):
        return "the package re-exports"
    if package in _INERT and package != "__future__":
        return ""
    module = re.escape(gone.module)
    still = rf"^\s*(?:from\s+{module}[\s.]|import\s+(?:[\w.]+\s*,\s*)*{module}\b)"
    return "" if re.search(still.encode(), case.new.body, re.MULTILINE) else "may have effects"


def _other_effect(case: Case, gone: _Import) -> str:
    """TypeScript's compiler drops unused imports itself, and those of Java and C# run nothing."""
    if case.edit.language in ("java", "csharp"):
        return ""
    if not gone.name:
        return "is there for its effects"
    if case.edit.language != "javascript" or gone.module.startswith("node:") or gone.module in _NODE_MODULES:
        return ""
    still = rf"(?:from|import|require\()\s*['\"]{re.escape(gone.module)}['\"]"
    return "" if re.search(still.encode(), case.new.body) else "may have effects"


def _imports(side: Side) -> list[_Import]:
    """Every name of each import that touches a changed line."""
    if side.source is None:
        return []
    language = side.source.language
    found: list[_Import] = []
    for node in side.nodes:
        if node.type in language.imports:
            read = _python_imports if language.name == "python" else _other_imports
            found += (_Import(module, name, node) for module, name in read(side, node))
        elif node.type == "call_expression" and (required := _REQUIRE.fullmatch(side.body, *node.byte_range)):
            holder = next((n for n in outward(node.parent) if n.type != "member_expression"), None)
            name = holder and holder.child_by_field_name("name")
            module = required[1].decode(errors="replace")
            found += (_Import(module, word, node) for word in (WORD.findall(side.text(name)) if name else [""]))
    return found


def _python_imports(side: Side, node: Node) -> Iterator[tuple[str, str]]:
    source = node.child_by_field_name("module_name")
    origin = "__future__" if node.type.startswith("future") else side.text(source) if source else ""
    for name in map(side.text, node.children_by_field_name("name") or node.named_children[-1:]):
        imported, _, alias = name.partition(" as ")
        # `from . import a` imports a module of its own.
        yield origin + imported if not origin.strip(".") else origin, alias or imported


def _other_imports(side: Side, node: Node) -> Iterator[tuple[str, str]]:
    text = side.text(node)
    if source := node.child_by_field_name("source"):
        clause = re.sub(r"\b(?:import|type|from)\b|[\w$*]+ as ", "", text.partition(side.text(source))[0])
        yield from ((side.text(source)[1:-1], name) for name in WORD.findall(clause) or [""])
    elif side.path.endswith(".go"):
        for alias, path in re.findall(r'(?:(?!import)\b(\w+) )?"([^"]+)"', text):
            yield path, "" if alias == "_" else alias or path
    else:
        name = text.rstrip("; ").rpartition(" ")[2]
        yield name, name
