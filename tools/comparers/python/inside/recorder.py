"""Runs inside the checks, and keeps a few calls of each watched function: the first, and those that reach new code."""

from __future__ import annotations

import _thread
import contextlib
import json
import marshal
import os
import sys
from _io import FileIO  # Tests replace `open`.
from typing import Any, Callable

from .packing import pack
from .places import module_name, places

_FIRST = 6
_SHAPES = 24
_FOR_EACH_BLOCK = 3
_ALL_UP_TO = 300
"""Later calls are sampled, ever more thinly."""
_MOST_BYTES = 3_000_000
"""That are copied for one function in one process."""
_FAILURE_COSTS = 200_000

_busy: set[int] = set()
_LAB = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class _Watched:
    def __init__(self, log: str, scope: dict[str, Any]) -> None:
        self.log, self.scope = log, scope
        self.calls = self.copied = 0
        self.kept: set[bytes] = set()
        self.shapes: set[object] = set()
        self.reached: dict[int, int] = {}

    def enter(self, arguments: dict[str, Any]) -> Callable[[int], None] | None:
        shape = tuple(map(_shape, arguments.values()))
        is_new = shape not in self.shapes and len(self.shapes) < _SHAPES
        if not is_new and self.calls % (1 + self.calls // _ALL_UP_TO) ** 2:
            return None
        try:
            packed = pack(arguments, self.scope)
        except Exception:
            self.copied += _FAILURE_COSTS
            return None
        self.copied += len(packed) + 1000
        if packed in self.kept:
            return None
        if is_new or len(self.kept) < _FIRST:
            self.shapes.add(shape)
            self.keep(packed)
        seen: set[int] = set()

        def reach(block: int) -> None:
            if block not in seen:
                seen.add(block)
                self.reached[block] = self.reached.get(block, 0) + 1
                if self.reached[block] <= _FOR_EACH_BLOCK:
                    self.keep(packed)

        return reach

    def keep(self, packed: bytes) -> None:
        if packed not in self.kept:
            self.kept.add(packed)
            _append(self.log, marshal.dumps(packed, 2))


def _shape(value: Any) -> object:
    kind: Any = type(value)
    if kind in (str, bytes, list, tuple, dict, set):
        return kind, min(len(value), 3)
    return (kind, value > 0, value == 0) if kind in (int, float, bool) else kind


def _append(name: str, record: bytes) -> None:
    """A file for each process, written at once, since a process may be killed or may fork."""
    with contextlib.suppress(Exception), FileIO(f"{_LAB}/calls/{name}.{os.getpid()}", "a") as file:
        file.write(record)


def watch(root: str, log: str, scope: dict[str, Any]) -> None:
    """Called by a module as it loads. Its functions then call `_sr_enter` as they start."""
    places.root = root
    temporary = next(filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), "/tmp")
    places.temporary = os.path.abspath(temporary)
    watched: dict[str, _Watched] = {}

    def enter(name: str, arguments: dict[str, Any]) -> Callable[[int], None] | None:
        function = watched.get(name) or watched.setdefault(name, _Watched(name, scope))
        function.calls += 1
        if function.copied > _MOST_BYTES or _thread.get_ident() in _busy:
            return None
        _busy.add(_thread.get_ident())
        try:
            captured = sys._getframe(1).f_code.co_freevars  # pyright: ignore[reportPrivateUsage]
            return function.enter({key: each for key, each in arguments.items() if key not in captured})
        except Exception:  # Such as a test of the recursion limit.
            return None
        finally:
            _busy.discard(_thread.get_ident())

    scope["_sr_enter"] = enter
    setting = {
        "python": sys.executable,
        "module": module_name(scope.get("__name__", "")),
        "search": [os.path.abspath(each) for each in sys.path],
        "folder": os.getcwd(),
        "django": os.environ.get("DJANGO_SETTINGS_MODULE", ""),
    }
    _append(log, json.dumps(setting).encode() + b"\n")
