"""Notices a disk that fills while a command runs. What it says then is no verdict, and what it wrote may be cut."""

import asyncio
import errno
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from pathlib import Path

from ...core.errors import UserError
from .run import Finished

_ROOM = 256 * 1024
_TIGHT = 2**30
_POLL_SECONDS = 0.1
_NO_ROOM = re.compile(r"No space left on device|ENOSPC|Disk quota exceeded|not enough space on the disk", re.IGNORECASE)


class DiskFull(UserError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The disk that holds {folder} is full, or was while a command ran. Free some space and run this again; "
            "no fix was blamed for it."
        )


async def with_room(run: Callable[[], Awaitable[Finished]], folder: Path, spoil: Callable[[], None]) -> Finished:
    """Raises DiskFull. `spoil` is called first, if the command may have left files that were cut short."""
    folders, filled = (folder, Path(tempfile.gettempdir())), list[Path]()
    if full := next(filter(_is_full, folders), None):
        raise DiskFull(full)

    async def watch() -> None:
        """A command may clear up before it ends."""
        while not filled:
            await asyncio.sleep(_POLL_SECONDS)
            filled.extend(filter(_is_full, _with_less_than(_ROOM, folders)))
        spoil()

    watching = asyncio.ensure_future(watch())
    try:
        finished = await run()
    finally:
        watching.cancel()
    filled.extend(filter(_is_full, folders))
    # Tests may only pretend that a disk is full, so those words alone must not stop a run.
    if finished.code != 0 and _NO_ROOM.search(finished.output):
        filled.extend(_with_less_than(_TIGHT, (*folders, Path.home())))
    if filled or _holds_a_file_at_the_limit(folder):
        spoil()
        raise DiskFull(filled[0] if filled else folder)
    return finished


def _with_less_than(size: int, folders: Sequence[Path]) -> list[Path]:
    return [folder for folder in folders if folder.is_dir() and shutil.disk_usage(folder).free < size]


def _holds_a_file_at_the_limit(folder: Path) -> bool:
    """Under `ulimit -f`, a disk with room cuts each file at that size."""
    if sys.platform == "win32":
        return False
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    return limit != resource.RLIM_INFINITY and any(file.lstat().st_size == limit for file in folder.rglob("*"))


def _is_full(folder: Path) -> bool:
    """Only a write shows a quota, or that inodes have run out."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(_noise())
    except OSError as error:
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return False


@cache
def _noise() -> bytes:
    """Random, so that a disk that compresses needs all the room."""
    return os.urandom(_ROOM)
