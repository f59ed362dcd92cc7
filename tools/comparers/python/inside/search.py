"""Runs both versions of one function on ever more inputs, led by what each input reaches."""

from __future__ import annotations

import itertools
import random
from typing import Any, Iterator, NamedTuple, Sequence

from .instrumenting import Site
from .outcomes import Outcome, Parting, are_same, parting, unseen_change
from .packing import unpack
from .places import places
from .probes import FALSE, REACHED, TRUE, VARIANTS
from .running import Input, Run, Runner
from .surroundings import clear_temporary_files
from .variations import EXCLUDED, NATURAL, Slot, Varier
from .verdicts import Differs
from .versions import NEW, OLD

_CHANGES_OF_A_SEED = 160
_CHANGES_OF_ANOTHER = 40
_MOST_PATHS = 40
_WEIGHED_EVERY = 6
"""Weighing is slow, and seeds come in the order of their size."""
_TRIES_FOR_A_MUTANT = 120
_TRIES_TO_SHORTEN = 150
_SHORT_ENOUGH = 45


class Agreed(NamedTuple):
    """An input on which both versions did the same."""

    input: Input
    outcomes: tuple[list[Outcome], list[Outcome]]
    operands: list[tuple[Any, Any]]
    seen: frozenset[tuple[int, int]]

    def reaches(self, site: int) -> bool:
        return any((site, what) in self.seen for what in (REACHED, TRUE, FALSE))


