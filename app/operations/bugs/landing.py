"""Brings a bug's fix into the user's branch, by rebase."""

from ....agents.bugfix.desk import BugDesk
from ....core.errors import UserError
from ....core.tasks.bug import Bug
from ..engine import session_of
from ..land import Landed, Mode, require_branch
from ..place import Place
from ..task_landing import land_task
from ..watcher import Watcher
from .standing import standing_of


def land_bug(
    place: Place, run: str, mode: Mode, execute: bool, watcher: Watcher, into: str | None, template: str | None
) -> Landed:
    with place.store(run, ("bugfix",)) as store:
        bug, standing = store.task(Bug), standing_of(place, store)
        if store.run.landed:
            raise UserError(f"The fix of run {run} has been merged already.")
        if bug.phase != "done":
            raise UserError(f"Run {run} has nothing to land. {standing.message} Next: {standing.next}")
        require_branch(place, store, into)
        landed = land_task(place, store, bug.tip, mode, execute, watcher, template)
        if execute:
            with session_of(place, store, watcher) as session:
                BugDesk(session, bug).record_cycle("fixed and merged")
        if execute and bug.issue:
            watcher.say(f"{bug.issue_url} stays open, since the fix is only in your own branch.")
        words = (*(("--into", into) if into else ()), *(("--commit-message", template) if template else ()))
        again = place.command("land", "--run", run, *words, "--mode", mode, "--execute")
        return landed.model_copy(update={"findings": 1, "next": None if execute else again})
