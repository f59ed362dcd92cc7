"""Puts a task's proven commits on its branch, and replays them where the user's branch has moved."""

from collections.abc import Mapping, Sequence

from ...core.errors import Blocked, UserError
from ...core.tasks.task import Task
from ...tools.git.commits import AUTHOR_EMAIL, AUTHOR_NAME, Commit, File
from ...tools.git.publish import publish
from ..session import Session
from ..workplace import open_worktree
from .desk import Desk
from .observing import observe_base, try_out

_OURSELVES = {"user.name": AUTHOR_NAME, "user.email": AUTHOR_EMAIL, "commit.gpgSign": "false"}


def commit_files(desk: Desk[Task], changes: Sequence[tuple[str, Mapping[str, bytes]]]) -> list[str]:
    """A commit for each message, on the worktree's own. Making them again gives the same commits."""
    session, at = desk.session, int(desk.task.steps[-1].at)
    blobs = session.revision.paths
    commits = [
        Commit(message, at, tuple(File(p, blobs[p].mode if p in blobs else "100644", files[p]) for p in files))
        for message, files in changes
    ]
    session.worktree.show({path: content for _, files in changes for path, content in files.items()})
    return session.worktree.commit(commits)


def publish_tip(session: Session) -> None:
    run = session.run
    if problem := publish(session.checkout, session.worktree.path, run.branch, run.published):
        raise Blocked(f"The branch {run.branch} cannot be updated: {problem}. Switch away from it, or rename it.")
    run.published = session.worktree.head


def commits_between(session: Session, base: str, tip: str) -> list[tuple[str, str]]:
    """Each with its message, the oldest first."""
    git = session.worktree.git
    listed = git.paths("log", "-z", "--reverse", "--first-parent", "--format=%H%n%B", f"{base}..{tip}", "--")
    return [(commit, message) for commit, _, message in (each.partition("\n") for each in listed)]


def replay(session: Session, tip: str, onto: str) -> list[str]:
    """Leaves the worktree at the result. Gives the files in conflict, and then leaves it at `onto`."""
    worktree, git = session.worktree, session.worktree.git.configured(_OURSELVES)
    worktree.move_to(tip)
    commits, paths = commits_between(session, session.run.base, tip), git.differing(session.run.base, tip)
    worktree.move_to(onto)
    conflicts: list[str] = []
    with worktree.lent(paths):
        for commit, message in commits:
            if git.attempt("cherry-pick", "--no-commit", commit).returncode:
                conflicts = git.paths("diff", "--name-only", "-z", "--diff-filter=U") or paths
                break
            if git.ask("diff", "--cached", "--quiet") is None:
                git.run("commit", "--quiet", "--cleanup=verbatim", "--file=-", feed=message.encode(errors="replace"))
        else:
            worktree.head = git.text("rev-parse", "HEAD")
    return conflicts


async def proven_on(session: Session, tip: str, onto: str) -> list[tuple[str, str]]:
    """The task's commits on top of `onto`, with their messages. Raises UserError if they no longer hold there."""
    run, worktree, settings = session.run, session.worktree, session.settings
    await open_worktree(session, onto)
    worktree.move_to(tip)
    if onto != run.base:
        paths = worktree.git.differing(run.base, tip)
        worktree.move_to(onto)
        baseline = await observe_base(session, paths)
        if conflicts := replay(session, tip, onto):
            raise UserError(
                f"Nothing was landed, since {', '.join(conflicts)} changed in both. Merge {run.branch} by hand."
            )
        if told := (await try_out(session, baseline, (*settings.check, *settings.final_check), paths)).told():
            log = session.keep_output("replay", "\n\n".join(told))
            raise UserError(f"Nothing was landed, since the checks fail with it on your branch as it is now. See {log}")
    return commits_between(session, onto, worktree.head)
