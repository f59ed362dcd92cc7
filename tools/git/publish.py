"""Sets the run's branch in the user's repository."""

from pathlib import Path

from ...core.model.commit_messages import RUN_TRAILER
from .checkout import Checkout
from .command import Git, complaint
from .commits import AUTHOR_EMAIL


def publish(checkout: Checkout, clone: Path, branch: str, known: str) -> str:
    """Gives the reason if the branch had to be left as it is. `known` is where it was last put."""
    git, ref = checkout.git, f"refs/heads/{branch}"
    if _taken_over(checkout, ref, known):
        return "someone else has committed to it"
    # Only a run's own process writes this ref, so a lock on it is a killed run's. A reftable has no such file.
    if (lock := git.inner_path(f"{ref}.lock")).is_file():
        lock.unlink()
    done = git.attempt(
        "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", str(clone), f"+{ref}:{ref}"
    )
    return complaint(done) if done.returncode else ""


def withdraw(checkout: Checkout, branch: str, known: str) -> None:
    if may_withdraw(checkout, branch, known):
        checkout.git.attempt("branch", "--quiet", "-D", branch)


def may_withdraw(checkout: Checkout, branch: str, known: str) -> bool:
    """Not if someone has committed to the branch, or has it checked out."""
    ref = f"refs/heads/{branch}"
    in_use = f"branch {ref}" in checkout.git.text("worktree", "list", "--porcelain").splitlines()
    return bool(known) and not in_use and not _taken_over(checkout, ref, known)


def _taken_over(checkout: Checkout, ref: str, known: str) -> bool:
    git = checkout.git
    if git.commit_of(ref) in (None, known) or is_ours(git, ref):
        return False
    # With no record of it, as after an import, the branch may hold a run's commits in the user's name.
    return bool(known) or not (checkout.contains(ref) or RUN_TRAILER in git.text("log", "-1", "--format=%B", ref, "--"))


def is_ours(git: Git, commit: str) -> bool:
    return git.text("log", "-1", "--format=%ce", commit, "--") == AUTHOR_EMAIL
