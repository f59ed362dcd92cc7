"""One bug in one process, with its places on GitHub."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property

from ...core.errors import UserError
from ...core.model.lesson import LONGEST_LESSON, Lesson
from ...core.tasks.bug import Bug
from ...tools.hosts.github import GitHub, Location, connect
from ...tools.hosts.locating import issue_at, location_of
from ..tasks.context import TaskContext


class BugContext(TaskContext[Bug]):
    @cached_property
    def _connections(self) -> ExitStack:
        return ExitStack()

    @cached_property
    def issues(self) -> GitHub:
        """The repository that holds the bug's issue."""
        return self._connect(issue_at(self.task.issue_url, self.session.settings)[0])

    @cached_property
    def github(self) -> GitHub:
        """The repository that gets the pull request."""
        if not (location := location_of(self.session.checkout, self.session.settings)):
            raise UserError("The remote is no longer known to be on GitHub. Give --github-repo OWNER/NAME.")
        return self._connect(location)

    def _connect(self, location: Location) -> GitHub:
        github = connect(location, self.session.settings, self.session.reporter.say)
        self._connections.callback(github.close)
        return github

    def close(self) -> None:
        self._connections.close()

    def keep_lessons(self) -> None:
        """Call once a person or the proof has borne the roles out. Only each role's last word counts."""
        bug = self.task
        tags = (*(f"path:{path}" for path in bug.sources), *[f"caused_by:{bug.caused_by}"] * bool(bug.caused_by))
        for kept in {step.phase: step.stewardship for step in bug.steps if step.stewardship}.values():
            for lesson in kept.stored:
                self.session.sources.lessons.add(replace(lesson, tags=tags))

    def record_cycle(self, outcome: str) -> None:
        bug, run = self.task, self.session.run.id
        phases = "; ".join(f"{step.phase} {step.outcome}" for step in bug.steps)
        cause = f" Root cause: {bug.diagnosis.root_cause}" if bug.diagnosis else ""
        text = f"{bug.title}: {outcome}. Phases: {phases}.{cause}"[:LONGEST_LESSON]
        for earlier in self.session.sources.lessons.tagged([f"run:{run}"]):
            self.session.sources.lessons.remove(earlier)
        self.session.sources.lessons.add(Lesson(text, "cycle", (f"run:{run}",), f"run {run}"))
