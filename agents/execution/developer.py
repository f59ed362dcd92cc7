"""The two kinds of agent: our own, which only proposes, and a program with tools that a person has named."""

from typing import cast

from ...core.errors import Refusal
from ...core.tasks.replies import Implementation
from ...core.tasks.task import Stops
from ...core.tasks.trajectory import Coder, Move
from ...tools.coding_agents.running import KEYS, run_coder
from ...tools.coding_agents.settings import settings_of
from ...tools.git.commits import Commit, File, write_commits
from ...tools.git.workspace import commit_of_tree
from ...tools.runners.environment import OWNER
from ...tools.runners.run import end_orphans
from ..proposers.context import listing, seeds
from ..tasks.editing import diff_of, edited, require_editable, uncreatable
from ..tasks.proving import formatted
from ..tasks.roles import Role, consult
from .context import ChainContext

_AGENT_SECONDS = 4 * 3600
_LONGEST_RAW_LINE = 200_000


async def develop(context: ChainContext) -> str:
    chain, session, last = context.task, context.session, context.task.last
    if session.sources.revision.commit != chain.start:
        session.ledger.add_base(chain.start)
    await session.workspace.open()
    session.worktree.move_to(chain.start)
    files: dict[str, bytes] = {}

    def check(answer: Implementation) -> None:
        for path in (*(edit.path for edit in answer.edits), *answer.delete):
            require_editable(context, path)
        files.clear()
        files.update(edited(context, answer.edits, {}, {}))
        absent = [
            f"{path} cannot be deleted: it is not a tracked file."
            for path in answer.delete
            if path not in session.sources.revision.paths
        ]
        if faults := absent + uncreatable(context, files):
            raise Refusal("edit", faults[0])

    def values() -> dict[str, object]:
        known = {"served": seeds(session.sources, last.prompt), "files": listing(session.sources)}
        return {"prompt": last.prompt, "last": chain.diff, "objections": chain.objections, **known}

    answer = await consult(context, Role("implementer", Implementation, values, check, f"{chain.title} {last.request}"))
    if not files and not answer.delete:
        raise Stops(f"The developer made no change: {answer.summary}")
    final = await formatted(context.session, files)
    chain.diff, last.summary = diff_of(context, final), answer.summary
    chain.candidate = _committed(context, final | dict.fromkeys(answer.delete))
    context.workspace.fetch(chain.candidate, context.session.checkout.root)
    context.record("developer", "PROPOSED", answer.summary, [*files, *answer.delete])
    return "integrator"


def _committed(context: ChainContext, files: dict[str, bytes | None]) -> str:
    """With whatever the worktree already held uncommitted."""
    session, git = context.session, context.session.worktree.git
    blobs = session.sources.revision.paths
    own = tuple(File(path, blobs[path].mode if path in blobs else "100644", content) for path, content in files.items())
    [draft] = write_commits(git, "sonarremedy-draft", context.task.start, [Commit("Draft", 0, own)])
    return context.take(commit_of_tree(git, draft, context.task.tip, context.message), session.worktree.path)


async def run_outside_agent(context: ChainContext) -> str:
    chain, session, last, workspace = context.task, context.session, context.task.last, context.workspace
    coder, redact = cast(Coder, last.agent_type), session.sources.secrets.redact
    mark = session.state.job_folder(session.run.id)  # It only names the agent's processes.
    environment = session.sources.secrets.environment([*KEYS[coder], *session.settings.pass_env]) | {OWNER: str(mark)}
    earlier = [each.session_id for each in chain.executions if each.agent_type == coder and each.session_id]

    def heard(line: str, moves: list[Move], known: str) -> None:
        session.store.add_event(f"raw:{last.id}", (), redact(line)[:_LONGEST_RAW_LINE])
        for move in moves:
            context.hear(move)
        if known and known != last.session_id:
            last.session_id = known
            context.save()

    end_orphans(mark)  # Those of a killed process would still be editing.
    settings, folder = settings_of(coder, last.agent_config, "--agent-config"), workspace.path / session.run.folder
    try:
        ran = await run_coder(
            coder, settings, last.prompt, folder, environment, _AGENT_SECONDS, "".join(earlier[-1:]), heard
        )
    finally:
        end_orphans(mark)
    last.exit_code, last.summary, last.session_id = ran.code, redact(ran.summary), ran.session or last.session_id
    if ran.error:
        raise Stops(redact(ran.error))
    chain.candidate = context.snapshot()
    return "integrator"
