"""What instrumented code calls: to tell where it went, and to turn into a mutant without being compiled again."""

from __future__ import annotations

import io
import itertools
import operator
import sys
import types
from typing import Any, Callable

from .contexts import watched_context
from .freezing import Freezer, is_iterator
from .stand_ins import Unusable, spoiled

NAME = "_sr_probes"
REACHED, TRUE, FALSE, EQUAL, ORDERED, FILLED, EMPTY = range(7)
"""What can be seen at a site. Numbers and dates are equal or ordered. What is tested for truth is filled or empty."""
_MOST_STEPS = 20_000
_MOST_OPERANDS = 40
_MOST_STATES = 6

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda item, holder: item in holder,
    "NotIn": lambda item, holder: item not in holder,
}
# Modules whose functions do nothing but compute, or whose effects are seen in another way.
_QUIET = frozenset(
    """builtins re math cmath itertools functools operator collections string textwrap json copy decimal fractions
    heapq bisect contextlib typing dataclasses enum logging warnings posixpath ntpath struct base64 binascii html
    unicodedata statistics numbers abc types codecs datetime io pathlib urllib fnmatch keyword array hashlib csv
    pprint reprlib shlex difflib ipaddress calendar weakref sre ast""".split()  # noqa: SIM905
)
_NOT_QUIET = frozenset(
    """open input exec eval id now utcnow today flush fileno exists is_file is_dir is_symlink stat resolve realpath
    expanduser expandvars abspath absolute cwd home glob rglob iterdir read_text read_bytes urlopen basicConfig
    setLevel addHandler removeHandler simplefilter filterwarnings getcontext setcontext""".split()  # noqa: SIM905
)
_SIMPLE = (str, int, float, bytes)
ON_A_SCALE = frozenset({"int", "float", "Decimal", "Fraction", "date", "datetime", "timedelta"})
_CAN_BE_EMPTY = frozenset({int, float, str, bytes, list, tuple, dict, set})
_HOLDERS: tuple[Any, ...] = (list, tuple, dict, set, frozenset)


def is_quiet(module: str) -> bool:
    return module.partition(".")[0].lstrip("_") in _QUIET


