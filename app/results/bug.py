"""The status of a bug fix, with all that it has made."""

from typing import Literal

from pydantic import BaseModel

from ...core.model.run import EXIT_CODES, Status
from ...core.tasks.task import PhaseRecord, Question
from .summary import Spent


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
