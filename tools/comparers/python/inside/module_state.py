"""What a call can change in its module: seen after each run, and then put back."""

from __future__ import annotations

import collections
import operator
import types
from typing import Any, Iterable

from .freezing import Freezer
from .packing import plain_base
from .places import is_standard, names_in

_MOST_HOLDERS = 120
_LONGEST = 5000
_MOST_NAMES = 200
"""In a larger module, a function that the compared code does not name is taken to stay. Each call would look at all."""
_MUTABLE: tuple[Any, ...] = (dict, list, set, collections.deque)


class _Holder:
    def __init__(self, name: str, value: Any, owner: type | None = None) -> None:
        self.name, self.value, self.owner = name, value, owner
        self.keyed = hasattr(value, "keys")
        self.keys = list(value)
        self.values = list(value.values()) if self.keyed else self.keys
        self.watched: dict[str, Any] | None = None
        """If only these of its entries are looked at."""

    def is_changed(self) -> bool:
        if len(self.value) != len(self.keys):
            return True
        if self.watched is not None:
            return not all(map(operator.is_, map(self.value.get, self.watched), self.watched.values()))
        if isinstance(self.value, set):
            return not self.value.issuperset(self.keys)
        return not all(map(operator.is_, self.value.values() if self.keyed else self.value, self.values))

    def changes(self, freezer: Freezer) -> Iterable[tuple[str, Any]]:
        if not self.keyed:
            return [(self.name, freezer.content(self.value))]
        before, gone = dict(zip(self.keys, self.values)), ("text", "<deleted>")
        changed = [(key, freezer.freeze(v)) for key, v in list(self.value.items()) if before.get(key, gone) is not v]
        changed += [(key, gone) for key in before if key not in self.value]
        label = "{}{}" if self.name.endswith(".") or not self.name else "{}[{!r}]"
        return [(label.format(self.name, key), each) for key, each in changed if not str(key).startswith("__")]

    def restore(self) -> None:
        if self.owner:
            for key in set(self.value) - set(self.keys):
                delattr(self.owner, key)
            for key, each in zip(self.keys, self.values):
                if self.value.get(key) is not each:
                    setattr(self.owner, key, each)
            return
        self.value.clear()
        fill = self.value.extend if hasattr(self.value, "extend") else self.value.update
        fill(dict(zip(self.keys, self.values)) if self.keyed else self.keys)


class ModuleState:
    """Holds the containers that the given functions can reach by name, also through the functions that they call."""

    def __init__(self, scope: dict[str, Any], functions: Iterable[Any], classes: Iterable[type]) -> None:
        self.names: dict[int, str] = {}
        self._holders = [_Holder("", scope)]
        self._seen = {id(scope)}
        self._namespaces: list[tuple[str, Any]] = []
        self.mentioned: set[str] = set()
        """The globals and attributes that those functions name."""
        waiting = collections.deque([*(("", each) for each in functions), *((k.__name__, k) for k in classes)])
        while waiting and len(self._holders) < _MOST_HOLDERS:
            name, value = waiting.popleft()
            if id(value) not in self._seen and type(value) not in (str, int, float, bytes):
                self._seen.add(id(value))
                waiting.extend(self._visit(name, value))
            if not waiting:  # A member that is named only later.
                waiting.extend(each for each in self._members() if id(each[1]) not in self._seen)
        if len(scope) > _MOST_NAMES:
            self._holders[0].watched = {
                name: each
                for name, each in scope.items()
                if type(each) is not types.FunctionType or name in self.mentioned
            }

    def _members(self) -> Iterable[tuple[str, Any]]:
        for name, members in self._namespaces:
            for key, each in members.items():
                is_operator = key.startswith("__") and type(each) is types.FunctionType and key != "__init__"
                if (key in self.mentioned or is_operator) and type(each) not in (str, int, float, bytes):
                    yield f"{name}.{key}", each

    def _visit(self, name: str, value: Any) -> Iterable[tuple[str, Any]]:
        kind: Any = type(value)
        if kind in (staticmethod, classmethod):
            return [(name, value.__func__)]
        if kind is property:
            return [(name, value.fget), (name, value.fset)]
        if kind is types.FunctionType:
            return () if is_standard(value.__module__ or "") else self._reached_by(value)
        if kind is types.ModuleType or isinstance(value, type):
            return self._namespace(name, value)
        if isinstance(value, _MUTABLE) and is_standard(kind.__module__) and len(value) <= _LONGEST:
            self._holders.append(holder := _Holder(name, value))
            self.names[id(value)] = name
            return [(f"{name}[{key!r}]", each) for key, each in zip(holder.keys[:20], holder.values)]
        if plain_base(kind) is object and not is_standard(kind.__module__) and hasattr(value, "__dict__"):
            self._holders.append(_Holder(f"{name}.", vars(value)))
            self.names[id(value)] = name
            return [(f"{name}.{key}", each) for key, each in vars(value).items()]
        return ()

    def _reached_by(self, function: Any) -> Iterable[tuple[str, Any]]:
        names, scope = names_in(function.__code__), function.__globals__
        self.mentioned |= names
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        for each in defaults:  # Put back, but not compared: no caller can see a default but through a later call.
            if type(each) in _MUTABLE and id(each) not in self._seen:
                self._seen.add(id(each))
                self._holders.append(_Holder("<default>", each))
        return [(name, scope[name]) for name in sorted(names) if name in scope]

    def _namespace(self, name: str, value: Any) -> Iterable[tuple[str, Any]]:
        is_class = isinstance(value, type)
        if is_standard(value.__module__ if is_class else value.__name__):
            return ()
        self._holders.append(_Holder(f"{name}.", vars(value), value if is_class else None))
        self._namespaces.append((name, vars(value)))
        return [(base.__name__, base) for base in value.__bases__] if is_class else ()

    def __len__(self) -> int:
        return sum(1 + len(holder.watched or holder.keys) // 30 for holder in self._holders)

    def changes(self, freezer: Freezer) -> list[tuple[str, Any]]:
        changed = (each for each in self._holders if each.name != "<default>" and each.is_changed())
        return [change for holder in changed for change in holder.changes(freezer)]

    def restore(self) -> None:
        for holder in self._holders:
            if holder.is_changed():
                holder.restore()
