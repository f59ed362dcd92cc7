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
    explains: frozenset[Aspect] | None = None
    """None when no skill says what a fix changes. The finding's message and span are then the only evidence."""
    terms: frozenset[str] = frozenset()
    """The calls, names, literals, keywords and operators that a fix may add or remove."""
    changes_behaviour: bool = False
    """It reports a bug, so a right fix makes the code do something else."""
