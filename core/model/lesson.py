"""Something that was learned, for later work to look up."""

from dataclasses import dataclass
from typing import Literal

from .fix import short_id

LessonKind = Literal["lesson", "procedure", "cycle"]
LONGEST_LESSON = 4000


@dataclass(frozen=True)
class Lesson:
    text: str
    kind: LessonKind = "lesson"
    tags: tuple[str, ...] = ()
    source: str = ""
    """Who wrote it: a person, or a role of some run."""
    created: float = 0

    @property
    def id(self) -> str:
        return short_id(" ".join(self.text.split()), self.kind, sorted(self.tags))


def rule_tag(rule: str) -> str:
    return f"rule:{rule}"
