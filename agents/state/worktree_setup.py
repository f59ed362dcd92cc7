"""Makes the private worktree ready for commands."""

import asyncio
import shutil
from pathlib import Path

from ...core.errors import Blocked, UserError
from ...core.model.check import Check
from ...core.model.fix import short_id
from ...tools.git.worktree import remove_folder
from ...tools.runners.allowed_paths import make_caches
from ...tools.runners.commands import parse_command
from ...tools.runners.run import end_orphans
from .session import Session


async def open_worktree(session: Session, base: str = "") -> None:
    """At the base, with `--copy` and `--setup` done. Safe to call after a kill, or with the worktree deleted."""
    settings, worktree = session.settings, session.worktree
    if session.worktree_ready and not base:
        return
    base = base or session.run.base
    end_orphans(worktree.path)
    worktree.open(base)
    session.shell.pythons.find_roots(session.revision.paths)
    if session.shell.sandbox.runner.confines:
        make_caches(session.revision.paths)
    ready = worktree.marker(f"ready-{short_id(base, settings.copy_paths, settings.setup)}")
    if ready.exists():
        worktree.recall_untracked()
        worktree.tidy()
    else:
        await _set_up(session)
        ready.touch()
    session.worktree_ready = True


async def _set_up(session: Session) -> None:
    settings, worktree = session.settings, session.worktree
    sandbox = session.shell.sandbox
    if sandbox.tainted:  # Set-up runs outside the sandbox, where nothing that an edit left may run.
        worktree.git.run("clean", "--quiet", "-xdff")
        sandbox.mark(tainted=False)
    if missing := worktree.match_checkout():
        session.note(f"The submodule {missing[0]} is not in your checkout, so the checks run without it.")
    for path in settings.copy_paths:
        _copy(session, path)
    remove_folder(session.shell.pythons.private)
    if settings.setup and any(path.endswith(".py") for path in session.revision.paths):
        programs = [parse_command(Check.parse(text).command).arguments[0] for text in settings.setup]
        await asyncio.to_thread(session.shell.pythons.make_private, [session.checkout.project / p for p in programs])
    for text in settings.setup:
        step = Check.parse(text)
        session.say(f"Setting up: {text}")
        with sandbox.loosened():
            finished = await session.shell.run(parse_command(step.command), below=step.folder, installs=True)
        if finished.code != 0:
            log = session.keep_output("setup", finished.output)
            raise Blocked(
                f"The set-up `{text}` {finished.ending}: {finished.last_line}. Fix it; its output is in {log}"
            )
    worktree.allow_untracked()
    worktree.tidy()


def _copy(session: Session, path: str) -> None:
    project, root = session.checkout.project, session.checkout.root
    source = (project / path).parent.resolve() / Path(path).name
    if not source.is_relative_to(root) or source.name in ("..", ".git") or source in (root, project):
        raise UserError(f"--copy {path} is not a file or folder inside the repository. Give an ignored one.")
    if not source.exists():
        raise UserError(f"--copy {path} does not exist in {project}. Create it, or leave the flag out.")
    if session.settings.setup and (source / "pyvenv.cfg").exists():
        raise UserError(f"A copy of {path} still installs into the original. With --setup, leave --copy {path} out.")
    target = session.worktree.path / source.relative_to(root)
    session.say(f"Copying {path}")
    if source.is_dir():
        remove_folder(target)
        shutil.copytree(source, target, symlinks=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)
