"""Undoes changes to what git would run, for a sandbox that cannot keep one folder of a writable tree read-only."""

import os
import shutil
from collections.abc import Collection, Generator
from contextlib import contextmanager
from pathlib import Path

_CONFIG_PATHS = ("config", "config.worktree", "commondir", "hooks", "info", "objects/info/alternates")
Contents = dict[Path, bytes | None]


@contextmanager
def sealed(repositories: Collection[Path]) -> Generator[list[Path]]:
    """Afterwards the list holds what was put back."""
    before = {folder: _contents(folder) for folder in repositories if folder.is_dir()}
    restored: list[Path] = []
    try:
        yield restored
    finally:
        for folder, old in before.items():
            if folder.resolve() != folder or not folder.is_dir():
                if folder.parent.resolve() == folder.parent:
                    folder.unlink(missing_ok=True)  # The clone is then made anew.
                restored.append(folder)
            elif (new := _contents(folder)) != old:
                restored += _restore(old, new)


def _contents(folder: Path) -> Contents:
    """None stands for what is no plain file."""
    tops = [
        top for name in _CONFIG_PATHS if (top := folder / name).parent.resolve() == top.parent and os.path.lexists(top)
    ]
    inner = [each for top in tops if top.is_dir() and not top.is_symlink() for each in top.iterdir()]
    return {
        path: path.read_bytes() if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK) else None
        for path in (*tops, *inner)
        if path.is_symlink() or not path.is_dir()
    }


def _restore(old: Contents, new: Contents) -> list[Path]:
    changed = sorted({path for path, _ in old.items() ^ new.items()})
    for path in changed:
        if path.parent.resolve() != path.parent:
            continue
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        if (content := old.get(path)) is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return changed
