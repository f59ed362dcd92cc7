"""The other files of a repository, as far as the guards ask about them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, TypeVar

Fact = TypeVar("Fact")
_WORD = re.compile(rb"[\w$]+")
_FILES_KEPT = 4096


class Project:
    """Nothing is read until it is asked for."""

    def __init__(
        self,
        paths: Collection[str] = (),
        read: Callable[[str], bytes] = lambda _: b"",
        read_many: Callable[[Sequence[str]], Iterable[bytes]] | None = None,
    ) -> None:
        self.paths = paths
        self.read = lru_cache(_FILES_KEPT)(read)
        self._read_many = read_many
        self._facts: dict[tuple[object, str], Any] = {}

    def once(self, work_out: Callable[["Project", str], Fact], about: str = "") -> Fact:
        if (work_out, about) not in self._facts:
            self._facts[work_out, about] = work_out(self, about)
        return self._facts[work_out, about]

    def holding(self, suffixes: Iterable[str], *texts: str) -> list[str]:
        """The files that hold every word of the texts."""
        words = _WORD.findall(" ".join(texts).encode())
        indexes = (self.once(Project._index, suffix) for suffix in suffixes if words)
        return sorted(
            path
            for index in indexes
            for path in set(index.get(words[0], ())).intersection(*(index.get(word, ()) for word in words[1:]))
        )

    def nearest(self, path: str, *names: str) -> Iterator[str]:
        """The files of these names beside a file, and then in each folder above it."""
        candidates = ((folder / name).as_posix() for folder in PurePosixPath(path).parents for name in names)
        return (each for each in candidates if each in self.paths)

    def _index(self, suffix: str) -> dict[bytes, list[str]]:
        paths = [path for path in self.paths if path.endswith(suffix)]
        holders: dict[bytes, list[str]] = defaultdict(list)
        for path, body in zip(paths, self._read_many(paths) if self._read_many else map(self.read, paths), strict=True):
            for word in set(_WORD.findall(body)):
                holders[word].append(path)
        return holders
