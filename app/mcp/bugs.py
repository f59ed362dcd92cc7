"""Bug fixes over MCP: gates go to the person as forms, and the assistant can take each role."""

import json
import time
from pathlib import Path

from ...core.errors import UserError
from ...core.model.fix import short_id
from ...core.tasks.replies import RoleReply
from ...core.text.wording import printable
from ...tools.files.text_file import replace_text
from ..detached import DetachedCommand, folder_for
from ..operations.bugs.status import bug_status
from ..operations.common.place import Place
from ..results.bug import BugQuestion, BugStatus
from .calls import Call, Elicitation, Json, Reply
from .catalog import commands
from .results import AdvisedBug, Jobs, OfferedJob, Pending

_LONGEST_TEXT = 40_000
_FOR_FILES, _FOR_TOOLS = "save it at `proposal_path`", "send it to sonar_remedy_propose as `reply`"
_FORM: dict[str, Json] = {
    "verdict": {"type": "string", "title": "Your answer", "enum": ["approve", "reject", "later"], "default": "later"},
    "feedback": {"type": "string", "title": "If you reject it: what is wrong?", "default": ""},
}


class BugWork:
    def __init__(self, place: Place, wait: float) -> None:
        self._place = place
        self._wait = wait

    def start(self, call: Call, command: str, arguments: Json) -> Reply:
        """Repeating a call follows what it started."""
        where = {"repo": str(self._place.checkout.project)}
        where |= {"state": str(self._place.state.path)} if "--state" in self._place.flags else {}
        words = commands()[command].words(arguments | where, as_json=True)
        task = DetachedCommand(folder_for(self._place) / f"bug-{short_id(words)}")
        if not task.running:
            task.start(words)
        if not call.wait(task, self._wait):
            advice = "It goes on by itself. Call sonar_remedy_status with `wait`."
            return Pending(status="running", message=task.last_words, advice=advice).model_dump()
        try:
            run = task.result()["run"]
        finally:
            task.forget()
        bug = bug_status(self._place, run)
        return self._question(bug) if bug.question and call.can_ask else advised(bug, call)

    def _question(self, bug: BugStatus) -> Elicitation:
        asked = bug.question
        assert asked

        def answered(call: Call, values: Json) -> Reply:
            if (verdict := values.get("verdict")) not in ("approve", "reject"):
                return advised(bug_status(self._place, bug.run), call)
            reason = {"reason": str(values.get("feedback", "")).replace("\0", "")} if verdict == "reject" else {}
            return self.start(call, verdict, {"ids": [asked.id], "run": asked.run, **reason})

        return Elicitation(described(asked), _FORM, answered)

    def watch(self, call: Call, run: str) -> Json:
        end = time.monotonic() + self._wait
        while (bug := bug_status(self._place, run)).status == "running" and time.monotonic() < end:
            call.progress(len(bug.steps), None, bug.phase)
            if call.abandoned.wait(0.5):
                break
        return advised(bug, call)

    def jobs(self, call: Call, run: str) -> Json:
        bug, jobs = bug_status(self._place, run), list[OfferedJob]()
        for each in bug.jobs:
            job = OfferedJob.model_validate(
                {"path": "", "findings": [], **json.loads(Path(each.job_path).read_bytes())}
            )
            jobs.append(job.model_copy(update={"prompt": job.prompt.replace(_FOR_FILES, _FOR_TOOLS, 1)}))
        advice = "Answer as the job's `prompt` says." if jobs else _advice(bug, call)
        return Jobs(run=run, waiting_jobs=len(jobs), jobs=jobs, advice=advice).model_dump(mode="json")

    def propose(self, call: Call, run: str, reply: RoleReply) -> Reply:
        waiting = next((each for each in bug_status(self._place, run).jobs if each.job_id == reply.job_id), None)
        if not waiting or json.loads(Path(waiting.job_path).read_bytes())["lease"] != reply.lease:
            raise UserError("That job does not wait, so nothing was taken. Get the one that does, and send again.")
        replace_text(Path(waiting.proposal_path), json.dumps(reply.model_dump()))
        return self.start(call, "bugfix", {"run": run, "execute": True})


def described(asked: BugQuestion) -> str:
    """Each fact is one line, so that a model's words cannot pass for the server's."""
    facts = [f"{fact.label}: {' '.join(fact.text.split())}" for fact in asked.facts]
    text = "\n".join([f"The {asked.about} of the bug fix {asked.run} waits for you.", "", *facts, "", asked.diff])
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_LONGEST_TEXT]}\nTHIS IS CUT SHORT. Read all of it with `sonarremedy review`."
    return printable(text).strip()


def advised(bug: BugStatus, call: Call) -> Json:
    return AdvisedBug(**dict(bug), advice=_advice(bug, call)).model_dump(mode="json")


def _advice(bug: BugStatus, call: Call) -> str:
    again = f'sonar_remedy_bugfix with {{"run": "{bug.run}", "execute": true}}'
    match bug.status:
        case "running":
            return "It goes on by itself. Call sonar_remedy_status with `wait`."
        case "awaiting_proposals":
            return "Get the role's job from sonar_remedy_jobs, and send your answer to sonar_remedy_propose."
        case "interrupted":
            return f"To carry on, call {again}."
        case "blocked" if bug.question and call.can_ask:
            return f"Call {again}, which asks the person. If they have put it off, tell them `next` and stop."
        case _:
            return "Tell the person `message` and `next`, and stop."
