"""Opens a tracker for reading or editing, and keeps its Markdown files in step."""

from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path

from .editing import TrackerEdit
from .folder import TrackerFolder
from .markdown_sync import mirror, require_synced
from .reading import Tracker
from .writing import locked


@contextmanager
def opened(place: Path | None) -> Generator[Tracker]:
    """Where Markdown is the source of truth, its edits are taken in first."""
    with closing(Tracker(TrackerFolder.find(place))) as tracker:
        if tracker.folder.markdown_rules:
            require_synced(tracker)
        yield tracker


@contextmanager
def editing(tracker: Tracker, actor: str = "") -> Generator[TrackerEdit]:
    """Nothing is written if the block raises. Markdown that exists is kept in step."""
    with locked(tracker.folder):
        tracker.cache.refresh()
        yield (edit := TrackerEdit(tracker, actor))
        edit.write()
        if edit.changed:
            mirror(tracker, only=set(edit.changed))
