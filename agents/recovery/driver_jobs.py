"""Offers outside agents the drivers that parked fixes lack, and has those fixes proven again once one can be had."""

from ...core.errors import Refusal
from ...core.model.fix import Fix
from ...core.model.proposal import BoundDriver
from ...tools.git.worktree import remove_folder
from ..proof.driver_prompt import driver_brief, hidden
from ..proposers.job_files import DriverFolder
from ..state.session import Session
from .leases import JOBS_OUT


def offer_driver_jobs(session: Session) -> None:
    wanting = {} if session.settings.models else {fix.id: fix for fix in _wanting(session)[:JOBS_OUT]}
    for folder in session.state.driver_folder(session.run.id).glob("*"):
        if folder.name not in wanting and folder.is_dir():
            remove_folder(folder)
    for fix in wanting.values():
        prompt = "\n\n".join(driver_brief(session.sources, fix, as_file=True))
        job = {"kind": "driver", "path": fix.paths[0], "rejection": fix.driver.objection or None, "prompt": prompt}
        _folder(session, fix).offer(_binding(fix), job, {"driver": ""})


def resume_with_drivers(session: Session, with_model: bool) -> None:
    fixes = [fix for fix in _wanting(session) if _collect(session, fix) or with_model]
    for fix in fixes:
        fix.held, fix.compared = False, ""
        session.ledger.put_last(fix, "staged")
    session.queue.record(fixes)
    session.queue.settle(path for fix in fixes for path in fix.paths)
    for fix in fixes:
        _folder(session, fix).remove()


def _wanting(session: Session) -> list[Fix]:
    may_land = session.settings.review == "risky" and session.workspace.shell.sandbox.runner.confines
    return [fix for fix in session.ledger.having("parked") if may_land and fix.driver.wanted and fix.missing]


def _collect(session: Session, fix: Fix) -> bool:
    if not (folder := _folder(session, fix)).answer_file.is_file():
        return False
    try:
        code = hidden(session.sources, fix, folder.read(BoundDriver, _binding(fix)).driver)
    except Refusal as refusal:
        session.reporter.say(f"The driver for {fix.paths[0]} was refused ({refusal.step}): {refusal.reason}")
        folder.set_aside()
        return False
    session.store.add_event("reply", fix.findings, code)
    fix.driver = fix.driver.asked().answered(code)
    return True


def _folder(session: Session, fix: Fix) -> DriverFolder:
    return DriverFolder(session.state, session.run.id, fix.id)


def _binding(fix: Fix) -> dict[str, object]:
    return {"job_id": fix.id, "attempt_id": f"{fix.id}-{fix.driver.requests + 1}"}
