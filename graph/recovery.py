"""The recovery graph. Its state holds counters; findings, jobs and fixes live in the queue."""

import asyncio
from dataclasses import dataclass
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send, interrupt

from ..agents.delivery.branch import publish_branch
from ..agents.proposers.fixer import run_fixers
from ..agents.recovery.advisory_scores import advise
from ..agents.recovery.baseline import prove_baseline
from ..agents.recovery.final_check import pass_final_check
from ..agents.recovery.intake import read_findings, take_in
from ..agents.recovery.leases import collect_proposals
from ..agents.recovery.outcome import conclude
from ..agents.recovery.scheduler import Scheduler
from ..agents.recovery.scope import apply_scope
from ..agents.sonar.confirm import confirm_fixes
from ..agents.sonar.destination import check_destination
from ..agents.sonar.scanning import scan_base
from ..agents.state.session import Session
from ..agents.state.worktree_setup import open_worktree
from ..core.model.run import EXIT_CODES, Status


class RecoveryState(TypedDict, total=False):
    epoch: int
    runnable: bool
    status: Status
    workers: int
    worker: int


@dataclass(frozen=True)
class Roles:
    session: Session
    scheduler: Scheduler


async def intake(state: RecoveryState, runtime: Runtime[Roles]) -> RecoveryState:
    session = runtime.context.session
    exported = await read_findings(session)
    if runtime.context.scheduler.may_spend and session.settings.scan:
        session.note(await asyncio.to_thread(check_destination, session))
    with runtime.context.scheduler.unless_blocked():
        await open_worktree(session)
        await take_in(session, exported)
    return {"status": "running", "workers": session.settings.workers}


async def baseline(state: RecoveryState, runtime: Runtime[Roles]) -> None:
    session, scheduler = runtime.context.session, runtime.context.scheduler
    if not scheduler.blocked:
        with scheduler.unless_blocked():
            await prove_baseline(session)
            with scheduler.asking_sonar():
                await scan_base(session)
            await run_fixers(session)
            collect_proposals(session)


async def planner(state: RecoveryState, runtime: Runtime[Roles]) -> RecoveryState:
    return {"epoch": state.get("epoch", 0) + 1, "runnable": runtime.context.scheduler.begin_epoch()}


async def worker(state: RecoveryState, runtime: Runtime[Roles]) -> None:
    await runtime.context.scheduler.work(f"worker {state.get('worker')}")


async def integrator(state: RecoveryState, runtime: Runtime[Roles]) -> None:
    await runtime.context.scheduler.integrate()


async def confirm(state: RecoveryState, runtime: Runtime[Roles]) -> RecoveryState:
    session, scheduler = runtime.context.session, runtime.context.scheduler
    if not scheduler.blocked:
        with scheduler.unless_blocked():
            if not await pass_final_check(session):
                return {"status": "running"}
            await publish_branch(session)
            with scheduler.asking_sonar():
                if await confirm_fixes(session) or (session.settings.until_gate and apply_scope(session)):
                    return {"status": "running"}
        await advise(session)
    return {"status": conclude(session, scheduler.stopped_by)}


async def human(state: RecoveryState) -> None:
    """Answers are left in the queue, by any process, so the value that resumes this says nothing."""
    interrupt(state.get("status"))


async def after_planner(state: RecoveryState) -> list[Send] | str:
    if not state.get("runnable"):
        return "confirm"
    return [*(Send("worker", {"worker": n + 1}) for n in range(state.get("workers", 1))), Send("integrator", {})]


async def after_confirm(state: RecoveryState) -> str:
    status = state.get("status", "done")
    return "planner" if status == "running" else "human" if EXIT_CODES[status] == 3 else END


def recovery_graph() -> Any:
    graph: Any = StateGraph(RecoveryState, context_schema=Roles)
    graph.add_sequence([intake, baseline, planner])
    for node in (worker, integrator, confirm, human):
        graph.add_node(node)
    graph.add_edge(START, "intake")
    graph.add_conditional_edges("planner", after_planner, ["worker", "integrator", "confirm"])
    graph.add_edge("worker", "planner")
    graph.add_edge("integrator", "planner")
    graph.add_conditional_edges("confirm", after_confirm, ["planner", "human", END])
    graph.add_edge("human", "intake")
    return graph
