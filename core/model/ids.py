"""Ids as people type them, and as servers give them."""

import re

_SHORTEST_PREFIX = 4


def stands_for(typed: str, known: str) -> bool:
    """The whole id, or enough of its start."""
    return typed == known or (len(typed) >= _SHORTEST_PREFIX and known.startswith(typed))


def is_commit_id(revision: str) -> bool:
    """A scanner may give Sonar any text as the revision. A name such as `main` says nothing of what was analysed."""
    return bool(re.fullmatch(r"[0-9a-fA-F]{7,64}", revision))
