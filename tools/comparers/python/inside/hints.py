"""What the code says about the inputs that are worth trying."""

from __future__ import annotations

import ast
import builtins
import re
from typing import Any, Iterable, Sequence

from .annotations import last_name
from .outline import FUNCTIONS, form

SAMPLES: dict[str, Any] = {
    "int": 3,
    "float": 2.5,
    "str": "ab",
    "bytes": b"ab",
    "bool": True,
    "complex": 1j,
    "bytearray": bytearray(b"a"),
    "list": [1, 2],
    "tuple": (1, 2),
    "dict": {"a": 1},
    "set": {1, 2},
    "frozenset": frozenset({1}),
}
_ACCEPTED_AS = {
    "int": "int float complex Number Real",
    "float": "float complex Number Real",
    "list": "list List Sequence MutableSequence Iterable Collection",
    "tuple": "tuple Tuple Sequence Iterable Collection",
    "dict": "dict Dict Mapping MutableMapping",
    "set": "set Set Iterable Collection AbstractSet",
    "Stream": "Iterable Iterator",
    "Callback": "Callable",
    "NoneType": "None Optional",
}
_KNOWN_TYPES = frozenset(" ".join([*_ACCEPTED_AS.values(), *SAMPLES, "Union"]).split())
_READ_TEXT = frozenset(
    """strip lstrip rstrip split rsplit splitlines isspace isdigit isdecimal isnumeric isalpha isalnum isascii islower
    isupper lower upper casefold title capitalize match fullmatch search sub findall""".split()  # noqa: SIM905
)
_MOST_CONSTANTS = 14
_FEW = 8


class Hints:
    def __init__(self, nodes: Sequence[Any], old: Sequence[Any], new: Sequence[Any]) -> None:
        """`nodes` are those of both versions, before probes are put into them. `old` and `new` are the changed ones."""
        changed = [*new, *old]
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        leaves = (node for node in (*changed, *nodes) if isinstance(node, (ast.Constant, ast.Name)))
        self._leaves = [node for node in leaves if id(node) not in docstrings]
        self.attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        calls = [(node, last_name(node.func)) for node in nodes if isinstance(node, ast.Call)]
        self.called = {name for _, name in calls}
        asked = (each for call, name in calls if name in ("hasattr", "getattr") for each in call.args[1:2])
        self.probed = {each.value for each in asked if isinstance(each, ast.Constant)}
        """The attributes by which it recognises a kind of value."""
        tested = (each for call, name in calls if name == "isinstance" for each in call.args[1:])
        self.types = first(name for name in _names(tested) if name in SAMPLES)
        compared = (each for node in nodes if isinstance(node, ast.Compare) for each in node.comparators)
        self.expects_none = any(isinstance(each, ast.Constant) and each.value is None for each in compared)
        handlers = [node.type for node in nodes if isinstance(node, ast.ExceptHandler) and node.type]
        self._caught = _names([*handlers, *(node for node in nodes if isinstance(node, ast.withitem))])
        self.handles_errors = any(isinstance(node, (ast.Try, ast.With, ast.AsyncWith)) for node in nodes)
        self.formats_one = any(map(_formats_one, changed))
        """Whether changed code gives `%` one value, which it takes apart if that is a tuple."""
        self.formats = any(map(_formats, changed))
        self.changed_names = {node.id for node in changed if isinstance(node, ast.Name)}
        self.reads_text_anew = _text_calls(old) != _text_calls(new)
        """Whether the versions may have other ideas of what a space, a line, a digit or a letter is."""
        before, after = ({last_name(e.func) for e in side if isinstance(e, ast.Call)} for side in (old, new))
        self.swaps_calls = bool(before - after and after - before)
        sizes = [{e.value for e in side if isinstance(e, ast.Constant) and type(e.value) is int} for side in (old, new)]
        self.limits = sorted(each for each in sizes[0] ^ sizes[1] if each > _FEW)[:3]
        """Numbers that only one version has. If one limits a size, only a larger input shows that."""
        self.descends = any(isinstance(node, ast.While) or _is_recursive(node) for node in nodes)

    def look_up(self, scope: dict[str, Any], names: set[str]) -> None:
        """In the loaded module. `names` are those that the code, or a function that it calls, mentions."""
        values = [each for node in self._leaves for each in _values(node, scope)]
        self.numbers = first(each for each in values if type(each) in (int, float) and abs(each) < 1e15)
        self.words = first(each for each in values if type(each) is str and 0 < len(each) <= 40)
        self.names = names
        caught = (scope.get(name, getattr(builtins, name, None)) for name in self._caught)
        self.errors = first([*(e for e in caught if isinstance(e, type) and issubclass(e, Exception)), RuntimeError])


