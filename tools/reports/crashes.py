"""Finds the files that crash an analyzer, by halving, so that it still gets to see the others."""

from collections.abc import Awaitable, Callable, Iterator

_MOST_CRASHES = 20
_PROBES = 3


async def around_crashes(
    files: list[str], scans: Callable[[list[str]], Awaitable[bool]], room: int
) -> list[str] | None:
    """The files on which `scans` fails. None if it fails on so many that the fault must lie elsewhere."""
    crashing, waiting = list[str](), list(files)
    # An analyzer that is not set up fails on any file, which should show at once.
    for file in files[:: len(files) // _PROBES + 1]:
        waiting.remove(file)
        if await scans([file]):
            break
        crashing.append(file)
    else:
        return None
    parts = list(fitting(waiting, room))
    while parts and len(crashing) <= _MOST_CRASHES:
        if await scans(part := parts.pop()):
            continue
        if len(part) == 1:
            crashing += part
        else:
            parts += [part[: len(part) // 2], part[len(part) // 2 :]]
    return sorted(crashing) if len(crashing) <= _MOST_CRASHES else None


def fitting(files: list[str], room: int) -> Iterator[list[str]]:
    """Parts that each fit on a command line."""
    part, used = list[str](), 0
    for file in files:
        if part and used + len(file) + 3 >= room:
            yield part
            part, used = [], 0
        part.append(file)
        used += len(file) + 3
    if part:
        yield part
