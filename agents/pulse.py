"""Lets other processes follow a run, and stop it."""

import asyncio
import json
import time
from collections.abc import Awaitable

from ..core.errors import UserError
from ..core.run import Pulse
from .session import Session

SAMPLE = "sample"
"""The kind of event that holds the outcomes at one time."""
_SECONDS = 0.5
_SAMPLES_A_RUN = 100


async def with_pulse(session: Session, work: Awaitable[object]) -> None:
    """Raises UserError if a person stops it."""
    task, store, sampled = asyncio.ensure_future(work), session.store, {}
    started = due = time.time()
    store.beat(Pulse(started, {}), first=True)
    try:
        while True:
            ended, now = (await asyncio.wait([task], timeout=_SECONDS))[0], time.time()
            if (outcomes := +session.board.outcomes) and outcomes != sampled and (ended or now >= due):
                store.add_event(SAMPLE, (), json.dumps(sampled := outcomes))
                due = now + (now - started) / _SAMPLES_A_RUN
            if ended:
                task.result()
                return
            if store.beat(Pulse(now, dict(session.activity))):
                raise UserError("A person stopped the run. Nothing is lost: the same command carries on.")
    finally:
        session.stopping.set()
        task.cancel()
        await asyncio.wait([task])
