"""Learns where the paths of another machine start, from all the paths of a report. Case is already folded here."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

_DEPENDENCY_FOLDERS = frozenset({"node_modules", "site-packages", "dist-packages", ".venv"})
_MOST_NAMESAKES = 20


class Lost(NamedTuple):
    reason: str


UNTRACKED = Lost("its path is not a tracked file")
OUTSIDE = Lost("its path is outside the repository")
AMBIGUOUS = Lost("its path is ambiguous: it fits several tracked files")


class PathMatch(NamedTuple):
    path: str
    tail: str
    """The end that the reported path shares with the tracked one."""


class Swap(NamedTuple):
    """Turns a reported path into a tracked one. Each part is empty or ends with a slash."""

    drop: str
    add: str

    def apply(self, path: str) -> PathMatch:
        tail = path[len(self.drop) :]
        return PathMatch(self.add + tail, tail)


class Prefixes:
    def __init__(self, tracked: Collection[str], folder: str, paths: set[str]) -> None:
        self._tracked = tracked
        self._homes = list(dict.fromkeys((folder, "")))
        self._paths = paths
        self._first, self._last = min(paths), max(paths)
        self._fits: defaultdict[Swap, set[str]] = defaultdict(set)

    def absolute(self, also_local: bool) -> dict[str, PathMatch | Lost]:
        """`also_local` says that other paths of the report lie under this machine's own roots."""
        options = self._count({path: self._from_absolute(path) for path in self._paths})
        chosen = {path: self._best_absolute(swaps) for path, swaps in options.items()}
        learnt = {
            swap.drop: swap for swap in sorted({s for s in chosen.values() if isinstance(s, Swap)}, key=self._votes)
        }
        has_better = also_local or any(self._votes(swap) > 1 for swap in learnt.values())
        found: dict[str, PathMatch | Lost] = {}
        for path, swap in chosen.items():
            if isinstance(swap, Lost):
                found[path] = swap
            elif any(self._overrules(learnt[drop], swap, path) for drop, _ in _splits(path) if drop in learnt):
                found[path] = UNTRACKED
            elif has_better and self._votes(swap) == 1 and "/" not in swap.apply(path).tail:
                found[path] = OUTSIDE
            else:
                found[path] = swap.apply(path)
        return found

    def _best_absolute(self, swaps: list[Swap]) -> Swap | Lost:
        # A mounted subfolder is believed only on the word of several files, since one namesake proves nothing.
        swaps = [swap for swap in swaps if swap.add in self._homes or self._leads(swap)]
        if not swaps:
            return UNTRACKED
        best = max(swaps, key=lambda swap: (self._votes(swap), swap.add in self._homes, -len(swap.drop)))
        rivals = [swap for swap in swaps if swap != best and self._votes(swap) == self._votes(best)]
        return AMBIGUOUS if rivals and best.add not in self._homes else best

    def _overrules(self, other: Swap, own: Swap, path: str) -> bool:
        """Whether a path lies under a better-founded root, where it is no tracked file: a build's copy, say."""
        if path in self._fits[other]:
            return False
        is_above = len(other.drop) < len(own.drop)
        return self._votes(other) >= (min(2, self._votes(own)) if is_above else self._votes(own) + 1)

    def relative(self, base: str, fresh: bool) -> dict[str, PathMatch | Lost]:
        """A `base` says that all the paths start from one folder. A `fresh` report was made in the project's."""
        options = self._count({path: self._from_relative(path, fresh) for path in self._paths})
        # A bare name says nothing about a shared folder, unless one is known to exist.
        voters = {path for path, swaps in options.items() if swaps and (base or "/" in path)}
        ranked = sorted(self._fits, key=lambda swap: len(self._fits[swap] & voters), reverse=True)
        leaders = [swap for swap in ranked if 2 * len(self._fits[swap] & voters) > len(voters)]
        leaders = [swap for swap in leaders if self._votes(swap) == self._votes(leaders[0])]
        homes = [Swap("", home) for home in self._homes]
        is_rooted = any(base or leader in homes for leader in leaders)
        if not fresh and len(leaders) == 1 and self._fits[homes[-1]] < self._fits[leaders[0]]:
            homes.insert(len(homes) - 1, leaders[0])
        found: dict[str, PathMatch | Lost] = {}
        for path, swaps in options.items():
            swaps = [swap for swap in swaps if not swap.drop or self._starts_above(swap)]
            named = [swap for swap in swaps if swap.add and f"{base.rstrip('/')}/".endswith(f"/{swap.add}")]
            known = sorted(named, key=lambda swap: -len(swap.add))[:1] or [swap for swap in homes if swap in swaps][:1]
            best = known or [swap for swap in leaders if swap in swaps] or ([] if is_rooted else swaps)
            found[path] = best[0].apply(path) if len(best) == 1 else AMBIGUOUS if best else UNTRACKED
        return found

    def _from_relative(self, path: str, fresh: bool) -> list[Swap]:
        below = [Swap("", tracked[: -len(path)]) for tracked in self._by_ending.get(path, ())]
        return below or ([] if fresh else self._to_homes(path))

    def _starts_above(self, swap: Swap) -> bool:
        """Whether the scan ran in a folder above the repository, so that every path starts with the same extra."""
        return self._leads(swap) and self._first.startswith(swap.drop) and self._last.startswith(swap.drop)

    def _to_homes(self, path: str) -> list[Swap]:
        return [
            Swap(drop, home) for drop, tail in _splits(path) for home in self._homes if home + tail in self._tracked
        ]

    def _from_absolute(self, path: str) -> list[Swap]:
        swaps = self._to_homes(path)
        for drop, tail in _splits(path):
            if namesakes := self._by_ending.get(tail):
                if len(namesakes) <= _MOST_NAMESAKES:
                    swaps += [Swap(drop, tracked[: -len(tail)]) for tracked in namesakes]
                break
        return list(dict.fromkeys(swaps))

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        names = {path.rpartition("/")[2] for path in self._paths}
        endings: dict[str, list[str]] = {}
        for tracked in self._tracked:
            if tracked.rpartition("/")[2] in names:
                for _, tail in _splits(tracked, stop=()):
                    endings.setdefault(tail, []).append(tracked)
        return endings

    def _count(self, options: dict[str, list[Swap]]) -> dict[str, list[Swap]]:
        for path, swaps in options.items():
            for swap in swaps:
                self._fits[swap].add(path)
        return options

    def _votes(self, swap: Swap) -> int:
        return len(self._fits[swap])

    def _leads(self, swap: Swap) -> bool:
        return self._votes(swap) > 1 and 2 * self._votes(swap) > len(self._paths)


def _splits(path: str, stop: Collection[str] = _DEPENDENCY_FOLDERS) -> Iterator[tuple[str, str]]:
    """Each way to cut a path in two, longest end first. No root lies inside an installed dependency."""
    position = 0
    for part in path.split("/"):
        yield path[:position], path[position:]
        if part in stop:
            return
        position += len(part) + 1
