"""Binds checks to a run."""

from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from ....agents.recovery.manual_steps import take_stock
from ....core.errors import UsageError, UserError
from ....core.model.run import Run
from ....core.model.settings import Settings
from ....tools.config.approvals import is_approved
from ....tools.config.checks_file import SETTING_OF, Binding, commands_in, read_checks_file
from ....tools.runners.executables import file_sha256, program_of
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.recover import Request, settings_for
from ..status.summary import summarise
from .common import stepping

_SCAN_AGAIN = "-"
"""No commit, so that intake finds out which of the findings a new analyzer reports."""


class Program(BaseModel):
    command: str
    path: str | None
    """None if it is not there yet. Set-up may then provide it, inside the worktree."""
    sha256: str | None


class BoundChecks(BaseModel):
    executed: bool
    run: str | None
    base: str | None
    """The commit that the checks will be proven on."""
    checks_sha256: str | None
    """None for typed checks, which need no approval."""
    approved: bool
    settings: dict[str, object]
    programs: list[Program]
    next: str | None = None


def configure(place: Place, request: Request, observer: Observer, execute: bool) -> BoundChecks:
    """With no run yet, `execute` only remembers the approval."""
    file = request.flags.get("checks")
    binding = Binding.of(read_checks_file(Path(file).expanduser()), place.checkout.project) if file else None
    digest, run = binding and binding.sha256, place.latest(request.run)
    approved = not digest or is_approved(place.checkout, digest) or digest in (request.approved or "").lower()
    asked = replace(request, run=run and run.id)
    if digest and not execute:
        asked = replace(asked, approved=f"{digest},{request.approved or ''}")  # Nothing runs, and nothing is kept.
    settings = settings_for(place, asked, remember=execute)
    if not settings.check or not (run or binding):
        raise UsageError(
            "Give --checks FILE, or after `slice`, --check CMD. `sonarremedy detect-checks` drafts a file."
        )
    table = {
        key: value for key, value in settings.model_dump(exclude_defaults=True).items() if key in SETTING_OF.values()
    }
    paths = {each.command: program_of(each, place.checkout.project) for each in commands_in(table)}
    result = BoundChecks(
        executed=execute,
        run=run and run.id,
        base=run and run.base,
        checks_sha256=digest,
        approved=approved,
        settings=table,
        programs=[Program(command=text, path=path, sha256=path and file_sha256(path)) for text, path in paths.items()],
    )
    rescan = run is not None and _gains_analyzer(run, settings)
    if run and execute:
        with stepping(place, run.id, observer, execute, settings) as session:
            if rescan:
                session.run.scanned_base = _SCAN_AGAIN
            take_stock(session)
            result.next = summarise(place, session.store).next
    return result


def _gains_analyzer(run: Run, settings: Settings) -> bool:
    before = Settings.model_validate(run.imported or run.settings)
    if (before.analyzer, before.analyzer_output) == (settings.analyzer, settings.analyzer_output):
        return False
    if before.analyzer or not (before.export or before.sonar_project):
        raise UserError(f"Run {run.id} was sliced with another analyzer. Run `slice` again, with these checks.")
    return True
