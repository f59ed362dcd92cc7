"""A role's turn as a job for an outside agent: `job.json` goes out, and `proposal.json` comes back beside it."""

import json
import secrets
from itertools import cycle

from ...core.errors import Refusal
from ...core.tasks.replies import Form, RoleReply
from ...core.tasks.task import Talk, Task, Waits
from ..proposers.job_files import JobFolder
from .context import TaskContext

_HOW = (
    "Put your answer in `answer` of the job's `proposal_template`, and save it at `proposal_path`. Edit no other file."
)


def reply_from_outside(context: TaskContext[Task], talk: Talk, form: type[Form]) -> str:
    """Raises Waits until there is one. A file that is no answer to this turn costs no attempt."""
    session, rejection = context.session, None
    folder = JobFolder(session.state, session.run.id, talk.role)
    if not talk.lease:
        folder.answer_file.unlink(missing_ok=True)  # It answered an earlier turn.
        talk.lease = secrets.token_hex(16)
    binding = {"job_id": talk.role, "lease": talk.lease}
    if folder.answer_file.is_file():
        try:
            return json.dumps(folder.read(RoleReply, binding).answer)
        except Refusal as refusal:
            session.reporter.say(rejection := f"The answer was not taken. {refusal.reason}")
            folder.set_aside()
    context.save()
    (instructions, job, *turns), labels = talk.messages, cycle(("You answered:\n", ""))
    prompt = "\n\n".join([instructions, _HOW, job, *(next(labels) + text for text in turns)])
    folder.offer(binding, {"role": talk.role, "rejection": rejection, "prompt": prompt}, {"answer": form.example})
    raise Waits(
        "awaiting_proposals", f"No model is named for the {talk.role}. Give --model, or answer {folder.job_file}"
    )
