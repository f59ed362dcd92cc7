"""The private clone in which fixes are tried."""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from ...core.errors import Blocked, UserError
from ..runners.environment import OWNER
from .checkout import Checkout
from .clone_setup import clone_of, match_checkout
from .command import Git, GitError
from .commits import Commit, write_commits

_PLAIN_NAME = re.compile(r"\w[\w .+@-]{0,150}(?<![ .])")


class Worktree:
    """Holds one commit, with trial contents laid over it. Contents are in git's form, before any `eol` conversion."""

    def __init__(self, path: Path, checkout: Checkout, branch: str) -> None:
        self.path = path
        self.head = ""
        self.git = Git(path, {OWNER: str(path), "GIT_LFS_SKIP_SMUDGE": "1", "GIT_OPTIONAL_LOCKS": "1"})
        self._checkout = checkout
        self.branch = branch
        self._trial: dict[str, bytes] = {}
        self._underneath: dict[str, bytes | None] = {}
        self._litter_allowed: set[str] = set()

    def open(self, commit: str) -> None:
        """Makes the clone, or repairs what a killed run left of it."""
        for lock in [*(self.path / ".git").glob("*.lock"), *(self.path / ".git/refs").rglob("*.lock")]:
            lock.unlink()
        if self.marker("cloned").is_file():
            with suppress(GitError):
                self.move_to(commit)
                return
        remove_folder(self.path)
        self.head = ""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        clone_of(self._checkout.git, self.git)
        self.move_to(commit)
        self.marker("cloned").touch()

    def match_checkout(self) -> list[str]:
        """Names the submodules that stay empty."""
        return match_checkout(self._checkout.git, self.git)

    def marker(self, name: str) -> Path:
        """A file for the run's own use, which goes when the clone does."""
        return self.path / ".git" / f"sonarremedy-{name}"

    def move_to(self, commit: str) -> None:
        """Makes every tracked file that of the commit."""
        if commit != self.head and not self.git.commit_of(commit):
            self.git.run("fetch", "--quiet", "--no-tags", "--update-shallow", str(self._checkout.root), commit)
        self.show({})
        changed = self.git.differing(commit)
        stamps = {path: _stamp(self.path / path) for path in changed}
        self.git.run("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")
        self.git.run("reset", "--quiet", "--hard", commit)
        if changed and self.git.ask("config", "lfs.storage"):
            self.git.attempt("lfs", "checkout")
        for path, stamp in stamps.items():
            if stamp and (self.path / path).is_file():
                _stamp_later(self.path / path, stamp)
        self.head = commit

    def show(self, contents: Mapping[str, bytes]) -> None:
        """Makes the tree HEAD with these contents over it."""
        if contents:
            self.require_whole()
        for path in self._trial.keys() - contents.keys():
            self._write(path, self._underneath.pop(path))
            del self._trial[path]
        for path, content in contents.items():
            if path not in self._trial:
                self._underneath[path] = self.read(path)
            if b"\r\n" in (self._underneath[path] or b"") and b"\r\n" not in content:
                content = content.replace(b"\n", b"\r\n")
            if content != self._trial.get(path, self._underneath[path]):
                self._write(path, content)
            self._trial[path] = content

    @contextmanager
    def lent(self, paths: Collection[str]) -> Generator[None]:
        """For commits by other means, which may change these files. Afterwards it holds its own commit again."""
        stamps = {path: _stamp(self.path / path) for path in paths}
        try:
            yield
        finally:
            self.move_to(self.head)
            for path, stamp in stamps.items():
                if now := _stamp(self.path / path):
                    _stamp_later(self.path / path, max(stamp, now))

    def spoil(self) -> None:
        """Has the next `open` clone afresh, since any cache in it may be cut short. This needs no room on the disk."""
        self.marker("cloned").unlink(missing_ok=True)

    def require_whole(self) -> None:
        """What commands say of half a tree must not count against a fix."""
        if not self.marker("cloned").is_file():
            raise UserError(
                f"The worktree at {self.path} was deleted, or its disk was full. "
                "Run the same command again to rebuild it."
            )

    def read(self, path: str) -> bytes | None:
        file = self.path / path
        return file.read_bytes() if file.is_file() and not file.is_symlink() else None

    def may_create(self, path: str) -> bool:
        """Whether a new file could stand here on any system, inside the tree, and be tracked."""
        file = self.path / path
        if any(not _PLAIN_NAME.fullmatch(part) for part in path.split("/")) or file.resolve() != file:
            return False
        inside = (folder for folder in file.parents if self.path in folder.parents)
        if any(folder.is_file() or (folder / ".git").exists() for folder in inside):
            return False
        if path not in self._trial and os.path.lexists(file):
            return self.git.ask("ls-files", "--error-unmatch", "--", path) is not None
        return Git(self.path, {"GIT_LITERAL_PATHSPECS": "0"}).ask("check-ignore", "--", path) is None

    def _write(self, path: str, content: bytes | None) -> None:
        file = self.path / path
        if not file.resolve().is_relative_to(self.path.resolve()):
            raise UserError(f"{path} now leads out of the worktree through a link. Run `sonarremedy clean`.")
        stamp = _stamp(file)
        try:
            _put(file, content)
        except PermissionError:
            raise Blocked(
                f"{file} is locked. Close the program that holds it, such as an IDE or a build server."
            ) from None
        if content is not None:
            _stamp_later(file, stamp)

    def allow_untracked(self) -> None:
        """What is untracked now stays. Whatever later commands leave is removed, so that it cannot sway a check."""
        self._litter_allowed = {path for path, status in self.git.changes().items() if status == "??"}
        (draft := self.marker("draft")).write_bytes(b"\0".join(map(os.fsencode, self._litter_allowed)))
        draft.replace(self.marker("untracked"))

    def recall_untracked(self) -> None:
        self._litter_allowed = set(os.fsdecode(self.marker("untracked").read_bytes()).split("\0"))

    def tidy(self, tolerated: Collection[str] = ()) -> list[str]:
        """Undoes what commands did to the tree, and names the tracked files that they had changed."""
        self.require_whole()
        changes = self.git.changes()
        for path, status in changes.items():
            if status == "??" and path not in self._litter_allowed and not any(p.startswith(path) for p in self._trial):
                remove_folder(self.path / path) if path.endswith("/") else (self.path / path).unlink()
        altered = {path for path, status in changes.items() if status != "??"} - self._trial.keys()
        rewritten = {path for path, content in self._trial.items() if self.read(path) != content}
        rewritten |= {path for path in self._trial if changes.get(path, " ")[0] not in " ?"}
        if altered or rewritten or self.git.commit_of("HEAD") != self.head:
            trial = dict(self._trial)
            self.move_to(self.head)
            self.show(trial)
        return sorted(rewritten | altered.difference(tolerated))

    def commit(self, commits: Sequence[Commit]) -> list[str]:
        """Makes the trial contents HEAD, by way of these commits."""
        ids = write_commits(self.git, self.branch, self.head, commits)
        for path in {file.path for commit in commits for file in commit.files}:
            self._trial.pop(path, None)
            self._underneath.pop(path, None)
        self.head = ids[-1]
        self.git.run("reset", "--quiet", "--mixed", self.head)
        return ids


# On Windows, virus scanners and indexers hold a file for a moment.
@retry(
    retry=retry_if_exception_type(PermissionError),
    stop=stop_after_attempt(7),
    wait=wait_exponential(0.05),
    reraise=True,
)
def _put(file: Path, content: bytes | None) -> None:
    if content is None:
        file.unlink(missing_ok=True)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def _stamp(file: Path) -> float:
    return file.stat().st_mtime if file.exists() else 0


def _stamp_later(file: Path, previous: float) -> None:
    """Caches such as `.pyc` files trust a file's size and whole seconds, so no two versions may share a second."""
    later = max(time.time(), int(previous) + 1)
    os.utime(file, (later, later))


def remove_folder(folder: Path) -> None:
    def unprotect(remove: Callable[[str], object], path: str, _: object) -> None:
        # Git's objects and Go's module cache are read-only.
        for each in (os.path.dirname(path), path):
            if not os.path.islink(each):
                os.chmod(each, stat.S_IRWXU)
        remove(path)

    if folder.exists():
        shutil.rmtree(folder, onerror=unprotect)
