"""Changes one part of an input at a time, and says how surely the result is still an input that callers may give."""

from __future__ import annotations

import ast
import collections
import contextlib
import enum
import itertools
import re
import types
from functools import partial
from typing import Any, Callable, Iterator, NamedTuple, Sequence

from .hints import SAMPLES, Hints, accepts, first, holds_only_scalars
from .neighbours import SIMPLE, Neighbours, towards
from .outline import defaults_of, parameters_of
from .packing import attributes_of, pack, plain_base, set_attribute, unpack
from .places import is_standard, places
from .probes import ON_A_SCALE
from .running import FAULT, THEN
from .stand_ins import Callback, Collaborator, Opaque, Row, Stream
from .versions import Entry

NATURAL, STRETCHED, EXCLUDED = range(3)
"""A difference on a stretched input is for a person to judge. One on an input that annotations exclude is none."""
_DEEPEST = 5
_MOST_SLOTS = 60
_LONGEST: dict[type, int] = {str: 20_000, bytes: 20_000, list: 2000, tuple: 2000}
_OMITTED = object()
_CHARACTERS = {NATURAL: ("\t", "\r\n", "\n", "  "), STRETCHED: ("\xa0", "\x0c", "\u0663", "\xb2", "\xdf")}
"""On which the ways to read a text disagree: other spaces and ends of lines, digits and a letter outside ASCII."""


class Slot(NamedTuple):
    put: Callable[[Any], None]
    value: Any
    reach: int
    name: str = ""
    """Of the parameter, if it is one."""
    field: str = ""
    """Of the attribute or key, after a dot."""
    within: str = ""
    """The parameter that it is a part of."""
    holders: tuple[Any, ...] = ()
    """The values that it is a part of, the outermost first."""


class Change(NamedTuple):
    slot: Slot
    value: Any
    reach: int


