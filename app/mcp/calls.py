"""A tool call, and what it can come to: a result, or a question for the person."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..detached import DetachedCommand

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    can_ask: bool
    """The client can put a form before the person."""
    progress: Callable[[int, int | None, str], None]
    abandoned: threading.Event = field(default_factory=threading.Event)
    """The client no longer waits. The work goes on."""

    def wait(self, task: "DetachedCommand", seconds: float, report: Callable[[], None] | None = None) -> bool:
        """Whether the task has ended."""
        return task.wait(
            seconds, self.abandoned, report or (lambda: self.progress(0, None, task.last_words or "Working"))
        )


@dataclass(frozen=True)
class Elicitation:
    """It stays in the server, so an answer can bring about only what was shown."""

    message: str
    fields: dict[str, Json]
    then: "Callable[[Call, Json], Json | Elicitation]"
    """Gets the form's values, which are empty if the person declined."""


Reply = Json | Elicitation
