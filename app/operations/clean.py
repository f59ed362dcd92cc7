"""Removes what runs made, and nothing else."""

from contextlib import closing, suppress
from pathlib import Path

from pydantic import BaseModel

from ...core.errors import UserError
from ...core.run import RunKind
from ...core.settings import Settings
from ...core.tasks.execution import Chain, keeping_ref
from ...tools.git.publish import withdraw
from ...tools.git.workspace import Workspace
from ...tools.git.worktree import remove_folder
from ...tools.queue.database import FILE_NAME
from ...tools.queue.folder import Busy
from ...tools.queue.store import EVERY_KIND, Store, dismissals, runs
from ...tools.runners.run import end_orphans
from .executions.cleaning import reason_to_keep
from .place import Place
from .runs import worktree_of
from .step_files import queue_folders, remove_step_files


class CleanedRun(BaseModel):
    run: str
    worktree: str
    branch: str | None
    unlanded: int
    """Proven or parked fixes that are not in the user's branch."""
    kept: bool
    """Only its worktree goes, which a later command rebuilds."""
    branch_left: str | None = None
    """Someone has committed to it, or has it checked out."""
    kind: RunKind = "recovery"
    scratch_project: str | None = None
    problem: str | None = None


class Cleaned(BaseModel):
    executed: bool
    runs: list[CleanedRun]


def clean(place: Place, execute: bool, force: bool = False, run: str | None = None) -> Cleaned:
    """A run with fixes that are not landed is kept, unless forced. Settings, skills and dismissals always stay."""
    cleaned = [] if run else _clean_queues(place, execute, force)
    if not place.state.exists():
        place.latest(run)  # A run that is named must exist.
        if execute and not queue_folders(place.state.path):
            remove_step_files(place.state.path)
        return Cleaned(executed=execute, runs=cleaned)
    with closing(place.state.open()) as database, place.state.locked():
        for each in [place.pick(database, run, EVERY_KIND)] if run else filter(place.owns, runs(database, EVERY_KIND)):
            if each.lock and place.state.busy(each.lock):
                raise Busy(f"Run {each.id} is at work, so it was not removed. Wait for it, or stop it.")
            store = Store(database, each)
            unlanded = _unlanded(place, store)
            branch = each.branch if place.checkout.git.commit_of(f"refs/heads/{each.branch}") else None
            kept = bool(unlanded) and not force
            cleaned.append(CleanedRun(run=each.id, worktree=each.worktree, branch=branch, unlanded=unlanded, kept=kept))
            cleaned[-1].kind = each.kind
            cleaned[-1].scratch_project = (each.sonar and each.sonar.scratch) or None
            if execute:
                cleaned[-1].problem = _delete_scratch(store)
                _remove_worktree(place, store) if kept else discard(place, store)
                if branch and not kept and place.checkout.git.commit_of(f"refs/heads/{branch}"):
                    cleaned[-1].branch, cleaned[-1].branch_left = None, branch
        if execute and not runs(database, EVERY_KIND):
            for file in sqlite_files(place.state.checkpoints):
                file.unlink(missing_ok=True)
            database.rows("VACUUM")
            if not queue_folders(place.state.path):
                remove_step_files(place.state.path)
    return Cleaned(executed=execute, runs=cleaned)


def _clean_queues(place: Place, execute: bool, force: bool) -> list[CleanedRun]:
    """Those of `run-all`. A folder goes once it holds no run and no dismissal."""
    cleaned: list[CleanedRun] = []
    for folder in queue_folders(place.state.path):
        queue = Place.find(place.checkout.project, folder)
        cleaned += clean(queue, execute, force).runs
        with closing(queue.state.open()) as database:
            empty = not (runs(database) or dismissals(database))
        if execute and empty:
            for file in (*sqlite_files(folder / FILE_NAME), folder / "run.lock", folder / ".gitignore"):
                file.unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()
    return cleaned


def sqlite_files(database: Path) -> list[Path]:
    return [database.with_name(database.name + ending) for ending in ("", "-wal", "-shm", "-journal")]


def _unlanded(place: Place, store: Store) -> int:
    states, published = store.fix_states(), store.run.published
    merged = bool(published) and place.checkout.contains(published)
    if store.run.kind == "execution":
        return int(bool(reason_to_keep(place, store, store.task(Chain))))
    if store.run.kind == "bugfix":
        return int(not (merged or store.run.landed or (store.run.status == "impossible" and not published)))
    return states.get("parked", 0) + states.get("staged", 0) + (0 if merged else states.get("proven", 0))


def _delete_scratch(store: Store) -> str | None:
    """Says what is left for a person, since a server that is gone must not keep a run for ever."""
    from ...agents.session import connect

    if not (state := store.run.sonar) or not state.scratch:
        return None
    try:
        with connect(Settings.model_validate(store.run.settings), lambda _: None) as sonar:
            sonar.delete_scratch(state.scratch)
    except UserError as error:
        return f"The Sonar project {state.scratch} was not deleted. {error}"
    state.scratch = state.reference = ""
    store.save_run()
    return None


def discard(place: Place, store: Store) -> None:
    """Hold the state's lock."""
    run = store.run
    _remove_worktree(place, store)
    if run.kind == "execution":
        place.checkout.git.run("update-ref", "-d", keeping_ref(run.id))
        if (workspace := store.task(Chain).workspace) and Workspace(Path(workspace)).owner:
            remove_folder(Path(workspace))
    withdraw(place.checkout, run.branch, run.published)
    remove_folder(place.state.job_folder(run.id))
    for log in place.state.path.glob(f"logs/{run.id}-*.log"):
        log.unlink()
    for folder in ("jobs", "logs"):
        with suppress(OSError):
            (place.state.path / folder).rmdir()
    store.delete_run()
    if run.lock:
        place.state.lock_file(run.lock).unlink(missing_ok=True)


def _remove_worktree(place: Place, store: Store) -> None:
    run = store.run
    worktree: Path = worktree_of(place, run, Settings.model_validate(run.settings))
    end_orphans(worktree)
    remove_folder(worktree.parent)
