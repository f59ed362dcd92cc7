"""A fleet's repositories and limits, as they are stored."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .entry import Outcome
from .project import repository_of
from .run import EXIT_CODES, Spend, Status

State = Literal["queued", "failed", "cancelled"] | Status
"""Once a worker is done with a repository, its run's status."""
AT_WORK: tuple[State, ...] = ("queued", "running")
STOPPED: tuple[State, ...] = ("failed", "cancelled")
"""Only a person sets these going again."""
_EXIT_CODES: dict[State, int] = {"queued": 0, "cancelled": 3, "failed": 4}
KEY_LENGTH = 6
"""A run's id starts with its repository's key."""


def exit_code_of(state: State) -> int:
    return EXIT_CODES[state] if state in EXIT_CODES else _EXIT_CODES[state]


@dataclass(frozen=True)
class PullTerms:
    by: Literal["rule", "folder"] = "rule"
    max_lines: int = 300
    max_open: int = 5
    draft: bool = False


@dataclass(frozen=True)
class Order:
    """What a manifest asks for one repository."""

    url: str
    branch: str = ""
    folder: str = ""
    settings: dict[str, Any] = field(default_factory=dict[str, Any])
    reports: dict[str, str] = field(default_factory=dict[str, str])
    """The digests of the exports that came with the manifest. Any other is in the repository."""
    approved: str = ""
    submodules: bool = False
    pull_requests: PullTerms | None = None

    def on(self, branch: str) -> "Order":
        return replace(self, branch=branch)

    @property
    def repository(self) -> str:
        return repository_of(self.url).lstrip("/")

    @property
    def line(self) -> str:
        """One worker at a time has it."""
        return self.repository + f"@{self.branch}" * bool(self.branch)

    @property
    def name(self) -> str:
        return self.line + f"#{self.folder}" * bool(self.folder)


@dataclass
class Member:
    """One repository's branch in a fleet."""

    key: str
    order: Order
    state: State = "queued"
    message: str = ""
    ticket: int = 1
    """Counts the turns that were asked for."""
    sent: int = 0
    """The last ticket that reached the queue."""
    holder: str = ""
    """The worker whose turn it is, then a slash and a word for that turn. No other may write for the repository."""
    again: bool = False
    """Something has changed that the current turn does not know of."""
    anew: bool = True
    """A person has asked for this turn, so it starts from the branch as it is now."""
    fresh: bool = False
    setbacks: int = 0
    """Turns in a row that were cut short with no progress."""
    run: str = ""
    outcomes: dict[Outcome, int] = field(default_factory=dict[Outcome, int])
    """As the last turn left them."""
    pushed: str = ""
    """The commit that the run's branch was last set to on the remote."""
    pushed_fixes: str = ""
    """A digest of that push's fixes. Unlike the commit, it stays the same on a new base."""
    pull_requests: list[str] = field(default_factory=list[str])
    log: list[str] = field(default_factory=list[str])

    @property
    def name(self) -> str:
        return self.order.name

    @property
    def worker(self) -> str:
        return self.holder.rpartition("/")[0]

    def enqueue(self) -> None:
        if self.state == "running":
            self.again = True
        else:
            self.state, self.message, self.again, self.ticket = "queued", "", False, self.ticket + 1

    def start_anew(self, fresh: bool = False) -> None:
        self.anew, self.fresh, self.setbacks = True, self.fresh or fresh, 0
        self.enqueue()


@dataclass(frozen=True)
class Limits:
    max_cost: float | None = None
    max_tokens: int | None = None
    max_requests: int | None = None
    requests_per_minute: float | None = None


@dataclass
class Allowance:
    """What all workers together may ask of models, and have."""

    limits: Limits = field(default_factory=Limits)
    spend: Spend = field(default_factory=Spend)
    surplus: int | None = None
    """The most input tokens that a provider has counted beyond the estimate."""
    next_request: float = 0
    """The provider has asked that no request start before this time."""
    last_slot: float = 0
    """The latest time that the rate has given to a request."""