class Varier:
    def __init__(self, entry: Entry, hints: Hints, examples: Sequence[dict[str, Any]]) -> None:
        """`examples` are recorded inputs, whose parts can take each other's places."""
        self._hints, self._scope, self._receiver = hints, entry.function.__globals__, entry.receiver
        node = entry.definition.node
        self._defaults = defaults_of(node)
        self._annotations = {each.arg: each.annotation for each in parameters_of(node)}
        self._starred = {each.arg for each in (node.args.vararg, node.args.kwarg) if each}
        self._donors: dict[str, list[Any]] = collections.defaultdict(list)
        for slot in (slot for each in examples for slot in self.slots(each) if slot.value is not _OMITTED):
            if (key := slot.name or slot.field) and _identity(slot.value) not in map(_identity, self._donors[key]):
                self._donors[key].append(slot.value)

    def packed(self, values: dict[str, Any], change: Change) -> bytes | None:
        try:
            change.slot.put(change.value)
            return pack({name: value for name, value in values.items() if value is not _OMITTED}, self._scope)
        except Exception:
            return None
        finally:
            change.slot.put(change.slot.value)

    def slots(self, values: dict[str, Any]) -> list[Slot]:
        """The parts that can be replaced, the outermost first."""
        values.update({name: _OMITTED for name in (*self._defaults, FAULT) if name not in values})
        waiting = [(Slot(partial(values.__setitem__, name), value, NATURAL, name), 0) for name, value in values.items()]
        seen: set[int] = set()
        for slot, depth in itertools.islice(waiting, _MOST_SLOTS):
            if depth < _DEEPEST and id(slot.value) not in seen and slot.name != FAULT:
                seen.add(id(slot.value))
                within, holders = slot.within or slot.name, (*slot.holders, slot.value)
                waiting += [
                    (part._replace(reach=max(part.reach, slot.reach), within=within, holders=holders), depth + 1)
                    for part in self._parts(slot)
                ]
        return [slot for slot, _ in waiting[:_MOST_SLOTS] if slot.name != THEN]

    def changes(
        self, slots: Sequence[Slot], chosen: Sequence[Slot], operands: Sequence[tuple[Any, Any]], calls: Sequence[str]
    ) -> list[list[Change]]:
        """A list for each chosen slot, the likeliest changes first. `calls` are those that could be made to fail."""
        neighbours, operands = Neighbours(self._hints, _siblings(slots), self._scope), list(dict.fromkeys(operands))
        found: list[list[Change]] = []
        for slot in chosen:
            guided = [(each, NATURAL) for each in itertools.islice(towards(slot.value, operands), 12)]
            options = self._faults(calls) if slot.name == FAULT else [*guided, *self._options(slot, neighbours)]
            options[:0] = self._in_tuples(slot) if self._hints.formats_one and slot.name != FAULT else ()
            options[:0] = self._as_computed(slot, operands) if slot.name in self._hints.changed_names else ()
            options[:0] = self._telling_formats(slot) if self._hints.formats else ()
            options[:0] = _telling_characters(slot.value) if self._hints.reads_text_anew else ()
            options[:0] = _stray_separators(slot.value) if self._hints.swaps_calls else ()
            options[:0] = _beyond(self._hints.limits, slot.value)
            options[:0] = self._deeper(slot) if self._hints.descends else ()
            unique: dict[Any, Change] = {}
            for value, reach in options:
                unique.setdefault(_identity(value), Change(slot, value, max(slot.reach, reach)))
            unique.pop(_identity(slot.value), None)
            found.append(list(unique.values()))
        return found

    def _deeper(self, slot: Slot) -> list[tuple[Any, int]]:
        """A tree or a chain grows by a level, where a copy of the whole takes the place of a like part."""
        for holder in slot.holders:
            if type(holder) is type(slot.value):
                with contextlib.suppress(Exception):
                    return [(unpack(pack({"": holder}, self._scope))[""], NATURAL)]
        return []

    def _as_computed(self, slot: Slot, operands: Sequence[tuple[Any, Any]]) -> list[tuple[Any, int]]:
        """The code may work out a number that it is not given. Given one like it, the call takes the same path."""
        is_lacking = slot.value is None or (slot.value is _OMITTED and _literal(self._defaults[slot.name]) is None)
        numbers = [left for left, _ in operands if is_lacking and type(left) in (int, float)][-2:]
        is_known = any(type(each) in (int, float) for each in self._donors.get(slot.name, ()))
        near = [each for number in numbers for each, _ in self._telling_formats(slot._replace(value=number))]
        reach = NATURAL if is_known else STRETCHED
        return [(each, self._allowed(slot.name, each, reach)) for each in (*reversed(near), *numbers)]

    def _telling_formats(self, slot: Slot) -> list[tuple[Any, int]]:
        """Most formats show a whole number or a plain word alike. These are near enough to take the same path."""
        value = slot.value
        if type(value) in (int, float) and abs(value) < 1e15:
            near = value + (0.2345678 if value >= 0 else -0.2345678)
            return [(near, self._allowed(slot.name, near, NATURAL))]
        return [(f"{value}É'", NATURAL)] if type(value) is str and not value.startswith(places.temporary) else []

    def _in_tuples(self, slot: Slot) -> list[tuple[Any, int]]:
        """The value, or its keys, each in a tuple of its own. With a longer tuple, `%` would only crash."""
        value: Any = _literal(self._defaults[slot.name]) if slot.value is _OMITTED else slot.value
        is_fixed = slot.name and slot.name in (self._receiver, *self._starred)
        if is_fixed or holds_only_scalars(self._annotations.get(slot.within)):
            return []
        found: list[tuple[Any, int]] = [((value,), max(STRETCHED, self._allowed(slot.name, (value,), STRETCHED)))]
        if type(value) in (dict, set) and not holds_only_scalars(self._annotations.get(slot.name)):
            keys = [(each,) for each in value]
            found.append((dict(zip(keys, value.values())) if type(value) is dict else set(keys), STRETCHED))
        return found

    def _faults(self, calls: Sequence[str]) -> list[tuple[Any, int]]:
        names = first(calls) if self._hints.handles_errors else []
        return [((name, error), STRETCHED) for name in names for error in self._hints.errors]

    def _parts(self, slot: Slot) -> Iterator[Slot]:
        value: Any = slot.value.items if type(slot.value) is Stream else slot.value
        kind: Any = type(value)
        if kind in (list, tuple) or (issubclass(kind, tuple) and hasattr(kind, "_make")):
            for index in sorted({0, 1, 2, len(value) - 1} & set(range(len(value)))):
                put = partial(value.__setitem__, index) if kind is list else partial(_put_in_tuple, slot, index)
                yield Slot(put, value[index], NATURAL)
        elif issubclass(kind, dict):
            base: Any = dict
            reach = NATURAL if is_standard(kind.__module__) else STRETCHED
            for key in sorted(base.keys(value), key=lambda e: type(e) is not str or e not in self._hints.words)[:8]:
                yield Slot(partial(base.__setitem__, value, key), base.__getitem__(value, key), reach, "", _field(key))
        if kind is types.SimpleNamespace or (plain_base(kind) and not is_standard(kind.__module__)):
            yield from () if issubclass(kind, (Callback, Opaque, enum.Enum)) else self._attributes(value)

    def _attributes(self, value: Any) -> Iterator[Slot]:
        # An object's attributes may have to agree with each other, unless it is a mere record.
        is_record = hasattr(type(value), "__dataclass_fields__") or type(value) in (types.SimpleNamespace, Collaborator)
        parts, hints = attributes_of(value), self._hints
        for name in sorted(parts, key=lambda each: re.sub(r"^_\w+?(?=__)", "", each) not in hints.attributes):
            if name in hints.names or name == "_answer":
                reach = NATURAL if is_record else STRETCHED
                yield Slot(partial(set_attribute, value, name), parts[name], reach, "", _field(name))

    def _options(self, slot: Slot, neighbours: Neighbours) -> Iterator[tuple[Any, int]]:
        value, name = slot.value, slot.name
        donors = self._donors.get(name or slot.field, [])
        if name and name == self._receiver:
            yield from ((each, STRETCHED) for each in donors)
            return
        if value is _OMITTED:
            yield (value := _literal(self._defaults[name])), NATURAL
        elif name in self._defaults:
            yield _OMITTED, NATURAL
        if "keys" in self._hints.probed and (type(value) is dict or name) and name not in self._starred:
            yield Row(value if type(value) is dict and value else SAMPLES["dict"]), STRETCHED
        if value is None and (name or slot.field[1:]) in self._hints.called:
            yield from ((Callback(None, each), NATURAL) for each in (1, False))
        yield from ((each, NATURAL) for each in neighbours.of(value))
        yield from ((each, NATURAL) for each in donors[:6])
        if value is None and (known := [each for each in donors if each is not None]):
            yield from ((each, NATURAL) for each in itertools.islice(neighbours.of(known[0]), 4))
            return
        for other, reach in () if name in self._starred else self._unlike(value, bool(name)):
            is_known = any(type(each) is type(other) for each in donors)
            yield other, NATURAL if is_known else self._allowed(name, other, reach)

    def _allowed(self, name: str, value: Any, reach: int) -> int:
        is_accepted = accepts(self._annotations.get(name), value)
        if is_accepted is not False:
            return NATURAL if is_accepted else reach
        is_expected = type(value).__name__ in self._hints.types or (value is None and self._hints.expects_none)
        return STRETCHED if is_expected else EXCLUDED

    def _unlike(self, value: Any, is_parameter: bool) -> Iterator[tuple[Any, int]]:
        kind: Any = type(value)
        others = (None, *(SAMPLES[name] for name in self._hints.types))
        yield from ((each, NATURAL if is_parameter else STRETCHED) for each in others)
        if kind is int and abs(value) < 1e15:
            yield from ((value + 0.5, NATURAL), (value / 3 + 0.0007, NATURAL), (float(value), STRETCHED))
        elif kind is float:
            yield 2, NATURAL
        elif kind in (list, tuple):
            yield from (((tuple if kind is list else list)(value), STRETCHED), (Stream(value), STRETCHED))
        elif kind is bool or value is None:
            others = (0, 2, "", "a", [], False, True, Callback(None, 1), *self._hints.words[:3])
            yield from ((each, STRETCHED) for each in others)
        if is_parameter and self._hints.handles_errors:
            yield from ((each, STRETCHED) for each in ("x", 1, [], {}))


