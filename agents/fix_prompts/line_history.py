"""Follows flagged lines through git's history. An issue's status plays no part."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from ...core.editing.line_tracking import follow
from ...core.model.records import Flagged
from ...tools.git.command import Git
from ...tools.git.history import CommitChanges, History
from ...tools.git.revision import Revision, Unreadable
from ...tools.hosts.host import PullRequest

Outcome = Literal["fixed", "suppressed", "deleted", "unchanged"]


@dataclass(frozen=True)
class LineStatus:
    outcome: Outcome
    path: str
    lines: tuple[int, ...]
    blob: str
    commit: str = ""
    time: int = 0
    before_merge: bool | None = None
    """Whether it was fixed by then. None if it was not reported before a merge that has happened."""


class Follower:
    def __init__(self, git: Git, main: str, request_of: Callable[[str], PullRequest | None]) -> None:
        """`request_of` gives a pull request whose head has been fetched, where that can be had."""
        self._git = git
        self._main = main
        self._request_of = request_of
        self._history = History(git)
        self._objects = Revision(git, main)
        self._read = lru_cache(256)(self._objects.blob)
        self._blobs = lru_cache(4)(self._blobs_at)
        self._tips: dict[str, str] = {}

    def close(self) -> None:
        self._objects.close()

    def status_of(self, flagged: Flagged) -> LineStatus | None:
        """None if its commit or its file is not here. It is quickest for findings in the order of their commits."""
        start = flagged.revision
        try:
            blob = self._blobs(start).get(flagged.path)
            return (
                self._status_of(flagged, LineStatus("unchanged", flagged.path, flagged.lines, blob)) if blob else None
            )
        except Unreadable:
            return None

    def _blobs_at(self, commit: str) -> dict[str, str]:
        with closing(Revision(self._git, commit)) as revision:
            return {path: blob.sha for path, blob in revision.paths.items()} if self._git.commit_of(commit) else {}

    def _status_of(self, flagged: Flagged, status: LineStatus) -> LineStatus:
        start, history = flagged.revision, self._history
        if flagged.on_main and history.leads_to(start, self._main):
            return self._along(status, start, self._main)
        merges = [step.commit for step in history.line(start, self._main) if step.joins]
        if merges:
            return self._through_merge(self._along(status, start, merges[-1]), merges[-1])
        request = self._request_of(flagged.pull_request) if flagged.pull_request else None
        if not request:
            return self._along(status, start, self._tip_after(start))
        status = self._across(status, start, request.head)
        if request.state != "merged":
            return status
        # A squash or a rebase leaves no path from the branch to the main line.
        landed = self._git.commit_of(request.merge_commit) if request.merge_commit else None
        return self._through_merge(self._across(status, request.head, landed or request.head), landed or self._main)

    def _through_merge(self, status: LineStatus, merge: str) -> LineStatus:
        return replace(self._along(status, merge, self._main), before_merge=status.outcome == "fixed")

    def _tip_after(self, start: str) -> str:
        if start not in self._tips:
            newest = ("--count=1", "--sort=-committerdate", "--format=%(objectname)", "refs/heads", "refs/remotes")
            on_main = self._history.leads_to(start, self._main)
            self._tips[start] = self._main if on_main else self._git.text("for-each-ref", "--contains", start, *newest)
        return self._tips[start] or start

    def _across(self, status: LineStatus, start: str, tip: str) -> LineStatus:
        """A branch that was rewritten is taken in one step."""
        if status.outcome != "unchanged" or self._history.leads_to(start, tip):
            return self._along(status, start, tip)
        return self._over(status, start, [self._history.leap(start, tip)])

    def _along(self, status: LineStatus, start: str, tip: str) -> LineStatus:
        return self._over(status, start, self._history.line(start, tip)) if status.outcome == "unchanged" else status

    def _over(self, first: LineStatus, start: str, steps: Sequence[CommitChanges]) -> LineStatus:
        status = first
        for step, changes in zip(steps, self._history.changes(steps), strict=True):
            if not (change := changes.get(status.path)):
                continue
            now = (
                follow(change.path, self._read(status.blob), self._read(change.blob), status.lines)
                if change.path
                else None
            )
            if isinstance(now, tuple):
                status = replace(status, path=change.path, lines=now, blob=change.blob)
                continue
            # A merge only brings the change in. The commit that made it is on the other side.
            sides = (self._along(first, start, parent) for parent in step.merged)
            made = next((each for each in sides if each.outcome != "unchanged"), None)
            return made or replace(status, outcome=now or "deleted", commit=step.commit, time=step.time)
        return status
