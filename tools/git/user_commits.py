"""Commits as the user would, with their identity, signing and hooks, but away from their files."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.errors import UserError
from .checkout import Checkout
from .clone_setup import clone_of, match_checkout
from .command import Git, GitError, complaint
from .commits import AUTHOR_EMAIL, AUTHOR_NAME
from .worktree import remove_folder

Steps = Sequence[tuple[str, str]]
"""For each new commit, a commit that has its tree, and its message."""

_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_OF_ONE_REPOSITORY = re.compile(
    r"core\.(bare|worktree|repositoryformatversion|fsmonitor|filemode|symlinks|ignorecase|sparsecheckout)"
    r"|(extensions|include|includeif|index|filter|remote|branch|submodule|credential|http)\."
)


def commit_as_user(checkout: Checkout, base: str, steps: Steps, scratch: Path) -> list[str]:
    """Adds the commits to the checkout's objects, and changes nothing else. Hooks run in a copy below `scratch`."""
    git = checkout.git
    if any(os.access(checkout.hooks_folder() / name, os.X_OK) for name in _HOOKS) or git.settings(r"^hook\."):
        with _copy_of(checkout, base, scratch) as copy:
            made = commit_in_clone(checkout, copy, steps)
            git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(copy.folder), made[-1])
        return made
    signing = ["--gpg-sign"] * (git.ask("config", "--type=bool", "commit.gpgSign") == "true")
    committer, made = _with_identity(git), [base]
    for source, message in steps:
        text = git.run("stripspace", feed=message.encode(errors="replace"))
        done = _made(committer.attempt("commit-tree", *signing, "-p", made[-1], f"{source}^{{tree}}", feed=text))
        made.append(done.decode().strip())
    return made[1:]


def commit_in_clone(checkout: Checkout, clone: Git, steps: Steps) -> list[str]:
    """On the HEAD of a private clone, which a failure may leave in any state."""
    settings = {name: value for name, value in checkout.git.settings("").items() if not _OF_ONE_REPOSITORY.match(name)}
    settings |= {"core.hookspath": str(checkout.hooks_folder()), "gc.auto": "0", "maintenance.auto": "false"}
    committer, made = _with_identity(clone.configured(settings)), list[str]()
    committer.attempt("update-index", "-q", "--refresh")
    for source, message in steps:
        paths = committer.differing("HEAD", source)
        committer.run("read-tree", "--reset", "-u", source)
        arguments = ("commit", "--quiet", "--cleanup=whitespace", "--file=-")
        _made(committer.attempt(*arguments, feed=message.encode(errors="replace"), hooks=True))
        if rewritten := committer.differing("HEAD", source) or sorted(committer.changes().keys() & paths):
            raise UserError(
                f"Nothing was landed, since a hook rewrote {rewritten[0]} and the result is not what was proven. "
                "Run its formatter in the recovery with --format, or use `land --mode stage`."
            )
        made.append(committer.text("rev-parse", "HEAD"))
    return made


def _made(done: subprocess.CompletedProcess[bytes]) -> bytes:
    if done.returncode:
        raise GitError(
            f"Nothing was landed, since `git commit` failed, as a hook or signing can make it: {complaint(done)}. "
            "If a hook formats, give the recovery that formatter as --format."
        )
    return done.stdout


def _with_identity(git: Git) -> Git:
    if git.ask("var", "GIT_COMMITTER_IDENT"):
        return git
    identity = {"NAME": AUTHOR_NAME, "EMAIL": AUTHOR_EMAIL}
    roles = ("AUTHOR", "COMMITTER")
    return git.with_variables({f"GIT_{role}_{key}": identity[key] for role in roles for key in identity})


@contextmanager
def _copy_of(checkout: Checkout, base: str, scratch: Path) -> Generator[Git]:
    """In the checkout itself, what a hook writes could not be told from what the user saves meanwhile."""
    scratch.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="hooks-", dir=scratch)).resolve()
    try:
        source, copy = checkout.git, Git(folder / (checkout.root.name or "repository"))
        clone_of(source, copy)
        copy.attempt("fetch", "--quiet", "--no-tags", str(checkout.root), "+refs/remotes/*:refs/remotes/*")
        if not copy.commit_of(base):
            copy.run("fetch", "--quiet", "--no-tags", "--update-shallow", str(checkout.root), base)
        where = ("-B", branch) if (branch := checkout.branch()) else ("--detach",)
        copy.with_variables({"GIT_LFS_SKIP_SMUDGE": "1"}).run("checkout", "--quiet", "--force", *where, base, "--")
        match_checkout(source, copy)
        _lend_tools(checkout, copy.folder)
        yield copy
    finally:
        with suppress(OSError):
            remove_folder(folder)


def _lend_tools(checkout: Checkout, copy: Path) -> None:
    """Hooks call what is not committed, such as `node_modules`, `.venv` or a script beside them."""
    git, others = checkout.git, ("ls-files", "-z", "--others", "--exclude-standard")
    ignored, untracked = git.paths(*others, "--ignored", "--directory"), git.paths(*others)
    for path in ignored:
        _lend(checkout.root / path, copy / path)
    for path in untracked:  # Copies, which a formatter may rewrite.
        _lend(checkout.root / path, copy / path, link=path.endswith("/"))
    paths = [*ignored, *untracked]
    remove_folder(copy / ".git/hooks")
    _lend(checkout.root / git.text("rev-parse", "--git-common-dir") / "hooks", copy / ".git/hooks")
    (copy / ".git/info").mkdir(exist_ok=True)
    with (copy / ".git/info/exclude").open("ab") as exclude:
        exclude.writelines(b"\n/" + re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(p.rstrip("/"))) for p in paths)


def _lend(source: Path, target: Path, link: bool = True) -> None:
    if os.path.lexists(target) or target.parent.resolve() != target.parent:
        return
    with suppress(OSError):  # A hook that needs it will say so.
        target.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32" and source.is_dir():
            import _winapi  # Unlike a link, a junction needs no privilege.

            _winapi.CreateJunction(str(source), str(target))
        elif link and sys.platform != "win32":
            target.symlink_to(source)
        else:
            shutil.copy2(source, target, follow_symlinks=False)
