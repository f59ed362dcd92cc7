"""The graph of an execution. Whoever does the work, the only way to a commit is through the integrator."""

from ..agents.execution.context import ChainContext
from ..agents.execution.developer import develop, run_outside_agent
from ..agents.execution.integrator import keep, prove
from ..agents.execution.preparation import prepare
from .tasks import PhaseNode, Workflow

EXECUTION = Workflow[ChainContext](
    {
        "preparation": PhaseNode(prepare, ("developer", "coder", "integrator")),
        "developer": PhaseNode(develop, ("integrator",)),
        "coder": PhaseNode(run_outside_agent, ("integrator",)),
        "integrator": PhaseNode(prove, ("delivery", "developer")),
        "delivery": PhaseNode(keep, ("done",)),
    }
)
