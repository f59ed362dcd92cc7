"""What the commands of one worktree may reach."""

import os
import re
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...core.errors import UsageError, UserError
from ...core.model.settings import Settings
from .choice import UNCONFINED, best_runner
from .commands import command_line
from .runner import Access, Runner
from .toolchains import installations, named_by

_PRIVATE_IN_A_CHECKOUT = (".env", ".env.*", ".envrc", ".npmrc", ".sonarremedy", ".git/config")
_SUBMODULE = re.compile(r"^\s*path\s*=\s*(.+?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Grants:
    """What the owner of the machine allows."""

    read: Sequence[str] = ()
    write: Sequence[str] = ()
    network: bool = False
    no_sandbox: bool = False
    model_commands: Sequence[str] = ()
    """The foreign commands that may run outside all the same, since they need the user's sign-in."""
    foreign: bool = False
    """The commands are someone else's, as on a fleet's worker. None runs outside, and none gets a path by naming it."""

    @classmethod
    def of(cls, settings: Settings) -> "Grants":
        return cls(settings.allow_read, settings.allow_write, settings.allow_network, settings.no_sandbox)

    @property
    def runner(self) -> Runner:
        return UNCONFINED if self.no_sandbox else best_runner()

    def require_model_command(self, command: str | None) -> None:
        if command and self.foreign and not self.no_sandbox and command not in self.model_commands:
            raise UserError(
                "Its `model_command` would run outside the sandbox. If that is right, start the workers with "
                f"`{command_line(['--allow-model-command', command])}`."
            )

    def require_paths(self) -> None:
        for flag, paths in (("--allow-read", self.read), ("--allow-write", self.write)):
            if missing := next((path for path in paths if not Path(path).expanduser().exists()), None):
                raise UsageError(f"{flag} {missing} does not exist. Create it, or leave it out.")


class Sandbox:
    def __init__(self, worktree: Path, checkout: Path, grants: Grants) -> None:
        self.grants = grants
        self._worktree = worktree
        self._checkout = checkout
        self._scratch: list[Path] = []
        self._loosened = False
        self._ran_edits = worktree / ".git" / "sonarremedy-ran-edits"

    @cached_property
    def runner(self) -> Runner:
        return self.grants.runner

    @contextmanager
    def writing_to(self, folder: Path) -> Generator[None]:
        self._scratch.append(folder)
        try:
            yield
        finally:
            self._scratch.remove(folder)

    @contextmanager
    def loosened(self) -> Generator[None]:
        """For the user's own untouched code, which may have to download what it needs."""
        self._loosened = True
        try:
            yield
        finally:
            self._loosened = False

    @property
    def tainted(self) -> bool:
        """Edited code has run here, and may have left something among the ignored files."""
        return self._ran_edits.exists()

    def mark(self, tainted: bool) -> None:
        if not tainted:
            self._ran_edits.unlink(missing_ok=True)
        elif self._ran_edits.parent.is_dir():
            self._ran_edits.touch()

    def terms(
        self, arguments: Sequence[str], variables: Mapping[str, str], installs: bool, network: bool
    ) -> tuple[Runner, Access]:
        """For one command, with the variables that were typed before it."""
        grants, worktree = self.grants, self._worktree
        if not self.runner.confines or (self._loosened and not grants.foreign and not self.tainted):
            return UNCONFINED, Access()
        grants.require_paths()
        private = worktree.parent / "venv"
        readable = [self._checkout, *self._borrowed_objects(), private]
        if not grants.foreign:
            typed = {name: value for name, value in variables.items() if str(worktree) not in value}
            readable += [*named_by([*arguments, str(private / "bin/python")], worktree), *installations(typed)]
        return self.runner, Access(
            writable=(worktree, *self._scratch, *[private] * installs, *_full(grants.write)),
            readable=tuple(readable),
            granted=_full(grants.read),
            hidden=tuple(path for pattern in _PRIVATE_IN_A_CHECKOUT for path in self._checkout.glob(pattern)),
            repositories=tuple(_repositories(worktree, self._checkout)),
            network=network or grants.network or self._loosened,
        )

    def _borrowed_objects(self) -> list[Path]:
        """The clone shares the checkout's objects, which for a linked checkout lie elsewhere."""
        listed = self._worktree / ".git/objects/info/alternates"
        return [Path(os.fsdecode(line)) for line in listed.read_bytes().splitlines()] if listed.is_file() else []


def _full(paths: Iterable[str]) -> tuple[Path, ...]:
    return tuple(Path(path).expanduser().absolute() for path in paths)


def _repositories(worktree: Path, checkout: Path) -> Iterable[Path]:
    """Submodules are read from the checkout, whose list edited code cannot change."""
    yield worktree / ".git"
    if (listed := checkout / ".gitmodules").is_file():
        for path in _SUBMODULE.findall(listed.read_text("utf-8", "replace")):
            if (inner := (worktree / path).resolve()) != worktree and inner.is_relative_to(worktree):
                yield from _repositories(inner, checkout / path)
