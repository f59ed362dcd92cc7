"""Sets a tracker up, keeps its Markdown in step, and says what is wrong with it."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from ....core.errors import UserError
from ....core.model.diagnostic import Diagnostic
from ....core.tracker.merge import in_conflict
from ....core.tracker.rows import KINDS
from ....tools.tracker import git_setup
from ....tools.tracker.folder import NAME, SHARED_CONFIG, TrackerFolder
from ....tools.tracker.markdown_sync import MarkdownSync, sync_markdown
from ....tools.tracker.reading import Query, Tracker
from ....tools.tracker.settings import write_config

_WATCH_SECONDS = 0.5
_DRIVER = {
    "missing": "This clone has no merge driver for the tracker, so git would merge its files by line.",
    "foreign": "The tracker is merged by another driver. sudocode's brings deletions back, and drops text.",
    "broken": "The merge driver names a program that is gone.",
}


def init_tracker(project: Path) -> dict[str, bool]:
    """For each file that it wrote, whether it is new. An existing tracker only gains what it lacks."""
    folder = TrackerFolder.near(project) or TrackerFolder(project / NAME)
    names = (*(f"{kind}s.jsonl" for kind in KINDS), SHARED_CONFIG, ".gitignore", ".gitattributes")

    def contents() -> dict[Path, bytes]:
        return {file: file.read_bytes() for name in names if (file := folder.inside(folder.path / name)).exists()}

    before = contents()
    for kind in KINDS:
        (folder.path / f"{kind}s").mkdir(parents=True, exist_ok=True)
        folder.rows_file(kind).open("ab").close()
    if not folder.config(SHARED_CONFIG):
        write_config(folder, SHARED_CONFIG, {"sourceOfTruth": "jsonl"})
    git_setup.write_ignores(folder)
    git_setup.install_driver(folder)
    changed = (file for file, content in contents().items() if content != before.get(file))
    return {file.relative_to(folder.path.parent).as_posix(): file not in before for file in changed}


def sync(place: Path | None, resolve: bool = False) -> MarkdownSync:
    folder = TrackerFolder.find(place)
    conflicts = git_setup.resolve(folder) if resolve else []
    if not (folder.path / ".gitignore").exists():
        git_setup.write_ignores(folder)
    for kind in KINDS:
        (folder.path / f"{kind}s").mkdir(exist_ok=True)
    with closing(Tracker(folder)) as tracker:
        synced = sync_markdown(tracker)
    synced.conflicts += conflicts
    return synced


def watch(place: Path | None, tell: Callable[[MarkdownSync], None]) -> None:
    """Until it is stopped. A fault is told once, and the watch goes on."""
    TrackerFolder.find(place)
    last = MarkdownSync()
    while True:
        try:
            synced = sync(place)
        except (UserError, OSError) as error:
            synced = MarkdownSync(errors=[str(error)])
        if synced not in (MarkdownSync(), MarkdownSync(notes=last.notes, errors=last.errors)):
            tell(synced)
        last = synced
        time.sleep(_WATCH_SECONDS)


def diagnose(project: Path, fix: bool) -> Iterator[Diagnostic]:
    if not (folder := TrackerFolder.near(project)):
        return
    if (state := git_setup.driver_state(folder)) == "ok":
        yield Diagnostic("merge_driver", "ok", "Git merges the tracker with our driver.")
    elif fix:
        git_setup.install_driver(folder)
        yield Diagnostic("merge_driver", "fixed", "Git now merges the tracker with our driver.")
    else:
        yield Diagnostic("merge_driver", "warning", _DRIVER[state], "Run `sonarremedy init --tracker`.", state)
    with closing(Tracker(folder)) as tracker:
        rows = [row for kind in KINDS for row in tracker.rows(Query(kind, archived=None))]
    if waiting := [row["id"] for row in rows if in_conflict(row)]:
        detail = f"Two sides changed the same text in {', '.join(waiting[:10])}."
        yield Diagnostic(
            "tracker", "warning", detail, "See each with `show`, and settle it with `update`.", "conflicts"
        )
    else:
        yield Diagnostic("tracker", "ok", f"{len(rows):,} specs and issues in {folder.path}.")
