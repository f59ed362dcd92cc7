"""Progress on standard error: a live display in a terminal, plain lines anywhere else."""

import os
import threading
import time
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from ...core.model.words import OUTCOME_WORDS
from ...core.text.wording import duration, printable
from ..operations.common.observer import Observer
from .show import err, say

if TYPE_CHECKING:
    from ...agents.state.session import Session

_SECONDS_BETWEEN_LINES = 15
_ROLES_SHOWN = 9
_SETTLED = ("fixed", "blocked", "deferred", "failed")


class ProgressDisplay(Observer):
    def say(self, text: str) -> None:
        say(text)

    def watching(self, session: "Session") -> AbstractContextManager[object]:
        started = time.monotonic()
        if err.is_interactive and not os.environ.get("CI"):
            return Live(console=err, get_renderable=lambda: _display(session, started), transient=True)
        return _lines(session, started)


def _tally(session: "Session", started: float) -> tuple[int, int, str]:
    outcomes = session.queue.outcomes
    settled = sum(outcomes[each] for each in _SETTLED)
    total = settled + outcomes["pending"]
    parts = ", ".join(f"{outcomes[each]:,} {OUTCOME_WORDS[each]}" for each in _SETTLED if outcomes[each])
    counts = f"{settled:,} of {total:,} findings" + (f": {parts}" if parts else "")
    return settled, total, f"[{duration(time.monotonic() - started)}] {counts if total else 'Starting'}"


def _display(session: "Session", started: float) -> RenderableType:
    settled, total, words = _tally(session, started)
    roles = sorted(session.reporter.activity.copy().items())[:_ROLES_SHOWN]
    return Group(
        ProgressBar(total or None, settled, width=min(60, err.width)),
        Text("\n" + words),
        *(Text(printable(f"  {role}: {text}"), "dim", no_wrap=True, overflow="ellipsis") for role, text in roles),
    )


@contextmanager
def _lines(session: "Session", started: float) -> Generator[None]:
    over = threading.Event()

    def tell() -> None:
        while not over.wait(_SECONDS_BETWEEN_LINES):
            doing = session.reporter.activity.get("integrator")
            say(_tally(session, started)[2] + (f"; {doing}" if doing else ""))

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        over.set()
