"""Which guards and risks hold for each kind of job, and for each origin of an edit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..model.fix import Origin
from ..model.job import JobKind
from ..model.rule import Aspect
from . import behaviour, comments, context, flow, imports, placeholders, testing
from .bounds import far_beyond, wrong_twin
from .case import Case
from .exits import added_exits
from .names import broken_names
from .recursion import new_recursion
from .silencing import new_suppression
from .surface import changed_surface
from .syntax import broken_syntax
from .unchanged import no_change, reformatting_only

GUARDS: dict[str, Callable[[Case], str | None]] = {
    "unchanged": no_change,
    "syntax": broken_syntax,
    "suppression": new_suppression,
    "placeholder": placeholders.placeholder,
    "reformat": reformatting_only,
    "names": broken_names,
    "only-tests": testing.more_than_tests,
    "tests": testing.weakened_test,
    "emptied": placeholders.emptied_block,
    "import": imports.import_in_function,
    "comments": comments.dropped_comment,
    "bounds": far_beyond,
    "twin": wrong_twin,
}
"""Each gives its reason to refuse. The first reason is the one that the worker reads."""

ANALYZER_EXEMPT: dict[Origin, set[str]] = {
    "analyzer": {"reformat", "emptied", "import", "bounds", "twin"},
    "analyzer_unsafe": {"reformat", "import", "bounds", "twin"},
}

RISKS: dict[str, Callable[[Case], Iterable[str]]] = {
    "rule": context.sensitive_rule,
    "removed-import": imports.removed_imports,
    "surface": changed_surface,
    "recursion": new_recursion,
    "exit": added_exits,
    "behaviour": behaviour.changed_behaviour,
    "flow": flow.changed_flow,
    "loose-ends": flow.loose_ends,
    "format": flow.changed_format,
    "new-import": imports.new_imports,
    "comments": comments.changed_comments,
    "assertions": testing.changed_assertions,
    "confidence": context.low_confidence,
    "unexecuted": context.unexecuted_lines,
}
RISKS_FOR_ANY_ORIGIN = frozenset({"rule", "removed-import", "surface", "recursion"})


@dataclass(frozen=True)
class Policy:
    guards: frozenset[str]
    risks: frozenset[str]
    explains: frozenset[Aspect] = frozenset()
    """What the job itself calls for, whatever its rules."""
    keeps_behaviour: bool = False
    """The edit must be shown to behave as the old code did."""
    is_task: bool = False
    """The edit is for a report or an issue, not for findings, and may be in any file."""

    @property
    def risks_in_tests(self) -> frozenset[str]:
        return frozenset({"assertions"}) if self.is_task else self.risks


_FIX = Policy(frozenset(GUARDS) - {"only-tests"}, frozenset(RISKS), keeps_behaviour=True)

# A bug fix changes behaviour on purpose, and a comment on the faulty code may go with it.
_BUGFIX = Policy(
    _FIX.guards - {"comments", "bounds", "import"},
    _FIX.risks - {"behaviour", "flow", "new-import", "exit"},
    is_task=True,
)

POLICIES: dict[JobKind, Policy] = {
    "fix": _FIX,
    "duplication": Policy(_FIX.guards, _FIX.risks, frozenset({"structure", "copies"}), keeps_behaviour=True),
    "coverage": Policy(frozenset(GUARDS) - {"emptied", "import", "bounds", "twin"}, frozenset({"confidence", "exit"})),
    "bugfix": _BUGFIX,
    # An issue may ask for anything, so only what cheats or breaks is refused.
    "execution": Policy(_BUGFIX.guards - {"reformat", "emptied", "twin"}, _BUGFIX.risks | {"exit"}, is_task=True),
}
