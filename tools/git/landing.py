"""Commits as the user would. It is the one place that writes to their checkout."""

import os
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from ...core.errors import UserError
from .checkout import Checkout
from .command import Git, GitError, complaint
from .commits import AUTHOR_EMAIL, AUTHOR_NAME

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_OF_A_COMMITTER = r"^(user|author|committer|commit|gpg)\."
_PATHS_FROM_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Landing:
    def __init__(self, checkout: Checkout, run: str, git: Git | None = None) -> None:
        self.back = f"refs/sonarremedy/before-land/{run}"
        self._target = f"refs/sonarremedy/landing/{run}"
        """Exists only while commits are being made, so that a killed landing can be undone."""
        self._checkout = checkout
        self._git = git or checkout.git

    def in_the_way(self, paths: Collection[str]) -> list[str]:
        """Those of the paths that hold uncommitted work."""
        changed, root = self._git.changes(), self._checkout.root
        tracked = set(self._git.paths("ls-files", "-z"))
        return [path for path in paths if path in changed or (path not in tracked and (root / path).exists())]

    def fetch(self, commit: str, clone: Path) -> None:
        if not self._git.commit_of(commit):
            self._git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(clone), commit)

    def stage(self, tip: str) -> None:
        self._begin()
        self._git.run("read-tree", "-m", "-u", "HEAD", tip)

    def commit(self, steps: Sequence[tuple[str, str]]) -> list[str]:
        """Commits each step's tree as the user would, with its message. All are made, or none."""
        self._begin()
        self._git.run("update-ref", self._target, steps[-1][0])
        committer = self._git if self._git.ask("var", "GIT_COMMITTER_IDENT") else self._as_ourselves()
        try:
            made = [self._commit(committer, source, message) for source, message in steps]
        except BaseException:
            self._undo()
            raise
        self._git.run("update-ref", "-d", self._target)
        return made

    def undo_unfinished(self, trailer: str) -> None:
        """Takes back a killed landing, unless the user has built on it. Then its commits are theirs."""
        if not self._git.commit_of(self._target):
            return
        others = self._git.text("rev-list", "--invert-grep", "-F", f"--grep={trailer}", f"{self.back}..HEAD")
        if not others and self._checkout.contains(self.back) and not self._edited_since():
            self._undo()
        self._git.run("update-ref", "-d", self._target)

    def _edited_since(self) -> bool:
        """Whether a file of the landing now holds something that none of its commits does."""
        listing = self._git.text("rev-list", "--objects", "--no-object-names", f"{self.back}..{self._target}").split()
        dirty = self.in_the_way(self._git.differing(self.back, self._target))
        return any(self._git.ask("hash-object", "--", path) not in listing for path in dirty)

    def _begin(self) -> None:
        for name in _UNDER_WAY:
            if self._git.inner_path(name).exists():
                raise UserError("A merge, rebase or cherry-pick is under way. Finish it, then land.")
        self._git.attempt("update-index", "-q", "--refresh")
        self._git.run("update-ref", self.back, "HEAD")

    def _as_ourselves(self) -> Git:
        identity = {"NAME": AUTHOR_NAME, "EMAIL": AUTHOR_EMAIL}
        roles = ("AUTHOR", "COMMITTER")
        return self._git.with_variables({f"GIT_{role}_{key}": identity[key] for role in roles for key in identity})

    def _commit(self, committer: Git, source: str, message: str) -> str:
        paths = self._git.differing("HEAD", source)
        self._git.run("read-tree", "-m", "-u", "HEAD", source)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "message")
            file.write_bytes(message.encode(errors="replace"))
            # `--only` leaves out whatever else the user has staged.
            arguments = ("commit", "--quiet", "--only", "--cleanup=whitespace", f"--file={file}", *_PATHS_FROM_INPUT)
            done = committer.attempt(*arguments, feed=_listed(paths), hooks=True)
        if done.returncode:
            raise GitError(
                f"Nothing was landed, since `git commit` failed, as a hook or signing can make it: {complaint(done)}. "
                "If a hook formats, give the recovery that formatter as --format."
            )
        if rewritten := self._git.differing("HEAD", source) or sorted(self._git.changes().keys() & paths):
            raise UserError(
                f"Nothing was landed, since a hook rewrote {rewritten[0]} and the result is not what was proven. "
                "Run its formatter in the recovery with --format, or use `land --mode stage`."
            )
        return self._checkout.head()

    def _undo(self) -> None:
        """The landing's files were clean when it began, so putting them back loses nothing."""
        paths = set(self._git.differing(self.back, self._target))
        self._git.run("reset", "--quiet", "--soft", self.back)
        if ours := paths.intersection(self._git.paths("ls-files", "-z")):
            self._git.run("restore", "--source=HEAD", "--staged", "--worktree", *_PATHS_FROM_INPUT, feed=_listed(ours))
        self._git.run("update-ref", "-d", self._target)


def as_the_user(checkout: Checkout, clone: Git) -> Git:
    """Git in a private clone, with the identity, signing and hooks that the checkout has."""
    return clone.configured(checkout.git.settings(_OF_A_COMMITTER) | {"core.hooksPath": str(checkout.hooks_folder())})


def _listed(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
