"""The user's checkout, which a run only reads."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import UserError
from ...core.model.ids import is_commit_id
from .command import Git, complaint


@dataclass(frozen=True)
class Checkout:
    root: Path
    folder: str
    """The project's folder below the root, with forward slashes. Nothing for the root itself."""

    @classmethod
    def find(cls, place: Path) -> "Checkout":
        if not place.is_dir():
            raise UserError(f"{place} is not a folder. Give --repo the path of a git checkout.")
        git = Git(place)
        found = git.attempt("rev-parse", "--show-toplevel")
        if found.returncode and b"ownership" in found.stderr:
            raise UserError(f"Git does not trust {place}: {complaint(found)}. Add it to git's safe.directory.")
        if found.returncode:
            raise UserError(f"{place.resolve()} is not in a git repository. Run this in a checkout, or give --repo.")
        root = Path(os.fsdecode(found.stdout).removesuffix("\n")).resolve()
        return cls(root, "" if root == place.resolve() else git.text("rev-parse", "--show-prefix").rstrip("/"))

    @property
    def git(self) -> Git:
        return Git(self.root)

    @property
    def project(self) -> Path:
        return self.root / self.folder

    def head(self) -> str:
        if commit := self.git.commit_of("HEAD"):
            return commit
        raise UserError(f"The repository at {self.root} has no commits. Commit the code first.")

    def branch(self) -> str | None:
        """None when HEAD is detached."""
        ref = self.git.ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    def commit_named(self, revision: str) -> str | None:
        """From an id that a server gave."""
        return self.git.commit_of(revision) if is_commit_id(revision) else None

    def hooks_folder(self) -> Path:
        """Wherever `core.hooksPath` puts it."""
        folder = self.git.attempt("rev-parse", "--git-path", "hooks", hooks=True).stdout
        return self.root / os.fsdecode(folder).removesuffix("\n")

    def contains(self, commit: str) -> bool:
        return self.git.is_ancestor(commit, "HEAD")
