"""Runs the recovery graph until it ends or waits, from wherever it last stood."""

from typing import Any

from langgraph.types import Command

from ..agents.recovery.baseline import baseline_holds
from ..agents.recovery.scheduler import Scheduler
from ..agents.state.heartbeat import with_heartbeat
from ..agents.state.session import Session
from ..tools.llm.client import ModelUnusable
from .checkpoints import checkpointed
from .recovery import Roles, recovery_graph


async def run_recovery(session: Session, may_spend: bool, unchanged: bool) -> None:
    """Hold the state's lock. `unchanged` says that the settings are those of the last checkpoint."""
    session.stopping.clear()
    scheduler = Scheduler(session, may_spend)
    try:
        async with checkpointed(recovery_graph(), session) as graph:
            entry = await _way_in(graph, session, scheduler, unchanged)
            await with_heartbeat(session, graph.ainvoke(entry, context=Roles(session, scheduler), durability="sync"))
    finally:
        session.stopping.set()
        await scheduler.stop()
    if isinstance(scheduler.stopped_by, ModelUnusable):
        raise scheduler.stopped_by


async def _way_in(graph: Any, session: Session, scheduler: Scheduler, unchanged: bool) -> object:
    last = await graph.aget_state(graph.config)
    if last.interrupts:
        return Command(resume=True)
    if unchanged and {"planner", "worker", "integrator"} & set(last.next) and baseline_holds(session):
        # This skips intake, and with it the fixing of what a killed process left.
        with scheduler.unless_blocked():
            await session.workspace.open()
            return None
    return {"status": "running"}
