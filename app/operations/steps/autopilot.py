"""Takes the single steps in their order, as far as they can go, and names the next command."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, get_args

from ....core.model.entry import OUTCOMES
from ....core.model.run import Status
from ....tools.config.checks_file import REPLACED_BY_A_FILE
from ...results.summary import Counts
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.recover import Request
from ..setup.init import record_file
from ..status.summary import status
from .common import StepResult
from .configure import configure
from .jobs import integrate, run_jobs
from .slice import slice_findings

Phase = Literal["setup", "slice", "run", "configure", "integrate", "status"]
_BINDING = {"checks", *REPLACED_BY_A_FILE}


class AutopilotResult(StepResult):
    phase: Phase
    """Where it stopped. In a plan, where it would start."""
    phases: tuple[Phase, ...] = get_args(Phase)


def autopilot(
    place: Place,
    request: Request,
    observer: Observer,
    execute: bool,
    integrating: bool = False,
    limit: int | None = None,
) -> AutopilotResult:
    given = {key: value for key, value in request.flags.items() if value}
    run = place.latest(request.run)
    slicing = not run or not run.scanned_base or request.fresh or bool(given.keys() - _BINDING and not request.run)
    set_up = record_file(place).is_file()
    if not execute:
        phase: Phase = "setup" if not set_up else "slice" if slicing else "run"
        return _stopped_result(place, request, "planned", phase, "Nothing was changed. Add --execute to start.", None)
    if not set_up:
        message = "This checkout is not set up for an editor's assistant. Nothing of `init` needs to be committed."
        return _stopped_result(place, request, "blocked", "setup", message, _init(place))
    if slicing:
        request = replace(request, run=slice_findings(place, request, observer).run)
    elif given:
        configure(place, request, observer, execute)
    return _take_steps(place, request.run, observer, integrating, limit)


def _stopped_result(
    place: Place, request: Request, state: Status, phase: Phase, message: str, step: str | None
) -> AutopilotResult:
    known = status(place, request.run) if place.latest(request.run) else None
    counts = known.findings if known else Counts.of(dict.fromkeys(OUTCOMES, 0))
    run, branch = (known.run, known.branch) if known else (None, None)
    return AutopilotResult(
        run=run, status=state, branch=branch, next=step, findings=counts, message=message, executed=False, phase=phase
    )


def _init(place: Place) -> str:
    return replace(place, flags=()).command("init", "--dir", str(place.checkout.project))


def _take_steps(
    place: Place, run: str | None, observer: Observer, integrating: bool, limit: int | None
) -> AutopilotResult:
    result = run_jobs(place, observer, execute=True, limit=limit, run=run)
    again = place.command("autopilot", *(("--run", run) if run and run != status(place).run else ()), "--execute")
    if integrating:
        proven = integrate(place, observer, execute=True, run=run)
        result = proven.model_copy(update={"receipts": result.receipts})
        if not proven.executed:
            return _with_phase(result, "configure")
        if result.status != "awaiting_proposals":
            return _with_phase(result, "status" if result.status != "blocked" or result.parked else "integrate")
    if result.status != "awaiting_proposals":
        return _with_phase(result, "status")
    if result.jobs:
        return _with_phase(result, "run", {"next": f"{again} --integrate" if integrating else again})
    stuck = result.expired and not result.proposed
    return _with_phase(result, "run") if stuck else _with_phase(result, "integrate", {"next": f"{again} --integrate"})


def _with_phase(result: StepResult, phase: Phase, changes: Mapping[str, Any] | None = None) -> AutopilotResult:
    return AutopilotResult(**{**dict(result), **(changes or {})}, phase=phase)
