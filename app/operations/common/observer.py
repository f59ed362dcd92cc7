"""How a face follows an operation."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ....agents.state.session import Session


class Observer:
    """This one shows nothing."""

    def say(self, text: str) -> None:
        """One line of progress."""

    def watching(self, session: "Session") -> AbstractContextManager[object]:
        """While this is open, the session's counts and activities may be read from another thread."""
        return nullcontext()


class MessageObserver(Observer):
    """Passes lines on, and shows no counts."""

    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell

    def say(self, text: str) -> None:
        self._tell(text)
