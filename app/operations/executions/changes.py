"""What a chain has changed: in its commits, and in its worktree."""

from pathlib import Path

from pydantic import BaseModel

from ....core.errors import UserError
from ....core.tasks.execution import Chain
from ....tools.git.command import Git
from ....tools.git.workspace import AgentFolder
from ....tools.runners.environment import Secrets
from ..common.place import Place
from .views import open_execution

_LONGEST_DIFF = 2_000_000
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--find-renames")


class ChangedFile(BaseModel):
    path: str
    status: str
    """A, M, D or R."""
    additions: int
    deletions: int
    old_path: str | None = None


class Changes(BaseModel):
    id: str
    base: str
    files: list[ChangedFile]
    """Of the whole chain, with what is uncommitted."""
    uncommitted: list[ChangedFile]
    diff: str | None = None


def files_between(git: Git, old: str, new: str) -> list[ChangedFile]:
    named, counted = (
        iter(git.paths("diff", *_PLAIN, form, "-z", old, new, "--")) for form in ("--name-status", "--numstat")
    )
    files: list[ChangedFile] = []
    for status in named:
        added, removed, path = next(counted).split("\t", 2)
        was, path = (None, path) if path else (next(counted), next(counted))
        for _ in range(1 + bool(was)):
            next(named)
        additions, deletions = (int(each) if each.isdigit() else 0 for each in (added, removed))
        files.append(ChangedFile(path=path, status=status[0], additions=additions, deletions=deletions, old_path=was))
    return files


def diff_between(git: Git, old: str, new: str, *paths: str) -> str:
    prefixes = ("--src-prefix=a/", "--dst-prefix=b/")
    diff = git.run("diff", *_PLAIN, *prefixes, old, new, "--", *paths)
    return Secrets().redact(diff[: 2 * _LONGEST_DIFF].decode(errors="replace"))[:_LONGEST_DIFF]


def current_snapshot(place: Place, chain: Chain, base: str) -> tuple[Git, str]:
    """A commit with its uncommitted work too, and the git that has it."""
    workspace = AgentFolder(Path(chain.workspace))
    if chain.mode == "worktree" and workspace.owner:
        return workspace.git, workspace.snapshot(chain.tip)
    refused = chain.mode == "local" and chain.candidate and place.checkout.git.commit_of(chain.candidate)
    return place.checkout.git, chain.candidate if refused else chain.tip or base


def changes(place: Place, name: str, diff: bool = False, path: str | None = None) -> Changes:
    with open_execution(place, name) as each:
        chain = each.chain
    base = chain.executions[0].before_commit or each.store.run.base
    git, now = current_snapshot(place, chain, base)
    files = files_between(git, base, now)
    result = Changes(
        id=each.execution.id, base=base, files=files, uncommitted=files_between(git, chain.tip or base, now)
    )
    if path is not None:
        if not (named := next((file for file in files if file.path == path), None)):
            raise UserError(f"The execution has not changed {path[:200]}. Leave --path out to list its files.")
        result.diff = diff_between(git, base, now, *filter(None, (named.old_path, named.path)))
    elif diff:
        result.diff = diff_between(git, base, now)
    return result
