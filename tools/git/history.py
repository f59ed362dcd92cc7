"""The commits between two others, and what each did to the files."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from .command import Git


class CommitChanges(NamedTuple):
    parent: str
    commit: str
    time: int
    """The author's, which a rebase keeps."""
    merged: tuple[str, ...]
    """Its other parents that descend from the start."""
    joins: bool
    """`parent` is not its first, so it merges that line into another."""


class FileChange(NamedTuple):
    path: str
    """Empty if the file was deleted."""
    blob: str


class History:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._changes: dict[tuple[str, str], dict[str, FileChange]] = {}
        self._lines: dict[tuple[str, str], list[CommitChanges]] = {}

    def leads_to(self, start: str, tip: str) -> bool:
        return start == tip or bool(self.line(start, tip))

    def line(self, start: str, tip: str) -> list[CommitChanges]:
        """One path from `start` to `tip`, by first parents where possible. Empty if there is none."""
        if (start, tip) not in self._lines:
            listed = self._git.text("log", "--ancestry-path", "--format=%H %at %P", f"{start}..{tip}", "--")
            commits = {row[0]: row[1:] for row in map(str.split, listed.splitlines())}
            steps, commit = list[CommitChanges](), tip
            while commit in commits:
                time, *parents = commits[commit]
                parent, *others = (each for each in parents if each in commits or each == start)
                steps.append(CommitChanges(parent, commit, int(time), tuple(others), parent != parents[0]))
                commit = parent
            self._lines[start, tip] = steps[::-1]
        return self._lines[start, tip]

    def leap(self, start: str, tip: str) -> CommitChanges:
        """One step between two commits that no path joins."""
        return CommitChanges(start, tip, int(self._git.text("log", "-1", "--format=%at", tip, "--")), (), False)

    def changes(self, steps: Sequence[CommitChanges]) -> list[dict[str, FileChange]]:
        """For each step, by the path that a file had before it."""
        if wanted := [step for step in steps if step[:2] not in self._changes]:
            feed = "".join(f"{step.commit} {step.parent}\n" for step in wanted).encode()
            output = self._git.run("diff-tree", "--stdin", "--always", "-r", "-M", "-z", "--raw", feed=feed)
            words, waiting, changed = iter(os.fsdecode(output).split("\0")[:-1]), iter(wanted), dict[str, FileChange]()
            for word in words:
                if not word.startswith(":"):
                    changed = self._changes[next(waiting)[:2]] = {}
                    continue
                _, mode, _, blob, status = word.split()
                old = next(words)
                new = next(words) if status[0] == "R" else old
                changed[old] = FileChange(new if mode.startswith("100") else "", blob)
        return [self._changes[step[:2]] for step in steps]
