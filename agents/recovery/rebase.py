"""Moves a run onto a later commit of the user's branch."""

from ...core.model.fix import Fix, by_path
from ...core.text.document import Conflict
from ..state.session import Session


def move_onto(session: Session, commit: str) -> None:
    """Fixes that the commit already holds count as landed. The others must be proven again."""
    ledger = session.ledger
    proven = ledger.having("proven")
    wanted = {path: ledger.on_branch(path).content for path in by_path(proven)}
    session.run.bases.append(commit)
    ledger.add_base(commit)
    whole = {path for path, content in wanted.items() if ledger.base(path).content == content}
    present = [fix for fix in proven if all(path in whole or _holds(session, fix, path) for path in fix.paths)]
    with session.store.database.transaction():
        for fix in present:
            fix.state = "landed"
            ledger.index(fix)
        session.queue.replay(also=present)
        session.store.save_run()


def _holds(session: Session, fix: Fix, path: str) -> bool:
    base = session.ledger.base(path)
    try:
        base.apply(fix.hunks(path))
    except Conflict:
        return any(map(base.holds, fix.hunks(path)))
    return False
