"""Whether two versions of a module compile to the same code, apart from what no caller can see."""

from __future__ import annotations

import ast
import os
import re
import types
from typing import Any

from .annotations import TYPING_MODULES, Eraser, annotations_in, is_plain
from .outline import Edit, Function, Outline, form, has_docstring, inside_classes, statements_in
from .parameters import is_positional
from .project import Project, is_private, mentions
from .standard_imports import undo_import_changes

_SEES_LOCALS = frozenset({"locals", "vars", "eval", "exec", "dir", "f_locals", "_getframe", "currentframe", "query"})
_FINDS_BY_NAME = re.compile(r"\b(?:getattr|hasattr|globals|vars|dir|getmembers)\(|__dict__")
_EQUAL_FIELDS = (
    "co_code co_names co_name co_flags co_argcount co_posonlyargcount co_kwonlyargcount co_nlocals co_exceptiontable"
)


def is_same_code(project: Project, edit: Edit) -> bool:
    renamed = _renamed(project, edit)
    if renamed is None or not _could_be_same(edit):
        return False
    # Most edits have nothing to take out.
    if not (renamed or edit.gone or edit.come or any(what_differs(edit)) or _imports_less(edit)):
        comparison = _Comparison(project, edit)
        return all(comparison.same(_alone(edit.old, old), _alone(edit.new, new)) for old, new in edit.changed)
    return _is_same_module(project, Edit(edit.path, Outline(edit.old.source), Outline(edit.new.source)), renamed)


def new_code_loads(project: Project, edit: Edit) -> bool:
    """All that is left to ask of an edit whose functions were shown to take the same steps."""
    for function in (*edit.added, *(after for _, after in edit.changed)):
        _alone(edit.new, function)
    return not edit.added or Eraser(project, edit.path, edit.old, edit.new).new_annotations_load()


def _is_same_module(project: Project, edit: Edit, renamed: dict[str, str]) -> bool:
    """Uses up the edit's trees."""
    old, new = edit.old, edit.new
    eraser, (types_differ, docstrings_differ) = Eraser(project, edit.path, old, new), what_differs(edit)
    if types_differ and not eraser.new_annotations_load():
        return False
    if types_differ:
        _drop_typing_imports(project, edit)
    comparison = _Comparison(project, edit)
    if any(isinstance(each.node, (ast.Import, ast.ImportFrom)) for each in edit.come) or _imports_less(edit):
        undo_import_changes(project, edit)
    changed = {before.key for before, _ in edit.changed}
    for key in old.functions.keys() & new.functions.keys() - changed:
        if old.postpones_annotations == new.postpones_annotations and not renamed:
            old.functions[key].node.body, new.functions[key].node.body = [ast.Pass()], [ast.Pass()]
    for node in ast.walk(new.tree) if renamed else ():
        for field in ("id", "attr", "name"):
            if getattr(node, field, None) in renamed:
                setattr(node, field, renamed[getattr(node, field)])
    for side in (old, new) if types_differ or docstrings_differ else ():
        eraser.erase(side.tree, docstrings_differ)
    return comparison.same(_compiled(old.tree, old), _compiled(new.tree, new))


def _imports_less(edit: Edit) -> bool:
    def imports(function: Function) -> int:
        return sum(isinstance(each, ast.alias) for each in ast.walk(function.node))

    return any(imports(after) < imports(before) for before, after in edit.changed)


def _could_be_same(edit: Edit) -> bool:
    """Spares most edits the compiler: these use another attribute, so that their code differs."""

    def attributes(function: Any) -> set[str]:
        skipped = {id(n) for e in statements_in(function) for h in annotations_in(e.node) for n in _walk(getattr(*h))}
        nodes = (node for each in function.body for node in ast.walk(each) if id(node) not in skipped)
        return {node.attr for node in nodes if isinstance(node, ast.Attribute) and not is_private(node.attr)}

    return all(attributes(before.node) == attributes(after.node) for before, after in edit.changed)


def _walk(node: Any) -> Any:
    return ast.walk(node) if node else ()


def what_differs(edit: Edit) -> tuple[bool, bool]:
    """Whether annotations do, and whether docstrings do."""
    found: list[tuple[list[Any], list[Any]]] = []
    for side, functions, rest in (
        (edit.old, [each for each, _ in edit.changed], edit.gone),
        (edit.new, [each for _, each in edit.changed], edit.come),
    ):
        nodes = [e.node for f in functions for e in (f, *statements_in(f.node))] + [each.node for each in rest]
        held = [each for node in nodes for each in annotations_in(node) if getattr(*each)]
        annotations = [(getattr(holder, "arg", ""), form(getattr(holder, field))) for holder, field in held]
        strings = [form(node) for node in nodes if has_docstring(ast.Module([node], []))]
        found.append(([*annotations, side.postpones_annotations], strings))
    return found[0][0] != found[1][0], found[0][1] != found[1][1]


