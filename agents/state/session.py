"""What the roles of one run share, in one process."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from ...core.editing.secret_placeholders import Placeholders
from ...core.errors import UserError
from ...core.model.entry import Entry
from ...core.model.finding import Finding
from ...core.model.job import Job
from ...core.model.rule import Rule
from ...core.model.settings import Settings
from ...core.proof.build_tools import module_folders
from ...core.proof.test_locations import tests_among
from ...core.text.document import Document
from ...skills import Skills
from ...skills.conventions import Conventions
from ...tools.files.private import make_file, make_folder
from ...tools.git.checkout import Checkout
from ...tools.git.revision import Revision
from ...tools.git.worktree import Worktree
from ...tools.reports.analyzer import BUNDLED_RUFF, Analyzers
from ...tools.runners.environment import Secrets
from ...tools.runners.sandbox import Grants
from ...tools.runners.shell import Shell
from ...tools.store.folder import CONVENTIONS, LESSONS, OWN_FOLDER, StateFolder
from ...tools.store.lessons import Lessons
from ...tools.store.store import Store
from .ledger import Ledger
from .queue import FindingQueue
from .secret_storage import SecretStorage

if TYPE_CHECKING:
    from ...tools.sonar.client import Sonar


def connect(settings: Settings, say: Callable[[str], None], pause: Callable[[float], None] = time.sleep) -> "Sonar":
    from ...tools.sonar.client import Address, Sonar

    address = Address(
        settings.sonar_url or "", os.environ.get(settings.token_env, ""), settings.sonar_organization or ""
    )
    return Sonar(address, user_cache_path("sonarremedy") / "rules", say, pause)


def _conventions(checkout: Checkout, settings: Settings) -> Conventions:
    folder = checkout.project / (settings.conventions or f"{OWN_FOLDER}/{CONVENTIONS}")
    if not settings.conventions and not folder.resolve().is_relative_to(checkout.root):
        raise UserError(f"{folder} leads out of the repository. If you mean that, give it as --conventions.")
    return Conventions(folder)


class Session:
    def __init__(
        self,
        checkout: Checkout,
        state: StateFolder,
        store: Store,
        say: Callable[[str], None],
        grants: Grants | None = None,
    ) -> None:
        """`grants` take the place of those in the run's settings."""
        self.checkout = checkout
        self.state = state
        self.store = store
        self.say = say
        self.run = run = store.run
        self.settings = settings = Settings.model_validate(run.settings)
        self.imports_findings = bool(settings.export or settings.sonar_project)
        """An analyzer then only re-checks."""
        self.stopping = threading.Event()
        self.secrets = Secrets(settings.secret_variables)
        self.skills = Skills(checkout.project / OWN_FOLDER / "skills")
        self.conventions = _conventions(checkout, settings)
        self._base_placeholders = lru_cache(None)(self._read_base_placeholders)
        self.secret_storage = SecretStorage(
            checkout.git, lambda path: self.placeholders(path).secrets.values(), lambda p: self.revision.paths[p]
        )
        store.sealed = self.secret_storage.sealed
        self.ledger = Ledger(checkout.git, run.bases, self.secret_storage.opened(store.fixes()))
        entries = self.secret_storage.opened(store.entries())
        self.queue = FindingQueue(
            store, self.ledger, entries, settings.attempts, lambda p, text: self.placeholders(p).hide(text)
        )
        self.reach = store.reach()
        self.suites = store.suites()
        self.worktree = Worktree(Path(run.worktree), checkout, run.branch)
        self.worktree_ready = False
        self.shell = Shell(
            self.worktree.path,
            checkout.root,
            run.folder,
            self.secrets,
            settings.pass_env,
            settings.check_timeout,
            grants or Grants.of(settings),
        )
        self.shell.executables = settings.executables
        self.shell.on_full_disk = self.worktree.spoil
        self.roots = (self.worktree.path, checkout.root)
        commands = settings.analyzer or (() if self.imports_findings else (BUNDLED_RUFF,))
        self.analyzers = Analyzers(commands, settings.analyzer_output, self.shell, self.worktree, self.roots)
        self.activity: dict[str, str] = {}
        """What each role is doing, for a progress display."""
        self._changed = asyncio.Event()

    @property
    def revision(self) -> Revision:
        return self.ledger.revisions[-1]

    @cached_property
    def modules(self) -> set[str]:
        return module_folders(self.revision.paths)

    @cached_property
    def tests(self) -> list[str]:
        return tests_among([path for path in self.revision.paths if path.startswith(self.run.folder)])

    @cached_property
    def lessons(self) -> Lessons:
        return Lessons(self.store.database, self.checkout.project / OWN_FOLDER / LESSONS)

    @cached_property
    def sonar(self) -> "Sonar":
        """Its calls block, so they go through a thread."""
        return connect(self.settings, self.say, self._pause)

    def _pause(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise KeyboardInterrupt

    def close(self) -> None:
        self.ledger.close()
        if "sonar" in vars(self):
            self.sonar.close()

    def has_landed(self, entry: Entry) -> bool:
        return bool(entry.fix) and self.ledger.fixes[entry.fix].state == "landed"

    def note(self, text: str) -> None:
        """Says something that the run's status and report repeat."""
        if text not in self.run.notes:
            self.run.notes.append(text)
            self.say(text)

    def keep_output(self, name: str, output: str) -> Path:
        """Saves a command's output where a person can read it. A plan writes nothing."""
        log = self.state.path / "logs" / f"{self.run.id}-{name}.log"
        if self.run.status != "planned":
            make_folder(log.parent)
            make_file(log).write_text(output, encoding="utf-8")
        return log

    async def tidy(self) -> list[str]:
        """Undoes what commands did to the worktree, and names the tracked files that they should not have changed."""
        return await asyncio.to_thread(self.worktree.tidy, self.run.baseline.churn if self.run.baseline else ())

    def rule(self, finding: Finding) -> Rule:
        return self.skills.rule(finding)

    def withheld(self, path: str, document: Document) -> set[int]:
        """The lines that findings call secrets. They appear in no prompt and no diff."""
        findings = (entry.finding for entry in self.queue.by_path.get(path, ()))
        spans = [document.locate(f.span) for f in findings if f.span and f.secret and not f.unplaced]
        return {line for span in spans for line in range(span.line, span.end_line + 1)}

    def placeholders(self, path: str, document: Document | None = None) -> Placeholders:
        """Of a version of a file, or else of its base. Their placeholders agree, since lines keep their ids."""
        if document is None:
            flagged = sum(entry.finding.secret for entry in self.queue.by_path.get(path, ()))
            return self._base_placeholders(path, self.revision.commit, flagged)
        return Placeholders.of(path, document, self.secrets.given, self.withheld(path, document))

    def _read_base_placeholders(self, path: str, _commit: str, _flagged: int) -> Placeholders:
        return self.placeholders(path, self.ledger.base(path))

    def job_placeholders(self, job: Job) -> Placeholders:
        """Of the files that may change, so that no secret is copied into a new test."""
        return Placeholders.over(self.secrets.given, (self.placeholders(s.path, s.document) for s in job.editable))

    def shown(self, path: str, document: Document) -> Document:
        """The file as a model or a report may have it."""
        placeholders = self.placeholders(path, document)
        return placeholders.shown(document, self.withheld(path, document)) if placeholders.secrets else document

    def diff(self, path: str, before: Document, after: Document) -> str:
        return self.placeholders(path).diff(path, before, after, self.withheld(path, before))

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def wait(self, seconds: float | None = None) -> None:
        """Until some role calls `wake`."""
        changed = self._changed
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await changed.wait()
