"""Builds a queue and stops, before any check is needed."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from ....agents.recovery.manual_steps import take_stock
from ....core.errors import Blocked, UserError
from ....core.text.wording import count
from ....tools.config.projects import checkout_at
from ....tools.reports.formats.fetched import origin_of
from ....tools.store.database import FILE_NAME
from ....tools.store.store import Store
from ..common.observer import Observer
from ..common.place import Place
from ..common.step_files import QUEUES
from ..recovery.discard import discard
from ..recovery.engine import session_of
from ..recovery.plan import Plan, plan, read_in
from ..recovery.recover import Request, checkout_notes, index_state, settings_for
from ..recovery.runs import open_run
from .common import StepResult, drive_by_steps, stepped
from .fetch import CHUNK_SIZE, Exports, fetch


class Queue(BaseModel):
    state: str
    export: str
    findings: int
    run: str | None = None
    next: str | None = None


class Queues(BaseModel):
    executed: bool
    fetched: Exports
    queues: list[Queue]


def place_for(exports: Sequence[str], repo: Path | None, state: Path | None, project: str | None) -> Place:
    """With nothing else to go by, an export that is not of the checkout here names the one that `fetch` was given."""
    known = repo or project or (state and (state / FILE_NAME).is_file())
    if not known and exports and (origin := origin_of(Path(exports[0]))):
        here, there = checkout_at(Path()), checkout_at(Path(origin.checkout))
        if there and (not here or here.root == there.root or not here.git.commit_of(origin.head)):
            repo = there.project
    return Place.find(repo, state, project)


def plan_slice(place: Place, request: Request, observer: Observer) -> Plan:
    planned = plan(place, request, observer)
    planned.message = f"Nothing was changed. Add --execute to build the queue in {place.state.path}."
    return planned


def slice_findings(place: Place, request: Request, observer: Observer) -> StepResult:
    """The same findings carry their open run on, with the checks that are bound to it."""
    place.checkout.head()
    settings = settings_for(place, request, remember=True)
    with closing(place.state.open()) as database, place.state.locked():
        store = Store(database, open_run(place, database, settings, request.fresh))
        if store.run.scanned_base and store.run.imported is None:
            settings = settings_for(place, replace(request, run=store.run.id), remember=True)
        store.run.adopt(settings.model_dump(mode="json"))
        drive_by_steps(store.run)
        try:
            with session_of(place, store, observer) as session:
                for text in checkout_notes(place, store.run):
                    session.reporter.note(text)
                asyncio.run(read_in(session))
                take_stock(session)
        except (Blocked, UserError) as error:
            if not store.run.scanned_base:
                discard(place, store)
            raise (UserError(str(error)) if isinstance(error, Blocked) else error) from None
        index_state(place, request)
        return stepped(place, store)


def run_all(place: Place, request: Request, observer: Observer, execute: bool, chunk_size: int = CHUNK_SIZE) -> Queues:
    """Each chunk gets a state folder of its own, inside the place's."""
    fetched = fetch(place, request, observer, chunk_size=chunk_size, save=execute)
    queues: list[Queue] = []
    for number, chunk in enumerate(fetched.chunks if fetched.total else (), 1):
        own = Place.find(place.checkout.project, place.state.path / QUEUES / f"{number:03}")
        queues.append(Queue(state=str(own.state.path), export=chunk.export, findings=chunk.findings))
        if execute:
            observer.say(f"Slicing {count(chunk.findings, 'finding')} into {own.state.path}")
            sliced = slice_findings(own, replace(request, flags={**request.flags, "export": [chunk.export]}), observer)
            queues[-1].run, queues[-1].next = sliced.run, sliced.next
    fetched.next = None
    return Queues(executed=execute, fetched=fetched, queues=queues)
