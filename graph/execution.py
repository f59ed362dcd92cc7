"""The graph of an execution. Whoever does the work, the only way to a commit is through the integrator."""

from ..agents.execution.desk import ChainDesk
from ..agents.execution.preparing import prepare
from ..agents.execution.proving import keep, prove
from ..agents.execution.working import develop, run_outside_agent
from .tasks import Turn, Workflow

EXECUTION = Workflow[ChainDesk](
    {
        "preparation": Turn(prepare, ("developer", "coder", "integrator")),
        "developer": Turn(develop, ("integrator",)),
        "coder": Turn(run_outside_agent, ("integrator",)),
        "integrator": Turn(prove, ("delivery", "developer")),
        "delivery": Turn(keep, ("done",)),
    }
)
