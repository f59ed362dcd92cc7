"""What shows that a fix behaves as the old code did, and which risks that answers."""

from dataclasses import dataclass

from ..model.fix import Difference, Sameness

UNPROVEN = "unproven"
"""The code of the risk that nothing shows a fix to behave the same."""
DIFFERS = "differs"
"""The code of the risk that a fix changes behaviour, as its rule asks."""

ANSWERS: dict[Sameness, frozenset[str]] = {
    "same_code": frozenset({UNPROVEN, "assertions"}),
    "known_rewrite": frozenset(),
    "same_behaviour": frozenset({UNPROVEN}),
    "same_test": frozenset({UNPROVEN, "assertions"}),
}
"""Comparing a function says nothing of its name, of its module's imports or of how much a test checks."""
ANSWERABLE = frozenset[str]().union(*ANSWERS.values())


@dataclass(frozen=True)
class Versions:
    """A whole file, without and with a fix."""

    path: str
    before: bytes
    after: bytes


@dataclass(frozen=True)
class Pair:
    id: str
    files: tuple[Versions, ...]
    internal: frozenset[str] = frozenset()
    """The old and new names of members that it renames or gives another signature, and that only its files use."""


@dataclass(frozen=True)
class Verdict:
    """At most one of `evidence`, `difference` and `missing` is set."""

    evidence: Sameness | None = None
    difference: Difference | None = None
    missing: str = ""
    """A sentence for a person: why the fix is not proven, and what would prove it."""
    final: bool = False
    """With `missing`: it saw a reason for doubt that other inputs cannot remove, so no later comparer is asked."""
    is_old_broken: bool = False
    """With `missing`: the old version does not compile, for which another fix of the batch may be to blame."""
