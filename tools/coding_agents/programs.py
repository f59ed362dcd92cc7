"""The agents that there are, and where their programs are installed."""

import os
import shutil
from pathlib import Path

from ...core.tasks.trajectory import Coder
from .adapter import Adapter
from .claude_code import CLAUDE_CODE
from .codex import CODEX
from .copilot import COPILOT
from .cursor import CURSOR

ADAPTERS: dict[Coder, Adapter] = {"claude-code": CLAUDE_CODE, "codex": CODEX, "copilot": COPILOT, "cursor": CURSOR}


def installed(coder: Coder) -> str | None:
    found = shutil.which(ADAPTERS[coder].program) or (_cursor_as_agent() if coder == "cursor" else None)
    return found and os.path.abspath(found)


def _cursor_as_agent() -> str | None:
    """Other makers also call their program `agent`."""
    found = shutil.which("agent")
    return found if found and CURSOR.program in Path(found).resolve().parts else None
