"""Moves a run onto a later commit of the user's branch."""

from ...core.model.fix import Fix, by_path
from ...core.text.document import Conflict
from ..state.queue import FindingQueue


def move_onto(queue: FindingQueue, commit: str) -> None:
    """Fixes that the commit already holds count as landed. The others must be proven again."""
    ledger = queue.ledger
    proven = ledger.having("proven")
    wanted = {path: ledger.on_branch(path).content for path in by_path(proven)}
    queue.store.run.bases.append(commit)
    ledger.add_base(commit)
    whole = {path for path, content in wanted.items() if ledger.base(path).content == content}
    present = [fix for fix in proven if all(path in whole or _holds(queue, fix, path) for path in fix.paths)]
    with queue.store.database.transaction():
        for fix in present:
            fix.state = "landed"
            ledger.index(fix)
        queue.replay(also=present)
        queue.store.save_run()


def _holds(queue: FindingQueue, fix: Fix, path: str) -> bool:
    base = queue.ledger.base(path)
    try:
        base.apply(fix.hunks(path))
    except Conflict:
        return any(map(base.holds, fix.hunks(path)))
    return False
