"""The seam behind which edited code runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

from .run import Finished


@dataclass(frozen=True)
class Access:
    """What a command gets beside the system's files, the toolchains and the build caches. The deepest path decides."""

    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    """A home, /tmp or a folder of keys stays hidden even so."""
    granted: tuple[Path, ...] = ()
    """Readable whatever they are, since the user named them."""
    hidden: tuple[Path, ...] = ()
    """Inside readable folders."""
    repositories: tuple[Path, ...] = ()
    """The `.git` folders inside writable ones. Git runs what they name, later and outside, so they may not change."""
    network: bool = False


@dataclass(frozen=True)
class Launch:
    arguments: Sequence[str]
    folder: Path
    """Where it runs. `access` must let it in."""
    environment: Mapping[str, str]
    timeout: float
    access: Access = Access()
    memory: int | None = None
    """Bytes, for all of its processes together. Past them it is killed."""
    stdout: IO[bytes] | None = None
    """Without it, standard output goes into the result with standard error."""
    stdin: IO[bytes] | None = None


class Runner(Protocol):
    name: str
    confines: bool
    summary: str
    """For a person: what it is, and what it leaves open."""

    def obstacle(self) -> str:
        """Why this system cannot use it. Empty if it can."""
        ...

    async def run(self, launch: Launch) -> Finished:
        """Raises UserError if the command cannot be started."""
        ...
