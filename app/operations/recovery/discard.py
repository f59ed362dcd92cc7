"""Deletes one run, with its worktree, branch and files."""

from contextlib import suppress
from pathlib import Path

from ....core.model.settings import Settings
from ....core.tasks.execution import Chain, keeping_ref
from ....tools.git.publish import withdraw
from ....tools.git.workspace import AgentFolder
from ....tools.git.worktree import remove_folder
from ....tools.runners.run import end_orphans
from ....tools.store.store import Store
from ..common.place import Place
from ..common.step_files import remove_files
from .runs import worktree_of

_OF_A_JOB = ("job.json", "proposal.json", "proposal.refused.json")


def job_and_log_files(place: Place, run: str) -> list[Path]:
    folders = (place.state.job_folder(run), place.state.driver_folder(run))
    jobs = [file for folder in folders for file in folder.rglob("*") if file.name in _OF_A_JOB]
    return sorted([*jobs, *place.state.path.glob(f"logs/{run}-*.log")])


def discard(place: Place, store: Store) -> None:
    """Hold the state's lock."""
    run = store.run
    remove_worktree(place, store)
    if run.kind == "execution":
        place.checkout.git.run("update-ref", "-d", keeping_ref(run.id))
        if (workspace := store.task(Chain).workspace) and AgentFolder(Path(workspace)).owner:
            remove_folder(Path(workspace))
    withdraw(place.checkout, run.branch, run.published)
    remove_files(place.state.path, job_and_log_files(place, run.id))
    for jobs in (place.state.job_folder(run.id), place.state.driver_folder(run.id)):
        for folder in (*jobs.glob("*"), jobs, jobs.parent):
            with suppress(OSError):
                folder.rmdir()
    store.delete_run()
    if run.lock:
        place.state.lock_file(run.lock).unlink(missing_ok=True)


def remove_worktree(place: Place, store: Store) -> None:
    run = store.run
    worktree: Path = worktree_of(place, run, Settings.model_validate(run.settings))
    end_orphans(worktree)
    remove_folder(worktree.parent)
