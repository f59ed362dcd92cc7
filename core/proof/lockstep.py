"""Proves that two flows take the same actions, in the same order and on the same values, whatever those give.

Both are run on unknown values, up to their next action. Where paths meet, only what holds on all of them is kept, so
the work ends for loops too. No input is needed, and no code runs.
"""

import heapq
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from .flow import (
    ERROR,
    FALSE,
    IDENTICAL,
    ITEM,
    TRUE,
    TUPLE,
    UNSET,
    Act,
    Assign,
    Branch,
    Constant,
    End,
    Flow,
    Operand,
    Step,
    Term,
    Unknown,
    Variable,
    is_set,
)

_MOST_WORK = 400_000

_Variables = dict[Variable, Term]
_Places = tuple[int, ...]


class _Apart(Exception):
    """The flows may differ."""


def run_alike(old: Flow, new: Flow) -> bool:
    try:
        _Lockstep((old.steps, new.steps)).prove()
    except (_Apart, RecursionError):
        return False
    return True


@dataclass
class _Path:
    """One way from an action to the next, in both flows."""

    places: list[int]
    variables: list[_Variables]
    last: tuple[Hashable, Term, Term] | None = None
    """The action that it starts from, with its operand and its result, if that repeats."""
    truths: dict[Term, bool] = field(default_factory=dict[Term, bool])
    identities: dict[Term, Term] = field(default_factory=dict[Term, Term])

    def assuming(self, condition: Term, truth: bool) -> "_Path":
        identities = dict(self.identities)
        if truth and condition.kind == IDENTICAL and _is_singleton(constant := _operands(condition)[1]):
            identities[_operands(condition)[0]] = constant
        copies = [dict(each) for each in self.variables]
        truths = {**self.truths, condition: truth}
        return replace(self, places=self.places[:], variables=copies, truths=truths, identities=identities)


