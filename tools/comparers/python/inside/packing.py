"""Copies a call's arguments into bytes, from which any process of the project can build them again.

It extends `pickle` to what tests pass: lambdas, local classes, mocks, locks, sentinels and temporary files.
"""

from __future__ import annotations

import _thread
import builtins
import collections
import contextlib
import importlib
import io
import marshal
import os
import pickle
import sys
import types
import weakref
from typing import Any

from .places import is_standard, module_name, names_in, places
from .stand_ins import Collaborator, Opaque, Stream

_LARGEST = 60_000
_MOST_FILES = 20
_CONTAINERS: tuple[Any, ...] = (collections.OrderedDict, dict, list, set, object)
_VIEWS = ("dict_keys", "dict_values", "dict_items", "odict_keys", "odict_values", "odict_items")
_MADE_BY_TYPE = ("__dict__", "__weakref__", "_abc_impl", "__abstractmethods__", "__slotnames__")
_HEAP_TYPE = 1 << 9

_rebuilt_classes: dict[str, type] = {}
"""By token, so that every copy of a value has the same class."""
_tokens: dict[int, str] = {}
_kept_alive: collections.deque[Any] = collections.deque(maxlen=1000)


def pack(arguments: dict[str, Any], scope: dict[str, Any]) -> bytes:
    """Sentinels are looked for in the module's `scope`. Raises for what is too large or cannot be copied."""
    file = _Bounded()
    moved = {name: _Temporary(value) if _is_temporary(value) else value for name, value in arguments.items()}
    _Packer(file, scope).dump(moved)
    return file.getvalue()


def unpack(packed: bytes) -> dict[str, Any]:
    return pickle.loads(packed)


def slots_of(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for kind in type(value).__mro__:
        for name, member in vars(kind).items() if "__slots__" in vars(kind) else ():
            if isinstance(member, types.MemberDescriptorType):
                with contextlib.suppress(AttributeError):
                    found[name] = member.__get__(value)
    return found


def attributes_of(value: Any) -> dict[str, Any]:
    """Read without running any of the object's own code."""
    try:
        return {**object.__getattribute__(value, "__dict__"), **slots_of(value)}
    except (AttributeError, TypeError):
        return slots_of(value)


def set_attribute(holder: Any, name: str, value: Any) -> None:
    if isinstance(getattr(type(holder), name, None), types.MemberDescriptorType):
        getattr(type(holder), name).__set__(holder, value)
    else:
        object.__getattribute__(holder, "__dict__")[name] = value


def plain_base(kind: type) -> Any:
    """The built-in type that holds all of an instance apart from its attributes, if there is one."""
    for base in kind.__mro__:
        if base in _CONTAINERS:
            return base
        if not base.__flags__ & _HEAP_TYPE or isinstance(vars(base).get("__new__"), types.BuiltinFunctionType):
            return None
    return None


class _Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > _LARGEST:
            raise OverflowError
        return super().write(data)


class _Temporary:
    """A path in the temporary folder. It is rebuilt, with what it holds, in that of the process that reads it."""

    def __init__(self, path: Any) -> None:
        self.path = path

    def __reduce__(self) -> Any:
        path = os.fspath(self.path)
        return _restore_path, (type(self.path), os.path.basename(path), _read(path))


def _is_temporary(value: Any) -> bool:
    if type(value) is not str and type(value).__name__ not in ("PosixPath", "WindowsPath"):
        return False
    return str(value).startswith(places.temporary + os.sep) and not str(value).startswith(places.root)


def _read(path: str) -> Any:
    if os.path.isdir(path):
        return {name: _read(os.path.join(path, name)) for name in sorted(os.listdir(path))[:_MOST_FILES]}
    if os.path.isfile(path):
        with open(path, "rb") as file:
            return file.read(_LARGEST)
    return None


def _restore_path(kind: Any, name: str, content: Any) -> Any:
    path = os.path.join(places.temporary, name)
    places.littered = True
    if isinstance(content, bytes):
        with open(path, "wb") as file:
            file.write(content)
    elif content is not None:
        os.makedirs(path, exist_ok=True)
        for inner, held in content.items():
            _restore_path(str, os.path.join(name, inner), held)
    return kind(path)


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, scope: dict[str, Any]) -> None:
        super().__init__(file, 4)
        self._scope = scope

    def reducer_override(self, obj: Any) -> Any:
        kind: Any = obj.__class__ if type(obj) is type else type(obj)
        if issubclass(kind, type) or kind is types.FunctionType:
            return _definition(obj)
        if kind.__module__.startswith(__package__ or ""):
            return NotImplemented
        if special := _SPECIAL.get(kind):
            return special(obj)
        if (base := plain_base(kind)) is object and not attributes_of(obj) and (name := self._sentinel(obj)):
            return _look_up, name
        if stand_in := _stand_in(obj, kind):
            return stand_in
        if base and not is_standard(kind.__module__) and type(kind).__module__ != "enum":
            # A class's own way to be pickled may drop state, or need a finished object.
            items = (
                None if base is object else list(getattr(base, "items" if hasattr(base, "items") else "__iter__")(obj))
            )
            return _blank, (kind, base), (base, items, attributes_of(obj)), None, None, _fill
        try:
            return obj.__reduce_ex__(4)
        except Exception:
            return Opaque, (kind.__name__,)

    def _sentinel(self, value: Any) -> tuple[str, str] | None:
        imported = (getattr(each, "__module__", "") for each in self._scope.values() if isinstance(each, type))
        for name in (self._scope.get("__name__", ""), type(value).__module__, *imported):
            for key, each in list(getattr(sys.modules.get(name), "__dict__", {}).items()):
                if each is value and (module := module_name(name)):
                    return module, key
                if isinstance(each, type) and each.__module__ == name and (module := module_name(name)):
                    for inner in (inner for inner, held in vars(each).items() if held is value):
                        return module, f"{key}.{inner}"
        return None


