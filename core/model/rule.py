"""What skills know about a rule."""

from dataclasses import dataclass
from typing import Literal

Aspect = Literal[
    "calls",
    "comments",
    "conditions",
    "copies",
    "dead-code",
    "empty",
    "imports",
    "inline",
    "jumps",
    "layout",
    "literals",
    "names",
    "negation",
    "nesting",
    "removal",
    "rename",
    "resources",
    "rewrite",
    "strings",
    "structure",
    "types",
]
"""A kind of change that fixing a rule calls for. docs/skills.md defines each."""


@dataclass(frozen=True)
class Rule:
    """The default is an unknown rule, which explains nothing."""

    guidance: str = ""
    """How to fix it, for the prompt."""
    reminder: bool = False
    """The cheapest edit silences it and fixes nothing, as with a TODO tag."""
    secret: bool = False
    """It reports credentials."""
    security: bool = False
    safe_fix: bool = False
    """Its analyzer's own fix keeps behaviour by construction."""
    explains: frozenset[Aspect] | None = None
    """None when no skill says what a fix changes. The finding's message and span are then the only evidence."""
    terms: frozenset[str] = frozenset()
    """The calls, names, literals, keywords and operators that a fix may add or remove."""
    changes_behaviour: bool = False
    """It reports a bug, so a right fix makes the code do something else."""

    def over(self, base: "Rule") -> "Rule":
        """A later entry may reword a rule and add to it, but turns nothing off: no credential can reach a model."""
        return Rule(
            guidance=self.guidance or base.guidance,
            reminder=self.reminder or base.reminder,
            secret=self.secret or base.secret,
            security=self.security or base.security,
            changes_behaviour=self.changes_behaviour or base.changes_behaviour,
            safe_fix=self.safe_fix or base.safe_fix,
            explains=base.explains if self.explains is None else self.explains,
            terms=self.terms | base.terms,
        )
