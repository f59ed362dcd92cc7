"""Edits that settle what the old code looked up on each call. No input has a subclass or sets a module's variable."""

from __future__ import annotations

import ast
import collections
from typing import Any, Iterable, Sequence

from .outline import Edit, Function

_ITSELF = ""
"""Stands for a use of the class that names no member."""


def changed_lookup(edit: Edit) -> str:
    """What the edit does, if anything. Call it before the code gets probes."""
    old, new = edit.old_functions, edit.new_functions
    (named, own), (now_named, now_own) = _members(old), _members(new)
    if swapped := ((now_named - named) & (own - now_own)) | ((named - now_named) & (now_own - own)):
        member = min(swapped)
        return f"It changes whether a subclass {f'can replace `{member}`' if member else 'is used for its base'}"
    if (unread := _read(old) - _read(new)) and (unread := unread & edit.old.declared_global):
        return f"It no longer reads `{min(unread)}` on each call, though the module may set it again"
    return ""


def _nodes(functions: Iterable[Function]) -> list[Any]:
    return [node for each in functions for node in ast.walk(each.node)]


def _read(functions: Sequence[Function]) -> set[str]:
    return {node.id for node in _nodes(functions) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def _members(functions: Sequence[Function]) -> tuple[collections.Counter[str], collections.Counter[str]]:
    """The public ones that methods reach by the name of their class, and those that they reach by their object."""
    named: list[str] = []
    own: list[str] = []
    for function in (each for each in functions if each.classes):
        for node in ast.walk(function.node):
            member = node.attr if isinstance(node, ast.Attribute) else _ITSELF
            holder = getattr(node, "value" if member else "func", None)
            if member.startswith("_"):
                continue
            if getattr(holder, "id", "") == function.classes[-1]:
                named.append(member)
            elif _is_own(holder):
                own.append(member)
    return collections.Counter(named), collections.Counter(own)


def _is_own(node: Any) -> bool:
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "type" and node.args:
        return _is_own(node.args[0])
    if isinstance(node, ast.Attribute) and node.attr == "__class__":
        return _is_own(node.value)
    return getattr(node, "id", "") in ("self", "cls")
