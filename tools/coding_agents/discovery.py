"""Which agents are installed and answer. An answer is remembered for a day, or until the program changes."""

import asyncio
import os
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel

from ...core.errors import UserError
from ...core.tasks.trajectory import Coder
from ..files.json_file import editing_json, read_json
from ..runners.environment import Secrets
from ..runners.run import run_process
from .programs import ADAPTERS, installed

_REMEMBERED_SECONDS = 24 * 60 * 60
_ANSWER_SECONDS = 10
_VERSION = re.compile(r"\d+(?:\.\d+)+(?:[-+]\w+(?:\.\w+)*)?")


@dataclass(frozen=True)
class InstalledAgent:
    type: Coder
    program: str | None
    version: str | None
    available: bool
    """It answers `--version`. It may still need signing in."""


class _CachedProbe(BaseModel):
    stamp: str
    asked: float
    version: str | None


class _ProbeCache(BaseModel):
    answers: dict[Coder, _CachedProbe] = {}


def discover(refresh: bool = False) -> list[InstalledAgent]:
    file = user_cache_path("sonarremedy") / "agents.json"
    remembered = _remembered(file)
    programs: dict[Coder, str | None] = {coder: installed(coder) for coder in ADAPTERS}
    # Threads also let this be called where an event loop is running.
    with ThreadPoolExecutor() as pool:
        asked = pool.map(_answer, programs.values(), [None if refresh else remembered.get(coder) for coder in programs])
        answers: dict[Coder, _CachedProbe] = {
            coder: answer for coder, answer in zip(programs, asked, strict=True) if answer
        }
    if answers != remembered:
        with suppress(UserError, OSError), editing_json(file, _ProbeCache) as cache:
            cache.answers = answers
    return [
        InstalledAgent(coder, program, answers[coder].version if coder in answers else None, coder in answers)
        for coder, program in programs.items()
    ]


def _remembered(file: Path) -> dict[Coder, _CachedProbe]:
    try:
        return read_json(file, _ProbeCache).answers
    except (UserError, OSError):
        with suppress(OSError):
            file.unlink()
        return {}


def _answer(program: str | None, earlier: _CachedProbe | None) -> _CachedProbe | None:
    """A failure is not remembered, since its cure may leave the program's file as it was."""
    if program is None:
        return None
    try:
        status = os.stat(program)
        stamp = f"{os.path.realpath(program)} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if earlier and earlier.stamp == stamp and 0 <= time.time() - earlier.asked < _REMEMBERED_SECONDS:
            return earlier
        with tempfile.TemporaryDirectory(prefix="sonarremedy-", ignore_cleanup_errors=True) as empty:
            environment = Secrets().environment()
            finished = asyncio.run(run_process([program, "--version"], Path(empty), environment, _ANSWER_SECONDS))
    except (UserError, OSError):
        return None
    version = _VERSION.search(finished.output)
    return _CachedProbe(stamp=stamp, asked=time.time(), version=version and version[0]) if finished.code == 0 else None
