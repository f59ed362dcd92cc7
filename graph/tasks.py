"""Builds and runs the graph of a task. Its state is the phase; all else is stored with the task."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypedDict, TypeVar

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from ..agents.tasks.context import TaskContext
from ..core.errors import Blocked
from ..core.model.run import Status
from ..core.tasks.task import Stops, Waits
from ..tools.git.worktree import remove_folder
from ..tools.llm.budget import BudgetSpent
from .checkpoints import checkpointed

AnyContext = TypeVar("AnyContext", bound=TaskContext[Any])


class PhaseNode(NamedTuple):
    work: Callable[[Any], Awaitable[str]]
    leads_to: tuple[str, ...]


class TaskState(TypedDict, total=False):
    phase: str
    status: Status


@dataclass(frozen=True)
class Workflow(Generic[AnyContext]):
    turns: Mapping[str, PhaseNode]
    after_each: Callable[[AnyContext], None] = field(default=lambda _: None)


def task_graph(workflow: Workflow[Any]) -> Any:
    """A turn can lead only where its edges do, whatever a role answers."""
    graph: Any = StateGraph[TaskState, TaskContext[Any]](TaskState, context_schema=TaskContext)
    graph.add_node(resume)
    graph.add_node(human)
    graph.add_edge(START, "resume")
    graph.add_edge("human", "resume")
    graph.add_conditional_edges("resume", _route, [*workflow.turns, END])
    for phase, turn in workflow.turns.items():
        graph.add_node(phase, _node(workflow, turn))
        graph.add_conditional_edges(phase, _route, [*(each for each in turn.leads_to if each != "done"), "human", END])
    return graph


async def resume(state: TaskState, runtime: Runtime[TaskContext[Any]]) -> TaskState:
    return {"phase": runtime.context.task.phase, "status": "running"}


async def human(state: TaskState) -> None:
    """Answers are left in the queue, or in a job's folder, so the value that resumes this says nothing."""
    interrupt(state.get("status"))


async def _route(state: TaskState) -> str:
    status, phase = state.get("status"), state.get("phase", "done")
    return END if phase == "done" or status == "impossible" else phase if status == "running" else "human"


def _node(workflow: Workflow[Any], turn: PhaseNode) -> Any:
    async def node(state: TaskState, runtime: Runtime[TaskContext[Any]]) -> TaskState:
        context = runtime.context
        await _take_turn(context, turn)
        workflow.after_each(context)
        return {"phase": context.task.phase, "status": context.session.run.status}

    return node


async def _take_turn(context: TaskContext[Any], turn: PhaseNode) -> None:
    run = context.session.run
    try:
        phase = await turn.work(context)
    except Waits as waiting:
        run.move_to(waiting.status, str(waiting))
    except Blocked as blocked:
        run.move_to("blocked", str(blocked), obstacle=True)
    except BudgetSpent:
        run.move_to("budget_spent", "The budget is spent. Raise --max-cost, --max-tokens or --max-requests.")
    except Stops as stop:
        run.move_to("impossible", str(stop))
        context.task.stopped = str(stop)
        context.move_on(context.task.phase)
    else:
        assert phase in turn.leads_to
        run.move_to("done" if phase == "done" else "running")
        context.move_on(phase)
    if run.status != "awaiting_proposals":
        remove_folder(context.session.state.job_folder(run.id))
    context.save()


async def run_task(workflow: Workflow[AnyContext], context: AnyContext) -> None:
    """Hold the task's lock. It goes on from the stored phase, until it ends or waits."""
    session = context.session
    async with checkpointed(task_graph(workflow), session) as graph:
        waiting = (await graph.aget_state(graph.config)).interrupts
        await graph.ainvoke(Command(resume=True) if waiting else {}, context=context, durability="sync")
