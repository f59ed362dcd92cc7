"""A role's turn as a job for an outside agent: `job.json` goes out, and `proposal.json` comes back beside it."""

import json
import secrets
from itertools import cycle
from pathlib import Path

from ...core.errors import UserError
from ...core.tasks.replies import Form, RoleReply
from ...core.tasks.task import Talk, Task, Waits
from ...tools.files.private import make_folders, restrict
from ...tools.files.text_file import replace_text
from ..proposers.job_files import FORMAT, read_answer
from .context import TaskContext

_HOW = (
    "Put your answer in `answer` of the job's `proposal_template`, and save it at `proposal_path`. Edit no other file."
)


def reply_from_outside(context: TaskContext[Task], talk: Talk, form: type[Form]) -> str:
    """Raises Waits until there is one. A file that is no answer to this turn costs no attempt."""
    session, rejection = context.session, None
    file = session.state.job_folder(session.run.id, talk.role) / "proposal.json"
    if not talk.lease:
        file.unlink(missing_ok=True)  # It answered an earlier turn.
        talk.lease = secrets.token_hex(16)
    elif file.is_file():
        try:
            return json.dumps(_read(file, talk).answer)
        except UserError as error:
            session.say(rejection := f"The answer was not taken. {error}")
            file.replace(file.with_name("proposal.refused.json"))
    context.save()
    make_folders(file.parent, session.state.path)
    _write_job(file, talk, form, rejection)
    raise Waits(
        "awaiting_proposals",
        f"No model is named for the {talk.role}. Give --model, or answer {file.with_name('job.json')}",
    )


def _read(file: Path, talk: Talk) -> RoleReply:
    reply = read_answer(file, RoleReply)
    if (reply.job_id, reply.lease) != (talk.role, talk.lease):
        raise UserError("`job_id` or `lease` is not that of the waiting job. Copy them from job.json.")
    return reply


def _write_job(file: Path, talk: Talk, form: type[Form], rejection: str | None) -> None:
    instructions, job, *turns = talk.messages
    labels = cycle(("You answered:\n", ""))
    binding = {"version": FORMAT, "job_id": talk.role, "lease": talk.lease}
    content = {
        **binding,
        "role": talk.role,
        "rejection": rejection,
        "prompt": "\n\n".join([instructions, _HOW, job, *(next(labels) + text for text in turns)]),
        "proposal_path": str(file),
        "proposal_template": {**binding, "answer": form.example},
    }
    replace_text(file.with_name("job.json"), json.dumps(content, indent=2))
    restrict(file.with_name("job.json"))
