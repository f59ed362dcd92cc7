"""What the single steps share: a session on the run, and the shape of their results."""

from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from ....agents.recovery.manual_steps import Receipt
from ....agents.state.session import Session
from ....core.model.run import Run, Steps
from ....core.model.settings import Settings
from ....tools.store.sqlite import copy_in_memory
from ....tools.store.store import Store
from ...results.summary import Summary
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.engine import session_of
from ..status.summary import summarise


class StepResult(Summary):
    executed: bool
    receipts: tuple[Receipt, ...] = ()
    """What became of each proposal that the step read."""
    affected: tuple[str, ...] = ()
    """The jobs or findings that the step acted on, or would."""


def stepped(place: Place, store: Store, **more: Any) -> StepResult:
    return StepResult(**dict(summarise(place, store)), executed=True, **more)


def only_planned(place: Place, store: Store, what: str, **more: Any) -> StepResult:
    summary = dict(summarise(place, store)) | {"status": "planned", "next": None}
    return StepResult(**summary | {"message": f"{what} Nothing was changed; add --execute."}, executed=False, **more)


def drive_by_steps(run: Run) -> Steps:
    """Outside agents take the place of the run's model."""
    run.settings = {key: value for key, value in run.settings.items() if key not in ("model", "model_command")}
    run.steps = run.steps or Steps()
    run.steps.only = ()
    return run.steps


@contextmanager
def stepping(
    place: Place,
    run: str | None,
    observer: Observer,
    execute: bool,
    settings: Settings | None = None,
    by_steps: bool = False,
) -> Generator[Session]:
    """Holds the lock. Without `execute`, the session is on a copy of the state."""
    with place.store(run) as store, ExitStack() as stack:
        if execute:
            stack.enter_context(place.state.locked())
            store.reload()
        else:
            store.database = stack.enter_context(closing(copy_in_memory(store.database)))
        if settings:
            store.run.adopt(settings.model_dump(mode="json"))
        if by_steps:
            drive_by_steps(store.run)
        with session_of(place, store, observer if execute else Observer()) as session:
            yield session
