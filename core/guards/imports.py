"""Imports that an edit removes, adds or misplaces."""

from collections.abc import Iterator

from tree_sitter import Node

from ..languages.parts import Import
from ..languages.source import WORD
from .case import Case
from .edit import Side, quote


def import_in_function(case: Case) -> str | None:
    before, after = ([i for i in _imports(case, side) if side.function_of(i.node)] for side in (case.old, case.new))
    if before or not after or _joins_imports(case.new, after[0].node):
        return None
    return f"The edit puts {quote(case.new.text(after[0].node))} inside a function. Import at the top of the file."


def _joins_imports(side: Side, node: Node) -> bool:
    siblings = node.parent.named_children if node.parent else []
    return any("import" in other.type and side.line_at(other.start_byte) not in side.changed for other in siblings)


def new_imports(case: Case) -> Iterator[str]:
    if case.explains("imports"):
        return
    had = {(old.module, old.name) for old in _imports(case, case.old)}
    for new in _imports(case, case.new):
        last_word = (WORD.findall(new.name or new.module) or [""])[-1]
        if (new.module, new.name) not in had and last_word not in case.terms | case.mentioned:
            yield f"adds the import {quote(case.new.text(new.node))}"


def removed_imports(case: Case) -> Iterator[str]:
    old, new = case.old.source, case.new.source
    kept = _imports(case, case.new)
    for gone in _imports(case, case.old):
        if all(gone.name != other.name or (not gone.name and gone.module != other.module) for other in kept):
            effect = old and new and case.language.imports.effect(case.change.path, old, new, gone)
            if effect:
                yield f"removes the import of {quote(gone.name or gone.module)}, which {effect}"


def _imports(case: Case, side: Side) -> list[Import]:
    """Every name of each import that touches a changed line."""
    source, read = side.source, case.language.imports.read
    return [Import(*each, node) for node in side.nodes for each in read(source, node)] if source else []
