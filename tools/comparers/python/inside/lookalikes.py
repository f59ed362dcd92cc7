"""Edits that put nearly the same thing in another's place. The inputs that would tell them apart are seldom found."""

from __future__ import annotations

import ast
import builtins
import contextlib
import copy
import importlib
import sys
from typing import Any, Iterable, Iterator

from .annotations import last_name
from .formats import is_reformatted
from .instrumenting import Changes
from .late_binding import changed_lookup
from .outline import Edit, Outline, form, head_of, statements_in

_CASES = frozenset({"lower", "upper", "casefold"})
_TAKE_A_PATTERN = ("compile", "match", "fullmatch", "search", "sub", "subn", "split", "findall", "finditer")


class Lookalikes:
    def __init__(self, edit: Edit, changes: Changes, scope: dict[str, Any]) -> None:
        """Reads the code before it gets probes. Its names are looked up once `scope` has the new imports."""
        self._scope, self._lookup = scope, changed_lookup(edit)
        olds = [each.node for each in edit.old_functions]
        news = [each.node for each in edit.new_functions]
        self._sides = [_changed_nodes(olds, changes), _changed_nodes(news, changes)]
        self._patterns = [
            set(_patterns(outline, [*functions, *(each.node for each in rest)]))
            for outline, functions, rest in ((edit.old, olds, edit.gone), (edit.new, news, edit.come))
        ]

    def swap(self) -> str:
        """What the edit swaps, if anything."""
        old, new = sides = self._sides
        for listed, what in ((_caught, "errors are caught"), (_tested, "classes pass a test")):
            before, after = ({e for node in side for e in _classes(listed(node), self._scope)} for side in sides)
            if before and after and _covers(before, after) != _covers(after, before):
                return f"It changes which {what}"
        exact, loose = (sum(map(count, new)) - sum(map(count, old)) for count in (_exact_tests, _loose_tests))
        if exact * loose < 0:
            return "It changes whether a subclass passes a test, as `True` does for `int`"
        if _is_swapped(*(_CASES.intersection(getattr(node, "attr", "") for node in side) for side in sides)):
            return "It changes case in another way, which matters for letters outside ASCII"
        if is_reformatted(old, new, lambda node: _looked_up(node, self._scope)):
            return "It writes a value in another format, which only some values show"
        before, after = self._patterns
        if _is_swapped(set(map(_meaning, before - after)), set(map(_meaning, after - before))):
            return "It rewrites a regular expression, and inputs cannot show that both match the same texts"
        return self._lookup


def _changed_nodes(functions: list[Any], changes: Changes) -> list[Any]:
    """Copies, since probes go into the code in place."""
    statements = (each.node for function in functions for each in statements_in(function))
    changed = [each for each in statements if id(each) in changes.statements]
    handlers = [ast.ExceptHandler(each.type, None, []) for each in changed if isinstance(each, ast.ExceptHandler)]
    return copy.deepcopy([*handlers, *(node for each in changed for node in head_of(each))])


def _is_swapped(before: Any, after: Any) -> bool:
    return bool(before - after and after - before)


def _calls(node: Any, *names: str) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in names


def _caught(node: Any) -> list[Any]:
    """Catching everything counts as one thing, however it is written."""
    if isinstance(node, ast.ExceptHandler):
        is_all = node.type is None or last_name(node.type) == "BaseException"
        return [ast.Name("Exception") if is_all else node.type]
    return node.args if _calls(node, "suppress") else []


def _tested(node: Any) -> list[Any]:
    if type(node).__name__ == "MatchClass":
        return [node.cls]
    return node.args[1:] if _calls(node, "isinstance", "issubclass") else []


def _loose_tests(node: Any) -> int:
    return len(_tested(node))


def _exact_tests(node: Any) -> int:
    """Each place that takes the class of a value for more than its name."""
    attribute = getattr(node, "attr", "")
    if attribute in ("__name__", "__qualname__"):
        return -_exact_tests(node.value)
    is_type = _calls(node, "type") and len(node.args) == 1 and not isinstance(node.args[0], ast.Constant)
    return int(is_type or attribute == "__class__")


def _classes(nodes: Iterable[Any], scope: dict[str, Any]) -> Iterator[Any]:
    """Where a class cannot be looked up, the code that names it stands for it. None has other tests."""
    for node in nodes:
        if isinstance(node, (ast.Tuple, ast.BinOp)):
            yield from _classes(node.elts if isinstance(node, ast.Tuple) else (node.left, node.right), scope)
        elif not isinstance(node, ast.Constant) and not _calls(node, "type"):
            value: Any = _looked_up(node, scope)
            for each in value if type(value) is tuple else (value,):
                yield each if isinstance(each, type) else form(node)


def _looked_up(node: Any, scope: dict[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        return getattr(_looked_up(node.value, scope), node.attr, None)
    name = getattr(node, "id", "")
    return scope.get(name, getattr(builtins, name, None))


def _covers(wider: set[Any], others: set[Any]) -> bool:
    return all(any(_includes(base, each) for base in wider) for each in others)


def _includes(base: Any, kind: Any) -> bool:
    with contextlib.suppress(TypeError):
        if isinstance(base, type) and issubclass(kind, base):
            return True
    return base == kind


def _patterns(outline: Outline, changed: list[Any]) -> Iterator[Any]:
    nodes: list[Any] = [node for each in changed for node in ast.walk(each)]
    visible = (*(each.node for each in outline.statements), *nodes)
    assigned = (each for each in visible if isinstance(each, (ast.Assign, ast.AnnAssign)))
    named = {
        last_name(each.targets[0] if isinstance(each, ast.Assign) else each.target): each.value for each in assigned
    }
    for node in nodes:
        if _calls(node, *_TAKE_A_PATTERN) and node.args and last_name(getattr(node.func, "value", None)) == "re":
            given = named.get(node.args[0].id) if isinstance(node.args[0], ast.Name) else node.args[0]
            if isinstance(given, ast.Constant):
                yield given.value


def _meaning(pattern: Any) -> str:
    """The same for two spellings, such as `a{0,1}` and `a?`."""
    parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
    try:
        parsed = parser.parse(pattern)
        return repr((parsed, parsed.state.flags, parsed.state.groupdict))
    except Exception:
        return repr(pattern)
