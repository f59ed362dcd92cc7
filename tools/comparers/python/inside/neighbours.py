"""The values next to a value: at its edges, in another order, and with what the code and the input mention."""

from __future__ import annotations

import collections
import contextlib
import datetime
import enum
import types
from typing import Any, Iterable, Iterator, Sequence

from .hints import Hints
from .packing import pack, unpack
from .places import places
from .stand_ins import Callback, Stream

SIMPLE = (int, float, str, bytes, bool)
_FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType, types.MethodType)
_LONGER: dict[type, Any] = {
    int: ((1, 2, 3, 4, 5), (4, 9, 0, 4, -2, 7, 1)),
    float: ((2.5, 0.1, -1.0, 2.5, 10.0),),
    str: (("b", "A", "", "ab", "b", "a"),),
}
_LARGEST_SIBLING = 100_000
"""A large number in the place of a small one, such as a width, mostly exhausts the memory."""


class Neighbours:
    def __init__(self, hints: Hints, siblings: Sequence[Any], scope: dict[str, Any]) -> None:
        """`siblings` are the simple values elsewhere in the input."""
        self._hints, self._siblings, self._scope = hints, siblings, scope
        self._words = [each for each in (*hints.words, *siblings) if type(each) is str]
        sizes = [each for each in hints.numbers if type(each) is int and 1 < each <= 300]
        self._lengths = [each + step for each in sizes[:4] for step in (0, 1, -1)]

    def of(self, value: Any) -> Iterable[Any]:
        """Of the same type, the likeliest to matter first."""
        kind: Any = type(value)
        if kind in SIMPLE:
            return self._simple(value)
        if kind in (list, tuple, Stream, collections.deque):
            return map(kind, self._sequences(value.items if kind is Stream else list(value)))
        if kind in (set, frozenset):
            lists = self._sequences(sorted(value, key=repr))
            return [kind(items) for items in lists if all(type(each).__hash__ for each in items)]
        if kind in (dict, collections.OrderedDict, collections.Counter):
            return map(kind, self._mappings(dict(value)))
        if kind is Callback or kind in _FUNCTIONS:
            others = [Callback(None, each) for each in (None, True, False, 0, 1, *self._hints.errors)]
            return others if kind is Callback else [Callback(value), *others]
        if kind.__name__ in ("Decimal", "Fraction"):
            return [
                *(e for e in self._siblings if type(e) is kind),
                *(kind(str(e)) for e in self._simple(float(value))),
            ]
        if isinstance(value, (datetime.date, datetime.timedelta)):
            steps = [
                datetime.timedelta(*each) for each in ((1,), (-1,), (0, 1), (0, -1), (31,), (366,), (-400, 0, 500))
            ]
            with contextlib.suppress(OverflowError):
                return [*(each for each in self._siblings if type(each) is kind), *(value + each for each in steps)]
        return list(kind)[:8] if isinstance(value, enum.Enum) else []

    def _simple(self, value: Any) -> Iterable[Any]:
        if type(value) is bool:
            return [not value]
        if type(value) is str:
            return [] if value.startswith(places.temporary) else self._strings(value)
        if type(value) is bytes:
            return [each.encode("latin-1", "replace") for each in self._strings(value.decode("latin-1"))]
        return map(type(value), self._numbers(value)) if abs(value) < 1e300 else [type(value)(1)]

    def _numbers(self, value: Any) -> Iterator[Any]:
        yield from (0, 1, -1, value + 1, value - 1)
        largest = max(_LARGEST_SIBLING, abs(value) * 1000)
        siblings = [each for each in self._siblings if type(each) in (int, float) and abs(each) <= largest]
        yield from siblings[:4]
        yield from (each + step for each in (*self._hints.numbers, *siblings) for step in (0, 1, -1))
        yield from (2, -value, value * 2, value + 0.5, value / 3 + 0.0007, value * 10 + 3, value + 100, 1234, -7)
        if type(value) is float and not self._hints.called.isdisjoint(("isnan", "isinf", "isfinite")):
            yield from (float("nan"), float("inf"))

    def _strings(self, value: str) -> Iterator[str]:
        head, tail = value[: len(value) // 2], value[len(value) // 2 :]
        yield from ("", value[:1], value + value[-1:], value.swapcase(), f" {value} ", value[:-1], value[1:])
        yield from self._words
        yield from (" ", value[::-1], f"{value}\n", f"{value} {value}", "0", "-1", "1.5", f"{value}É", "%s {0}\\'")
        for word in self._hints.words[:8]:
            other, echo = word.swapcase(), word + word[::-1]
            yield from (word + value, value + word, head + word + tail, value + word + value[-1:], word[1:], word[:-1])
            yield from (other, value + other + value[-1:], word * 2 + value + word * 2, echo + value + echo[::-1])
            yield value.replace(word, "")
        yield from (((value or "a") * length)[:length] for length in self._lengths)

    def _sequences(self, items: list[Any]) -> Iterator[list[Any]]:
        copies = self._copied(items)
        yield from ([], items[:1], items[::-1], items + copies[:1], items[1:], items[:-1], copies[-1:] + items)
        yield from (items[1:] + items[:1], items[: len(items) // 2], items + copies[:20])
        for longer in _LONGER.get(type(items[0]) if items else int, ()):
            yield list(longer)
        if not items:
            others = [1, "a", *self._hints.words[:3], *self._siblings[:2], {}, [1]]
        elif type(items[0]) in SIMPLE:
            others = list(self._simple(items[0]))[:7] + [e for e in self._hints.words[:4] if type(items[0]) is str]
        else:
            others = [Callback(None, each) for each in (None, True) if callable(items[0])]
        for other in others:
            yield from ([*items, other], [other, *items])
        yield from ((items + copies * length)[:length] for length in self._lengths if items and length < 60)

    def _copied(self, items: list[Any]) -> list[Any]:
        if not all(type(each) in SIMPLE for each in items):
            with contextlib.suppress(Exception):
                return unpack(pack({"": items}, self._scope))[""]
        return items

    def _mappings(self, mapping: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        [sample] = self._copied(list(mapping.values())[:1]) or [1]
        alike = [e for key in list(mapping)[:1] if type(key) in SIMPLE for e in list(self._simple(key))[2:4]]
        keys = [each for each in (*alike[:1], *self._words, *alike[1:], "z") if each not in mapping]
        yield {}
        yield from ({**mapping, key: sample} for key in keys)
        yield from ({k: v for k, v in mapping.items() if k is not key} for key in list(mapping)[:8])
        yield dict(reversed(mapping.items()))
        yield from ({key: each, **mapping} for key in keys[:6] for each in (0, None, True))


def towards(value: Any, operands: Sequence[tuple[Any, Any]]) -> Iterator[Any]:
    """Values that may turn a comparison which the code has just made."""
    kind: Any = type(value)
    for own, other in (pair for left, right in operands for pair in ((left, right), (right, left))):
        if kind in (int, float) and type(own) in (int, float) and type(other) in (int, float):
            if own == value:
                yield from (other, other + 1, other - 1)
                if float in (type(own), type(other)):  # Only a value this near tells equality from a tolerance.
                    yield other + max(abs(other), 1) * 1e-13
            elif 0 < abs(own - other) < 1e9:
                yield from (value + own - other, value - own + other)
        elif kind is type(own) and own == value:
            yield other
        elif kind in (str, bytes) and kind is type(own) is type(other) and own and own in value:
            yield value.replace(own, other, 1)
        elif kind in (str, list) and value and type(other) is int and own == len(value) and 0 <= other < 200:
            yield from ((value * (other + 1))[:length] for length in (other, other + 1))
