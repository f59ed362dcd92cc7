"""Calls one version of a function twice with one input, and notes all that a caller could notice."""

from __future__ import annotations

import contextlib
import itertools
import opcode
import os
import sys
import types
from typing import Any, Generator, NamedTuple, Sequence

from .freezing import MOST_ITEMS, Freezer, Frozen, Wrapped, is_iterator, written
from .module_state import ModuleState
from .outcomes import Outcome, shortened
from .outline import parameters_of
from .packing import pack, unpack
from .probes import Probes
from .stand_ins import Unusable, spoiled, uses
from .surroundings import TIMED_OUT, Surroundings, clear_temporary_files, temporary_files
from .versions import NEW, OLD, Entry, Versions

THEN, FAULT = "<then>", "<fault>"
"""Keys beside the arguments: those for a function that the call returns, and a collaborator that fails."""
_SECONDS = 1.0
_AFTER_A_TIMEOUT = 100_000
_LONGEST_RECEIVER = 200
_MOST_CLOSURES = 4
_FUNCTION, _HOLDER = "function_giving", "with_functions"
_RAISES = (opcode.opmap["RAISE_VARARGS"], opcode.opmap.get("RERAISE"))


class Input(NamedTuple):
    packed: bytes
    reach: int
    weight: int
    """The work that unchanged code does for it, as measured on the seed that it comes from."""


class Run(NamedTuple):
    outcomes: list[Outcome]
    unusable: str
    operands: list[tuple[Any, Any]]


