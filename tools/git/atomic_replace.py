"""Replaces one file of a checkout in a single step, and only while it holds what was expected."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from .entries import DiskFile, folders_of, on_disk


def swap(
    root: Path, path: str, old: DiskFile | None, new: DiskFile | None, permissions: int | None, executable: bool = False
) -> bool:
    """False if something else is there. With no permissions, the file gets those of a new one."""
    if old == new and not (new and permissions is not None):
        return True
    if not _holds(root, path, old):
        return False
    if not new:
        (root / path).unlink()
        return True
    draft = _draft(root, path)
    draft.parent.mkdir(parents=True, exist_ok=True)
    if new.link:
        draft.symlink_to(os.fsdecode(new.content))
    else:
        draft.touch(permissions or (0o777 if executable else 0o666), exist_ok=False)
        draft.chmod(draft.stat().st_mode | 0o200)
        draft.write_bytes(new.content)
        if permissions is not None:
            draft.chmod(permissions)
    # Writing took time, in which an editor may have saved.
    if not _holds(root, path, old):
        draft.unlink()
        return False
    draft.replace(root / path)
    return True


def _holds(root: Path, path: str, file: DiskFile | None) -> bool:
    if file:
        return on_disk(root, path) == file
    return not (os.path.lexists(root / path) or any(is_no_folder(root / folder) for folder in folders_of(path)))


def _draft(root: Path, path: str) -> Path:
    """Beside the file, since a rename cannot cross disks."""
    return (root / path).with_name(f".sonarremedy-{sha256(os.fsencode(path)).hexdigest()[:12]}")


def remove_draft(root: Path, path: str) -> None:
    if os.path.lexists(draft := _draft(root, path)):
        draft.unlink()


def prune(root: Path, folders: Iterable[str]) -> None:
    """Removes those that are empty."""
    for folder in folders:
        with suppress(OSError):
            (root / folder).rmdir()


def is_no_folder(place: Path) -> bool:
    """Whether a file or a link stands there."""
    return place.is_symlink() or (place.exists() and not place.is_dir())


def leaves(root: Path, path: str) -> Iterator[str]:
    """The files, links and empty folders at or below the path."""
    if os.path.lexists(place := root / path):
        names = [] if is_no_folder(place) else os.listdir(place)
        yield from (leaf for name in names for leaf in leaves(root, f"{path}/{name}")) if names else [path]
