"""Runs an agent's program on a prompt, and reports what it does while it works."""

import asyncio
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ...core.errors import UserError
from ...core.tasks.trajectory import Coder
from ..runners.commands import require_plain_for_batch_files
from ..runners.run import Finished, run_process
from .adapter import AgentLaunch
from .programs import ADAPTERS, installed
from .settings import CoderSettings
from .transcript import SESSION_ID, Heard, Transcript

KEYS: dict[Coder, tuple[str, ...]] = {coder: adapter.keys for coder, adapter in ADAPTERS.items()}
_POLL_SECONDS = 0.05
_CHUNK_BYTES = 256 * 1024


@dataclass(frozen=True)
class Ran:
    code: int | None
    """None when it ran out of time."""
    session: str
    summary: str
    error: str
    """Empty only for a success."""


def program_of(coder: Coder) -> str:
    if program := installed(coder):
        return program
    adapter = ADAPTERS[coder]
    raise UserError(f"The agent {coder} needs `{adapter.program}`, which is not on PATH. {adapter.install}.")


async def run_coder(
    coder: Coder,
    settings: CoderSettings,
    prompt: str,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    session: str,
    heard: Heard,
) -> Ran:
    """`heard` gets standard output as it comes, and standard error at the end. Nothing is redacted."""
    if session and not SESSION_ID.fullmatch(session):
        raise UserError(f"{session!r} is not a session id of {coder}. Start a new execution.")
    adapter, program = ADAPTERS[coder], program_of(coder)
    transcript = Transcript(adapter, session, heard)
    # As Claude Code's own SDK does: CLAUDECODE would tell the program that it runs inside its caller.
    variables = {name: value for name, value in environment.items() if name != "CLAUDECODE"}
    variables["PWD"] = str(folder.absolute())
    with tempfile.TemporaryDirectory(prefix="sonarremedy-", ignore_cleanup_errors=True) as scratch:
        start = AgentLaunch(folder, session, Path(scratch))
        arguments = adapter.arguments(settings, start)
        _require_plain(program, arguments)
        # A file, unlike a pipe, can be followed without a thread on every system.
        output = start.file("output", "")
        with open(start.file("prompt", prompt), "rb") as stdin, open(output, "wb") as stdout, open(output, "rb") as new:
            process = run_process([program, *arguments], folder, variables, timeout, stdout, stdin)
            finished = await _follow(asyncio.create_task(process), new, transcript)
    for line in filter(str.strip, finished.output.splitlines()):
        heard(line, [], transcript.session)
    return Ran(finished.code, transcript.session, transcript.summary, _error(coder, finished, transcript))


def _require_plain(program: str, arguments: Sequence[str]) -> None:
    for argument in arguments:
        try:
            require_plain_for_batch_files(program, [argument])
        except UserError:
            raise UserError(f"`{argument}` cannot be passed safely to {program}. Change that setting.") from None


async def _follow(process: asyncio.Task[Finished], output: IO[bytes], transcript: Transcript) -> Finished:
    try:
        while (chunk := output.read(_CHUNK_BYTES)) or not process.done():
            transcript.feed(chunk)
            await asyncio.wait([process], timeout=0 if chunk else _POLL_SECONDS)
    finally:
        process.cancel()
        await asyncio.wait([process])
    transcript.end_line()
    return process.result()


def _error(coder: Coder, finished: Finished, transcript: Transcript) -> str:
    if finished.code is None:
        return f"{coder} {finished.ending}."
    if finished.code == 0:
        return transcript.failure and f"{coder} reported a failure: {transcript.failure}"
    printed = Finished(finished.code, f"{transcript.last_plain_line}\n{finished.output}", 0).last_line
    return f"{coder} {finished.ending}: {transcript.failure or printed}"