def _stand_in(value: Any, kind: type) -> Any:
    bases = [base.__name__ for base in kind.__mro__]
    if "NonCallableMock" in bases:
        own = vars(value)
        given = {name: each for name, each in own.items() if not name.startswith(("_", "method_calls"))}
        given.update(own.get("_mock_children", {}))
        if type(answer := own.get("_mock_return_value")).__name__ != "_SentinelObject":
            given["_answer"] = answer
        return Collaborator, (own.get("_mock_name") or "mock",), given
    if value is sys.stdout or value is sys.stderr:
        return _look_up, ("sys", "stdout" if value is sys.stdout else "stderr")
    if "TestCase" in bases or kind.__module__.startswith("_pytest"):
        return Opaque, (kind.__name__,)
    if kind.__name__ in _VIEWS:
        return list, (list(value),)
    return _Temporary(value).__reduce__() if _is_temporary(value) else None


def _definition(value: Any) -> Any:
    """A class or function by its name if that finds it, and else by what it is made of."""
    home, name = getattr(value, "__module__", None) or "", value.__qualname__
    if home.startswith(__package__ or "") and "<locals>" in name:
        return bool, ()  # A closure of a recorded function holds the recorder's hook.
    if home.startswith(__package__ or "") or (home == "builtins" and hasattr(builtins, name)):
        return NotImplemented
    with contextlib.suppress(Exception):
        if "<" not in name and (module := module_name(home)) and _within(sys.modules[home], name) is value:
            return NotImplemented if module == home else (_look_up, (module, name))
    if isinstance(value, type):
        return NotImplemented if is_standard(home) else _class_by_value(value)
    module = module_name(value.__globals__.get("__name__", ""))
    used = {} if module else {k: v for k, v in value.__globals__.items() if k in names_in(value.__code__)}
    cells: dict[int, Any] = {}
    for index, cell in enumerate(value.__closure__ or ()):
        with contextlib.suppress(ValueError):
            cells[index] = cell.cell_contents
    state = (used, cells, value.__defaults__, value.__kwdefaults__, vars(value))
    return _function, (marshal.dumps(value.__code__), module, value.__name__), state, None, None, _fill_function


