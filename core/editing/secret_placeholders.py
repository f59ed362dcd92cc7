"""Shows code with placeholders for its secrets, and puts them back into the edits that are made to it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, TypeVar

from ..errors import Refusal
from ..model.fix import short_id
from ..model.proposal import Proposal
from ..secrets.masking import MASK, Known, covered, merged
from ..secrets.patterns import PLACEHOLDER, Place, secrets_in, tokens_in
from ..text.document import Document
from ..text.unified_diff import unified_diff

_LITERAL = re.compile(r"""(["'`])([^\s"'`]{4,})\1""")
_ANY_PLACEHOLDER = re.compile(r"SECRET_(?:[0-9a-f]{8}|(?=[a-f]{0,6}\d)[0-9a-f]{5,7}\b)", re.IGNORECASE)
"""Also one that was cut, or whose case was changed."""
_NAMES = ("path", "before_sha256", "job_id", "attempt_id", "lease", "context_fingerprint")

Proposed = TypeVar("Proposed", bound=Proposal)


def as_text(body: bytes) -> str:
    return body.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def explained(prompt: str) -> str:
    """Most prompts hold no placeholder, and are spared the words."""
    note = "Each SECRET_ with 8 hex digits stands for hidden text, which is put back. Copy it exactly as it is."
    return f"{prompt.rstrip()}\n\n{note}\n" if PLACEHOLDER.search(prompt) else prompt


class Placeholders:
    """The secrets of some files.

    A placeholder comes from the place where its secret first stands, so it tells nothing of the value, and any
    process that has the file derives the same one. No table of secrets is ever stored.
    """

    def __init__(self, given: Known, secrets: dict[str, str], lookalikes: Collection[str] = ()) -> None:
        self._given = given
        self.secrets = secrets
        """By placeholder."""
        self._lookalikes = frozenset(lookalikes)
        """Text that reads like a mask, and is the files' own."""

    @classmethod
    def of(cls, path: str, document: Document, given: Known, flagged: Collection[int] = ()) -> "Placeholders":
        """`flagged` are the lines on which an analyzer has reported a secret."""
        text, secrets = as_text(document.body), dict[str, str]()
        places = merged(chain(secrets_in(text), given.places(text)))
        if places or flagged:
            starts = [0, *accumulate(len(as_text(line)) for line in document.lines)]
            line = 0
            for start, end in sorted([*places, *_on_lines(text, starts, flagged)]):
                while starts[line + 1] <= start:
                    line += 1
                name = short_id(path, document.ids[line], start - starts[line], end - start)[:8]
                secrets.setdefault(text[start:end], f"SECRET_{name}")
        marks = (mark for mark in (MASK, *given.shown.values()) if mark in text)
        return cls(given, {name: value for value, name in secrets.items()}, [*marks, *_ANY_PLACEHOLDER.findall(text)])

    @classmethod
    def over(cls, given: Known, placeholders: Iterable["Placeholders"]) -> "Placeholders":
        placeholders = list(placeholders)
        secrets = {name: value for placeholders in placeholders for name, value in placeholders.secrets.items()}
        return cls(given, secrets, [each for placeholders in placeholders for each in placeholders._lookalikes])

    @cached_property
    def _names(self) -> dict[str, str]:
        return {value: name for name, value in self.secrets.items()}

    @cached_property
    def _anywhere(self) -> Known:
        """A password such as `admin` is a secret only where it stands as one."""
        distinct = {value: name for value, name in self._names.items() if len(value) >= 8 and not value.isalpha()}
        return Known({**self._given.shown, **distinct})

    def _shown(self, value: str) -> str:
        return self._names.get(value) or self._given.shown.get(value, MASK)

    def hide(self, text: str) -> str:
        """For prose that may quote the files."""
        known = self._anywhere
        return covered(text, chain(secrets_in(text), known.places(text), known.stumps(text)), self._shown)

    def hide_in_edit(self, text: str) -> str:
        """An outside agent may have read the real file. A password that it makes up for a test stays."""
        own = (place for place in secrets_in(text) if text[slice(*place)] in self._names)
        return covered(
            text, chain(own, tokens_in(text), self._anywhere.places(text)), lambda v: self._names.get(v, MASK)
        )

    def shown(self, document: Document, flagged: Collection[int] = ()) -> Document:
        """A version of one of the files, line for line."""
        text = as_text(document.body)
        starts = [0, *accumulate(len(as_text(line)) for line in document.lines)] if flagged else []
        places = chain(secrets_in(text), self._anywhere.places(text), _on_lines(text, starts, flagged))
        hidden = covered(text, places, self._shown)
        return document if hidden == text else replace(document, lines=tuple(as_bytes(hidden).splitlines(True)))

    def hidden(self, proposal: Proposed) -> Proposed:
        return proposal.model_validate(self.hidden_json(proposal.model_dump(mode="python")))

    def hidden_json(self, answer: Any, key: str = "") -> Any:
        """An answer that is fit to store. Its edits restore to the same bytes."""
        match answer:
            case str() if key not in _NAMES:
                return self.hide_in_edit(answer) if key in ("old", "new") else self.hide(answer)
            case [*items]:
                return [self.hidden_json(item, key) for item in items]
            case {**table}:
                return {name: self.hidden_json(item, name) for name, item in table.items()}
            case _:
                return answer

    def diff(self, path: str, before: Document, after: Document, withheld: Collection[int] = ()) -> str:
        if self.secrets:  # Whole, since a few lines from the middle of a key do not give it away.
            before, after = self.shown(before), self.shown(after)
        return self.hide(unified_diff(path, before, after, withheld))

    def restore(self, text: str) -> str:
        """Raises Refusal for a mask that stands for nothing here, and for a secret that is new to the files."""
        text = self.hide_in_edit(text)
        for mark in (MASK, *self._given.shown.values()):
            index = "" if mark == MASK else r"(?<![\w\])])"  # As in `settings[API_KEY]`.
            if mark in text and mark not in self._lookalikes and re.search(index + re.escape(mark), text):
                raise Refusal("guards", f"The edit holds the value of a secret, or the mask {mark}. Write neither.")
        for name in _ANY_PLACEHOLDER.findall(text):
            if name not in self.secrets and name not in self._lookalikes:
                raise Refusal("edit", f"{name} stands for no secret of this file. Copy placeholders from its code.")
        return PLACEHOLDER.sub(lambda found: self.secrets.get(found[0], found[0]), text)


def _on_lines(text: str, starts: list[int], flagged: Collection[int]) -> Iterator[Place]:
    """An analyzer does not always say where on its line a secret is: all of it goes, and each string in it."""
    for number in (each for each in flagged if 0 < each < len(starts)):
        line = text[starts[number - 1] : starts[number]]
        if line.strip():
            yield starts[number - 1] + len(line) - len(line.lstrip()), starts[number - 1] + len(line.rstrip())
            yield from (found.span(2) for found in _LITERAL.finditer(text, starts[number - 1], starts[number]))
