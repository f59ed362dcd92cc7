"""What a call did, when two calls count as the same, and how to tell a person where they part."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple, Sequence

from .freezing import narrowed, written

_EVENTS_SHOWN = 6
_LONGEST_ENDING = 150


class Outcome(NamedTuple):
    result: Any
    error: str
    """The type of an exception that the call raised."""
    is_deliberate: bool
    """Whether a `raise` statement raised it. The words of other errors are no promise."""
    state: tuple[tuple[str, Any], ...]
    events: tuple[tuple[str, Any], ...]
    calls: list[tuple[str, Any]]
    """To code whose effects may not show. Like `captured`, they may differ though behaviour does not."""
    captured: list[Any]
    """What closures hold."""
    seen: frozenset[tuple[int, int]]

    @property
    def crashed(self) -> bool:
        return bool(self.error) and not self.is_deliberate

    @property
    def is_outside_domain(self) -> bool:
        return self.crashed and self.error in ("TypeError", "AttributeError")


class Parting(NamedTuple):
    before: str
    after: str
    when: str
    is_sure: bool
    """False where both versions only crash, in different ways."""


def are_same(olds: Sequence[Outcome], news: Sequence[Outcome]) -> bool:
    """`news` may go on for longer."""
    for old, new in zip(olds, news):
        if old[:-1] != new[:-1] and (_told_apart(old, new) or (old[5:7] != new[5:7] and not old.crashed)):
            return False
        if old.crashed:
            return True
    return len(news) >= len(olds)


def parting(olds: Sequence[Outcome], news: Sequence[Outcome]) -> Parting | None:
    for old, new, when in zip(olds, news, ("", ", called a second time")):
        if texts := _told_apart(old, new):
            return Parting(*texts, when, not (old.crashed and new.crashed))
    return None


def unseen_change(olds: Sequence[Outcome], news: Sequence[Outcome]) -> str:
    """Of runs that are not the same, but do not part."""
    before, after = ([call for each in side for call in each.calls] for side in (olds, news))
    for old, new in itertools.zip_longest(before, after):
        if old != new:
            name = old[0] if old and (not new or before.count(old) != after.count(old)) else new[0]
            return f"does not call `{name}` as it did"
    return "makes a closure that holds other values"


def _told_apart(old: Outcome, new: Outcome) -> tuple[str, str] | None:
    if old.error != new.error or (old.result != new.result and old.is_deliberate == new.is_deliberate):
        return _from_difference(_ending(old), _ending(new))
    if old.crashed and new.crashed:
        return None  # How far a loop got before it crashed is no promise.
    ending = shortened(_ending(old), _LONGEST_ENDING)
    before, after, unchanged = dict(old.state), dict(new.state), ("text", "<as before the call>")
    for name in (*before, *after):
        if before.get(name, unchanged) != after.get(name, unchanged):
            name, *values = narrowed(name, before.get(name, unchanged), after.get(name, unchanged))
            first, second = _from_difference(*map(written, values))
            return f"{ending}, with {name} = {first}", f"{ending}, with {name} = {second}"
    if old.events == new.events:
        return None
    start = max(0, _alike_for(old.events, new.events) - 2)
    return f"{ending}, after {_events(old, start)}", f"{ending}, after {_events(new, start)}"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 4]}...{text[-1]}"


def _alike_for(old: Sequence[Any], new: Sequence[Any]) -> int:
    return next((index for index, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """A report shows only the start of a long text."""
    start = _alike_for(old, new)
    return (old, new) if start < _LONGEST_ENDING else (f"...{old[start - 60 :]}", f"...{new[start - 60 :]}")


def _ending(outcome: Outcome) -> str:
    if outcome.error:
        return f"raises {written(outcome.result) if outcome.is_deliberate else outcome.error}"
    return written(outcome.result)


def _events(outcome: Outcome, start: int) -> str:
    shown = outcome.events[start : start + _EVENTS_SHOWN]
    calls = [f"{name}({', '.join(map(written, frozen[1]))})" for name, frozen in shown]
    return "..., " * bool(start) + (", ".join(calls) or "no call or output")
