"""Gets a proposal for a job, from the analyzer or from a model. A worker has no tools and writes no file."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from ...core.editing.exact import excerpt, splice
from ...core.editing.secret_placeholders import explained
from ...core.editing.splitting import Piece, split_answer, split_own_fixes
from ...core.errors import Refusal
from ...core.model.fix import Origin
from ...core.model.job import Job
from ...core.model.proposal import Need, Proposal
from ...prompts import render
from ...tools.llm.client import Answering, PromptTooLong, RequestFailed
from ..proposers.context import serve
from ..proposers.prompt import brief
from ..proposers.replies import Edits, exact_edits, read_reply
from ..state.session import Session
from .jobs import with_named_tests
from .staging import stage, stage_whole

_CONTEXT_ROUNDS = 3
LONGEST_PROMPT = 100_000
_LONGEST_REASON = 500


def use_own_fixes(session: Session, job: Job) -> None:
    fixes = [entry.own_fix for entry in job.entries if entry.own_fix]
    edits = [[edit for edit in map(job.own.document.locate_edit, fix.edits) if edit] for fix in fixes]
    origin: Origin = "analyzer" if all(fix.safe for fix in fixes) else "analyzer_unsafe"
    stage(session, job, split_own_fixes(job.own.document, edits), origin)


async def ask_model(session: Session, model: Answering, job: Job) -> None:
    """One attempt. Whatever is refused goes back to the planner, with the reason."""
    try:
        proposal, edits = await _converse(session, model, job)
        take_proposal(session, job, proposal, edits, "model")
    except PromptTooLong as error:
        for entry in job.entries:
            entry.alone = True
        if len(job.entries) == 1:
            session.queue.conclude(job.entries, "deferred", str(error))
        session.queue.record(entries=job.entries)
    except RequestFailed as error:
        session.queue.refuse(job.entries, Refusal("answer", str(error)), "model")
    except Refusal as refusal:
        session.queue.refuse(job.entries, refusal, "model")


async def _converse(session: Session, model: Answering, job: Job) -> tuple[Proposal, Edits]:
    settings, findings = session.settings, [entry.id for entry in job.entries]
    instructions, task = brief(session, job, settings.answer_format)
    if len(task) > LONGEST_PROMPT:
        raise PromptTooLong("The code around the finding is too long for a prompt, as in a minified file.")
    messages: list[BaseMessage] = [SystemMessage(instructions), HumanMessage(task)]
    name = settings.models[min(job.attempt, len(settings.models)) - 1]
    least_answer = 50 + sum(len(excerpt(job.own.document, first.lines)) for first in job.own.regions[:1]) // 3
    asked: set[Need] = set()
    placeholders = session.job_placeholders(job)
    for rounds_left in range(_CONTEXT_ROUNDS, -1, -1):
        reply = await model.ask(name, messages, least_answer)
        with session.store.database.transaction():
            session.store.add_event("prompt", findings, messages[-1].text)
            session.store.add_event("reply", findings, placeholders.hide(reply.text))
        if reply.cut_off:
            raise Refusal("answer", "The answer was cut off. Answer more briefly.")
        proposal, edits = read_reply(job, reply.text, settings.answer_format, placeholders)
        if proposal.status != "needs_context":
            return proposal, edits
        if asked.issuperset(proposal.needs):
            raise Refusal("answer", "The same context was asked for again. Fix the findings, or defer.")
        asked.update(proposal.needs)
        served = render("context", served=serve(session, job.path, proposal.needs), last=rounds_left <= 1)
        messages += [AIMessage(placeholders.hide(reply.text)), HumanMessage(explained(served))]
    raise Refusal("answer", f"Context was asked for more than {_CONTEXT_ROUNDS} times. Fix the findings, or defer.")


def take_proposal(session: Session, job: Job, proposal: Proposal, rewritten: Edits, origin: Origin) -> None:
    """Raises Refusal if the proposal is refused as a whole."""
    placeholders = session.job_placeholders(job)
    proposal = placeholders.hidden(proposal)
    reason = " ".join(proposal.reason.split())[:_LONGEST_REASON] or "no reason given"
    if proposal.status == "false_positive":
        session.queue.conclude(job.entries, "blocked", f"the worker calls it a false positive: {reason}")
    elif proposal.status != "proposed":
        for entry in job.entries:
            entry.given_up = True
        session.queue.conclude(job.entries, "deferred", f"the worker gave it up: {reason}")
    elif job.kind != "fix":
        job = with_named_tests(session, job, proposal)
        stage_whole(
            session, job, rewritten or exact_edits(job, proposal, session.job_placeholders(job)), origin, proposal
        )
    else:
        document, edits = job.own.document, rewritten or exact_edits(job, proposal, placeholders)
        pieces = split_answer(document, splice(document, edits.get(job.path, ())), job.findings, job.own.regions)
        pieces = pieces or [Piece((), tuple(range(len(job.entries))))]
        answered = {index for piece in pieces for index in piece.findings}
        left = [entry for index, entry in enumerate(job.entries) if index not in answered]
        # Findings that an answer passed over lose an attempt only if the answer came to nothing.
        if not stage(session, job, pieces, origin, proposal) and left:
            session.queue.refuse(left, Refusal("guards", "The edit changes nothing at this finding."), origin)
