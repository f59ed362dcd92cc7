"""One chain of executions in one process."""

from pathlib import Path

from ...core.messages import RUN_TRAILER
from ...core.tasks.bug import harmless
from ...core.tasks.execution import Chain
from ...core.tasks.trajectory import Move
from ...core.wording import one_line
from ...tools.git.landing import Landing
from ...tools.git.workspace import Workspace
from ...tools.queue.store import dump
from ..tasks.desk import Desk


class ChainDesk(Desk[Chain]):
    @property
    def workspace(self) -> Workspace:
        return Workspace(self.session.checkout.root if self.task.mode == "local" else Path(self.task.workspace))

    def hear(self, move: Move) -> None:
        self.session.store.add_event(f"move:{self.task.last.id}", (), self.session.secrets.redact(dump(move)))

    def take(self, commit: str, clone: Path) -> str:
        """Brings a commit's objects into the user's repository, which each private clone can read."""
        Landing(self.session.checkout, self.session.run.id).fetch(commit, clone)
        return commit

    @property
    def message(self) -> str:
        chain, last = self.task, self.task.last
        subject = last.request if last.parent_execution_id else chain.title
        words = [f"{one_line(subject, 72)} ({chain.issue_id})", one_line(last.summary, 2000)]
        return harmless("\n\n".join([*filter(None, words), f"{RUN_TRAILER}: {self.session.run.id}\n"]))
