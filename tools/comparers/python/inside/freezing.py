"""Turns values into nested tuples that are equal only if the values look the same, and writes those as Python."""

from __future__ import annotations

import collections
import io
import itertools
import re
import types
import weakref
from typing import Any, NamedTuple

from .packing import attributes_of, plain_base
from .places import is_standard, places
from .stand_ins import Callback, Collaborator, Opaque, Stream, Unusable

MOST_ITEMS = 40
"""That are taken from an iterator."""
_MOST_PARTS = 8000
_FEW = 12
_AS_THEY_ARE = frozenset({int, str, bytes, type(None)})
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_BRACKETS = {"list": "[{}]", "tuple": "({})", "set": "{{{}}}", "iterator": "iter([{}])"}
_SEQUENCES: tuple[Any, ...] = (list, tuple, collections.deque)
_BY_REPR: tuple[Any, ...] = (bool, float, complex, range, slice, bytearray, type(...), type(NotImplemented))


def is_iterator(value: Any) -> bool:
    """One that has nothing to show but its items, so that `map` and a generator are alike."""
    kind: Any = type(value)
    return hasattr(kind, "__next__") and is_standard(kind.__module__) and not isinstance(value, io.IOBase)


class Frozen(NamedTuple):
    """A value that was frozen earlier, as it was then."""

    form: Any


class Wrapped(NamedTuple):
    """What came out of an iterator, an awaitable or a function."""

    label: str
    content: Any


