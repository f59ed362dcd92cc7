"""The steps that follow the guards, in their order."""

from collections.abc import Collection

from ...core.errors import Step
from .analyzer import analyzer_step
from .behaviour import behaviour_step
from .formatting import format_step
from .mutation import mutation_step
from .testing import bytes_step, checks_step
from .trial import Failure, ProofStep, Trial

STEPS: dict[Step, ProofStep] = {
    "format": format_step,
    "analyzer": analyzer_step,
    "behaviour": behaviour_step,
    "checks": checks_step,
    "bytes": bytes_step,
    "mutation": mutation_step,
}
CHECKS: tuple[Step, ...] = ("checks", "bytes")
FROM_THE_CHECKS = list(STEPS)[list(STEPS).index("checks") :]


async def prove(trial: Trial, only: Collection[Step] = STEPS) -> Failure | None:
    """None when what is left in `trial.fixes` has passed every step, just as it now is."""
    trial.prune()
    while trial.fixes or trial.covering:
        tried = list(trial.fixes)
        for step in (step for name, step in STEPS.items() if name in only):
            failure = await step(trial)
            trial.prune()
            if trial.fixes != tried:
                break
            if failure:
                return failure
        else:
            break
    return None
