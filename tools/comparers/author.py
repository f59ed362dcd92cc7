"""The seam behind which drivers are written."""

from collections.abc import Mapping, Sequence
from typing import Protocol


class Author(Protocol):
    """Pairs go by their ids."""

    def serves(self, pair: str) -> bool:
        """Whether evidence would spare a person the fix."""
        ...

    async def write(self, pairs: Sequence[str]) -> Mapping[str, str]:
        """A driver that has not been found wanting, for each that can have one now."""
        ...

    def object_to(self, pair: str, objection: str, final: bool) -> None:
        """With `final`, no other driver is wanted."""
        ...

    def lacking(self, pair: str) -> str:
        """Why it has no driver, as a sentence for a person. Empty if there is nothing to add."""
        ...
