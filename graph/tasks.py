"""Builds and runs the graph of a task. Its state is the phase; all else is stored with the task."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypedDict, TypeVar

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from ..agents.tasks.desk import Desk
from ..core.errors import Blocked
from ..core.run import Status
from ..core.tasks.task import Stops, Waits
from ..tools.git.worktree import remove_folder
from ..tools.model.budget import BudgetSpent
from .checkpoints import checkpointed

AnyDesk = TypeVar("AnyDesk", bound=Desk[Any])


class Turn(NamedTuple):
    work: Callable[[Any], Awaitable[str]]
    leads_to: tuple[str, ...]


class Standing(TypedDict, total=False):
    phase: str
    status: Status


@dataclass(frozen=True)
class Workflow(Generic[AnyDesk]):
    turns: Mapping[str, Turn]
    after_each: Callable[[AnyDesk], None] = field(default=lambda _: None)


def task_graph(workflow: Workflow[Any]) -> Any:
    """A turn can lead only where its edges do, whatever a role answers."""
    graph: Any = StateGraph[Standing, Desk[Any]](Standing, context_schema=Desk)
    graph.add_node(resume)
    graph.add_node(human)
    graph.add_edge(START, "resume")
    graph.add_edge("human", "resume")
    graph.add_conditional_edges("resume", _route, [*workflow.turns, END])
    for phase, turn in workflow.turns.items():
        graph.add_node(phase, _node(workflow, turn))
        graph.add_conditional_edges(phase, _route, [*(each for each in turn.leads_to if each != "done"), "human", END])
    return graph


async def resume(state: Standing, runtime: Runtime[Desk[Any]]) -> Standing:
    return {"phase": runtime.context.task.phase, "status": "running"}


async def human(state: Standing) -> None:
    """Answers are left in the queue, or in a job's folder, so the value that resumes this says nothing."""
    interrupt(state.get("status"))


async def _route(state: Standing) -> str:
    status, phase = state.get("status"), state.get("phase", "done")
    return END if phase == "done" or status == "impossible" else phase if status == "running" else "human"


def _node(workflow: Workflow[Any], turn: Turn) -> Any:
    async def node(state: Standing, runtime: Runtime[Desk[Any]]) -> Standing:
        desk = runtime.context
        await _take_turn(desk, turn)
        workflow.after_each(desk)
        return {"phase": desk.task.phase, "status": desk.session.run.status}

    return node


async def _take_turn(desk: Desk[Any], turn: Turn) -> None:
    run = desk.session.run
    try:
        phase = await turn.work(desk)
    except Waits as waiting:
        run.status, run.message = waiting.status, str(waiting)
    except Blocked as blocked:
        run.status, run.message, run.obstacle = "blocked", str(blocked), True
    except BudgetSpent:
        run.status, run.message = (
            "budget_spent",
            "The budget is spent. Raise --max-cost, --max-tokens or --max-requests.",
        )
    except Stops as stop:
        run.status, run.message, desk.task.stopped = "impossible", str(stop), str(stop)
        desk.move_on(desk.task.phase)
    else:
        assert phase in turn.leads_to
        run.status = "done" if phase == "done" else "running"
        desk.move_on(phase)
    if run.status != "awaiting_proposals":
        remove_folder(desk.session.state.job_folder(run.id))
    desk.save()


async def run_task(workflow: Workflow[AnyDesk], desk: AnyDesk) -> None:
    """Hold the task's lock. It goes on from the stored phase, until it ends or waits."""
    session = desk.session
    async with checkpointed(task_graph(workflow), session) as graph:
        waiting = (await graph.aget_state(graph.config)).interrupts
        await graph.ainvoke(Command(resume=True) if waiting else {}, context=desk, durability="sync")