class _Lockstep:
    def __init__(self, flows: Sequence[Sequence[Step]]) -> None:
        self._flows, self._live = flows, [_live_after(steps) for steps in flows]
        self._terms: dict[tuple[Hashable, tuple[Term, ...]], Term] = {}
        self._states: dict[_Places, list[Term]] = {}
        """For two actions that match, the values of the variables that are read later."""
        self._waiting: list[_Places] = []
        self._work = 0

    def prove(self) -> None:
        self._follow(_Path([0, 0], [{}, {}]))
        result = self._term(Unknown(-1))
        while self._waiting:
            places = heapq.heappop(self._waiting)
            operand, *values = self._states[places]
            acts, remaining = cast(list[Act], self._steps_at(places)), iter(values)
            kept = [dict(zip(live[at], remaining, strict=False)) for live, at in zip(self._live, places, strict=True)]
            last = (acts[0].action, operand, result) if acts[0].repeats else None
            given = [{**own, act.target: result} for own, act in zip(kept, acts, strict=True)]
            self._follow(_Path([at + 1 for at in places], given, last))
            self._follow(_Path([act.handler.index for act in acts], [{**own, ERROR: result} for own in kept]))

    def _steps_at(self, places: Iterable[int]) -> list[Step]:
        return [steps[at] for steps, at in zip(self._flows, places, strict=True)]

    def _follow(self, start: _Path) -> None:
        paths = [start]
        while paths:
            path = paths.pop()
            if undecided := self._advance(path, 0) or self._advance(path, 1):
                paths += (path.assuming(undecided, truth) for truth in (True, False))
            else:
                self._arrive(path)

    def _advance(self, path: _Path, side: int) -> Term | None:
        """Up to the next action, or to a condition that may go either way, which it gives."""
        while True:
            self._spend(1)
            match self._flows[side][path.places[side]]:
                case Assign(target, value):
                    path.variables[side][target] = self._computed(path.variables[side], value)
                case Act() as act if result := self._idle_result(path, side, act):
                    path.variables[side][act.target] = result
                case Branch(condition, yes, no):
                    value = self._computed(path.variables[side], condition)
                    known = value if value in path.truths else self._identified(path, value)
                    truth = known.kind.truth if isinstance(known.kind, Constant) else path.truths.get(known)
                    if truth is None:
                        return value
                    path.places[side] = (yes if truth else no).index
                    continue
                case _:
                    return None
            path.places[side] += 1

    def _idle_result(self, path: _Path, side: int, act: Act) -> Term | None:
        if not (act.is_idle_for or act.repeats):
            return None
        operand = self._identified(path, given := self._computed(path.variables[side], act.operands[0]))
        if act.is_idle_for and act.is_idle_for(operand):
            return given
        return path.last[2] if path.last and path.last[:2] == (act.action, operand) else None

    def _arrive(self, path: _Path) -> None:
        old, new = steps = cast(list[Act | End], self._steps_at(places := tuple(path.places)))
        before, after = ([self._value(path, side, each) for each in steps[side].operands] for side in (0, 1))
        if type(old) is not type(new) or old.action != new.action or before != after:
            raise _Apart
        if isinstance(old, End):
            return
        values = [before[0] if old.repeats else self._term(UNSET.kind)]
        values += (self._value(path, side, each) for side in (0, 1) for each in self._live[side][places[side]])
        known = self._states.get(places)
        if (common := self._common(known or values, values)) != known:
            self._states[places] = common
            if places not in self._waiting:
                heapq.heappush(self._waiting, places)

    def _common(self, first: Sequence[Term], second: Sequence[Term]) -> list[Term]:
        """The most that both say. Two variables stay equal only if they are equal in both."""
        found: dict[tuple[Term, Term], Term] = {}

        def merged(one: Term, other: Term) -> Term:
            if (one, other) not in found:
                if one.kind == other.kind and len(one.operands) == len(other.operands) and not _is_unknown(one):
                    found[one, other] = self._term(one.kind, *map(merged, _operands(one), _operands(other)))
                else:
                    found[one, other] = self._term(Unknown(len(found), not (is_set(one) and is_set(other))))
            return found[one, other]

        self._spend(len(first))
        return list(map(merged, first, second))

    def _value(self, path: _Path, side: int, operand: Operand) -> Term:
        return self._identified(path, self._computed(path.variables[side], operand))

    def _computed(self, variables: _Variables, operand: Operand) -> Term:
        if isinstance(operand, Term):
            return self._term(operand.kind, *(self._computed(variables, each) for each in operand.operands))
        return variables.get(operand) or self._term(UNSET.kind)

    def _identified(self, path: _Path, value: Term) -> Term:
        """With the constants that the path has found its parts to be."""
        self._spend(1)
        if path.identities and value not in path.identities:
            value = self._term(value.kind, *(self._identified(path, each) for each in _operands(value)))
        return path.identities.get(value, value)

    def _term(self, kind: Hashable, *operands: Term) -> Term:
        """Equal terms are one object, so comparing them costs nothing."""
        if kind == ITEM and operands[0].kind == TUPLE:
            return _operands(operands[0])[cast(int, operands[1].kind)]
        if kind == IDENTICAL and any(map(_is_singleton, operands)) and all(map(_is_known, operands)):
            return self._term((TRUE if operands[0] is operands[1] else FALSE).kind)
        if kind == IDENTICAL and _is_singleton(operands[0]):
            operands = operands[::-1]
        if (kind, operands) not in self._terms:
            self._terms[kind, operands] = Term(kind, operands)
        return self._terms[kind, operands]

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise _Apart


def _operands(value: Term) -> tuple[Term, ...]:
    return cast(tuple[Term, ...], value.operands)


def _is_unknown(value: Term) -> bool:
    return isinstance(value.kind, Unknown)


def _is_known(value: Term) -> bool:
    return isinstance(value.kind, Constant) or value.kind == TUPLE


def _is_singleton(value: Term) -> bool:
    return isinstance(value.kind, Constant) and value.kind.is_singleton


def _live_after(steps: Sequence[Step]) -> dict[int, list[Variable]]:
    """For each action, the variables that may still be read once it has ended or failed."""
    live, is_stable = [frozenset[Variable]()] * (len(steps) + 1), False
    reads = [frozenset(_reads(step)) for step in steps]

    def after(index: int) -> frozenset[Variable]:
        match steps[index]:
            case Assign(target):
                return live[index + 1] - {target}
            case Act(target, handler=handler):
                return (live[index + 1] - {target}) | (live[handler.index] - {ERROR})
            case Branch(_, yes, no):
                return live[yes.index] | live[no.index]
            case End():
                return frozenset()

    while not is_stable:
        is_stable = True
        for index in reversed(range(len(steps))):
            if (found := after(index) | reads[index]) != live[index]:
                live[index], is_stable = found, False
    return {index: sorted(after(index)) for index, step in enumerate(steps) if isinstance(step, Act)}


def _reads(step: Step) -> Iterator[Variable]:
    waiting = (
        [step.value] if isinstance(step, Assign) else [step.condition] if isinstance(step, Branch) else [*step.operands]
    )
    for each in waiting:
        if isinstance(each, Term):
            waiting += each.operands
        else:
            yield each