class Freezer:
    """Values frozen by one freezer also show which of their mutable parts are the same object."""

    def __init__(self, known: dict[int, str] | None = None, drains: bool = False, limit: int = _MOST_PARTS) -> None:
        self.parts = 0
        self.drains = drains
        self.unseen: list[str] = []
        """The types whose content could not be read."""
        self.captured: list[Any] = []
        """What closures hold. The same function may hold it in another way."""
        self._limit = limit
        self._known = known or {}
        self._numbers: dict[int, tuple[int, Any]] = {}

    @property
    def saw_mutable(self) -> bool:
        return bool(self._numbers)

    def place_of(self, value: Any) -> int | None:
        """Among the mutable parts that were frozen."""
        return self._numbers.get(id(value), (None,))[0]

    def freeze(self, value: Any) -> Any:
        kind: Any = type(value)
        self.parts += 1
        if kind is str:
            return _ADDRESS.sub("", value) if " at 0x" in value else value
        if kind is int or value is None or kind is bytes:
            return value
        if kind in _BY_REPR:
            return "text", repr(value)
        if self.parts > self._limit:
            raise Unusable("works on values that are too large to compare")
        if kind is tuple:
            return "tuple", tuple(map(self.freeze, value))
        if kind is Frozen or kind is Wrapped:
            return value.form if kind is Frozen else ("object", value.label, (self.freeze(value.content),), ())
        if issubclass(kind, (type, types.ModuleType)):
            return "text", value.__name__
        return self._shared(value)

    def _shared(self, value: Any) -> Any:
        if id(value) in self._known:
            return "text", self._known[id(value)]
        if id(value) in self._numbers:
            return "same", self._numbers[id(value)][0]
        if _has_identity(type(value)):
            self._numbers[id(value)] = (len(self._numbers), value)
        return self.content(value)

    def content(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind is list:
            return "list", self._each(value)
        if kind is dict:
            return "dict", self._pairs(value.items())
        if kind is set or kind is frozenset:
            return kind.__name__, tuple(sorted(map(self.freeze, value), key=repr))
        if kind in (types.FunctionType, types.MethodType, types.BuiltinFunctionType, Callback):
            return self._callable(value)
        if kind is Stream:
            return "iterator", tuple(map(self.freeze, value.items))
        if kind is Opaque or kind is Collaborator:
            return "text", f"<{vars(value).get('kind') or vars(value)['_name']}>"
        if is_iterator(value):
            return ("iterator", self.drain(value)) if self.drains else ("text", "<iterator>")
        return self._instance(value)

    def drain(self, iterator: Any) -> tuple[Any, ...]:
        items: list[Any] = []
        try:
            items.extend(map(self.freeze, itertools.islice(iterator, MOST_ITEMS)))
        except Exception as error:
            items.append(("text", f"<raises {type(error).__name__}>"))
        return tuple(items)

    def _pairs(self, items: Any) -> tuple[Any, ...]:
        pairs = list(items)
        if len(pairs) > _FEW and _AS_THEY_ARE.issuperset(map(type, itertools.chain.from_iterable(pairs))):
            self.parts += len(pairs) // 4
            return tuple(pairs)
        return tuple([(self.freeze(key), self.freeze(each)) for key, each in pairs])

    def _each(self, items: list[Any]) -> tuple[Any, ...]:
        if len(items) > _FEW and _AS_THEY_ARE.issuperset(map(type, items)):
            self.parts += len(items) // 8
            return tuple(items)
        return tuple(map(self.freeze, items))

    def _callable(self, value: Any) -> Any:
        if type(value) is Callback:
            answer = f"<raises {value.answer.__name__}>" if isinstance(value.answer, type) else repr(value.answer)
            return ("text", f"lambda *_: {answer}") if value.target is None else self.freeze(value.target)
        if type(value) is not types.FunctionType:
            owner = value.__self__
            bound = () if owner is None or isinstance(owner, types.ModuleType) else (self.freeze(owner),)
            return ("object", value.__name__, bound, ()) if bound else ("text", value.__name__)
        if "<" not in value.__qualname__:
            return "text", value.__qualname__
        if value.__code__.co_filename.startswith(places.root) and id(value) not in self._numbers:
            self._numbers[id(value)] = (len(self._numbers), value)
            self.captured.append(tuple(self.freeze(_held(cell)) for cell in value.__closure__ or ()))
        return "text", "<function>"

    def _instance(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind.__module__ == "logging" or type(kind).__module__ == "enum":
            return "text", f"{kind.__name__}.{attributes_of(value).get('_name_') or getattr(value, 'name', '')}"
        if kind.__module__.startswith("pathlib") and hasattr(kind, "__fspath__"):
            return "object", "Path", (str(value),), ()
        if kind.__module__ == "datetime" and " at 0x" not in repr(value):
            return "text", repr(value).replace("datetime.", "")
        if kind is types.SimpleNamespace:
            return "object", kind.__name__, (), tuple((key, self.freeze(v)) for key, v in sorted(vars(value).items()))
        attributes = tuple((name, self.freeze(each)) for name, each in sorted(attributes_of(value).items()))
        return "object", kind.__name__, self._built_in_part(value), attributes

    def _built_in_part(self, value: Any) -> tuple[Any, ...]:
        kind: Any = type(value)
        if isinstance(value, dict):
            base: Any = collections.OrderedDict if isinstance(value, collections.OrderedDict) else dict
            factory = (self.freeze(kind.default_factory.__get__(value)),) if hasattr(kind, "default_factory") else ()
            return (*factory, ("dict", self._pairs(base.items(value))))
        for base in (*_SEQUENCES, set, frozenset):
            if issubclass(kind, base):
                return (self.content((list if base in _SEQUENCES else set)(base.__iter__(value))),)
        if isinstance(value, BaseException):
            return tuple(map(self.freeze, value.args))
        if plain_base(kind) is object:
            return ()
        if isinstance(value, io.IOBase):
            return self._file(value)
        if kind.__name__.startswith(("dict_", "odict_", "mappingproxy")):
            return (self.content(dict(value) if kind is types.MappingProxyType else list(value)),)
        return self._native(value)

    def _file(self, file: Any) -> tuple[Any, ...]:
        if file.closed:
            return ("closed",)
        return (file.getvalue(), file.tell()) if hasattr(file, "getvalue") else (self.freeze(repr(file)),)

    def _native(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, weakref.ref):
            return (self.freeze(weakref.ref.__call__(value)),)
        if type(value) is re.Match:
            return value.string, self.freeze(value.regs)
        try:
            reduced = value.__reduce_ex__(2)
            return tuple(self.freeze(each) for each in (*reduced[1], *reduced[2:3]) if not callable(each))
        except Exception:
            if " at 0x" in (text := repr(value)) and "lock" not in text.lower():
                self.unseen.append(type(value).__name__)
            return ("locked",) * text.startswith("<locked") if "lock" in text.lower() else (self.freeze(text),)


def _has_identity(kind: Any) -> bool:
    """Whether a change made through one reference can show through another."""
    if kind in (list, dict, set):
        return True
    if issubclass(kind, (tuple, str, int, frozenset, types.FunctionType, types.MethodType, types.BuiltinFunctionType)):
        return False
    return kind.__hash__ in (None, object.__hash__) or not is_standard(kind.__module__)


def _held(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def written(frozen: Any) -> str:
    if type(frozen) is not tuple:
        return repr(frozen).replace(places.temporary, "<temporary>")
    form: Any = frozen
    kind, content = form[:2]
    if kind == "text":
        return content
    if kind == "same":
        return "<a shared object>"
    if kind == "dict":
        return "{" + ", ".join(f"{written(key)}: {written(each)}" for key, each in content) + "}"
    if kind == "object":
        return f"{content}({', '.join([*map(written, form[2]), *(f'{k}={written(v)}' for k, v in form[3])])})"
    if kind == "iterator" and len(content) == MOST_ITEMS:
        return f"iter([{', '.join(map(written, content[:4]))}, ...])"
    items = ", ".join(map(written, content)) + "," * (kind == "tuple" and len(content) == 1)
    return "set()" if kind == "set" and not items else _BRACKETS.get(kind, kind + "([{}])").format(items)


def narrowed(name: str, old: Any, new: Any) -> tuple[str, Any, Any]:
    """The attribute in which two objects differ."""
    while type(old) is type(new) is tuple and old[0] == "object" and old[:3] == new[:3]:
        before, after = dict(old[3]), dict(new[3])
        unset = ("text", "<not set>")
        key = next(key for key in (*before, *after) if before.get(key, unset) != after.get(key, unset))
        name, old, new = f"{name}.{key}", before.get(key, unset), after.get(key, unset)
    return name, old, new
