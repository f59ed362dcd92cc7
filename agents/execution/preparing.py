"""Makes an execution's base and its worktree."""

from dataclasses import replace

from ...core.tasks.execution import keeping_ref
from ...core.tasks.task import Stops
from ...core.tasks.trajectory import Move
from ...tools.git.worktree import Worktree
from ...tools.queue.store import Store
from ...tools.runners.run import end_orphans
from ..session import Session
from ..tasks.handover import replay
from ..workplace import open_worktree
from .desk import ChainDesk


async def prepare(desk: ChainDesk) -> str:
    chain, session, last = desk.task, desk.session, desk.task.last
    run, workspace = session.run, desk.workspace
    if chain.mode == "local":
        _rest_on(desk, workspace.snapshot(session.checkout.head()))
    elif not chain.tip:
        _rest_on(desk, _with_earlier_steps(desk) if chain.beneath else run.base)
    if chain.mode == "worktree" and not workspace.owner:
        await _make_workspace(desk)
    chain.start = chain.tip if chain.mode == "local" else desk.snapshot()
    last.before_commit, last.status = chain.tip, "running"
    desk.hear(Move("user_message", last.prompt))
    if last.agent_type == "person":
        chain.candidate = chain.start
        return "integrator"
    return "developer" if last.agent_type == "sonarremedy" else "coder"


def _rest_on(desk: ChainDesk, base: str) -> None:
    session = desk.session
    if base != session.run.base:
        session.run.bases.append(base)
        session.ledger.add_base(base)
    session.checkout.git.run("update-ref", keeping_ref(session.run.id), base)
    desk.task.tip = base
    desk.save()


def _with_earlier_steps(desk: ChainDesk) -> str:
    session = desk.session
    session.worktree.open(session.run.base)
    if conflicts := replay(session, desk.task.beneath, session.run.base):
        raise Stops(f"The steps before it conflict in {', '.join(conflicts)}. Sync them, and start this one again.")
    return desk.take(session.worktree.head, session.worktree.path)


async def _make_workspace(desk: ChainDesk) -> None:
    """An agent with tools will want to run the tests, so it gets `--copy` and `--setup` too."""
    chain, session = desk.task, desk.session
    if chain.last.agent_type in ("sonarremedy", "person"):
        Worktree(desk.workspace.path, session.checkout, session.run.branch).open(chain.tip)
    else:
        own = Store(session.store.database, replace(session.run, worktree=chain.workspace))
        beside = Session(session.checkout, session.state, own, session.say)
        try:
            await open_worktree(beside, chain.tip)
        finally:
            beside.close()
            end_orphans(desk.workspace.path)
    desk.workspace.hand_over(session.state.path, chain.sparse)
