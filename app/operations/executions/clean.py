"""Removes the worktrees of executions. One that holds work which has not been synced always stays."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel

from ....core.errors import UserError
from ....core.model.settings import Settings
from ....core.tasks.execution import ENDED, Chain
from ....tools.git.entries import hidden_edits
from ....tools.git.publish import withdraw
from ....tools.git.workspace import AgentFolder
from ....tools.git.worktree import remove_folder
from ....tools.store.folder import Busy
from ....tools.store.store import Store
from ....tools.tracker.folder import TrackerFolder
from ....tools.tracker.markdown_sync import take_in_markdown
from ....tools.tracker.settings import WorktreeSettings, local_settings
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.runs import worktree_of
from .views import chains, unsynced


class WorktreeView(BaseModel):
    path: str
    execution: str | None
    """None for an orphan."""
    issue_id: str | None = None
    title: str = ""
    branch: str | None = None
    kept: str = ""
    """Why it cannot be removed."""


class Worktrees(BaseModel):
    executed: bool = False
    worktrees: list[WorktreeView]
    editor: str = ""


def _settings(place: Place) -> WorktreeSettings:
    folder = TrackerFolder.near(place.checkout.project)
    return local_settings(folder).worktree if folder else WorktreeSettings()


def storage_of(place: Place) -> Path | None:
    """By default they lie outside the repository, where no tool finds the checkout's files by walking upward."""
    named = _settings(place).worktree_storage_path
    return (
        (TrackerFolder.find(place.checkout.project).path.parent / Path(named).expanduser()).resolve() if named else None
    )


def reason_to_keep(place: Place, store: Store, chain: Chain) -> str:
    workspace = AgentFolder(Path(chain.workspace))
    if chain.last.status not in ENDED:
        return "it has not ended"
    if chain.commits and unsynced(place, store, chain):
        return "it has commits that are not synced"
    return _own_work(place, workspace, chain.tip) if chain.workspace and workspace.owner else ""


def _own_work(place: Place, workspace: AgentFolder, known: str) -> str:
    """Beside the files, an agent or a person may have left a stash or a branch."""
    try:
        take_in_markdown(workspace.path / place.checkout.folder)
        if workspace.snapshot(known) != known or hidden_edits(workspace.git, known):
            return "it has uncommitted work"
    except UserError as error:
        return f"what it holds is not known ({error})"
    elsewhere = workspace.git.text("rev-list", "--all", "--not", known, "--").split()
    return "it has a stash or a branch of its own" if not all(map(place.checkout.git.commit_of, elsewhere)) else ""


def clean_worktrees(place: Place, execute: bool) -> Worktrees:
    found: list[WorktreeView] = []
    with place.database() as database:
        known = chains(place, database)
        for each in (each for each in known if each.chain.workspace and Path(each.chain.workspace).exists()):
            run, chain = each.store.run, each.chain
            found.append(WorktreeView(path=chain.workspace, execution=chain.last.id, kept="it is at work"))
            found[-1].issue_id, found[-1].title = chain.issue_id, chain.title
            found[-1].branch = run.branch if run.published else None
            with suppress(Busy), place.state.locked(run.lock):
                each.store.reload()
                found[-1].kept = reason_to_keep(place, each.store, each.store.task(Chain))
                if execute and not found[-1].kept:
                    _remove(place, each.store, chain)
    for workspace in _orphans(place, {Path(each.chain.workspace) for each in known}):
        head = workspace.git.commit_of("HEAD") or ""
        kept = (
            _own_work(place, workspace, head) if place.checkout.contains(head) else "it has commits that are not synced"
        )
        found.append(WorktreeView(path=str(workspace.path), execution=None, kept=kept))
        if execute and not kept:
            remove_folder(workspace.path)
    folder = TrackerFolder.near(place.checkout.project)
    return Worktrees(
        executed=execute, worktrees=found, editor=local_settings(folder).editor.editor_type if folder else ""
    )


def _orphans(place: Place, known: set[Path]) -> list[AgentFolder]:
    """Ours, with no record. sudocode's own worktrees, in the same folder, are left to it."""
    homes = {
        user_cache_path("sonarremedy"),
        *filter(None, [storage_of(place)]),
        *(path.parent for path in known if path.name),
    }
    found = (AgentFolder(path) for home in homes for path in sorted(home.glob("exec-*")) if path not in known)
    return [workspace for workspace in found if workspace.owner == place.state.path]


def _remove(place: Place, store: Store, chain: Chain) -> None:
    run = store.run
    remove_folder(Path(chain.workspace))
    remove_folder(worktree_of(place, run, Settings.model_validate(run.settings)).parent)
    if _settings(place).auto_delete_branches:
        withdraw(place.checkout, run.branch, run.published)
        run.published = ""
        store.save_run()


def clean_on_startup(place: Place, observer: Observer) -> None:
    if _settings(place).cleanup_orphaned_worktrees_on_startup:
        for each in (each for each in clean_worktrees(place, execute=True).worktrees if not each.kept):
            observer.say(f"Removed {each.path}, which held nothing that is not synced.")
