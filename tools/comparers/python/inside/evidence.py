"""Decides whether the inputs on which both versions agreed are enough to call them the same."""

from __future__ import annotations

import ast
import copy
import itertools
import time
from typing import Iterator

from .instrumenting import Site
from .packing import unpack
from .probes import EMPTY, EQUAL, FALSE, FILLED, ORDERED, REACHED, TRUE, Probes
from .running import Runner
from .search import Search
from .seeds import Seeds
from .surroundings import Surroundings
from .variations import Varier
from .verdicts import Doubtful, Unproven
from .versions import OLD, Entry, Versions

# Work is counted in steps of about a microsecond, and not in time, so that a verdict does not depend on the machine.
_USUAL_WORK = 110_000
_MOST_WORK = 900_000
_LEAST_INPUTS = 150
_COMBINED_INPUTS = 100
"""That are tried once every single change has been."""
_ROUND = 150
_MOST_INPUTS = 3000
_MOST_SECONDS = 20
_NO_SANDBOX = (
    "It agrees with the old code on the checks' own calls, but with no sandbox no other input may be tried. "
    "A run on a system with a sandbox could prove it."
)


class Judge:
    def __init__(self, versions: Versions, probes: Probes, surroundings: Surroundings, calls: str, confined: bool):
        self._versions, self._confined = versions, confined
        self._uncalled: list[str] = []
        self._alive = [site for site in versions.sites if site.mutable]
        self._tried_up_to: dict[tuple[int, int], int] = {}
        self._deadline = time.process_time() + _MOST_SECONDS
        self._searches = [
            self._started(entry, Runner(entry, versions, probes, surroundings), Seeds(calls, entry, surroundings))
            for entry in versions.entries
        ]

    def _started(self, entry: Entry, runner: Runner, source: Seeds) -> Search:
        versions, varier = self._versions, None
        versions.use(OLD)
        seeds = recorded = source.recorded()
        if not recorded:
            self._uncalled.append(entry.definition.node.name)
        if self._confined:
            seeds = recorded or source.built()
            (hints := copy.copy(versions.hints)).look_up(entry.function.__globals__, runner.state.mentioned)
            examples = [unpack(packed) for packed, _ in recorded[:: 1 + len(recorded) // 12]]
            varier = Varier(entry, hints, examples + [{entry.receiver: each} for each in source.neighbours()])
        search = Search(runner, varier, {site.number for site in versions.sites})
        search.start(seeds, bool(recorded), _USUAL_WORK // 2)
        return search

    def require_evidence(self) -> None:
        """Raises `Differs` or `Unproven`."""
        searches, steps = self._searches, [search.explore() for search in self._searches]
        for search, own in zip(searches, steps):
            self._explore(search, own)
        lack = self._lack()
        for _ in range(_MOST_INPUTS // _ROUND):
            if not lack or self._versions.unanswered or any(search.doubt for search in searches):
                break
            allowed = (
                itertools.takewhile(lambda _, s=s: not self._is_spent(s), own) for s, own in zip(searches, steps)
            )
            if not sum(len(list(itertools.islice(each, _ROUND))) for each in allowed):
                break
            lack = self._lack()
        if doubt := next((search.doubt for search in searches if search.doubt), ""):
            raise Doubtful(doubt)
        if reason := self._versions.unanswered or lack:
            raise Unproven(reason)

    def _explore(self, search: Search, steps: Iterator[bool]) -> None:
        """What every edit gets, however soon its branches are covered."""
        combined = 0
        for count, is_combined in enumerate(steps):
            combined += is_combined
            is_enough = combined > _COMBINED_INPUTS or (search.runner.work > _USUAL_WORK and count > _LEAST_INPUTS)
            if is_enough or self._is_spent(search):
                return

    def _is_spent(self, search: Search) -> bool:
        if time.process_time() > self._deadline:
            raise Unproven("Comparing it takes too long. A test that calls it with small inputs would prove it.")
        return search.runner.work > _MOST_WORK

    def _lack(self) -> str:
        """What the inputs have yet to show."""
        for search in (each for each in self._searches if not each.agreed):
            name = search.runner.entry.definition.node.name
            if search.obstacle:
                return f"`{name}` {search.obstacle}, so a person has to judge the edit."
            return f"The checks make no call of `{name}` that can be repeated. A test that calls it would prove it."
        if not self._confined:
            return _NO_SANDBOX  # Recorded calls alone miss most wrong edits, even where they take every branch.
        seen = {each for search in self._searches for each in search.seen}
        for site in sorted(self._versions.sites, key=lambda each: not each.is_new):
            if gap := _gap(site, seen):
                return self._explained(site, f"No input {gap}", "A test that does")
        while self._alive:
            if not self._is_killed(site := self._alive[0]):
                problem = f"No input would notice if {_quoted(site)} were wrong"
                return self._explained(site, problem, "A test in which it matters")
            del self._alive[0]
        return ""

    def _is_killed(self, site: Site) -> bool:
        for index, search in enumerate(self._searches):
            start = self._tried_up_to.get((site.number, index), 0)
            self._tried_up_to[site.number, index] = len(search.agreed)
            self._is_spent(search)
            if search.kills(site, start, search.runner.work + _USUAL_WORK):
                return True
        return False

    def _explained(self, site: Site, problem: str, remedy: str) -> str:
        for search in self._searches:
            search.focus = site.number
        if self._uncalled:
            problem += f", and no call of `{self._uncalled[0]}` was recorded in the checks"
        elif obstacle := next((search.obstacle for search in self._searches if search.obstacle), ""):
            problem += f" (on some inputs the code {obstacle})"
        return f"{problem}. {remedy} would prove it."


def _quoted(site: Site) -> str:
    return f"`{site.outline.quote(site.node)}`" if site.is_new else f"the old `{site.outline.quote(site.node)}`"


def _gap(site: Site, seen: set[tuple[int, int]]) -> str:
    def has(what: int) -> bool:
        return (site.number, what) in seen

    if site.kind == "rival":
        return "" if has(TRUE) else f"tells {_quoted(site)} from the variable whose place it takes"
    if site.kind == "recursion" and has(FALSE) and not has(TRUE):  # One level is all that a plain loop does.
        return f"goes two levels deep through {_quoted(site)}"
    if site.kind == "boundary":
        return f"puts {_quoted(site)} at its boundary" if has(ORDERED) and not has(EQUAL) else ""
    if has(TRUE) != has(FALSE) and (site.kind == "test" or isinstance(site.node, ast.Compare)):
        return f"makes {_quoted(site)} {'false' if has(TRUE) else 'true'}"
    if has(FILLED) and not has(EMPTY):  # None alone does not show what a test for truth does.
        return f"makes {_quoted(site)} zero or empty"
    return "" if has(REACHED) or has(TRUE) else f"reaches {_quoted(site)}"
