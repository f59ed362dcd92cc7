"""Lands a task's branch: as its own commits, as one, or as staged edits."""

import asyncio
import re
from collections.abc import Sequence

from ....agents.tasks.branch import proven_on
from ....core.errors import Blocked, UserError
from ....core.model.commit_messages import RUN_TRAILER, check_template, filled
from ....core.tasks.execution import is_trackers
from ....tools.git.landing import Landing
from ....tools.runners.run import end_orphans
from ....tools.store.store import Store
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.engine import session_of
from .land import Mode


def land_commits(
    place: Place, store: Store, commits: Sequence[str], mode: Mode, observer: Observer, template: str | None
) -> str | None:
    """Gives a ref to the user's commit before, or None if their branch has it all already."""
    run, checkout = store.run, place.checkout
    check_template(template or "")
    touched = {path for commit in commits for path in checkout.git.differing(f"{commit}^", commit)}
    files, landing = sorted(path for path in touched if not is_trackers(path)), Landing(checkout, run.id)
    with place.state.locked(run.lock), session_of(place, store, observer) as session:
        landing.undo_unfinished()
        landing.require_clean(files)
        head = checkout.head()
        try:
            steps = asyncio.run(proven_on(session, commits, head))
        except Blocked as blocked:
            raise UserError(f"Nothing was landed. {blocked}") from None
        finally:
            end_orphans(session.worktree.path)
        if checkout.head() != head:
            raise UserError("Your branch moved while the checks ran. Nothing was landed; run this again.")
        if steps:
            landing.fetch(steps[-1][0], session.worktree.path)
            if mode == "stage":
                landing.stage(head, steps[-1][0])
            else:
                steps = [(steps[-1][0], _squashed([text for _, text in steps]))] if mode == "squash" else steps
                worded = [(commit, _worded(text, template, run.id, files)) for commit, text in steps]
                landing.commit(head, worded, session.worktree.path.parent)
        run.landed = True
        store.save_run()
    return landing.back if steps else None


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
