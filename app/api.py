"""SonarRemedy from Python. This is the one public module; docs/python.md says what it promises."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, cast, get_args

from ..core.errors import UsageError, UserError
from ..core.model.run import Verdict
from .operations.common.observer import MessageObserver, Observer
from .operations.common.place import Place
from .operations.delivery import land as landing
from .operations.delivery.land import Landed
from .operations.recovery import answers
from .operations.recovery import plan as planning
from .operations.recovery import recover as recovering
from .operations.recovery.answers import Answered
from .operations.recovery.plan import Plan
from .operations.status import report as reporting
from .operations.status import summary as summarising
from .results.report import Report
from .results.summary import Summary

__all__ = ["Answered", "Landed", "Plan", "Report", "Repository", "Summary", "UserError"]

_Folder = str | os.PathLike[str]
_Names = str | Sequence[str]


class Repository:
    """A checkout and its state. Each method does what the command of its name does, and blocks until that is done."""

    def __init__(
        self,
        path: _Folder | None = None,
        *,
        state: _Folder | None = None,
        project: str | None = None,
        progress: Callable[[str], object] | None = None,
    ) -> None:
        self._place = Place.find(Path(path) if path else None, Path(state) if state else None, project)
        self._project = project
        self._observer = MessageObserver(progress) if progress else Observer()

    def plan(self, **options: Any) -> Plan:
        """What `recover` would do with these options. Nothing is written."""
        return planning.plan(self._place, self._request(options), self._observer)

    def recover(self, **options: Any) -> Summary:
        """Starts or resumes a run. Options are the settings, and `run`, `fresh` and `approve_checks_sha256`."""
        return recovering.recover(self._place, self._request(options), self._observer)

    def status(self, *, run: str | None = None) -> Summary:
        return summarising.status(self._place, run)

    def report(self, *, run: str | None = None) -> Report:
        return reporting.report(self._place, run)

    def answer(
        self,
        verdict: Literal["approve", "reject", "retry", "dismiss"],
        ids: _Names,
        *,
        reason: str = "",
        run: str | None = None,
    ) -> Answered:
        """`ids` are of fixes, findings or commits."""
        _require(verdict, Verdict)
        selection = answers.Selection((ids,) if isinstance(ids, str) else tuple(ids))
        return answers.answer(self._place, verdict, selection, self._observer, reason, run)

    def land(
        self,
        *,
        execute: bool = False,
        mode: Literal["preserve", "squash", "stage"] = "preserve",
        into: str | None = None,
        run: str | None = None,
    ) -> Landed:
        """Only a preview, without `execute`."""
        _require(mode, landing.Mode)
        return landing.land(self._place, mode, execute, self._observer, run, into)

    def _request(self, options: dict[str, Any]) -> recovering.Request:
        run, fresh, approved = (options.pop(key, None) for key in ("run", "fresh", "approve_checks_sha256"))
        flags = {key: _plain(value) for key, value in options.items()}
        return recovering.Request(flags, run, bool(fresh), approved, project=self._project)


def _require(word: str, choices: Any) -> None:
    if word not in get_args(choices):
        raise UsageError(f"`{word}` is none of {', '.join(get_args(choices))}. Give one of those.")


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in cast(Sequence[object], value)]
    return str(value) if isinstance(value, Path) else value
