"""The work on one tracker issue: an execution and its follow-ups, which share a worktree."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .task import Task
from .trajectory import Coder

Agent = Literal["sonarremedy", "person"] | Coder
ExecutionStatus = Literal["preparing", "pending", "running", "paused", "completed", "failed", "cancelled", "stopped"]
ExecutionMode = Literal["worktree", "local"]
ENDED: tuple[ExecutionStatus, ...] = ("completed", "failed", "cancelled", "stopped")
TRACKER_FOLDER = ".sudocode"


@dataclass
class Execution:
    id: str
    agent_type: Agent
    created_at: str
    status: ExecutionStatus = "pending"
    request: str = ""
    """What the person added to the issue."""
    template: str = "issue"
    prompt: str = ""
    agent_config: dict[str, Any] = field(default_factory=dict[str, Any])
    parent_execution_id: str | None = None
    started_at: str | None = None
    completed_at: str | None = None
    before_commit: str | None = None
    after_commit: str | None = None
    files_changed: list[str] = field(default_factory=list[str])
    exit_code: int | None = None
    session_id: str | None = None
    summary: str = ""
    error: str = ""
    skipped: bool | None = None
    """It was cancelled because a step that it waits for did not complete, and not by a person."""

    def __post_init__(self) -> None:
        if self.skipped is None:  # Release 0.1 stored this only in words.
            self.skipped = self.status == "cancelled" and self.error.startswith("It waits for")


@dataclass
class Chain(Task):
    issue_id: str = ""
    issue_was: str = "open"
    """Its status before the last execution, which it gets back if that fails."""
    mode: ExecutionMode = "worktree"
    executions: list[Execution] = field(default_factory=list[Execution])
    workspace: str = ""
    branched: bool = True
    sparse: list[str] = field(default_factory=list[str])
    workflow: str | None = None
    step_index: int | None = None
    after: list[str] = field(default_factory=list[str])
    """The steps of its workflow that it waits for."""
    beneath: list[str] = field(default_factory=list[str])
    """Their commits, and those beneath them, in order."""
    commits: list[str] = field(default_factory=list[str])
    start: str = ""
    """The worktree as the last execution found it."""
    candidate: str = ""

    @property
    def last(self) -> Execution:
        return self.executions[-1]


def is_trackers(path: str) -> bool:
    return TRACKER_FOLDER in path.split("/")


def keeping_ref(run: str) -> str:
    """It holds a chain's commits against git's clean-up, with or without a branch."""
    return f"refs/sonarremedy/executions/{run}"