def _telling_characters(value: Any) -> list[tuple[Any, int]]:
    if type(value) is not str or value.startswith(places.temporary):
        return []
    return [
        (text, reach)
        for reach, characters in _CHARACTERS.items()
        for each in characters
        for text in (value + each, each + value + each + value)
    ]


def _stray_separators(value: Any) -> list[tuple[Any, int]]:
    """Two functions that take a text apart alike may still disagree on an empty part."""
    if type(value) is not str or value.startswith(places.temporary):
        return []
    marks = first(re.findall(r"[^\w\s]", value))[:2]
    return [(text, NATURAL) for each in marks for text in (value + each, each + value, value.replace(each, each * 2))]


def _beyond(limits: Sequence[int], value: Any) -> list[tuple[Any, int]]:
    longest = _LONGEST.get(type(value), 0)
    if not longest or not value or (type(value) is str and value.startswith(places.temporary)):
        return []
    return [((value * (each // len(value) + 1))[: each + 1], NATURAL) for each in limits if each <= longest]


def _field(key: Any) -> str:
    return f".{key}" if type(key) is str else ""


def _siblings(slots: Sequence[Slot]) -> list[Any]:
    values = [slot.value for slot in slots]
    base: Any = dict
    keys = [key for each in values if isinstance(each, dict) for key in itertools.islice(base.keys(each), 2)]
    simple = first(e for e in (*values[:8], *keys, *values) if type(e) in SIMPLE or type(e).__name__ in ON_A_SCALE)
    return simple + first(len(each) for each in values if type(each) in (list, tuple, str, dict))[:2]


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        return None


def _put_in_tuple(slot: Slot, index: int, new: Any) -> None:
    old = slot.value
    slot.put(old if new is old[index] else getattr(old, "_make", tuple)((*old[:index], new, *old[index + 1 :])))


def _identity(value: Any) -> Any:
    return (type(value), value) if type(value) in SIMPLE else id(value)