class Probes:
    def __init__(self) -> None:
        self.seen: set[tuple[int, int]] = set()
        self.operands: list[tuple[Any, Any]] = []
        """Simple values that were compared with each other."""
        self.calls: list[tuple[str, Any]] = []
        """To code whose effects may not show."""
        self.steps = 0
        self.mutant = self.variant = -1
        """The site that behaves wrongly, and in which of its ways."""
        self.fault: tuple[str, Any] | None = None
        """The collaborator that fails, and its exception."""
        self.arguments: list[Any] = []
        """Of the running call."""
        self._states = 0
        self._names: dict[Any, str] = {}

    def reset(self) -> None:
        self.seen, self.operands, self.calls, self.steps = set(), [], [], 0
        self._states = 0

    def step(self, site: int) -> bool:
        self.seen.add((site, REACHED))
        self.steps += 1
        if self.steps > _MOST_STEPS or spoiled:
            raise Unusable("takes too many steps")
        return site != self.mutant

    def test(self, site: int, value: Any) -> bool:
        truth = bool(value)
        self.seen.add((site, TRUE if truth else FALSE))
        self.steps += 1
        if type(value) in _CAN_BE_EMPTY:
            self.seen.add((site, FILLED if truth else EMPTY))
            if truth and type(value) in _SIMPLE and len(self.operands) < _MOST_OPERANDS:
                self.operands.append((value, type(value)()))
        return truth != (site == self.mutant)

    def operand(self, site: int, value: Any) -> Any:
        """Of an `and` or `or` whose value is used."""
        truth = self.test(site, value)
        return truth if site == self.mutant else value

    def value(self, site: int, value: Any) -> Any:
        self.seen.add((site, REACHED))
        if type(value) is bool:
            self.seen.add((site, TRUE if value else FALSE))
        return _altered(value, self.variant) if site == self.mutant else value

    def beside(self, site: int, value: Any, rival: Callable[[], Any]) -> Any:
        """Notes whether two variables held different things."""
        try:
            is_other = rival() is not value and Freezer().freeze(rival()) != Freezer().freeze(value)
        except NameError:
            is_other = True
        self.seen.add((site, TRUE if is_other else REACHED))
        return value

    def compare(self, site: int, kind: str, left: Any, right: Any) -> Any:
        self.note(site, left, right)
        return COMPARISONS[kind](left, right)

    def note(self, site: int, left: Any, right: Any) -> None:
        if type(left).__name__ in ON_A_SCALE and type(right).__name__ in ON_A_SCALE:
            self.seen.add((site, EQUAL if left == right else ORDERED))
        if type(left) not in _SIMPLE or len(self.operands) > _MOST_OPERANDS:
            return
        if type(right) in _SIMPLE:
            self.operands.append((left, right))
        elif base := next((each for each in _HOLDERS if issubclass(type(right), each)), None):
            items = itertools.islice(base.__iter__(right), 4)
            self.operands += [(left, each) for each in items if type(each) in _SIMPLE]

    def first(self, value: Any) -> Any:
        """Of a chain of comparisons."""
        self._previous = value
        return value

    def following(self, site: int, value: Any) -> Any:
        self.note(site, self._previous, value)
        return self.first(value)

    def recursion(self, site: int, function: Any) -> Any:
        """Notes whether a function that calls itself was itself called so. A namesake is only reached."""
        code = getattr(getattr(function, "__func__", function), "__code__", None)
        depth, frame = 0, sys._getframe()  # pyright: ignore[reportPrivateUsage]
        while frame and depth < 2:
            depth, frame = depth + (frame.f_code is code), frame.f_back
        self.seen.add((site, (REACHED, FALSE, TRUE)[depth]))
        return function

    def context(self, manager: Any) -> Any:
        return watched_context(manager, self._note_context)

    def _note_context(self, method: str, manager: Any) -> None:
        """With the arguments as they are now, which shows a change that has moved into the block or out of it."""
        freezer = Freezer()
        self._states += 1
        state = freezer.freeze(tuple(self.arguments)) if self._states <= _MOST_STATES else None
        self.calls.append((method, (type(manager).__name__, freezer.place_of(manager), state)))
        self.steps += 10 + freezer.parts // 8

    def callee(self, function: Any) -> Any:
        kind: Any = type(function)
        if kind is types.BuiltinFunctionType and type(function.__self__) in (str, list, dict, set):
            return function
        if not (name := self._watched_name(function)):
            return function

        def watched(*arguments: Any, **named: Any) -> Any:
            self.calls.append((name, tuple(map(_glance, (*arguments, *sorted(named.items()))))))
            self.steps += 10
            if self.fault and self.fault[0] == name:
                raise self.fault[1]("failed")
            return function(*arguments, **named)

        return watched

    def _watched_name(self, function: Any) -> str:
        kind: Any = type(function)
        if kind is types.MethodType:
            return self._watched_name(function.__func__)
        if kind is types.FunctionType:
            if NAME in function.__code__.co_names:
                return ""
            module, name = function.__globals__.get("__name__", ""), function.__name__
        elif kind is types.BuiltinFunctionType:
            owner: Any = function.__self__
            home = owner if isinstance(owner, type) else type(owner)
            base = next((each for each in home.__mro__ if function.__name__ in vars(each)), home)
            module, name = function.__module__ or base.__module__, function.__name__
            if isinstance(owner, (io.StringIO, io.BytesIO)):
                return ""
        elif isinstance(function, type):
            module, name = "builtins" if issubclass(function, BaseException) else function.__module__, function.__name__
        else:
            module, name = kind.__module__, getattr(kind, "__name__", "")
            if hasattr(kind, "cache_info") or kind.__name__ == "partial":
                return self._watched_name(getattr(function, "__wrapped__", None) or function.func)
        if module.startswith(__package__ or "") or name in ("_getframe", "currentframe", "exc_info"):
            return ""
        return "" if is_quiet(module) and name not in _NOT_QUIET else name


def _glance(value: Any) -> Any:
    """Enough to tell a call's arguments apart, at little cost."""
    kind: Any = type(value)
    if kind in (list, tuple):
        return kind.__name__, len(value), tuple(_glance(each) for each in value[:8] if type(each) is not list)
    if kind is dict:
        return tuple((_glance(k), _glance(v)) for (k, v), _ in zip(value.items(), range(8)) if type(v) is not dict)
    if kind in _SIMPLE or kind is bool:
        return Freezer().freeze(value)
    return "iterator" if is_iterator(value) else kind.__name__


VARIANTS = 3


def _altered(value: Any, variant: int) -> Any:
    """A value near this one. None would show only that the value is used, and not that its content matters."""
    kind: Any = type(value)
    if kind is bool:
        return not value
    if kind in (int, float):
        return (value + 1, value - 1, 0 if value else 7)[variant]
    if kind in (str, bytes):
        mark = "~" if kind is str else b"~"
        return (value + mark, mark + value[1:], value[:0])[variant]
    if kind in (list, tuple, set, frozenset):
        items = list(value)
        return kind((items[:-1], items[1:], [*items, items[0] if items else 1])[variant])
    if kind is dict:
        return dict((list(value.items())[:-1], [*value.items(), ("~", 1)], [])[variant])
    if is_iterator(value):
        return (each for index, each in enumerate(value) if index != variant)
    return (1, "~", ())[variant] if value is None else None
