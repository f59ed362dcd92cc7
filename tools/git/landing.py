"""The one place that writes to the user's checkout. It writes all of a landing or none, and over nothing of theirs."""

import os
import stat
from collections.abc import Collection, Generator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.errors import UserError
from ...core.text.wording import count
from . import journal
from .atomic_replace import is_no_folder, leaves, prune, remove_draft, swap
from .checkout import Checkout
from .entries import (
    EXECUTABLE,
    SUBMODULE,
    DiskFile,
    Indexed,
    TreeEntry,
    checked_out,
    committed,
    edited,
    folders_of,
    gained_crlf,
    indexed,
    listed,
    on_disk,
)
from .journal import PlannedWrite
from .user_commits import Steps, commit_as_user

_UNDER_WAY = ("MERGE_HEAD", "rebase-merge", "rebase-apply")
_REFS_UNDER_WAY = ("CHERRY_PICK_HEAD", "REVERT_HEAD")


class Landing:
    def __init__(self, checkout: Checkout, run: str) -> None:
        self.back = f"refs/sonarremedy/before-land/{run}"
        self._checkout = checkout
        self._git = checkout.git
        self._root = checkout.root

    @cached_property
    def _journal(self) -> Path:
        return self._git.inner_path("sonarremedy-landing-1.json")

    def in_the_way(self, paths: Collection[str]) -> list[str]:
        """Those of the paths that hold uncommitted work. What a killed landing wrote is none."""
        ours = {each.path for each in journal.load(self._journal) if on_disk(self._root, each.path) == each.new}
        files = {path: on_disk(self._root, path) for path in paths}
        found = self._holding_work(self._checkout.head(), files, indexed(self._git)) - ours
        return [path for path in paths if path in found]

    def require_clean(self, paths: Collection[str]) -> None:
        _refuse(self.in_the_way(paths))

    def fetch(self, commit: str, clone: Path) -> None:
        if not self._git.commit_of(commit):
            self._git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(clone), commit)

    def stage(self, base: str, tip: str) -> None:
        self._apply(base, tip, self._checkout.branch(), commit=False)

    def commit(self, base: str, steps: Steps, scratch: Path) -> list[str]:
        """The checkout does not change until every commit is made and every hook has passed."""
        branch = self._checkout.branch()
        self._require_ready(base, branch)
        made = commit_as_user(self._checkout, base, steps, scratch)
        self._apply(base, made[-1], branch, commit=True)
        return made

    def undo_unfinished(self) -> None:
        """Takes back a killed landing, of whichever run."""
        if self._journal.exists():
            with self._locked():
                self._undo()

    @contextmanager
    def _locked(self) -> Generator[None]:
        try:
            with FileLock(self._journal.with_suffix(".busy"), timeout=10):
                yield
        except Timeout:
            raise UserError(f"Another sonarremedy is landing in {self._root}. Wait for it, then try again.") from None
        except OSError as error:
            raise UserError(
                f"Nothing was landed, since {error.filename2 or error.filename or 'a file'} could not be written: "
                f"{error.strerror}. Fix that, then run this again."
            ) from None

    def _require_ready(self, base: str, branch: str | None) -> None:
        git = self._git
        if any(git.inner_path(name).exists() for name in _UNDER_WAY) or any(map(git.commit_of, _REFS_UNDER_WAY)):
            raise UserError("A merge, rebase or cherry-pick is under way. Finish it, then land.")
        self._require_free_index()
        if (self._checkout.head(), self._checkout.branch()) != (base, branch):
            raise UserError("Your branch moved meanwhile. Nothing was landed; run this again.")

    def _require_free_index(self) -> None:
        if (lock := self._git.inner_path("index.lock")).exists():
            raise UserError(
                f"Nothing was landed, since {lock} exists: git is at work here, or was killed. "
                "If no git command is running, delete that file. Then run this again."
            )

    def _holding_work(self, head: str, files: Mapping[str, DiskFile | None], index: Mapping[str, Indexed]) -> set[str]:
        entries, root = committed(self._git, head), self._root
        staged = {path: index[path].entry or "conflict" for path in files if path in index}
        found = {path for path in files if staged.get(path) != entries.get(path)}
        there = {path: file for path, file in files.items() if not _index_only(root, path, index.get(path))}
        found |= edited(self._git, head, there)
        # A file cannot stand where a folder of other things is, nor below another file.
        folders = {folder for path in index.keys() - files.keys() for folder in folders_of(path)}
        for path in there:
            above = (folder for folder in folders_of(path) if folder not in files)
            blocked = path in folders or any(folder in index or is_no_folder(root / folder) for folder in above)
            if blocked or (not files[path] and any(each == path or each not in files for each in leaves(root, path))):
                found.add(path)
        return found

    def _apply(self, base: str, tip: str, branch: str | None, commit: bool) -> None:
        with self._locked():
            self._undo()
            self._require_ready(base, branch)
            changes = self._plan(base, tip)
            journal.save(self._journal, changes)
            try:
                for each in changes:
                    executable = bool(each.entry and each.entry.mode == EXECUTABLE)
                    if not swap(self._root, each.path, each.old, each.new, each.new_permissions, executable):
                        _refuse([each.path])
                    if each.old and not each.new:
                        prune(self._root, folders_of(each.path))
                index = indexed(self._git)
                _refuse([each.path for each in changes if index.get(each.path) != each.index])
                self._set_index({each: each.entry for each in changes}, base)
                self._git.run("update-ref", self.back, base)
                if commit:
                    self._git.run("update-ref", "-m", "sonarremedy: land", "HEAD", tip, base)
                self._journal.unlink()
            except BaseException:
                self._undo()
                raise

    def _plan(self, base: str, tip: str) -> list[PlannedWrite]:
        """Deletions come first, since a new file may take a folder's place."""
        before, after, index = committed(self._git, base), committed(self._git, tip), indexed(self._git)
        paths = sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
        old = {path: on_disk(self._root, path) for path in paths}
        _refuse(sorted(self._holding_work(base, old, index)))
        written = [path for path in paths if path in after and after[path].mode != SUBMODULE]
        new = checked_out(self._git, tip, [p for p in written if not _index_only(self._root, p, index.get(p))])
        return [
            _change(self._root, path, index.get(path), after.get(path), old[path], new.get(path))
            for path in sorted(paths, key=lambda path: path in after)
        ]

    def _set_index(self, entries: Mapping[PlannedWrite, TreeEntry | None], head: str) -> None:
        """Each path keeps its flags."""
        self._require_free_index()
        gone = TreeEntry("0", "0" * len(head))
        lines = (f"{' '.join(entry or gone)}\t{each.path}" for each, entry in entries.items())
        self._git.run("update-index", "-z", "--index-info", feed=listed(lines))
        had = {each.path: each.index for each, entry in entries.items() if entry and each.index}
        flags = {
            "--assume-unchanged": [path for path, index in had.items() if index.assume_unchanged],
            "--skip-worktree": [path for path, index in had.items() if index.skip_worktree],
        }
        for flag, paths in flags.items():
            if paths:
                self._git.run("update-index", flag, "-z", "--stdin", feed=listed(paths))
        self._git.attempt("update-index", "-q", "--refresh")

    def _undo(self) -> None:
        """Only what still is as the landing wrote it goes back. What has been committed or edited since stays."""
        if not self._journal.exists():
            return
        head = self._checkout.head()
        entries = committed(self._git, head)
        changes = [each for each in reversed(journal.load(self._journal)) if entries.get(each.path) == each.old_entry]
        for each in changes:
            remove_draft(self._root, each.path)
            swap(self._root, each.path, each.new, each.old, each.old_permissions)
            prune(self._root, each.new_folders)
        index = indexed(self._git)
        now = {each: index.get(each.path) for each in changes if index.get(each.path) != each.index}
        if ours := [each for each, has in now.items() if (has and has.entry) in (each.entry, each.old_entry)]:
            self._set_index({each: each.old_entry for each in ours}, head)
        self._journal.unlink()