def _class_by_value(kind: Any) -> Any:
    if type(kind).__module__ == "enum":
        return _enumeration, (_token(kind), kind.__bases__[-1], kind.__name__, {e.name: e.value for e in kind})
    own = vars(kind)
    made = (types.MemberDescriptorType, types.GetSetDescriptorType)
    members = {k: v for k, v in own.items() if k not in _MADE_BY_TYPE and not isinstance(v, made)}
    early = {name: members.pop(name) for name in ("__slots__", "__module__") if name in members}
    return _class, (_token(kind), type(kind), kind.__name__, kind.__bases__, early), members, None, None, _fill_class


def _token(kind: type) -> str:
    first_lines = [each.__code__.co_firstlineno for each in vars(kind).values() if type(each) is types.FunctionType]
    return _tokens.get(id(kind)) or f"{kind.__module__}:{kind.__qualname__}:{first_lines}"


def _remembered(token: str, kind: Any) -> Any:
    _rebuilt_classes[token], _tokens[id(kind)] = kind, token
    return kind


def _class(token: str, meta: Any, name: str, bases: Any, early: Any) -> Any:
    return _rebuilt_classes.get(token) or _remembered(token, meta(name, bases, early))


def _enumeration(token: str, base: Any, name: str, members: Any) -> Any:
    return _rebuilt_classes.get(token) or _remembered(token, base(name, members))


def _fill_class(kind: type, members: dict[str, Any]) -> None:
    for name, member in members.items():
        setattr(kind, name, member)


def _function(code: bytes, module: str, name: str) -> Any:
    scope = vars(sys.modules.get(module) or importlib.import_module(module)) if module else {"__builtins__": builtins}
    loaded = marshal.loads(code)
    return types.FunctionType(loaded, scope, name, None, tuple(types.CellType() for _ in loaded.co_freevars))


def _fill_function(function: Any, state: Any) -> None:
    used, cells, function.__defaults__, function.__kwdefaults__, attributes = state
    function.__globals__.update(used)
    vars(function).update(attributes)
    for index, value in cells.items():
        function.__closure__[index].cell_contents = value


def _blank(kind: type, base: Any) -> Any:
    return base.__new__(kind)


def _fill(value: Any, state: Any) -> None:
    base, items, attributes = state
    for item in items or ():
        if issubclass(base, dict):
            base.__setitem__(value, *item)
        else:
            getattr(base, "append" if base is list else "add")(value, item)
    for name, each in attributes.items():
        set_attribute(value, name, each)


def _within(holder: Any, name: str) -> Any:
    for part in name.split("."):
        holder = getattr(holder, part)
    return holder


def _look_up(module: str, name: str) -> Any:
    return _within(sys.modules.get(module) or importlib.import_module(module), name)


def _method(function: Any, owner: Any) -> Any:
    return types.MethodType(function, owner)


def _weak(target: Any) -> Any:
    _kept_alive.append(target)
    return weakref.ref(Opaque("dead reference") if target is None else target)


def _read_only(mapping: Any) -> Any:
    return types.MappingProxyType(mapping)


_SPECIAL: dict[type, Any] = {
    types.ModuleType: lambda module: (importlib.import_module, (module.__name__,)),
    types.MethodType: lambda method: (_method, (method.__func__, method.__self__)),
    types.MappingProxyType: lambda mapping: (_read_only, (dict(mapping),)),
    types.GeneratorType: lambda _: (Stream, ([],)),  # Its items cannot be read without taking them from the test.
    weakref.ref: lambda reference: (_weak, (reference(),)),
    property: lambda each: (property, (each.fget, each.fset, each.fdel)),
    staticmethod: lambda each: (staticmethod, (each.__func__,)),
    classmethod: lambda each: (classmethod, (each.__func__,)),
    _thread.LockType: lambda _: (_thread.allocate_lock, ()),
    type(_thread.RLock()): lambda _: (_thread.RLock, ()),
}
