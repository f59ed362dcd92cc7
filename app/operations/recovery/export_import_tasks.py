"""What becomes of a bug fix or an execution on its way to another clone."""

from dataclasses import replace
from pathlib import Path

from ....core.errors import UserError
from ....core.model.run import Run
from ....core.model.settings import Settings
from ....core.tasks.bug import Bug
from ....core.tasks.execution import ENDED, Chain, keeping_ref
from ....tools.git.command import Git, GitError
from ....tools.git.workspace import AgentFolder
from ....tools.store.archive import ArchivedRun
from ....tools.store.store import Store
from ..common.place import Place
from .runs import worktree_of

_PROVEN_AND_UNDELIVERED = ("tester", "validator", "security", "sign_off", "delivery")
_ONLY_ITS_COMMITS = "Its uncommitted work stayed in the clone that exported it."


def add_task(place: Place, store: Store, carried: ArchivedRun) -> None:
    """With its commits, and without its prompts, its replies and what it observed on this machine."""
    task = replace(store.task(Bug if store.run.kind == "bugfix" else Chain), talk=None, baseline=[], baseline_key="")
    if isinstance(task, Bug):
        carried.bug, tips = task, [task.tip]
    else:
        carried.chain = task = _for_export(task)
        if task.mode == "local":
            carried.run.bases = carried.run.bases[:1]
        tips = [task.tip, *task.beneath, *carried.run.bases[1:]]
    carried.events = [event for event in carried.events if not event.kind.startswith(("move:", "raw:", "stop:"))]
    git = place.checkout.git
    if present := [tip for tip in tips if tip and git.commit_of(tip)]:
        wanted = "".join(f"{each}\n" for each in (*present, f"^{store.run.bases[0]}"))
        # A thin pack holds differences from the base, so less of the code around an edit travels.
        carried.commits = git.run("pack-objects", "--quiet", "--revs", "--thin", "--stdout", feed=wanted.encode())


def _for_export(chain: Chain) -> Chain:
    """An agent's settings can name programs and hold secrets. Local mode's commits hold the user's own loose files."""
    executions = [replace(each, prompt="", agent_config={}, session_id=None) for each in chain.executions]
    chain = replace(chain, executions=executions, workspace="", start="", candidate="")
    if chain.mode == "local":
        chain.tip = ""
        for each in executions:
            each.before_commit = each.after_commit = None
    return chain


def has_loose_work(store: Store) -> bool:
    """Whether an execution's worktree holds what no commit does."""
    folder = store.task(Chain).workspace if store.run.kind == "execution" else ""
    return bool(folder and (workspace := AgentFolder(Path(folder))).owner and workspace.git.changes())


def unpack_commits(git: Git, carried: ArchivedRun) -> None:
    run, task = carried.run, carried.task
    try:
        if carried.commits:
            git.run("unpack-objects", "-q", "--strict", feed=carried.commits)
    except GitError as error:
        raise UserError(f"The commits of run {run.id} cannot be read. Export the state again. {error}") from None
    if not all(map(git.commit_of, run.bases)) or (task and task.tip and not git.commit_of(task.tip) and not run.landed):
        raise UserError(f"The archive lacks commits of run {run.id}. Export it from the clone that made them.")


def receive_task(place: Place, store: Store, carried: ArchivedRun) -> None:
    """Nothing is pushed or landed on the word of the other machine's checks."""
    run, bug, chain = store.run, carried.bug, carried.chain
    moving = run.status in ("running", "awaiting_proposals") or run.obstacle
    if bug and not bug.stopped and bug.phase in _PROVEN_AND_UNDELIVERED:
        bug.phase, bug.question, bug.tip, moving = "integrator", None, "", True
    if chain:
        _settle(place, run, chain)
    if moving and run.status != "impossible":
        run.move_to("interrupted", "It was imported, and goes on from its last step.")
    store.add_event("imported", (), "")
    store.save_task(bug or chain)


def _settle(place: Place, run: Run, chain: Chain) -> None:
    if chain.mode == "worktree":
        beside = worktree_of(place, run, Settings()).parent
        chain.workspace = str(beside.parent / f"exec-{beside.name}")
    last = chain.last
    if last.status in ENDED or not last.started_at:
        return
    if last.agent_type == "sonarremedy":
        chain.phase, last.status = "preparation", "paused"
    else:
        last.status, last.error = "stopped", _ONLY_ITS_COMMITS
        run.move_to("impossible", last.error)


def restore_refs(git: Git, store: Store, carried: ArchivedRun) -> None:
    """A branch that is here already stays as it is."""
    run, tip = store.run, carried.task.tip if carried.task else ""
    if not (tip and git.commit_of(tip)):
        return
    if carried.chain:
        git.run("update-ref", keeping_ref(run.id), tip)
    if carried.run.published:
        git.attempt("update-ref", ref := f"refs/heads/{run.branch}", tip, "")
        run.published = tip if git.commit_of(ref) == tip else ""
        store.save_run()
