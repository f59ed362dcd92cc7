"""Calls git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from ...core.errors import UserError
from ..runners.environment import inherited

_TIMEOUT = 3600
UNATTENDED = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "gc.auto=0"),
    *("-c", "maintenance.auto=false"),
)


class GitError(UserError):
    pass


def git_environment() -> dict[str, str]:
    return inherited() | {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


class Git:
    """Git in one folder. The user's hooks run only where a call asks for them."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._variables = variables or {}

    def attempt(self, *arguments: str, feed: bytes = b"", hooks: bool = False) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", "-C", str(self.folder), *(() if hooks else UNATTENDED), *arguments],
                input=feed,
                capture_output=True,
                env={**git_environment(), **self._variables},
                timeout=_TIMEOUT,
            )
        except FileNotFoundError:
            raise GitError("The program `git` was not found. Install git 2.31 or later.") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"`git {arguments[0]}` did not finish within an hour in {self.folder}.") from None

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = self.attempt(*arguments, feed=feed)
        if done.returncode:
            raise GitError(f"`git {arguments[0]}` failed in {self.folder}: {complaint(done)}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """None where git answers with a failure, as for a ref that does not exist."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def paths(self, *arguments: str) -> list[str]:
        """The items of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def below(self, path: str) -> "Git":
        return Git(self.folder / path, self._variables)

    def with_variables(self, variables: Mapping[str, str]) -> "Git":
        return Git(self.folder, {**self._variables, **variables})

    def configured(self, settings: Mapping[str, str]) -> "Git":
        """Through the environment, where other users of the machine cannot read a token."""
        first = int(self._variables.get("GIT_CONFIG_COUNT") or os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for index, (key, value) in enumerate(settings.items(), first):
            variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return self.with_variables(variables)

    def inner_path(self, name: str) -> Path:
        """A file of git's own, which in a linked checkout lies elsewhere."""
        return self.folder / self.text("rev-parse", "--git-path", name)

    def commit_of(self, name: str) -> str | None:
        return None if name.startswith("-") else self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", commit, of) is not None

    def differing(self, *commits: str) -> list[str]:
        """The paths that differ between two commits, or between one and the files. A rename gives both names."""
        return self.paths("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z", *commits, "--")

    def settings(self, pattern: str) -> dict[str, str]:
        listed = (self.ask("config", "-z", "--get-regexp", pattern) or "").split("\0")[:-1]
        return {name: value if given else "true" for name, given, value in (item.partition("\n") for item in listed)}

    def changes(self) -> dict[str, str]:
        """Each path that differs from HEAD, with its two letters of status. An untracked one has `??`."""
        items = self.paths("status", "--porcelain", "-z", "--no-renames", "-unormal", "--ignore-submodules=dirty")
        return {item[3:]: item[:2] for item in items}


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = [line.strip() for line in (done.stderr + done.stdout).decode(errors="replace").splitlines() if line.strip()]
    return next((line for line in lines if line.startswith(("fatal:", "error:"))), " ".join(lines[:3]))[:300]
