"""Suspects a secret, where a setting is refused or a whole line left out for it."""

import re

from ..text.unified_diff import WITHHELD
from .masking import masked
from .patterns import tokens_in, url_passwords_in

_SECRET_WORD = r"token|secret|passw(?:or)?d|pwd|passphrase|credential|(?:api|access|private)[_.-]?key"
# A value that starts with a sign of substitution names a variable.
_ARGUMENT = re.compile(rf"(?:{_SECRET_WORD}|\.login)=[\"']?[^\s\"'$%{{]{{8}}|Bearer +[\w.-]{{12}}", re.IGNORECASE)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{20,}")
_MENTION = re.compile(rf"{_SECRET_WORD}|authoriz|bearer |\.login|(?<![a-z])(?:key|pass|auth|pw)\W*[=:]", re.IGNORECASE)
_ABOUT_A_SECRET = re.compile(r"S(?:10[5-7]|2068|6418|6437)\b|B10[5-7]|G101|gitleaks|allowlist secret|secret", re.I)


def holds_secret(text: str) -> bool:
    """For a setting or a command, where a false alarm refuses honest input."""
    return any(tokens_in(text)) or any(url_passwords_in(text)) or bool(_ARGUMENT.search(text))


def looks_random(text: str) -> bool:
    """Holds a long run of letters and digits, as tokens with no prefix do."""
    return any(re.search(r"\d", word) and not word.isdigit() for word in _LONG_WORD.findall(text))


def excuses_secret(directive: str) -> bool:
    """Whether a directive silences a rule about secrets, so that the code around it may hold one."""
    return bool(_ABOUT_A_SECRET.search(directive))


def without_secret_lines(text: str) -> str:
    """For code that leaves the machine, where a false alarm costs only a line of context. Lines keep their numbers."""
    lines = [a if a == b else WITHHELD for a, b in zip(text.split("\n"), masked(text).split("\n"), strict=True)]
    named = [bool(_MENTION.search(line) or excuses_secret(line)) and line != WITHHELD for line in lines]
    # A formatter moves a long value to the line after its name.
    continued = [False, *(named[n] and line.rstrip().endswith(tuple("=:(,[\\|>")) for n, line in enumerate(lines))]
    return "\n".join(
        WITHHELD if named[n] or continued[n] or holds_secret(line) or looks_random(line) else line
        for n, line in enumerate(lines)
    )
