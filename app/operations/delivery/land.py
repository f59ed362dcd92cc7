"""Brings a run's proven fixes into the user's branch."""

import time
from typing import Literal

from pydantic import BaseModel

from ....agents.delivery.branch import by_commit, message_for, provisional
from ....agents.recovery.rebase import move_onto
from ....agents.state.session import Session
from ....core.errors import UserError
from ....core.model.commit_messages import check_template
from ....core.model.fix import Fix
from ....core.model.run import UNDO_SECONDS
from ....tools.git.landing import Landing
from ....tools.store.store import Store
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.engine import advance, session_of

Mode = Literal["preserve", "squash", "stage"]


class Landed(BaseModel):
    run: str
    executed: bool
    mode: Mode
    branch: str | None
    """The user's. None when HEAD is detached."""
    commits: int
    """On the run's branch."""
    findings: int
    files: list[str]
    replay: bool
    """The user's branch has moved, so the fixes are proven again on it first."""
    dropped: int = 0
    """Findings whose fixes did not survive the replay."""
    parked: int
    back: str | None = None
    """A ref to the user's commit before landing."""
    next: str | None


def land(
    place: Place,
    mode: Mode,
    execute: bool,
    observer: Observer,
    run: str | None = None,
    into: str | None = None,
    template: str | None = None,
) -> Landed:
    with place.store(run) as store:
        require_branch(place, store, into)
        check_template(template or "")
        if not execute:
            return _preview(place, store, mode, into, template)
        with place.state.locked():
            store.reload()
            landing = Landing(place.checkout, store.run.id)
            landing.undo_unfinished()
            before = _preview(place, store, mode, into)
            with session_of(place, store, observer) as session:
                fixed = session.queue.outcomes["fixed"]
                _bring_up_to_date(session)
                result = _preview(place, store, mode, into)
                result.dropped = max(0, fixed - session.queue.outcomes["fixed"])
                if fixes := session.ledger.having("proven"):
                    result.back = _land(session, landing, fixes, mode, template or session.settings.commit_message)
        return result.model_copy(update={"executed": True, "replay": before.replay, "next": None})


def require_branch(place: Place, store: Store, into: str | None) -> None:
    current, started = place.checkout.branch(), store.run.start_branch
    if into and into != (current or "HEAD"):
        raise UserError(f"--into {into} is not the branch that is checked out. Switch to it first.")
    if started and current != started and not into:
        raise UserError(
            f"Run {store.run.id} started on {started}, and the checkout is on {current or 'no branch'}. "
            f"Switch back, or add --into {current or 'HEAD'}"
        )


def _preview(place: Place, store: Store, mode: Mode, into: str | None, template: str | None = None) -> Landed:
    run, checkout = store.run, place.checkout
    entries, ledger = store.snapshot()
    fixes = [fix for fix in ledger.values() if fix.state == "proven" or (fix.state == "staged" and not fix.held)]
    files = sorted({path for fix in fixes for path in fix.paths})
    Landing(checkout, run.id).require_clean(files)
    ids = {fix.id for fix in fixes}
    words = (*(() if store.is_latest() else ("--run", run.id)), *(("--into", into) if into else ()))
    words += ("--commit-message", template) if template else ()
    return Landed(
        run=run.id,
        executed=False,
        mode=mode,
        branch=checkout.branch(),
        commits=len({fix.commit or fix.id for fix in fixes}),
        findings=sum(entry.counted and entry.fix in ids for entry in entries.values()),
        files=files,
        replay=checkout.head() != run.base,
        parked=sum(fix.state == "parked" for fix in ledger.values()),
        next=place.command("land", *words, "--mode", mode, "--execute") if fixes else None,
    )


def _bring_up_to_date(session: Session) -> None:
    run, ledger, head = session.run, session.ledger, session.checkout.head()
    # An answer from a page can be taken back for some seconds, and must not be left out for that.
    dues = [each.due for each in session.store.answers(undue=True).values()]
    time.sleep(min(max(max(dues, default=0) - time.time(), 0), UNDO_SECONDS))
    if head != run.base:
        move_onto(session.queue, head)
    proven = ledger.having("proven")
    unpublished = proven and (proven[-1].commit != run.published or not session.checkout.git.commit_of(run.published))
    if ledger.staged or session.store.answers() or unpublished or provisional(session.workspace):
        advance(session, may_spend=False, unchanged=False)
        if run.obstacle:
            raise UserError(f"Nothing was landed. {run.message}")
    if session.checkout.head() != head:
        raise UserError("Your branch moved while the fixes were being proven. Nothing was landed; run this again.")


def _land(session: Session, landing: Landing, fixes: list[Fix], mode: Mode, template: str | None) -> str:
    run, tip = session.run, fixes[-1].commit
    landing.fetch(tip, session.worktree.path)
    if mode == "stage":
        landing.stage(run.base, tip)
        run.landed = True
        session.store.save_run()
        return landing.back
    groups = [fixes] if mode == "squash" else by_commit(fixes)
    steps = [(group[-1].commit, message_for(session.queue, group, template)) for group in groups]
    made = landing.commit(run.base, steps, session.worktree.path.parent)
    for group, commit in zip(groups, made, strict=True):
        for fix in group:
            fix.commit = commit
    run.landed = run.status in ("done", "impossible", "re_scan_required")
    move_onto(session.queue, made[-1])
    return landing.back
