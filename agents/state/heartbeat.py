"""Lets other processes follow a run, and stop it."""

import asyncio
import json
import time
from collections.abc import Awaitable

from ...core.errors import UserError
from ...core.model.run import Heartbeat
from .session import Session

SAMPLE = "sample"
"""The kind of event that holds the outcomes at one time."""
_SECONDS = 0.5
_SAMPLES_A_RUN = 100


async def with_heartbeat(session: Session, work: Awaitable[object]) -> None:
    """Raises UserError if a person stops it."""
    task, store, sampled = asyncio.ensure_future(work), session.store, {}
    started = due = time.time()
    store.beat(Heartbeat(started, {}), first=True)
    try:
        while True:
            ended, now = (await asyncio.wait([task], timeout=_SECONDS))[0], time.time()
            if (outcomes := +session.queue.outcomes) and outcomes != sampled and (ended or now >= due):
                store.add_event(SAMPLE, (), json.dumps(sampled := outcomes))
                due = now + (now - started) / _SAMPLES_A_RUN
            if ended:
                task.result()
                return
            if store.beat(Heartbeat(now, dict(session.reporter.activity))):
                raise UserError("A person stopped the run. Nothing is lost: the same command carries on.")
    finally:
        session.stopping.set()
        task.cancel()
        await asyncio.wait([task])