def first(values: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(values))[:_MOST_CONSTANTS]


def _text_calls(nodes: Sequence[Any]) -> set[Any]:
    calls = (node for node in nodes if isinstance(node, ast.Call) and last_name(node.func) in _READ_TEXT)
    return {(last_name(each.func), form([e for e in each.args if isinstance(e, ast.Constant)])) for each in calls}


def _is_recursive(node: Any) -> bool:
    return isinstance(node, FUNCTIONS) and any(last_name(each) == node.name for each in ast.walk(node))


def _formats(node: Any) -> bool:
    return (
        isinstance(node, ast.FormattedValue)
        or isinstance(getattr(node, "op", None), ast.Mod)
        or last_name(node) == "format"
    )


def _formats_one(node: Any) -> bool:
    is_percent = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)
    return is_percent and not isinstance(node.right, (ast.Tuple, ast.Dict, ast.Constant))


def _names(trees: Iterable[Any]) -> list[str]:
    return [node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)]


def _values(node: Any, scope: dict[str, Any]) -> list[Any]:
    """Of a literal, or of a name for one of the module's constants."""
    value: Any = node.value if isinstance(node, ast.Constant) else scope.get(getattr(node, "id", ""))
    if type(value) in (set, frozenset):
        return sorted(value, key=repr)[:6]
    return list(value)[:6] if type(value) in (list, tuple, dict) else [value]


def accepts(annotation: Any, value: Any) -> bool | None:
    """None if there is no annotation, or none that is understood."""
    offered, kind = _offered(annotation), type(value).__name__
    if not offered or not offered <= _KNOWN_TYPES:
        return None
    return not offered.isdisjoint(_ACCEPTED_AS.get(kind, kind).split())


def holds_only_scalars(annotation: Any) -> bool:
    """As `str` and `dict[str, int]` do."""
    name, parts = parts_of(annotation)
    if parts:
        return name in _KNOWN_TYPES and name.lower() != "tuple" and all(map(holds_only_scalars, parts))
    return name in ("int", "float", "str", "bytes", "bool", "None")


def parts_of(annotation: Any) -> tuple[str, list[Any]]:
    """Its outermost name, and what that is given."""
    if isinstance(annotation, ast.Constant) and re.fullmatch(r"\w[\w\[\], |.]*", str(annotation.value)):
        is_quoted = isinstance(annotation.value, str)
        return (
            parts_of(ast.parse(str(annotation.value), mode="eval").body) if is_quoted else (str(annotation.value), [])
        )
    if isinstance(annotation, ast.BinOp):
        return "Union", [annotation.left, annotation.right]
    if isinstance(annotation, ast.Subscript):
        inner: Any = annotation.slice
        inner = inner.value if type(inner).__name__ == "Index" else inner  # Python 3.8.
        return parts_of(annotation.value)[0], getattr(inner, "elts", [inner])
    return getattr(annotation, "attr", None) or getattr(annotation, "id", ""), []


def _offered(annotation: Any) -> frozenset[str]:
    name, parts = parts_of(annotation)
    return frozenset({name}).union(*map(_offered, parts if name in ("Optional", "Union") else ()))
