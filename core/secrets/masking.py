"""Takes secrets out of text. Lines keep their numbers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain

from .patterns import Place, secrets_in

MASK = "[masked secret]"
_CUT = re.compile(r"\.\.\.|…|\[\d+ chars\]")
_PIECE = 8
"""So much of a value must be left beside a cut, to be taken for it."""


class Known:
    """Values that are secret wherever they stand, each with what is shown in its place."""

    def __init__(self, shown: Mapping[str, str]) -> None:
        self.shown = shown

    def places(self, text: str) -> Iterator[Place]:
        for value in self.shown:
            start = text.find(value)
            while start >= 0:
                yield start, start + len(value)
                start = text.find(value, start + len(value))

    def stumps(self, text: str) -> Iterator[Place]:
        """What is left of a value on either side of an ellipsis."""
        for cut in _CUT.finditer(text) if self.shown else ():
            start, end = cut.span()
            for value, at in self._pieces.get(text[max(0, start - _PIECE) : start], ()):
                if text.endswith(head := value[: at + _PIECE], 0, start):
                    yield start - len(head), start
            for value, at in self._pieces.get(text[end : end + _PIECE], ()):
                if text.startswith(value[at:], end):
                    yield end, end + len(value) - at

    @cached_property
    def _pieces(self) -> dict[str, list[tuple[str, int]]]:
        pieces: dict[str, list[tuple[str, int]]] = {}
        for value in self.shown:
            for at in range(len(value) - _PIECE + 1):
                pieces.setdefault(value[at : at + _PIECE], []).append((value, at))
        return pieces


_NONE = Known({})


def masked(text: str, known: Known = _NONE) -> str:
    """For text that nobody edits: there is no way back."""
    places = chain(secrets_in(text), known.places(text), known.stumps(text))
    return covered(text, places, lambda value: known.shown.get(value, MASK))


def covered(text: str, places: Iterable[Place], shown: Callable[[str], str]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in merged(places):
        parts += [text[done:start], shown(text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def merged(places: Iterable[Place]) -> list[Place]:
    """In order, with those that overlap as one."""
    joined: list[Place] = []
    for start, end in sorted(places):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def without_cut_word(tail: bytes) -> bytes:
    """For the end of a long output. Its first word may be a token that has lost the prefix that gives it away."""
    return re.sub(rb"\A[\w+/=:@.-]{1,4096}", b"", tail)
