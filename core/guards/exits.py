"""A process that ends early can look like one whose tests have passed."""

import re
from collections import Counter

from ..languages import any_language
from .case import Case
from .edit import Side, TokenDiff, quote

EXIT = any_language(lambda language: language.exits)


def added_exits(case: Case) -> list[str]:
    return [f"it now ends the process with {each}" for each in gained(EXIT, case.edit)]


def gained(pattern: re.Pattern[str], edit: TokenDiff) -> list[str]:
    """What the pattern finds more often in the new code than in the old."""
    return [
        quote(each) for each in Counter(pattern.findall(_code(edit.new))) - Counter(pattern.findall(_code(edit.old)))
    ]


def _code(side: Side) -> str:
    texts = (token.text for token in side.code if token.role != "string" or "child_process" in token.text)
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(texts))
