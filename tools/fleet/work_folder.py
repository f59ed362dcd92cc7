"""A worker's disk. It holds nothing that a fleet needs after the turn that made it."""

import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.errors import UserError
from ...core.model.fleet import Order
from ..git.checkout import Checkout
from ..git.command import Git
from ..git.commits import AS_OURSELVES
from ..git.remote import remote_complaint, with_token
from ..git.worktree import remove_folder
from ..runners.run import end_orphans

WORKTREES = "worktrees"


@contextmanager
def own_folder(root: Path, worker: str) -> Generator[Path]:
    """The lock tells other workers on the machine that this one lives."""
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f"{worker}.lock"):
        (root / worker).mkdir(0o700)
        try:
            yield root / worker
        finally:
            clear(root / worker)
    (root / f"{worker}.lock").unlink(missing_ok=True)


def remove_dead_workers_folders(root: Path) -> list[str]:
    """Names the workers whose folders it removed."""
    dead: list[str] = []
    for lock in root.glob("worker-*.lock"):
        with suppress(Timeout):
            if (folder := lock.with_suffix("")).is_dir():
                with FileLock(lock, timeout=0):
                    clear(folder)
                lock.unlink(missing_ok=True)
                dead.append(folder.name)
    return dead


def clear(folder: Path) -> None:
    for worktree in (*folder.glob(f"{WORKTREES}/*/*"), *folder.glob(f"*/{WORKTREES}/*/*")):
        end_orphans(worktree)
    with suppress(OSError):  # A disk that cannot be tidied must not undo the turn.
        remove_folder(folder)


def clone_in(folder: Path) -> Path:
    return folder / "clone" / "repository"


def clone(order: Order, folder: Path) -> Checkout:
    """With its whole history, since a run may have started from any earlier commit."""
    root, variable = clone_in(folder), order.settings.get("pat_env")
    if variable and not os.environ.get(variable):
        raise UserError(f"`pat_env` names {variable}, which is not set. Give it to every worker.")
    root.parent.mkdir(parents=True)
    git = with_token(Git(root.parent), order.url, os.environ[variable] if variable else "")
    options = [f"--branch={order.branch}"] * bool(order.branch) + ["--recurse-submodules"] * order.submodules
    done = git.attempt(
        "clone", "--quiet", "--origin=origin", "-c", "core.longpaths=true", *options, "--", order.url, str(root)
    )
    if done.returncode:
        raise UserError(
            f"It cannot be cloned ({remote_complaint(done)}). Check `url`, `branch` and the worker's access."
        )
    git = Git(root)
    if not git.commit_of("HEAD") or not git.ask("symbolic-ref", "--quiet", "HEAD"):
        raise UserError(
            f"It has no {f'branch {order.branch}' if order.branch else 'default branch with commits'}. Give `branch`."
        )
    for key in ("user.name", "user.email"):
        if not git.ask("config", key):
            git.run("config", key, AS_OURSELVES[key])
    if not (project := (root / order.folder).resolve()).is_dir() or not project.is_relative_to(root.resolve()):
        raise UserError(f"It has no folder {order.folder}. Fix `folder`.")
    return Checkout.find(project)
