"""One chain of executions in one process."""

from pathlib import Path

from ...core.model.commit_messages import RUN_TRAILER
from ...core.tasks.execution import Chain
from ...core.tasks.trajectory import Move
from ...core.text.escaping import inert
from ...core.text.wording import one_line
from ...tools.git.landing import Landing
from ...tools.git.workspace import AgentFolder
from ...tools.store.store import dump
from ...tools.tracker.markdown_sync import take_in_markdown
from ..tasks.context import TaskContext


class ChainContext(TaskContext[Chain]):
    @property
    def workspace(self) -> AgentFolder:
        return AgentFolder(self.session.checkout.root if self.task.mode == "local" else Path(self.task.workspace))

    def hear(self, move: Move) -> None:
        self.session.store.add_event(f"move:{self.task.last.id}", (), self.session.sources.secrets.redact(dump(move)))

    def take(self, commit: str, clone: Path) -> str:
        """Brings a commit's objects into the user's repository, which each private clone can read."""
        Landing(self.session.checkout, self.session.run.id).fetch(commit, clone)
        return commit

    def snapshot(self) -> str:
        """The worktree's files as a commit on the chain's last."""
        if self.task.mode == "worktree":
            take_in_markdown(self.workspace.path / self.session.run.folder)
        return self.take(self.workspace.snapshot(self.task.tip, self.message), self.workspace.path)

    @property
    def message(self) -> str:
        chain, last = self.task, self.task.last
        subject = self.session.sources.secrets.redact(last.request if last.parent_execution_id else chain.title)
        words = [f"{one_line(subject, 72)} ({chain.issue_id})", one_line(last.summary, 2000)]
        return "\n\n".join([*map(inert, filter(None, words)), f"{RUN_TRAILER}: {self.session.run.id}\n"])
