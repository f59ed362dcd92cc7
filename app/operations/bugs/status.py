"""How a bug fix stands, with all that it has made."""

from typing import Literal

from pydantic import BaseModel

from ....core.model.run import EXIT_CODES, Status
from ....core.tasks.bug import Bug
from ....core.tasks.task import PhaseRecord, Question
from ....tools.store.store import Store, runs
from ..common.place import Place
from ..status.summary import Spent


class LabelledFact(BaseModel):
    label: str
    text: str


class BugQuestion(BaseModel):
    """What waits for a person."""

    id: str
    run: str
    about: Literal["diagnosis", "diff", "merge"]
    title: str
    facts: list[LabelledFact]
    diff: str

    @classmethod
    def of(cls, question: Question, run: str, title: str) -> "BugQuestion":
        facts = [LabelledFact(label=label, text=text) for label, text in question.facts]
        return cls(id=question.id, run=run, about=question.about, title=title, facts=facts, diff=question.diff)


class RoleJob(BaseModel):
    job_id: str
    job_path: str
    proposal_path: str


class BugStatus(BaseModel):
    run: str | None
    kind: Literal["bugfix"] = "bugfix"
    status: Status
    branch: str | None = None
    next: str | None
    message: str = ""
    notes: list[str] = []
    title: str
    issue: str | None
    phase: str = "investigator"
    question: BugQuestion | None = None
    jobs: list[RoleJob] = []
    steps: list[PhaseRecord] = []
    reworks: int = 0
    diff: str = ""
    """The last one proposed. It has passed only if there is a branch."""
    pull_request: str | None = None
    """Its address, or the file that holds its text."""
    spend: Spent = Spent(requests=0, input_tokens=0, output_tokens=0, cost=0)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


def bug_status(place: Place, run: str | None) -> BugStatus:
    with place.store(run, ("bugfix",)) as store:
        if store.run.status == "running" and not place.state.busy(store.run.lock):
            store.run.status, store.run.message = "interrupted", "It stopped before its end. Nothing is lost."
        return standing_of(place, store)


def standing_of(place: Place, store: Store) -> BugStatus:
    run, bug = store.run, store.task(Bug)
    question, done = (
        _open_question(store, bug),
        "It is merged. If the bug is back, add --fresh." if run.landed else "The fix has passed every gate.",
    )
    return BugStatus(
        run=run.id,
        status=run.status,
        branch=run.branch if run.published else None,
        next=_next_step(place, store, question),
        message=done if run.status == "done" else run.message,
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


def _next_step(place: Place, store: Store, question: BugQuestion | None) -> str | None:
    run = store.run
    which = () if store.is_latest() else ("--run", run.id)
    if run.status == "running":
        return place.command("status", *which)
    if question:
        return place.command("approve", question.id)
    if run.status == "done":
        return None if run.landed else place.command("land", *which)
    if run.status == "impossible":
        return place.command("report", *which)
    return place.command("bugfix", "--run", run.id, "--execute")
