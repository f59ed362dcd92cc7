"""What a commit, the index and the disk each hold at a path."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from .command import Git

LINK, SUBMODULE, EXECUTABLE = "120000", "160000", "100755"
_PLAIN_INDEX = {"core.sparseCheckout": "false", "core.splitIndex": "false", "index.sparse": "false"}


class TreeEntry(NamedTuple):
    mode: str
    blob: str


class Indexed(NamedTuple):
    entry: TreeEntry | None
    """None while it has a conflict."""
    assume_unchanged: bool
    skip_worktree: bool


class DiskFile(NamedTuple):
    content: bytes
    """Of a link, its target."""
    link: bool


def committed(git: Git, commit: str) -> dict[str, TreeEntry]:
    items = (item.partition("\t") for item in git.paths("ls-tree", "-r", "-z", "--full-tree", commit))
    return {path: TreeEntry(*head.split()[::2]) for head, _, path in items}


def indexed(git: Git) -> dict[str, Indexed]:
    found: dict[str, Indexed] = {}
    for head, _, path in (item.partition("\t") for item in git.paths("ls-files", "--stage", "-v", "-z")):
        tag, mode, blob, stage = head.split()
        found[path] = Indexed(TreeEntry(mode, blob) if stage == "0" else None, tag.islower(), tag in "Ss")
    return found


def on_disk(root: Path, path: str) -> DiskFile | None:
    """None unless a file or a link is there. A link on the way to it is not followed."""
    file = root / path
    if any((root / folder).is_symlink() for folder in folders_of(path)) or not os.path.lexists(file):
        return None
    if file.is_symlink():
        return DiskFile(os.fsencode(os.readlink(file)), True)
    return DiskFile(file.read_bytes(), False) if stat.S_ISREG(file.stat().st_mode) else None


def checked_out(git: Git, commit: str, paths: Collection[str]) -> dict[str, DiskFile | None]:
    """The files as git would write them here, with line endings and filters applied."""
    if not paths:
        return {}
    with tempfile.TemporaryDirectory() as name:
        files = Path(name, "files")
        own = git.configured(_PLAIN_INDEX).with_variables({"GIT_INDEX_FILE": str(Path(name, "index"))})
        own.run("read-tree", commit)
        own.run("checkout-index", f"--prefix={files.as_posix()}/", "-z", "--stdin", feed=listed(paths))
        return {path: on_disk(files, path) for path in paths}


def edited(git: Git, commit: str, files: Mapping[str, DiskFile | None]) -> set[str]:
    """Those that hold what the commit does not. Git's own answer trusts flags, times and filters that drop text."""
    entries = committed(git, commit)
    found = {path for path, file in files.items() if (file is None) != (path not in entries)}
    present = {path: file for path, file in files.items() if file and path in entries}
    found |= {path for path, file in present.items() if file.link and entries[path].mode != LINK}
    unlike = {path: file for path, file in present.items() if not is_blob(file.content, entries[path])}
    for path, wanted in checked_out(git, commit, unlike).items():
        if unlike[path] != wanted and not (
            gained_crlf(unlike[path], entries[path]) and git.ask("hash-object", "--", path) == entries[path].blob
        ):
            found.add(path)
    return found


def hidden_edits(git: Git, commit: str) -> set[str]:
    """Edited files that git was told not to look at."""
    flagged = (path for path, each in indexed(git).items() if each.assume_unchanged or each.skip_worktree)
    return edited(git, commit, {path: file for path in flagged if (file := on_disk(git.folder, path))})


def is_blob(content: bytes, entry: TreeEntry) -> bool:
    kind = "sha1" if len(entry.blob) == 40 else "sha256"
    return hashlib.new(kind, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest() == entry.blob


def gained_crlf(file: DiskFile, entry: TreeEntry) -> bool:
    return b"\r\n" in file.content and is_blob(file.content.replace(b"\r\n", b"\n"), entry)


def folders_of(path: str) -> list[str]:
    """The innermost first."""
    return [path.rsplit("/", depth)[0] for depth in range(1, path.count("/") + 1)]


def listed(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)
