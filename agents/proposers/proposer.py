"""The seam behind which a job becomes change sets."""

from typing import Literal, Protocol

from ...core.model.changeset import ChangeSet
from ...core.model.fix import Origin
from ...core.model.job import Job


class Declined(Exception):
    """A proposer's reason to give no edit."""

    def __init__(self, code: Literal["false_positive", "gave_up", "too_long"], reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Proposer(Protocol):
    """It has no tools, and writes no file of the project."""

    @property
    def origin(self) -> Origin:
        """Whose attempt it was, if the answer is refused as a whole."""
        ...

    async def propose(self, job: Job) -> list[ChangeSet]:
        """Each stands alone. Raises Declined, or Refusal for an answer that cannot be used."""
        ...
