"""Where git has a secret, which a stored edit holds in its place: a blob and a range of its bytes."""

import re
from collections.abc import Iterable

from ...core.model.entry import Entry
from ...core.model.fix import Fix
from ...core.tasks.bug import Bug

# No file that is worked on holds a NUL.
REFERENCE = re.compile(rb"\0([0-9a-f]{40,64}):(\d+):(\d+)\0")


def reference(blob: str, start: int, end: int) -> bytes:
    return b"\0%s:%d:%d\0" % (blob.encode(), start, end)


def holds_reference(record: object) -> bool:
    return any(map(REFERENCE.search, _edited_bytes(record)))


def _edited_bytes(record: object) -> Iterable[bytes]:
    match record:
        case Fix():
            return (line for patch in record.patches for hunk in patch.hunks for line in hunk.added)
        case Entry(own_fix=own) if own:
            return (pinned.edit.text for pinned in own.edits)
        case Bug():
            return (*record.files.values(), *(record.marks or {}).values())
        case _:
            return ()
