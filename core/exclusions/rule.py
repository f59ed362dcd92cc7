"""What an exclusion rule is made of."""

from dataclasses import dataclass
from typing import Literal

from ..guards.suppressions import PATTERNS
from ..languages.suppressions import Pattern

Category = Literal[
    "suppression", "sonar-exclusion", "coverage-exclusion", "duplication-exclusion", "technical-exception"
]
Danger = Literal["high", "medium", "low"]
DANGERS: tuple[Danger, ...] = ("high", "medium", "low")
Form = Literal["comment", "code", "marker", "setting"]
"""Where the text takes effect. A marker does in a comment and in code, and a setting anywhere but in a comment."""


@dataclass(frozen=True)
class Sign:
    pattern: Pattern
    section: str = ""
    """Searched for in the file's name, followed by the table or the Maven plugin that holds the text."""
    value: str = ""
    """For a switch: the value that excludes."""


@dataclass(frozen=True)
class ExclusionRule:
    id: str
    category: Category
    danger: Danger
    form: Form
    about: str
    signs: tuple[Sign, ...]
    certain: str = ""
    """What, in a directive's text, shows that it silences Sonar itself."""


def guarded(*tools: str, keyword: str = "", section: str = "") -> tuple[Sign, ...]:
    """The guards' patterns for these tools."""
    return tuple(Sign(each, section) for each in PATTERNS if each.tool in tools and keyword in each.keyword)


def setting(keyword: str, regex: str, files: str = "*", section: str = "", value: str = "") -> tuple[Sign, ...]:
    return (Sign(Pattern("", keyword, regex, "exclusion", files), section, value),)
