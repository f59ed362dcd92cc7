"""Runs the recovery graph until it ends or waits, from wherever it last stood."""

from typing import Any

from langgraph.types import Command

from ..agents.baseline import baseline_holds
from ..agents.crew import Crew
from ..agents.pulse import with_pulse
from ..agents.session import Session
from ..agents.workplace import open_worktree
from ..tools.model.client import ModelUnusable
from .checkpoints import checkpointed
from .recovery import Roles, recovery_graph


async def run_recovery(session: Session, may_spend: bool, unchanged: bool) -> None:
    """Hold the state's lock. `unchanged` says that the settings are those of the last checkpoint."""
    session.stopping.clear()
    crew = Crew(session, may_spend)
    try:
        async with checkpointed(recovery_graph(), session) as graph:
            entry = await _way_in(graph, session, crew, unchanged)
            await with_pulse(session, graph.ainvoke(entry, context=Roles(session, crew), durability="sync"))
    finally:
        session.stopping.set()
        await crew.stop()
    if isinstance(crew.stopped_by, ModelUnusable):
        raise crew.stopped_by


async def _way_in(graph: Any, session: Session, crew: Crew, unchanged: bool) -> object:
    last = await graph.aget_state(graph.config)
    if last.interrupts:
        return Command(resume=True)
    if unchanged and {"planner", "worker", "integrator"} & set(last.next) and baseline_holds(session):
        # This skips intake, and with it the mending of what a killed process left.
        with crew.unless_blocked():
            await open_worktree(session)
            return None
    return {"status": "running"}
