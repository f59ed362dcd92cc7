"""Files and folders that their owner alone can read. Windows has no such modes: there they inherit the folder's."""

import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_folder(folder: Path) -> None:
    """One that exists stays as it is, since it may be the user's."""
    folder.mkdir(0o700, parents=True, exist_ok=True)


def make_folders(folder: Path, below: Path) -> None:
    """Each one from `below` down."""
    for each in reversed([folder, *folder.parents]):
        if each.is_relative_to(below):
            make_folder(each)


def make_file(file: Path) -> Path:
    """Before anything is written to it. SQLite gives its journals the mode of their database."""
    # Closing any handle of a file would drop the locks that SQLite holds on it.
    if not file.exists():
        file.touch(0o600)
    restrict(file)
    return file


def restrict(path: Path, deep: bool = True) -> None:
    """`deep` takes in all that a folder holds. A link is not followed."""
    # It may be gone, or on a drive that has no modes.
    with suppress(OSError):
        mode = path.lstat().st_mode
        if mode & _OTHERS and not stat.S_ISLNK(mode):
            for inner in path.iterdir() if deep and stat.S_ISDIR(mode) else ():
                restrict(inner)
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
