"""Whether a parameter's name can matter, because some call may pass it by keyword."""

from __future__ import annotations

import ast
from typing import Any, Collection, Iterable

from .annotations import is_plain, last_name
from .outline import FUNCTIONS, Outline, statements_in
from .project import Project, is_private, mentions

_CALLS_BY_POSITION = ("map", "filter", "reduce", "sorted", "sort", "min", "max", "takewhile", "dropwhile", "sub")


def is_positional(project: Project, path: str, source: bytes, function: str, index: int, names: set[str]) -> bool:
    """`names` are the parameter's old and new one, and `source` is the old version."""
    outline = Outline(source)
    if function == "<lambda>":
        return _lambdas_are_positional(outline.tree, names)
    found = [e for e in statements_in(outline.tree) if isinstance(e.node, FUNCTIONS) and e.node.name == function]
    if not found or not all(is_plain(e.node) and "fixture" not in ast.dump(e.node) for e in found):
        return False
    is_static = any(last_name(d) == "staticmethod" for each in found for d in each.node.decorator_list)
    takes_any_keyword = any(each.node.args.kwarg for each in found)
    if index == 0 and not is_static and all(isinstance(each.parents[-1], ast.ClassDef) for each in found):
        return not takes_any_keyword
    own = {path: outline.text}
    if all(any(isinstance(parent, FUNCTIONS) for parent in each.parents) for each in found):
        return _only_called_by_position([outline.text], function, names)
    if not is_private(function):
        return False
    users = project.mentioning(function, own)
    if _only_called_by_position(users.values(), function, names):
        return True
    if takes_any_keyword or list(users) != [path] or not _stays_in_tables(outline, function):
        return False
    texts = [outline.text, *(text for name in names for text in project.mentioning(name, own).values())]
    return not any(_may_pass(text, function, names) for text in texts)


def _parsed(text: str) -> list[Any]:
    return list(ast.walk(ast.parse(text.lstrip("\ufeff"))))


def _lambdas_are_positional(tree: Any, names: Collection[str]) -> bool:
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and last_name(node) in _CALLS_BY_POSITION]
    safe = {id(each) for call in calls for each in (*call.args, *(keyword.value for keyword in call.keywords))}
    lambdas = (node for node in ast.walk(tree) if isinstance(node, ast.Lambda))
    return all(
        id(node) in safe
        for node in lambdas
        if any(each.arg in names for each in ast.walk(node.args) if isinstance(each, ast.arg))
    )


def _only_called_by_position(texts: Iterable[str], function: str, names: set[str]) -> bool:
    """A mention that is no call, as in a callback or a doctest, may lead to any call."""
    called = 0
    for text in texts:
        nodes = _parsed(text)
        calls = [e for e in nodes if isinstance(e, ast.Call) and last_name(e.func) == function]
        declared = sum(isinstance(each, (ast.alias, *FUNCTIONS)) and each.name == function for each in nodes)
        if any(isinstance(each, ast.alias) and each.name == function and each.asname for each in nodes):
            return False
        by_name = any(keyword.arg is None or keyword.arg in names for call in calls for keyword in call.keywords)
        if by_name or mentions(text, function) > len(calls) + declared:
            return False
        called += len(calls)
    return called > 0


def _stays_in_tables(outline: Outline, function: str) -> bool:
    """It is handed only to the module's private tables and own records, and to no library, which may use keywords."""
    records = {"partial", *(name for each in outline.tree.body for name in _record(each))}
    holders = {id(child): node for node in ast.walk(outline.tree) for child in ast.iter_child_nodes(node)}

    def is_kept(node: Any) -> bool:
        holder = holders[id(node)]
        if isinstance(holder, ast.Call):
            return node is holder.func or (last_name(holder.func) in records and is_kept(holder))
        if isinstance(holder, ast.Assign):
            return all(isinstance(each, ast.Name) and is_private(each.id) for each in holder.targets)
        return isinstance(holder, (ast.Dict, ast.List, ast.Tuple, ast.keyword)) and is_kept(holder)

    uses = [node for node in ast.walk(outline.tree) if isinstance(node, ast.Name) and node.id == function]
    return bool(uses) and all(map(is_kept, uses)) and f".{function}" not in outline.text


def _record(node: Any) -> list[str]:
    if isinstance(node, ast.ClassDef):
        marks = map(last_name, (*node.bases, *node.decorator_list))
        return [node.name] * any(each in ("NamedTuple", "dataclass") for each in marks)
    is_tuple = isinstance(node, ast.Assign) and last_name(node.value) == "namedtuple"
    return [last_name(node.targets[0])] if is_tuple else []


def _may_pass(text: str, function: str, names: set[str]) -> bool:
    """Whether one of these names, or any, may go by keyword to a function that the call does not name."""
    nodes = _parsed(text)
    others = {node.name for node in nodes if isinstance(node, (ast.ClassDef, *FUNCTIONS))} - {function}
    # A variable or a record's field of the same name may hold any function.
    others -= {last_name(node) for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)}
    others -= {node.arg for node in nodes if isinstance(node, (ast.arg, ast.keyword))}
    calls = (node for node in nodes if isinstance(node, ast.Call) and last_name(node.func) not in others)
    return any(keyword.arg is None or keyword.arg in names for call in calls for keyword in call.keywords)
