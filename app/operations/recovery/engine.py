"""Runs the graph on a run, for any operation that needs it to move."""

import asyncio
from collections.abc import Generator
from contextlib import closing, contextmanager

from ....agents.state.session import Session
from ....core.errors import UserError
from ....core.model.settings import Settings
from ....tools.runners.run import end_orphans
from ....tools.store.folder import Busy
from ....tools.store.store import Store
from ..common.observer import Observer
from ..common.place import Place
from .runs import worktree_of

_CARRIES_ON = {"recovery": ("recover", "--run"), "bugfix": ("bugfix", "--run"), "execution": ("execution", "start")}


@contextmanager
def session_of(place: Place, store: Store, observer: Observer) -> Generator[Session]:
    run = store.run
    if run.imported is not None:
        words = _CARRIES_ON[run.kind]
        raise UserError(
            f"Run {run.id} was imported, and its commands and hosts are not approved here. Repeat the `{words[0]}` "
            f"command that started it, or see them with `{place.command(*words, run.id, '--execute')}`."
        )
    if not all(map(place.checkout.git.commit_of, run.bases)):
        raise UserError(f"The commit that run {run.id} started from is not in this repository. Start a new run.")
    if run.status != "planned":
        run.root = str(place.checkout.root)
        run.worktree = str(worktree_of(place, run, Settings.model_validate(run.settings)))
    session = Session(place.checkout, place.state, store, observer.say, place.grants())
    with closing(session), observer.watching(session):
        yield session


def advance(session: Session, may_spend: bool, unchanged: bool = True) -> None:
    """Hold the state's lock. Without `may_spend`, no model is asked."""
    from ....graph.running import run_recovery  # LangGraph takes a second to load, which a plan need not wait for.

    run = session.run
    run.move_to("running")
    session.store.save_run()
    try:
        asyncio.run(run_recovery(session, may_spend, unchanged))
    except UserError as error:
        run.move_to("interrupted", str(error))
        session.store.save_run()
        raise
    finally:
        end_orphans(session.worktree.path)


def carry_out(place: Place, store: Store, observer: Observer) -> bool:
    """Has waiting answers carried out. False if another process holds the run, and will do so."""
    while store.answers():
        try:
            with place.state.locked():
                store.reload()
                with session_of(place, store, observer) as session:
                    advance(session, may_spend=False)
        except Busy:
            return False
        if store.run.obstacle:
            break
    return True
