"""A function as a list of plain steps, in which its helpers are inlined and its control flow is only jumps."""

from collections.abc import Callable, Generator, Hashable, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

_MOST_STEPS = 30_000


class Unsupported(Exception):
    """Steps cannot stand for this code, so they prove nothing about it."""


class Constant(NamedTuple):
    """The kind of a term whose value is known."""

    spelling: str
    truth: bool
    is_singleton: bool = False
    """No other constant is identical to it."""


@dataclass(frozen=True, eq=False)
class Term:
    """A value that is computed with no effect, and that is equal whenever its kind and its operands are."""

    kind: Hashable
    operands: tuple["Operand", ...] = ()


Variable = int
Operand = Term | Variable

IDENTICAL, TUPLE, ITEM = "identical", "tuple", "item"
"""Kinds of terms that can be simplified. An item's second operand has its index for a kind."""
UNSET = Term("unset")
TRUE, FALSE = Term(Constant("True", True, True)), Term(Constant("False", False, True))
ERROR: Variable = 0
"""Holds the exception when a handler starts."""


class Unknown(NamedTuple):
    """The kind of a value that an action gave, or that depends on the path taken."""

    number: int
    may_be_unset: bool = False


def is_set(value: Term) -> bool:
    return value.kind != UNSET.kind and not (isinstance(value.kind, Unknown) and value.kind.may_be_unset)


class Label:
    index: int


class Assign(NamedTuple):
    target: Variable
    value: Operand


class Act(NamedTuple):
    """Anything that other code could notice, or that could fail."""

    target: Variable
    action: Hashable
    operands: tuple[Operand, ...]
    handler: Label
    is_idle_for: Callable[[Term], bool] | None
    """If this holds for its first operand, it does nothing and gives that back."""
    repeats: bool
    """Straight after itself, it does nothing and gives the same again."""


class Branch(NamedTuple):
    condition: Operand
    yes: Label
    no: Label


class End(NamedTuple):
    action: str
    operands: tuple[Operand, ...] = ()


Step = Assign | Act | Branch | End


@dataclass(frozen=True)
class _Scope:
    handler: Label
    context: tuple[Variable, ...] = ()
    """What every action can see, such as the exception that is being handled."""
    cleanups: tuple[tuple["_Scope", Callable[[], object]], ...] = ()
    exits: Mapping[str, tuple[Label, int]] = field(default_factory=dict[str, tuple[Label, int]])
    """Where a statement such as `break` leads, and how many cleanups are in force there."""


class Flow:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._variables = ERROR
        self._scope = _Scope(Label())
        self.jump(start := Label())
        self.place(self._scope.handler)
        self.end("raise", ERROR)
        self.place(start)

    def _add(self, step: Step) -> None:
        if len(self.steps) > _MOST_STEPS:
            raise Unsupported
        self.steps.append(step)

    def variable(self, value: Operand | None = None) -> Variable:
        self._variables += 1
        if value is not None:
            self.assign(self._variables, value)
        return self._variables

    def assign(self, target: Variable, value: Operand) -> None:
        self._add(Assign(target, value))

    def act(
        self,
        action: Hashable,
        *operands: Operand,
        is_idle_for: Callable[[Term], bool] | None = None,
        repeats: bool = False,
    ) -> Variable:
        result, scope = self.variable(), self._scope
        self._add(Act(result, action, (*operands, *scope.context), scope.handler, is_idle_for, repeats))
        return result

    def read(self, variable: Variable) -> Variable:
        """Fails if the variable is unset."""
        value = self.act("read", variable, is_idle_for=is_set)
        self.assign(variable, value)
        return value

    def place(self, label: Label) -> None:
        label.index = len(self.steps)

    def branch(self, condition: Operand, yes: Label, no: Label) -> None:
        self._add(Branch(condition, yes, no))

    def jump(self, label: Label) -> None:
        self.branch(TRUE, label, label)

    def jump_if(self, condition: Operand, label: Label, truth: bool = True) -> None:
        following = Label()
        self.branch(condition, *((label, following) if truth else (following, label)))
        self.place(following)

    def end(self, action: str, *operands: Operand) -> None:
        self._add(End(action, operands))

    def choose(
        self, condition: Operand, yes: Callable[[], Operand | None], no: Callable[[], Operand | None]
    ) -> Variable:
        result, otherwise, done = self.variable(), Label(), Label()
        self.jump_if(condition, otherwise, False)
        self.assign(result, UNSET if (value := yes()) is None else value)
        self.jump(done)
        self.place(otherwise)
        self.assign(result, UNSET if (value := no()) is None else value)
        self.place(done)
        return result

    @contextmanager
    def _within(self, scope: _Scope, **changes: Any) -> Generator[None]:
        outer, self._scope = self._scope, replace(scope, **changes)
        yield
        self._scope = outer

    @contextmanager
    def exit(self, *names: str, alone: bool = False) -> Generator[None]:
        """`leave` with one of these names leads to the end of the block. `alone` hides the exits around it."""
        own = dict.fromkeys(names, (end := Label(), len(self._scope.cleanups)))
        with self._within(self._scope, exits=own if alone else {**self._scope.exits, **own}):
            yield
        self.place(end)

    def leave(self, name: str, *last: Assign) -> None:
        if name not in self._scope.exits:
            raise Unsupported
        label, depth = self._scope.exits[name]
        for scope, cleanup in reversed(self._scope.cleanups[depth:]):
            with self._within(scope):
                cleanup()
        self.steps += last
        self.jump(label)

    @contextmanager
    def catching(self, handler: Label) -> Generator[None]:
        with self._within(self._scope, handler=handler):
            yield

    @contextmanager
    def handling(self, error: Variable) -> Generator[None]:
        with self._within(self._scope, context=(*self._scope.context, error)):
            yield

    @property
    def handled(self) -> Variable | None:
        """The exception whose handler is running."""
        return self._scope.context[-1] if self._scope.context else None

    def throw(self, error: Operand) -> None:
        self.assign(ERROR, error)
        self.jump(self._scope.handler)

    @contextmanager
    def protected(
        self, cleanup: Callable[[], object], on_error: Callable[[Variable], object] | None = None
    ) -> Generator[None]:
        """`cleanup` runs however the block ends, unless there is an `on_error`, which may swallow the exception."""
        outer, handler, done = self._scope, Label(), Label()
        with self._within(outer, handler=handler, cleanups=(*outer.cleanups, (outer, cleanup))):
            yield
        cleanup()
        self.jump(done)
        self.place(handler)
        with self.handling(error := self.variable(ERROR)):
            if on_error:
                on_error(error)
            else:
                cleanup()
                self.throw(error)
        self.place(done)
