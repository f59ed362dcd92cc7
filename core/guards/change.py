"""An edit to one file, as the guards see it."""

from dataclasses import dataclass
from typing import Literal

from ..finding import Finding
from ..fix import Origin
from ..rule import Rule

JobKind = Literal["fix", "coverage", "duplication", "bugfix", "execution"]


@dataclass(frozen=True)
class Change:
    """Bodies have no BOM. Line numbers, those of the findings too, refer to `before`."""

    path: str
    before: bytes
    after: bytes
    findings: tuple[Finding, ...]
    rules: tuple[Rule, ...] = ()
    """What skills know about the findings' rules."""
    origin: Origin = "model"
    job_kind: JobKind = "fix"
    shown: tuple[range, ...] = ()
    """The lines that the worker was shown."""
    unexecuted: frozenset[int] = frozenset()
    """Lines of statements that no check executes."""
    confidence: float | None = None
    siblings: bytes = b""
    """The job's other files, as the edit leaves them."""