def _refuse(dirty: list[str]) -> None:
    if dirty:
        raise UserError(
            f"Landing would overwrite uncommitted work in {dirty[0]}"
            + (f" and {count(len(dirty) - 1, 'other file')}" if dirty[1:] else "")
            + ". Nothing was landed. Commit that work or move it away, then run this again."
        )


def _index_only(root: Path, path: str, index: Indexed | None) -> bool:
    if not (index and index.entry):
        return False
    if index.entry.mode == SUBMODULE:
        return not is_no_folder(root / path)
    return index.skip_worktree and not os.path.lexists(root / path)


def _change(
    root: Path, path: str, index: Indexed | None, entry: TreeEntry | None, old: DiskFile | None, new: DiskFile | None
) -> PlannedWrite:
    """A file keeps its permissions, and the line endings that git lets it have."""
    was = index.entry if index else None
    before = after = stat.S_IMODE((root / path).stat().st_mode) if old and not old.link else None
    if before is not None and was and entry and was.mode != entry.mode:
        after = before | (before & 0o444) >> 2 if entry.mode == EXECUTABLE else before & ~0o111
    if old and new and was and gained_crlf(old, was) and b"\r" not in new.content:
        new = new._replace(content=new.content.replace(b"\n", b"\r\n"))
    absent = tuple(folder for folder in folders_of(path) if not (root / folder).is_dir())
    return PlannedWrite(path, index, entry, old, new, before, after, absent)
