"""Proves some of a run's fixes with none of the others. The session must be on a copy of the state."""

from collections.abc import Collection

from ...core.model.fix import Fix, by_path
from ...tools.git.landing import Landing
from ...tools.git.user_commits import commit_in_clone
from ..delivery.branch import by_commit, catch_up, message_for
from ..delivery.pull_markers import Mark
from ..state.session import Session
from .baseline import prove_baseline
from .final_check import pass_final_check
from .intake import take_in
from .integrator import Integrator


async def prove_base(session: Session) -> None:
    """Once for all pull requests. It does nothing more on the base that the run has already proven."""
    await session.workspace.open()
    await take_in(session, [])
    await prove_baseline(session)
    session.store.save_run()


async def prove_alone(session: Session, chosen: Collection[str]) -> list[Fix]:
    """Those that pass. The worktree then holds their commits."""
    queue, ledger = session.queue, session.ledger
    await session.workspace.open()
    others = [
        fix
        for fix in ledger.fixes.values()
        if fix.state != "landed"
        and (fix.id not in chosen or all(entry.finding.unplaced for entry in queue.held_by(fix)))
    ]
    for fix in others:
        fix.state = "dropped"
    queue.record(others)
    queue.replay()
    integrator = Integrator(session.sources, session.workspace)
    while True:
        while batch := integrator.next_batch(more_coming=False):
            await integrator.prove(batch)
        if await pass_final_check(session.sources, session.workspace):
            await catch_up(session.sources, session.workspace)
            return ledger.having("proven")


def commit_as_the_user(session: Session, fixes: list[Fix], mark: Mark, template: str | None) -> str:
    """In the private clone, so that the checkout stays as it is. Gives the last commit, fetched into it."""
    run, worktree = session.run, session.worktree
    *earlier, (last, message) = [
        (group[-1].commit, message_for(session.queue, group, template)) for group in by_commit(fixes)
    ]
    steps = [*earlier, (last, message + mark.trailer(run.base, worktree.git.text("rev-parse", f"{last}^{{tree}}")))]
    worktree.move_to(run.base)
    with worktree.lent(by_path(fixes)):
        tip = commit_in_clone(session.checkout, worktree.git, steps)[-1]
        Landing(session.checkout, run.id).fetch(tip, worktree.path)
    return tip
