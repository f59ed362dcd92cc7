"""Where an operation happens: a checkout, its state and one of its runs."""

from collections.abc import Collection, Generator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ....core.errors import Unknown, UserError
from ....core.model.run import Run, RunKind
from ....tools.config.projects import default_repo
from ....tools.git.checkout import Checkout
from ....tools.runners.commands import command_line
from ....tools.runners.sandbox import Grants
from ....tools.store.database import FILE_NAME, Database
from ....tools.store.folder import StateFolder
from ....tools.store.sqlite import Sqlite
from ....tools.store.store import EVERY_KIND, RECOVERIES, Store, runs
from ...results.summary import Summary

Shown = TypeVar("Shown", bound=Summary)
_KIND_WORDS: dict[RunKind, str] = {"recovery": "a recovery", "bugfix": "a bug fix", "execution": "an execution"}


@dataclass(frozen=True)
class Place:
    checkout: Checkout
    state: StateFolder
    flags: tuple[str, ...] = ()
    """What a later command needs, to find the same place."""

    @classmethod
    def find(cls, repo: Path | None = None, state: Path | None = None, project: str | None = None) -> "Place":
        """A state folder by itself names the checkout of its latest run."""
        repo = repo or (default_repo(project) if project else None)
        checkout = Checkout.find(repo or _project_of(state) or Path())
        folder = StateFolder(checkout, state)
        flags = ("--state", str(folder.path)) if state else ()
        elsewhere = repo and checkout.project != Path.cwd().resolve()
        return cls(checkout, folder, (*(("--repo", str(checkout.project)) if elsewhere else ()), *flags))

    def command(self, *words: str) -> str:
        return command_line(["sonarremedy", *words, *self.flags])

    def grants(self) -> "Grants | None":
        """What commands may reach, if a run's own settings have no say in that."""
        return None

    def owns(self, run: Run) -> bool:
        """State inside a checkout moves with it."""
        ours = Path(run.root) == self.checkout.root or self.state.path.is_relative_to(self.checkout.root)
        return run.folder == self.checkout.folder and (ours or not Path(run.root).exists())

    def amend(self, summary: Shown, store: Store) -> Shown:
        """For a place that knows more of a run than the run does."""
        return summary

    def pick(self, database: Database, run_id: str | None, kinds: Collection[RunKind] = RECOVERIES) -> Run:
        every = runs(database, EVERY_KIND)
        known, named = [run for run in every if run.kind in kinds], [r for r in every if run_id in (r.id, r.branch)]
        if named and named[0].kind not in kinds:
            raise UserError(f"Run {run_id} is {_KIND_WORDS[named[0].kind]}, which this command does not work on.")
        if run_id and not named:
            raise Unknown(f"There is no run {run_id}. The runs here: {', '.join(r.id for r in known) or 'none'}.")
        wanted = named or known
        if not wanted and every and kinds == RECOVERIES:
            raise UserError(f"This works on a recovery, and {self.state.path} has none. Start one with `recover`.")
        if not wanted:
            raise self._no_run()
        if run := next(filter(self.owns, wanted), None):
            return run
        theirs = Path(wanted[0].root, wanted[0].folder)
        raise UserError(f"The run {wanted[0].id} belongs to {theirs}. Give that as --repo, or use another --state.")

    @contextmanager
    def store(self, run_id: str | None = None, kinds: Collection[RunKind] = RECOVERIES) -> Generator[Store]:
        """The named run, or else the latest."""
        if not self.state.exists():
            raise self._no_run()
        with closing(self.state.open()) as database:
            yield Store(database, self.pick(database, run_id, kinds))

    @contextmanager
    def database(self) -> Generator[Database]:
        """For looking, which writes nothing: an empty one where there is no state."""
        with closing(self.state.open() if self.state.exists() else Sqlite(None)) as database:
            yield database

    def latest(self, run_id: str | None = None, kinds: Collection[RunKind] = RECOVERIES) -> Run | None:
        """Like `store`, for an operation that also works where there is no run."""
        if not run_id:
            if not self.state.exists():
                return None
            with closing(self.state.open()) as database:
                if not runs(database, kinds):
                    return None
        with self.store(run_id, kinds) as store:
            return store.run

    def _no_run(self) -> UserError:
        return Unknown(f"There is no run in {self.state.path}. Start one with `sonarremedy recover`.")


def _project_of(state: Path | None) -> Path | None:
    if not state or not (state / FILE_NAME).is_file():
        return None
    with closing(Sqlite(state)) as database:
        projects = [Path(run.root, run.folder) for run in runs(database, EVERY_KIND)]
    here = Path.cwd().resolve()
    return next((project for project in sorted(projects, key=lambda each: each != here) if project.is_dir()), None)