class Search:
    def __init__(self, runner: Runner, varier: Varier | None, changed: set[int]) -> None:
        """With no `varier`, only the seeds are tried. `changed` holds the sites in changed code."""
        self.runner, self._varier, self._changed = runner, varier, changed
        self.seen: set[tuple[int, int]] = set()
        self.agreed: list[Agreed] = []
        self.doubt = ""
        """Why the versions may differ, though no input shows it beyond question."""
        self.obstacle = ""
        """What kept an input from counting."""
        self.focus = -1
        """The site about which the inputs have yet to show something."""
        self._tried: set[bytes] = set()
        self._paths: set[frozenset[tuple[int, int]]] = set()
        self._corpus: list[Agreed] = []
        self._waiting: list[Agreed] = []
        """Those of the corpus that have not been changed yet."""
        self._random = random.Random(0)

    def start(self, seeds: Sequence[tuple[bytes, int]], are_real: bool, allowance: int) -> None:
        """Past the allowance, it goes on only while some changed code has not been reached."""
        weight = 0
        for index, (packed, reach) in enumerate(seeds):
            if self.runner.work > allowance * (1 if self._changed <= {site for site, _ in self.seen} else 4):
                break
            weight = weight if index % _WEIGHED_EVERY else self.runner.weight_of(packed)
            self._try(Input(packed, reach, weight), are_real)

    def _is_relevant(self, agreed: Agreed) -> bool:
        return any(site in self._changed for site, _ in agreed.seen)

    def _try(self, given: Input, is_real: bool = False, is_wanted: bool = False) -> None:
        if given.packed in self._tried:
            return
        self._tried.add(given.packed)
        old = self.runner.run(OLD, given)
        if old.unusable:
            self.obstacle = self.obstacle or old.unusable
            return
        count = next((i for i, each in enumerate(old.outcomes) if each.is_outside_domain and (i or not is_real)), None)
        if not (olds := old.outcomes[:count]):
            return
        new = self.runner.run(NEW, given)
        if new.unusable or not are_same(olds, new.outcomes):
            self._judge(given, olds, new)
            return
        news = new.outcomes[:count]
        found = Agreed(given, (olds, news), old.operands + new.operands, olds[-1].seen | news[-1].seen)
        self.agreed.append(found)
        path = olds[0].seen | news[0].seen
        is_new_path = path not in self._paths and len(self._paths) < _MOST_PATHS and given.reach != EXCLUDED
        if not found.seen <= self.seen or is_new_path or is_wanted or (is_real and len(self._corpus) < 4):
            self._paths.add(path)
            self._corpus.append(found)
            self._waiting.append(found)
        self.seen |= found.seen

    def _repeats(self, side: int, given: Input, outcomes: list[Outcome]) -> bool:
        again = self.runner.run(side, given)
        return not again.unusable and are_same(outcomes, again.outcomes)

    def _judge(self, given: Input, olds: list[Outcome], new: Run) -> None:
        if given.reach == EXCLUDED or (self.doubt and given.reach != NATURAL):
            return
        if not self._repeats(OLD, given, olds):
            self.obstacle = self.obstacle or "does not give the same answer twice"
            return
        call, found = self.runner.written(given), None if new.unusable else parting(olds, new.outcomes)
        if found and found.is_sure and given.reach == NATURAL and self._repeats(NEW, given, new.outcomes):
            raise Differs(*self._shortest(given, call, found))
        if found:
            example = f"`{call}{found.when}` gave `{found.before}`, and now gives `{found.after}`"
            doubt = f"It differs on an input that may never occur, so a person has to judge it: {example}."
        elif new.unusable:
            doubt = f"Only the new code {new.unusable}, so a person has to judge it. Try `{call}`."
        else:
            change = unseen_change(olds, new.outcomes)
            doubt = f"It {change}, with effects that may not show, so a person has to judge it. Try `{call}`."
        self.doubt = self.doubt or doubt

    def _shortest(self, given: Input, call: str, found: Parting) -> tuple[str, str, str]:
        tries, candidates = 0, self._variations(given, _TRIES_TO_SHORTEN)
        while tries < _TRIES_TO_SHORTEN and len(call) > _SHORT_ENOUGH and (other := next(candidates, None)):
            if other.reach == NATURAL and len(other.packed) < len(given.packed):
                tries += 1 + other.weight // 300
                if (shorter := self._example(other, found)) and _oddness(*shorter) <= _oddness(call, found):
                    given, (call, found) = other, shorter
                    candidates = self._variations(given, _TRIES_TO_SHORTEN)
        return call + found.when, found.before, found.after

    def _example(self, given: Input, like: Parting) -> tuple[str, Parting] | None:
        old, new = (self.runner.run(side, given) for side in (OLD, NEW))
        olds = old.outcomes[: 1 + bool(like.when)]
        if old.unusable or new.unusable or any(each.is_outside_domain for each in olds):
            return None
        found = parting(olds, new.outcomes)
        if found and found.is_sure and self._repeats(OLD, given, olds) and self._repeats(NEW, given, new.outcomes):
            return self.runner.written(given), found
        return None

    def _variations(self, given: Input, most: int, run: Agreed | None = None, parts: int = 0) -> Iterator[Input]:
        """Every part, or a few `parts`, gets its likeliest changes before any gets more."""
        if not (varier := self._varier):
            return iter(())
        values = unpack(given.packed)
        slots = varier.slots(values)
        chosen = self._random.choices(slots, list(map(_weight, slots)), k=parts) or slots
        calls = [name for each in run.outcomes[NEW] for name, _ in each.calls] if run else []
        rows = varier.changes(slots, chosen, run.operands if run else [], calls)
        ranked = [(rank / _weight(each.slot), each) for row in rows for rank, each in enumerate(row, 1)]
        ordered = [each for _, each in sorted(ranked, key=lambda pair: pair[0])]
        self.runner.work += len(ordered) * 2 + len(slots) * 5
        if len(ordered) > most:
            sure = most // 4 if parts else most // 2
            ordered[sure:] = self._random.sample(ordered[sure:], most - sure)
        made = ((varier.packed(values, each), each.reach) for each in ordered)
        inputs = (Input(packed, max(given.reach, reach), given.weight) for packed, reach in made if packed)
        if places.littered:  # Packing reads the temporary files, which the next run removes.
            inputs = iter(list(inputs))
            clear_temporary_files()
        return inputs

    def _try_later_state(self) -> None:
        """What a few calls leave behind is a state that can occur, and one that no single change would give."""
        natural = [
            each.input for each in self.agreed if each.input.reach == NATURAL and not each.outcomes[OLD][0].error
        ]
        if natural and (later := self.runner.after(self._random.choices(natural, k=4))):
            self._try(later, is_wanted=True)

    def explore(self) -> Iterator[bool]:
        """Tries an input for each step, and tells whether every interesting input has had its single changes."""
        turns: list[Iterator[Input]] = []
        started = idle = states = 0
        while self._corpus and self._varier and idle < 30:
            if len(self._tried) > 40 * (states + 1) ** 2:
                states += 1
                self._try_later_state()
            if self._waiting and len(turns) < 4:
                start = min(self._waiting, key=lambda e: (not self._is_relevant(e), e.input.reach))
                self._waiting = [each for each in self._waiting if each is not start]
                started += 1
                most = _CHANGES_OF_A_SEED if started <= 3 else _CHANGES_OF_ANOTHER
                turns.append(self._variations(start.input, most, start))
            elif turns and (self.focus < 0 or self._random.random() < 0.9):
                if given := next(turns[0], None):
                    turns.append(turns[0])
                    self._try(given)
                    yield False
                del turns[0]
            else:
                before, start = len(self._tried), self._promising()
                for given in self._variations(start.input, 10, start, 2):
                    self._try(given)
                    yield not turns
                idle = 0 if len(self._tried) > before else idle + 1

    def _promising(self) -> Agreed:
        """An input to change again: of two that come near the focus, the cheaper."""
        pool = self._corpus if self._random.random() < 0.4 else self.agreed[-300:]
        pool = [each for each in pool if each.input.reach != EXCLUDED] or pool
        near = [each for each in pool if each.reaches(self.focus)] or list(filter(self._is_relevant, pool))
        return min(self._random.choices(near or pool, k=2), key=lambda each: len(each.input.packed) // 500)

    def kills(self, site: Site, start: int, allowance: int) -> bool:
        """Whether an input, from `start` on, tells the code from a mutant at that site."""
        side = NEW if site.is_new else OLD
        reaching = [each for each in self.agreed[start:] if each.reaches(site.number)]
        paths = {each.seen: each for each in reversed(reaching)}
        others = [each for each in reaching if paths[each.seen] is not each]
        others = self._random.sample(others, min(len(others), _TRIES_FOR_A_MUTANT))
        for each in itertools.islice((*reversed(paths.values()), *others), _TRIES_FOR_A_MUTANT):
            for variant in range(VARIANTS if site.kind == "value" else 1):
                mutant = self.runner.run(side, each.input, (site.number, variant))
                # An input that gives another answer each time would seem to kill every mutant.
                is_other = mutant.unusable or not are_same(each.outcomes[side], mutant.outcomes)
                if is_other and self._repeats(side, each.input, each.outcomes[side]):
                    return True
            if self.runner.work > allowance:
                break
        return False


def _weight(slot: Slot) -> int:
    return 4 if slot.name else 1


def _oddness(call: str, found: Parting) -> int:
    """An example is the more telling, the more it looks like a call that someone would make."""
    return call.count("None") + found.before.startswith("raises") + found.after.startswith("raises")
