"""Reads the status of a bug fix, and its open question."""

from ....core.model.run import Status
from ....core.tasks.bug import Bug
from ....tools.store.store import Store, runs
from ...results.bug import BugQuestion, BugStatus, RoleJob
from ...results.summary import Spent
from ..common.place import Place


def bug_status(place: Place, run: str | None) -> BugStatus:
    with place.store(run, ("bugfix",)) as store:
        return status_of_bug(place, store, store.run.status == "running" and place.state.busy(store.run.lock))


def status_of_bug(place: Place, store: Store, process_alive: bool = True) -> BugStatus:
    run, bug = store.run, store.task(Bug)
    status, message = run.seen(process_alive)
    question = _open_question(store, bug)
    done = "It is merged. If the bug is back, add --fresh." if run.landed else "The fix has passed every gate."
    return BugStatus(
        run=run.id,
        status=status,
        branch=run.branch if run.published else None,
        next=_next_step(place, store, status, question),
        message=done if status == "done" else message,
        notes=run.notes,
        title=bug.title,
        issue=bug.issue_url or bug.tracked or None,
        phase=bug.phase,
        question=question,
        jobs=role_jobs(place, store, bug.talk.role if bug.talk else ""),
        steps=bug.steps,
        reworks=bug.reworks,
        diff=bug.diff,
        pull_request=bug.pull_request_url or None,
        spend=Spent.of(store.spend()),
    )


def role_jobs(place: Place, store: Store, role: str) -> list[RoleJob]:
    folder = place.state.job_folder(store.run.id, role)
    job = RoleJob(job_id=role, job_path=str(folder / "job.json"), proposal_path=str(folder / "proposal.json"))
    return [job] * (store.run.status == "awaiting_proposals")


def _open_question(store: Store, bug: Bug) -> BugQuestion | None:
    if not bug.question or any(bug.question.id in each.fixes for each in store.answers(undue=True).values()):
        return None
    return BugQuestion.of(bug.question, store.run.id, bug.title)


def open_questions(place: Place) -> list[BugQuestion]:
    """Of every bug here, the latest first."""
    if not place.latest(kinds=("bugfix",)):
        return []
    with place.store(kinds=("bugfix",)) as any_store:
        stores = [Store(any_store.database, run) for run in runs(any_store.database, ("bugfix",)) if place.owns(run)]
        waiting = (store for store in stores if store.run.status not in ("done", "impossible"))
        return [asked for store in waiting if (asked := _open_question(store, store.task(Bug)))]


def _next_step(place: Place, store: Store, status: Status, question: BugQuestion | None) -> str | None:
    run = store.run
    which = () if store.is_latest() else ("--run", run.id)
    if status == "running":
        return place.command("status", *which)
    if question:
        return place.command("approve", question.id)
    if status == "done":
        return None if run.landed else place.command("land", *which)
    if status == "impossible":
        return place.command("report", *which)
    return place.command("bugfix", "--run", run.id, "--execute")