def _renamed(project: Project, edit: Edit) -> dict[str, str] | None:
    """The old name of each test or private function that has a new one. None if a function has come or gone."""
    if len(edit.added) != len(edit.removed):
        return None
    names: dict[str, str] = {}
    for gone, come in zip(edit.removed, edit.added):
        old, new = gone.node.name, come.node.name
        if project.mentioning(old, {edit.path: edit.new.text}) or project.mentioning(new, {edit.path: edit.old.text}):
            return None
        is_test = old.startswith("test") and new.startswith("test") and mentions(edit.old.text, old) == 1
        holders = next(each.parents for each in edit.old.statements if each.node is gone.node)
        inherits = any(isinstance(each, ast.ClassDef) and each.bases for each in holders)
        is_own = is_private(old) and is_private(new) and mentions(edit.old.text, old) > 1 and not inherits
        is_own = is_own and not _FINDS_BY_NAME.search(edit.old.text)
        if not is_plain(gone.node) or not (is_own or (is_test and "test" in edit.path.lower())):
            return None
        names[new] = old
    return names


def _drop_typing_imports(project: Project, edit: Edit) -> None:
    """Those that one version has no use for, and that no other file takes from this one."""
    folder, stem = os.path.split(os.path.splitext(edit.path)[0])
    module = re.escape(os.path.basename(folder) if stem == "__init__" else stem)
    for own, other in ((edit.old, edit.new), (edit.new, edit.old)):
        used = {getattr(node, "id", None) or getattr(node, "value", None) for node in ast.walk(other.tree)}
        kept: list[Any] = []
        for node in own.tree.body:
            for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
                origin, name = getattr(node, "module", alias.name), alias.asname or alias.name
                taken = rf"{module}\.{name}\b|from [\w.]*(?:{module}|\.) import (?:\*|\([^)]*\b{name}\b|.*\b{name}\b)"
                if origin not in TYPING_MODULES or getattr(node, "level", 0) or not _exists(origin, alias.name, node):
                    kept.append(_single(node, alias))
                elif origin == "__future__":
                    kept += [_single(node, alias)] * (name != "annotations")
                elif name in used or name == "*" or project.matching(taken, {edit.path: ""}):
                    kept.append(_single(node, alias))
            kept += [] if isinstance(node, (ast.Import, ast.ImportFrom)) else [node]
        vars(own.tree)["kept"] = kept
    for side in (edit.old, edit.new):
        side.tree.body = vars(side.tree)["kept"]


def _exists(module: str, name: str, node: Any) -> bool:
    return isinstance(node, ast.Import) or hasattr(__import__(module, fromlist=["_"]), name)


def _single(node: Any, alias: ast.alias) -> Any:
    return ast.Import([alias]) if isinstance(node, ast.Import) else ast.ImportFrom(node.module, [alias], node.level)


def _alone(outline: Outline, function: Function) -> types.CodeType:
    """A fresh copy of the function, inside its classes."""
    lines = outline.lines_of(function.node)
    node: Any = ast.parse("\n".join(["if 1:"] * bool(function.node.col_offset) + lines)).body[0]
    tree = ast.Module([inside_classes(node.body[0] if function.node.col_offset else node, function.classes)], [])
    return _compiled(tree, outline)


def _compiled(tree: Any, outline: Outline) -> types.CodeType:
    """All on one line, since the compiler keeps idle instructions for the sake of line numbers."""
    import __future__

    is_left = any(getattr(*held) for each in statements_in(tree) for held in annotations_in(each.node))
    flags = __future__.annotations.compiler_flag if is_left and outline.postpones_annotations else 0
    tree.body = [each for each in tree.body if not isinstance(each, ast.Pass)]
    for node in ast.walk(tree):
        if "lineno" in node._attributes:
            vars(node).update(lineno=1, end_lineno=1, col_offset=0, end_col_offset=0)
    return compile(tree, "<module>", "exec", flags, dont_inherit=True, optimize=0)


class _Comparison:
    def __init__(self, project: Project, edit: Edit) -> None:
        self._project, self._edit = project, edit

    def same(self, old: Any, new: Any) -> bool:
        if type(old) is not type(new):
            return False
        if isinstance(old, tuple):
            return len(old) == len(new) and all(map(self.same, old, new))
        if isinstance(old, frozenset):
            return sorted(map(repr, old)) == sorted(map(repr, new))
        if not isinstance(old, types.CodeType):
            return repr(old) == repr(new)
        if any(getattr(old, field, None) != getattr(new, field, None) for field in _EQUAL_FIELDS.split()):
            return False
        return self._same_variables(old, new) and self.same(old.co_consts, new.co_consts)

    def _same_variables(self, old: types.CodeType, new: types.CodeType) -> bool:
        """Instructions name variables by number, so their names matter only to callers and to code that looks."""
        before, after = ((each.co_varnames, each.co_cellvars, each.co_freevars) for each in (old, new))
        if before == after:
            return True
        if _layout(before) != _layout(after) or _SEES_LOCALS & set(old.co_names) or not old.co_flags & 1:
            return False
        named = range(old.co_posonlyargcount, old.co_argcount + old.co_kwonlyargcount)
        place = self._project, self._edit.path, self._edit.old.source, old.co_name
        changed = [(i, old.co_varnames[i], new.co_varnames[i]) for i in named]
        return all(a == b or is_positional(*place, index, {a, b}) for index, a, b in changed)


def _layout(names: tuple[tuple[str, ...], ...]) -> list[list[int]]:
    """Which of a function's cells are also its parameters."""
    every = [name for group in names for name in group]
    return [[every.index(name) for name in group] for group in names]
