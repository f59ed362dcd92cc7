"""Brings a bug's fix into the user's branch, by rebase."""

from ....agents.bugfix.comments import tell_tracker
from ....agents.bugfix.context import BugContext
from ....core.errors import UserError
from ....core.tasks.bug import Bug
from ....tools.git.landing import Landing
from ..common.observer import Observer
from ..common.place import Place
from ..delivery.land import Landed, Mode, require_branch
from ..delivery.land_task import land_commits
from ..recovery.engine import session_of
from .status import status_of_bug


def land_bug(
    place: Place, run: str, mode: Mode, execute: bool, observer: Observer, into: str | None, template: str | None
) -> Landed:
    with place.store(run, ("bugfix",)) as store:
        bug, status = store.task(Bug), status_of_bug(place, store)
        if store.run.landed:
            raise UserError(f"The fix of run {run} has been merged already. `clean` removes the run.")
        if bug.phase != "done":
            raise UserError(f"Run {run} has nothing to land. {status.message} Next: {status.next}")
        require_branch(place, store, into)
        git, base = place.checkout.git, store.run.base
        if not git.commit_of(bug.tip):
            raise UserError(f"The commits of run {run} are no longer in this repository. Start it again with --fresh.")
        commits, files = git.text("rev-list", "--reverse", f"{base}..{bug.tip}").split(), git.differing(base, bug.tip)
        words = (*(("--into", into) if into else ()), *(("--commit-message", template) if template else ()))
        landed = Landed(
            run=run,
            executed=execute,
            mode=mode,
            branch=place.checkout.branch(),
            commits=len(commits),
            findings=1,
            files=files,
            replay=place.checkout.head() != base,
            parked=0,
            next=None if execute else place.command("land", "--run", run, *words, "--mode", mode, "--execute"),
        )
        if not execute:
            Landing(place.checkout, run).require_clean(files)
            return landed
        landed.back = land_commits(place, store, commits, mode, observer, template)
        with session_of(place, store, observer) as session:
            context = BugContext(session, bug)
            context.record_cycle("fixed and merged")
            tell_tracker(context)
        if bug.issue:
            observer.say(f"{bug.issue_url} stays open, since the fix is only in your own branch.")
        return landed
