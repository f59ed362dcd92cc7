"""A folder in which an agent or a person works. Unlike the private clone, it is never reset."""

import os
import shutil
import tempfile
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import Blocked
from .command import Git, complaint
from .commits import AS_OURSELVES
from .entries import edited, on_disk

_CACHES = ("__pycache__/", ".pytest_cache/", ".ruff_cache/", ".mypy_cache/", "node_modules/")
_MARKER = ".git/sonarremedy-workspace"


class AgentFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(path)

    @property
    def exists(self) -> bool:
        return (self.path / ".git").exists()

    @property
    def owner(self) -> Path | None:
        """The state folder that it was made for. None until it is whole."""
        marker = self.path / _MARKER
        return Path(os.fsdecode(marker.read_bytes())) if marker.is_file() else None

    def hand_over(self, state: Path, sparse: Sequence[str]) -> None:
        """For a new clone. What set-up left in it is no part of anyone's work."""
        litter = [f"/{path}" for path, status in self.git.changes().items() if status == "??"]
        (self.path / ".git/info").mkdir(exist_ok=True)
        with (self.path / ".git/info/exclude").open("ab") as exclude:
            exclude.write(b"".join(b"\n" + os.fsencode(pattern) for pattern in (*_CACHES, *litter)) + b"\n")
        if sparse:
            self.git.run("sparse-checkout", "set", "--no-cone", "--stdin", feed="\n".join(sparse).encode())
        (draft := self.path / f"{_MARKER}.new").write_bytes(os.fsencode(state))
        draft.replace(self.path / _MARKER)

    @contextmanager
    def _as_it_is(self) -> Generator[Git]:
        """Git with an index of its own, which holds every file that is not ignored."""
        with tempfile.TemporaryDirectory() as folder:
            if (index := self.git.inner_path("index")).exists():
                shutil.copy2(index, Path(folder, "index"))
            git = self.git.with_variables({"GIT_INDEX_FILE": str(Path(folder, "index"))})
            git.run("add", "--all", *["--sparse"] * bool(self.git.settings(r"^core\.sparsecheckout$")))
            yield git

    def snapshot(self, parent: str, message: str = "Uncommitted work") -> str:
        """The files as one commit on `parent`, which no ref names. It is `parent` itself if they are the same."""
        with self._as_it_is() as git:
            tree = git.text("write-tree")
        if tree == self.git.text("rev-parse", f"{parent}^{{tree}}"):
            return parent
        return commit_of_tree(self.git, tree, parent, message)

    def fetch(self, commit: str, source: Path) -> None:
        """A clone of a shallow repository does not see the objects that this gains later."""
        if self.exists and not self.git.commit_of(commit):
            self.git.run("fetch", "--quiet", "--no-tags", "--update-shallow", str(source), commit)

    def advance(self, start: str, end: str) -> None:
        """Changes the files as `end` differs from `start`. Doing so twice is harmless."""
        files = {path: on_disk(self.path, path) for path in self.git.differing(start, end)}
        there = {path: file for path, file in files.items() if file}
        if theirs := sorted(edited(self.git, start, there) & edited(self.git, end, there)):
            raise Blocked(f"The work has passed, but would overwrite an edit of {self.path / theirs[0]}. Move it away.")
        with self._as_it_is() as git:
            if (done := git.attempt("read-tree", "-m", "-u", start, end)).returncode:
                raise Blocked(
                    f"The work has passed, but {self.path} was edited meanwhile: {complaint(done)} Undo that."
                )


def commit_of_tree(git: Git, tree: str, parent: str, message: str) -> str:
    arguments = ("commit-tree", "--no-gpg-sign", "-p", parent, f"{tree}^{{tree}}")
    return git.configured(AS_OURSELVES).run(*arguments, feed=message.encode(errors="replace")).decode().strip()
