"""The one interface behind pull requests."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class PullRequest:
    branch: str
    title: str
    body: str
    state: Literal["open", "merged", "closed"] = "open"
    number: int = 0
    url: str = ""
    """Or the file that holds its body."""
    head: str = ""
    merge_commit: str = ""


class Host(Protocol):
    """Requests from forks are never listed."""

    def open_requests(self, base: str) -> list[PullRequest]: ...

    def ended_requests(self, base: str, branch: str = "") -> list[PullRequest]:
        """All of one branch, or else the latest of any."""
        ...

    def save(self, request: PullRequest, base: str, draft: bool = False) -> PullRequest:
        """Opens it, or updates it if it has a number."""
        ...
