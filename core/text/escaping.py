"""Keeps quoted text from acting on a code host, where a commit message or a title has no way to escape it."""

import re

BREAK = "\u200b"
"""A zero-width space: people read the same words, and no host's pattern matches them."""

_KEYWORD = r"\b(?:clos|fix|resolv|implement)\w{0,3}:?\s{1,9}(?:issues?\s)?"
_UP_TO_THE_BREAK = (
    r"#(?=\w)",  # Issues and work items, and Jira's `#close`
    r"!(?=\d)|\bGH-(?=\d)",
    r"/(?:issues|pull|merge_requests|work_items|_workitems/edit)/(?=\d)",
    rf"{_KEYWORD}(?-i:[A-Z][A-Z\d_]{{1,20}})-(?=\d)",
    r"(?<![a-z\d])@(?=[\w<{])",
    r"\[(?=[^\[\]\n]{0,20}(?<![a-z])(?:skip|ci)(?![a-z])[^\[\]\n]{0,20}\])|\*NO_(?=CI)",
    r"\w-(?:by|as|checks|id)(?=[ \t]*:)|\bSonarRemedy(?=-\w+:)|\bBREAKING(?=[ -]CHANGE)",
    r"^(?:fixup|squash|amend)(?=!)",
    r"<!(?=--\s*/?sonarremedy)",  # Our own marks
)
_ACTS = re.compile(f"(?:{'|'.join(_UP_TO_THE_BREAK)})(?!{BREAK})", re.IGNORECASE)


def inert(text: str) -> str:
    """It then closes no issue, mentions nobody, skips no build and adds no trailer. Doing it twice changes nothing."""
    return _ACTS.sub(rf"\g<0>{BREAK}", text)
