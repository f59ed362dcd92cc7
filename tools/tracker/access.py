"""Opens a tracker for reading or editing, and keeps its Markdown files in step."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .folder import TrackerFolder
from .reading import Tracker

# What writes is imported late: `ready` is run often, and loading it would take longer than the query.
if TYPE_CHECKING:
    from .editing import TrackerEdit


@contextmanager
def opened(place: Path | None) -> Generator[Tracker]:
    """Where Markdown is the source of truth, its edits are taken in first."""
    with closing(Tracker(TrackerFolder.find(place))) as tracker:
        if tracker.folder.markdown_rules:
            from .markdown_sync import require_synced

            require_synced(tracker)
        yield tracker


@contextmanager
def editing(tracker: Tracker, actor: str = "") -> Generator["TrackerEdit"]:
    """Nothing is written if the block raises. Markdown that exists is kept in step."""
    from .editing import TrackerEdit
    from .markdown_sync import mirror
    from .writing import locked

    with locked(tracker.folder):
        tracker.cache.refresh()
        yield (edit := TrackerEdit(tracker, actor))
        edit.write()
        if edit.changed:
            mirror(tracker, only=set(edit.changed))
