"""Lands a task's branch: as its own commits, as one, or as staged edits."""

import asyncio
import re

from ...agents.tasks.handover import proven_on
from ...core.errors import UserError
from ...core.messages import RUN_TRAILER, check_template, filled
from ...tools.git.landing import Landing
from ...tools.processes.run import end_orphans
from ...tools.queue.store import Store
from .engine import session_of
from .land import Landed, Mode, require_clean
from .place import Place
from .watcher import Watcher


def land_task(
    place: Place, store: Store, tip: str, mode: Mode, execute: bool, watcher: Watcher, template: str | None = None
) -> Landed:
    run, checkout = store.run, place.checkout
    check_template(template or "")
    if not checkout.git.commit_of(tip):
        raise UserError(f"The commits of run {run.id} are no longer in this repository. Start it again with --fresh.")
    files, landing = checkout.git.differing(run.base, tip), Landing(checkout, run.id)
    result = Landed(
        run=run.id,
        executed=execute,
        mode=mode,
        branch=checkout.branch(),
        commits=int(checkout.git.text("rev-list", "--count", f"{run.base}..{tip}")),
        findings=0,
        files=files,
        replay=checkout.head() != run.base,
        parked=0,
        next=None,
    )
    if not execute:
        require_clean(landing, files)
        return result
    with place.state.locked(run.lock), session_of(place, store, watcher) as session:
        landing.undo_unfinished(f"{RUN_TRAILER}: {run.id}")
        require_clean(landing, files)
        head = checkout.head()
        try:
            steps = asyncio.run(proven_on(session, tip, head))
        finally:
            end_orphans(session.worktree.path)
        if checkout.head() != head:
            raise UserError("Your branch moved while the checks ran. Nothing was landed; run this again.")
        if steps:
            landing.fetch(steps[-1][0], session.worktree.path)
            if mode == "stage":
                landing.stage(steps[-1][0])
            else:
                steps = [(steps[-1][0], _squashed([text for _, text in steps]))] if mode == "squash" else steps
                landing.commit([(commit, _worded(text, template, run.id, files)) for commit, text in steps])
        run.landed = True
        store.save_run()
    return result.model_copy(update={"back": landing.back if steps else None, "commits": len(steps)})


def _squashed(messages: list[str]) -> str:
    subjects = "".join(f"- {text.partition(chr(10))[0]}\n" for text in messages[1:])
    return f"{messages[0].strip()}\n\n{subjects}"


def _worded(message: str, template: str | None, run: str, files: list[str]) -> str:
    subject, _, body = re.sub(rf"(?m)^{RUN_TRAILER}: .*\n*", "", message).partition("\n")
    values = {
        "subject": subject,
        "body": body.strip(),
        "rules": "",
        "paths": ", ".join(files),
        "count": "1",
        "run": run,
    }
    return filled(template, values, [f"{RUN_TRAILER}: {run}"])
