"""Where state lives, and who may write it."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...core.errors import UserError
from ..files.private import make_file, make_folder, restrict
from ..git.checkout import Checkout
from .database import FILE_NAME, Database
from .sqlite import Sqlite

OWN_FOLDER = ".sonarremedy"
PROMPT_TEMPLATE = "fix-prompt.md.jinja"
CONVENTIONS = "conventions"
PROMPTS = "prompts"
LESSONS = "lessons"
PULL_REQUESTS = "pull-requests"
COMMENT_LOCK = "comment.lock"
_SHARED = ("config.toml", "rules.json", "checks.json", PROMPT_TEMPLATE)
_SHARED_FOLDERS = [f"{folder}/{below}" for folder in ("skills", CONVENTIONS, LESSONS, PROMPTS) for below in ("", "**")]
IGNORED = "*\n" + "".join(f"!{name}\n" for name in (*_SHARED, *_SHARED_FOLDERS))
_PRIVATE = re.compile(
    r"(queue|checkpoints)\.sqlite3.*|.*\.lock|\.gitignore|logs|jobs|drivers|exports|queues"
    r"|pull-requests|(progress|report)\.(md|json)"
)


class Busy(UserError):
    """Another process holds the state."""


class StateFolder:
    def __init__(self, checkout: Checkout, path: Path | None = None) -> None:
        self.path = (path or checkout.project / OWN_FOLDER).resolve()
        self.checkpoints = self.path / "checkpoints.sqlite3"
        self._checkout = checkout

    def job_folder(self, run: str, job: str = "") -> Path:
        return self.path / "jobs" / run / job

    def driver_folder(self, run: str, fix: str = "") -> Path:
        return self.path / "drivers" / run / fix

    def exists(self) -> bool:
        return (self.path / FILE_NAME).is_file()

    def open(self) -> Database:
        if self.path.is_file() or self.path in (self._checkout.root, self._checkout.project):
            raise UserError(f"{self.path} cannot hold a run's state. Give --state a folder of its own.")
        # State holds approved commands, so one that came with the repository would run a stranger's.
        inside = self.exists() and self.path.is_relative_to(self._checkout.root)
        if inside and self._checkout.git.paths("ls-files", "-z", "--", str(self.path / FILE_NAME)):
            raise UserError(f"{self.path / FILE_NAME} is tracked by git, so it is not trusted. Remove it.")
        self.create()
        return Sqlite(self.path)

    def create(self) -> None:
        make_folder(self.path)
        ignore = self.path / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            make_file(ignore).write_text(IGNORED, encoding="utf-8")
        self.restrict()

    def restrict(self) -> None:
        """Keeps others out, also of an earlier release's state. A folder with the user's files in it stays open."""
        entries = list(self.path.iterdir()) if self.path.is_dir() else []
        own = [entry for entry in entries if _PRIVATE.fullmatch(entry.name)]
        if self.path.name == OWN_FOLDER or own == entries:
            restrict(self.path, deep=False)
        else:
            own = [entry for entry in own if ".sqlite3" in entry.name]
        for entry in own:
            restrict(entry)

    @contextmanager
    def locked(self, task: str = "") -> Generator[None]:
        """The operating system frees the lock when its holder dies."""
        lock = FileLock(self.lock_file(task))
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            raise Busy(
                f"Another sonarremedy is already running on {f'run {task} in ' * bool(task)}{self.path}. "
                "Wait for it, or follow it with `sonarremedy status`."
            ) from None
        try:
            yield
        finally:
            lock.release()
            self.restrict()

    def confirm(self) -> None:
        """Before a step that others will see. A lock on a file cannot be lost, but a fleet's turn can."""

    def lock_file(self, task: str = "") -> Path:
        return self.path / f"run{f'-{task}' * bool(task)}.lock"

    def busy(self, task: str = "") -> bool:
        try:
            with FileLock(self.lock_file(task), timeout=0):
                return False
        except Timeout:
            return True