def arguments_for(definition: Any, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """By position, up to the first that is left out."""
    given = definition.args
    positional: list[Any] = []
    named: dict[str, Any] = {}
    for index, name in enumerate(each.arg for each in (*given.posonlyargs, *given.args)):
        if name in values and len(positional) == index:
            positional.append(values[name])
        elif name in values:
            named[name] = values[name]
    positional += values.get(given.vararg.arg, ()) if given.vararg else ()
    named.update({each.arg: values[each.arg] for each in given.kwonlyargs if each.arg in values})
    named.update(values.get(given.kwarg.arg, {}) if given.kwarg else {})
    return positional, named


class Runner:
    def __init__(self, entry: Entry, versions: Versions, probes: Probes, surroundings: Surroundings) -> None:
        self.entry, self._versions, self._probes, self._surroundings = entry, versions, probes, surroundings
        self.work = 0
        """Grows with the time spent, and is the same on every machine."""
        self._names = [each.arg for each in parameters_of(entry.definition.node)]
        reached: list[Any] = []
        for side in (OLD, NEW):  # Each version has its own names and defaults.
            versions.use(side)
            reached += map(_snapshot, versions.functions)
        owners = [entry.owner] if isinstance(entry.owner, type) else []
        self.state = ModuleState(entry.function.__globals__, reached, owners)
        self._overhead = 40 + len(self.state)
        self._loop: Any = None

    def weight_of(self, packed: bytes) -> int:
        """Counts the calls that code without probes makes, apart from this package's own."""
        count, own = itertools.count(), os.path.dirname(__file__)
        sys.setprofile(lambda frame, *_: frame.f_code.co_filename.startswith(own) or next(count))
        try:
            self.run(OLD, Input(packed, 0, 0))
        finally:
            sys.setprofile(None)
        return next(count) // 6

    def after(self, inputs: Sequence[Input]) -> Input | None:
        """The last call, on the object of the first as all the calls leave it."""
        if not (receiver := self.entry.receiver) or self.entry.definition.node.name == "__init__":
            return None
        self._versions.use(OLD)
        try:
            with self._running():
                state = {receiver: unpack(inputs[0].packed)[receiver]}
                for each in inputs:
                    positional, named = arguments_for(self.entry.definition.node, {**unpack(each.packed), **state})
                    self.entry.function(*positional, **named)
                packed = pack({**unpack(inputs[-1].packed), **state}, self.entry.function.__globals__)
        except BaseException:
            return None
        return inputs[0]._replace(packed=packed)

    def written(self, given: Input) -> str:
        """As a call."""
        values, definition = unpack(given.packed), self.entry.definition
        positional, named = arguments_for(definition.node, values)
        owner = [shortened(_text(positional.pop(0)), _LONGEST_RECEIVER)] if self.entry.receiver else definition.classes
        text = ".".join((*owner, definition.node.name)) + _arguments(positional, named)
        results = repr([each.result for each in self.run(OLD, given).outcomes]) if THEN in values else ""
        if _FUNCTION in results and _HOLDER not in results:
            text += _arguments(*values[THEN][0])
        clear_temporary_files()
        return text + (f" while {values[FAULT][0]} raises {values[FAULT][1].__name__}" if FAULT in values else "")

    @contextlib.contextmanager
    def _running(self) -> Generator[None, None, None]:
        self._probes.reset()
        spoiled.clear()
        if random := sys.modules.get("random"):
            getattr(random, "seed", bool)(0)
        try:
            with self._surroundings.watching(_SECONDS):
                yield
        finally:
            self._probes.mutant, self._probes.fault = -1, None
            self.state.restore()
            clear_temporary_files()

    def run(self, side: int, given: Input, mutant: tuple[int, int] = (-1, -1)) -> Run:
        probes = self._probes
        outcomes: list[Outcome] = []
        self._versions.use(side)
        try:
            with self._running():
                values = unpack(given.packed)
                uses.clear()
                probes.reset()
                probes.mutant, probes.variant, probes.fault = *mutant, values.get(FAULT)
                outcomes.append(self._call(values, False))
                outcomes += [] if outcomes[0].crashed else [self._call(values, True)]
        except (Exception, Unusable) as error:
            spoiled.append(f"works on values that cannot be copied or read ({type(error).__name__})")
        self.work += self._overhead + probes.steps + len(given.packed) // 25 + given.weight
        self.work += _AFTER_A_TIMEOUT * (TIMED_OUT in spoiled)
        return Run(outcomes, spoiled[0] if spoiled else "", probes.operands)

    def _call(self, values: dict[str, Any], is_last: bool) -> Outcome:
        positional, named = arguments_for(self.entry.definition.node, values)
        self._probes.arguments = [*positional, *named.values()]
        error, is_deliberate = "", False
        try:
            result = self._followed(self.entry.function(*positional, **named), values, is_last)
        except (Unusable, KeyboardInterrupt):
            raise
        except (RecursionError, MemoryError):
            raise Unusable("runs out of memory") from None
        except BaseException as raised:
            error, is_deliberate = type(raised).__name__, _is_deliberate(raised)
            result = raised if is_deliberate else None
        freezer = Freezer(self.state.names, drains=is_last)
        state = [(name, freezer.freeze(values[name])) for name in self._names if name in values]
        state += [*self.state.changes(freezer), *temporary_files()]
        freezer.drains, freezer.unseen = True, []
        frozen = freezer.freeze(result)
        if type(frozen) is tuple and frozen[0] == "same":
            itself = (f"<{name} itself>" for name in values if values[name] is result)
            frozen = "text", next(itself, f"<{_text(result)}, which is part {frozen[1] + 1} of the input itself>")
        if freezer.unseen:
            raise Unusable(f"returns a {freezer.unseen[0]}, whose content cannot be read")
        events = tuple([(name, Freezer().freeze(arguments)) for name, arguments in uses])
        calls, self._probes.calls = self._probes.calls, []
        uses.clear()
        self.work += freezer.parts
        return Outcome(
            frozen, error, is_deliberate, tuple(state), events, calls, freezer.captured, frozenset(self._probes.seen)
        )

    def _followed(self, result: Any, values: dict[str, Any], is_last: bool, depth: int = 0) -> Any:
        """What comes of awaiting, iterating or calling it."""
        kind: Any = type(result)
        if kind is types.CoroutineType:
            uses.append(("await", ()))
            return Wrapped("awaitable", self._followed(self._awaited(result), values, is_last, depth))
        if kind is types.AsyncGeneratorType:
            return Wrapped("async_iterator", self._items(lambda: self._awaited(result.__anext__()), None))
        if is_iterator(result):
            # A decorator such as `contextmanager` also throws into a generator.
            throws = is_last and kind is types.GeneratorType and self.entry.definition.node.decorator_list
            return Wrapped("iterator", self._items(result.__next__, result.throw if throws else None))
        if _is_closure(result) and depth < len(values.get(THEN, ())):
            positional, named = values[THEN][depth]
            answers = [self._followed(result(*positional, **named), values, is_last, depth + 1) for _ in range(2)]
            return Wrapped(_FUNCTION, [*answers, *([result.__name__] if hasattr(result, "__wrapped__") else [])])
        if kind in (list, tuple, dict) and THEN in values and not depth:
            held = itertools.islice(result.values() if kind is dict else result, _MOST_CLOSURES)
            if answers := [self._tried(each, values, is_last) for each in list(held) if _is_closure(each)]:
                return Wrapped(_HOLDER, (result, *answers))
        return result

    def _tried(self, closure: Any, values: dict[str, Any], is_last: bool) -> Any:
        """The arguments may be meant for another function, so a call that fails has reached nothing."""
        seen = set(self._probes.seen)
        try:
            return self._followed(closure, values, is_last)
        except Exception as error:
            self._probes.seen = seen
            return Wrapped("raises", type(error))

    def _items(self, advance: Any, throw: Any) -> list[Any]:
        """Each as it was given, and those that can change also as a caller who keeps them finds them in the end."""
        kept: list[Any] = []
        items = self._given(advance, throw, kept)
        return [*items, Wrapped("afterwards", kept)] if kept else items

    def _given(self, advance: Any, throw: Any, kept: list[Any]) -> list[Any]:
        items: list[Any] = []
        thrown = RuntimeError("failed")
        while len(items) < MOST_ITEMS:
            uses.append(("ask for an item", ()))
            try:
                item = throw(thrown) if throw and len(items) == 1 else advance()
            except (StopIteration, StopAsyncIteration) as end:
                return items + [Wrapped("returns", value) for value in end.args]
            except Exception as error:
                if error is not thrown and not _is_deliberate(error):
                    raise
                return [*items, Wrapped("raises", error)]
            freezer = Freezer(drains=True)
            items.append(Frozen(freezer.freeze(item)))
            kept += [item] if freezer.saw_mutable and not freezer.unseen else []
            self.work += freezer.parts
        return items

    def _awaited(self, awaitable: Any) -> Any:
        if not self._loop:
            with self._surroundings.unwatched():
                self._loop = _event_loop()
        return self._loop.run_until_complete(awaitable)


def _event_loop() -> Any:
    """One in which no time has to pass."""
    import asyncio

    class Loop(asyncio.SelectorEventLoop):
        now = 0.0

        def time(self) -> float:
            return self.now

    loop: Any = Loop()

    def select(timeout: float | None) -> list[Any]:
        if timeout is None:
            raise Unusable("waits for the world outside")
        if timeout:
            uses.append(("wait", (round(timeout, 6),)))
            loop.now += timeout
        return []

    loop._selector.select = select
    asyncio.set_event_loop(loop)
    return loop


def _is_closure(value: Any) -> bool:
    return type(value) is types.FunctionType and "<" in value.__qualname__


def _is_deliberate(error: BaseException) -> bool:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return bool(trace and trace.tb_frame.f_code.co_code[trace.tb_lasti] in _RAISES)


def _snapshot(function: Any) -> Any:
    """With the code and the defaults that it has now."""
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    return types.FunctionType(function.__code__, function.__globals__, None, defaults, function.__closure__)


def _text(value: Any) -> str:
    return written(Freezer(drains=True, limit=100_000).freeze(value))


def _arguments(positional: Sequence[Any], named: dict[str, Any]) -> str:
    return f"({', '.join([*map(_text, positional), *(f'{name}={_text(value)}' for name, value in named.items())])})"
