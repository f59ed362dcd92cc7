"""Where one driver runs on many variants of the edited files. None of them is ever in the worktree."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ...runners.run import Finished
from ..lab import Lab
from .calls import TIMED_OUT, Record
from .changes import Edit, Files

HARNESS = Path(__file__).parent / "harness"
_LONGEST_RECORD = 4 * 2**20

Program = Callable[[float], Awaitable[Finished]]
"""Runs the driver on one variant, within so many seconds."""


@dataclass
class Stage:
    lab: Lab
    folder: Path
    edit: Edit
    driver: str

    peeking: ClassVar[str]
    """A regex for the ways in which a driver could look at code, files or processes."""

    async def build(self, variants: Sequence[Files]) -> list[Program | str]:
        """Text says why one does not compile."""
        raise NotImplementedError

    @property
    def variables(self) -> Mapping[str, str]:
        """The same for every variant."""
        return {"FIX_DRIVER_RECORD": str(self.folder / "record"), "FIX_DRIVER_RENAMED": " ".join(self.edit.renamed)}

    async def play(self, program: Program | str, seconds: float) -> Record:
        if isinstance(program, str):
            return Record(failure=program)
        (file := self.folder / "record").unlink(missing_ok=True)
        finished = await program(seconds)
        content = read_own(file, _LONGEST_RECORD)
        ending = f"it {finished.ending}: {finished.last_line}" if finished.code is not None else TIMED_OUT
        otherwise = "it made too many calls, or too large ones" if len(content) == _LONGEST_RECORD else ending
        return Record.read(content.decode(errors="replace"), otherwise, finished.seconds)


def read_own(file: Path, limit: int) -> bytes:
    """This is outside the sandbox, so a link that a command left must not lead away."""
    if file.is_symlink() or not file.is_file():
        return b""
    with file.open("rb") as stream:
        return stream.read(limit)


def write_own(file: Path, text: str) -> None:
    file.unlink(missing_ok=True)
    with file.open("x", encoding="utf-8", newline="") as stream:
        stream.write(text)
