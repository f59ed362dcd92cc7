"""Whether a state folder's latest run belongs to this checkout, and whether its process died."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ....core.model.diagnostic import Diagnostic
from ....core.model.run import Run
from ....tools.config.projects import projects_of, saved_projects
from ....tools.runners.commands import command_line
from ....tools.runners.run import end_orphans
from ....tools.store.database import FILE_NAME
from ....tools.store.index import queue_project
from ....tools.store.store import Store, runs
from ..common.place import Place


def queue(place: Place, named: bool, project: str | None, fix: bool) -> Iterator[Diagnostic]:
    if not place.state.exists():
        if named:
            remedy = f"Give --state the folder that holds {FILE_NAME}, and not an export."
            yield Diagnostic("queue", "error", f"{place.state.path} holds no queue.", remedy)
        return
    try:
        with closing(place.state.open()) as database:
            known = runs(database)
            if not (run := next(filter(place.owns, known), known[0] if known else None)):
                return
            yield Diagnostic("queue", "ok", f"The latest run in {place.state.path} is {run.id}.")
            yield from _identity(place, run)
            yield _queue_project(place, project)
            if place.owns(run):
                yield _barrier(place, Store(database, run), fix)
    except sqlite3.Error as error:
        yield unreadable(place.state.path, error)


def unreadable(state: Path | None, error: sqlite3.Error) -> Diagnostic:
    remedy = f"Move {FILE_NAME} away, or give another --state. Proven fixes stay on their `sonarremedy/` branches."
    return Diagnostic("queue", "error", f"The state in {state} cannot be read: {error}.", remedy)


def _identity(place: Place, run: Run) -> Iterator[Diagnostic]:
    checkout = place.checkout
    if not place.owns(run):
        theirs = str(Path(run.root, run.folder))
        remedy = f"Give `{command_line(['--repo', theirs])}`, or use another --state."
        yield Diagnostic("root", "error", f"Run {run.id} belongs to {theirs}.", remedy, "mismatch")
        return
    yield Diagnostic("root", "ok", f"Run {run.id} belongs to this checkout.")
    if run.landed:
        return
    if run.start_branch in (None, checkout.branch()):
        yield Diagnostic("branch", "ok", run.start_branch or "The run started on a detached HEAD.")
    else:
        detail = f"Run {run.id} started on {run.start_branch}, and this is {checkout.branch() or 'a detached HEAD'}."
        remedy = f"Run `{command_line(['git', '-C', str(checkout.root), 'checkout', str(run.start_branch)])}`."
        yield Diagnostic("branch", "warning", detail, remedy, "mismatch")
    afresh = f"start anew with `{place.command('recover', '--fresh')}`, or with `fetch` and `slice`."
    if not checkout.git.commit_of(run.base):
        detail = f"The run's commit {run.base[:8]} is not in this repository."
        yield Diagnostic("revision", "error", detail, f"Fetch that commit, or {afresh}", "mismatch")
    elif run.base != checkout.head():
        detail = f"Run {run.id} works on {run.base[:8]}, and HEAD is {checkout.head()[:8]}."
        remedy = f"`{place.command('land')}` proves its fixes again on HEAD. Or {afresh}"
        yield Diagnostic("revision", "warning", detail, remedy, "mismatch")
    else:
        yield Diagnostic("revision", "ok", run.base[:8])


def _queue_project(place: Place, project: str | None) -> Diagnostic:
    recorded, saved = queue_project(place.state.path), saved_projects()
    if recorded is None:
        return Diagnostic("queue_project", "ok", "The queue was made for no saved project.")
    if recorded not in saved:
        detail = f"The queue was made for the project {recorded}, which is no longer saved."
        return Diagnostic("queue_project", "warning", detail, "Save it again with `sonarremedy configure-project`.")
    if recorded == project or (project is None and recorded in projects_of(saved, place.checkout)):
        return Diagnostic("queue_project", "ok", f"The queue was made for the project {recorded}.")
    remedy = f"Give `--project {recorded}`, or use another --state."
    return Diagnostic(
        "queue_project", "error", f"The queue was made for another project, {recorded}.", remedy, "mismatch"
    )


def _barrier(place: Place, store: Store, fix: bool) -> Diagnostic:
    """A killed run leaves no lock and no half-made edit in the checkout, but its checks may still be running."""
    run = store.run
    if run.status != "running" or place.state.busy():
        return Diagnostic("barrier", "ok", "No killed run is left.")
    resume = place.command("recover", "--run", run.id, "--execute")
    if not fix:
        remedy = f"Carry it on with `{resume}`, or end what it left running with `{place.command('doctor', '--fix')}`."
        return Diagnostic("barrier", "warning", f"Run {run.id} was stopped while it worked.", remedy, "orphaned")
    with place.state.locked():
        store.reload()
        end_orphans(Path(store.run.worktree))
        if store.run.status == "running":
            store.run.move_to("interrupted")
            store.save_run()
    return Diagnostic("barrier", "fixed", f"Ended what run {run.id} left running. Carry it on with `{resume}`.")
