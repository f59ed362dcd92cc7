"""Finds secrets by their look. Every search is linear in the length of the text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from typing import Any

Place = tuple[int, int]

PLACEHOLDER = re.compile(r"SECRET_[0-9a-f]{8}")

# What LangSmith's rules lack, and the starts of tokens whose end was cut off.
_PREFIXED = (
    r"(?:sq[upab]|gh[pousr]|github_pat|hf|npm|[sr]k_live|whsec|dop_v1|shp(?:at|ss|ca))_(?=[\w-]{0,99}[\dA-Z])[\w-]{16}",
    r"(?:sk|gl(?:pat|dt|rt|ptt)|xox[abprs]|pypi|GOCSPX)-(?=[\w-]{0,99}?[A-Za-z\d]{10})(?=[\w-]{0,99}[\dA-Z])[\w-]{16}",
    r"AIza[\w-]{16}|AKIA[\dA-Z]{12}|AGE-SECRET-KEY-1\w{16}|eyJ[\w-]{16,}(?:\.[\w-]{8,}){0,4}",
    r"(?:sq[upa]|gh[pousr]|github_pat)_\w{4,15}(?=\.\.\.|…|\[\d+ chars)",
)
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# Test runners shorten a long value in its middle.
_REST = r"[\w-]*(?:(?:\.\.\.|…|\[\d+ chars\])[\w-]+)?"
_IN_A_WORD = bytes(ord("w" if chr(code).isalnum() or chr(code) in "_.:/+-[]?" else " ") for code in range(256))

_URL_PASSWORD = re.compile(r"""://[^/\s:@"'`\\]*:([^/\s"'`\\]+)@""")
_TEMPLATE = re.compile(
    r"\$[{(]|\{[\w.\[\]]*\}|\{\{|%[s(]|\(\?"
    r"|^[$%][A-Za-z_]+%?$|^[+,).][\w.()]*[+,(]$|^[<\[].*[>\]]$|^(.)\1*$"
)

_NAME = r"pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private|secret|account|signing)[_.-]?key"
_NAMED = re.compile(rf"{_NAME}|bearer |basic ")
_QUOTED = re.compile(
    r"""\\?["']?\]?(?:: ?[\w\[\]| ]{1,30}| string)? {0,40}(?::=|=>|={1,3}|!=|:)[\s(]{0,80}[bru@]?"""
    r"""\\?["'`]([^\s"'`\\]{6,4096})\\?["'`]"""
)
_BARE = re.compile(r"""(?: ?= ?|: |>)([\w+/!@#%^*~.-]{8,4096}={0,2})(?=$|[\s"'`;&\\]|</)""", re.ASCII)
_CREDENTIAL = re.compile(r"([\w.~+/-]{16,4096}=*)", re.ASCII)
_JOINED_WORDS = re.compile(r"[_./]{0,3}[A-Za-z]+\d{0,3}(?:[_./-]+(?:[A-Za-z]+\d{0,3}|\d{1,3}))+_*")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}

_KEY_MARK = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_BASE64 = re.compile(r"\\[nrt]|([A-Za-z0-9/][A-Za-z0-9+/]*={0,2})")
_ONLY_BASE64 = re.compile(r"[A-Za-z0-9+/=\s\\]*")
_KEY_LINE = re.compile(r"(?:(?<![\w+/\\])\+?|(?<=\\n))([A-Za-z0-9+/]{60,76}={0,2})(?![\w+/])", re.ASCII)
_WIDEST_GAP = 200
"""Between two lines of a key: quotes, indentation, headers, or the prefix of a log."""


def secrets_in(text: str) -> Iterator[Place]:
    """In no order. They may overlap, and none holds a line break."""
    return chain(tokens_in(text), url_passwords_in(text), _private_keys(text), _named_values(text))


def tokens_in(text: str) -> Iterator[Place]:
    """Those that their prefix gives away."""
    return (found.span() for word in _words(text, 16) for found in _tokens().finditer(text, *word))


def _words(text: str, shortest: int) -> Iterator[Place]:
    """Most text has few long words, and this finds them several times faster than a pattern could."""
    shape = text.encode("ascii", "replace").replace(b" chars]", b"_chars]").translate(_IN_A_WORD)
    return (found.span() for found in re.finditer(b"w" * shortest + b"w*", shape))


@cache
def _tokens() -> re.Pattern[str]:
    from langsmith.anonymizer import DEFAULT_SECRET_RULES, SECRET_PLACEHOLDER

    rules: list[Any] = DEFAULT_SECRET_RULES
    # Its rules that go by a name are made for logs, and would take `token = next_token()` out of code.
    whole = (rule["pattern"].pattern for rule in rules if rule.get("replace") == SECRET_PLACEHOLDER)
    # These two take quadratic time, and miss a value that was cut.
    linear = (each.removeprefix(r"\b") for each in whole if not each.startswith(("eyJ", "-----")))
    return re.compile(f"{_WORD_START}(?:{'|'.join([*linear, *_PREFIXED])}){_REST}", re.ASCII)


def url_passwords_in(text: str) -> Iterator[Place]:
    return (found.span(1) for found in _URL_PASSWORD.finditer(text) if not _stands_for_one(found[1]))


def _stands_for_one(value: str) -> bool:
    return bool(_TEMPLATE.search(value) or PLACEHOLDER.search(value))


def _named_values(text: str) -> Iterator[Place]:
    """Literals only: code that passes a secret around holds none."""
    lower = text.lower()
    done = 0
    for name in _NAMED.finditer(lower if len(lower) == len(text) else text.translate(_ASCII_LOWER)):
        if name.start() < done:
            continue
        if name[0].endswith(" "):
            found = _CREDENTIAL.match(text, name.end())
            secret = found and _is_opaque(found[1])
        elif found := _QUOTED.match(text, name.end()):
            secret = _is_opaque(found[1]) or (name[0].startswith("pass") and not _is_label(found[1]))
        else:
            found = _BARE.match(text, name.end())
            secret = found and _is_opaque(found[1]) and not (name[0] == "pwd" and found[1].startswith("/"))
        if found and secret and not _stands_for_one(found[1]):
            done = found.end(1)
            yield found.span(1)


def _is_opaque(value: str) -> bool:
    """No name, number, path or address."""
    if len(value) < 8 or "://" in value or _JOINED_WORDS.fullmatch(value) or not re.search("[A-Za-z]", value):
        return False
    return bool(re.search(r"\d", value)) or (len(value) >= 20 and _is_random(value))


def _is_label(value: str) -> bool:
    return bool(re.search("pass|pwd", value, re.IGNORECASE)) and not re.search(r"\d", value)


def _is_random(value: str) -> bool:
    """Words have far fewer capitals, or nothing else."""
    capitals = sum(map(str.isupper, value)) / max(1, sum(map(str.isalpha, value)))
    return 0.3 < capitals < 0.75 and sum(a.isupper() != b.isupper() for a, b in pairwise(value)) > len(value) / 4


def _private_keys(text: str) -> Iterator[Place]:
    """Line by line, and without the marks, so that the code around a key stays whole. Either end may be cut off."""
    marks = list(_KEY_MARK.finditer(text))
    for before, after in pairwise([None, *marks, None]) if marks else ():
        opened, closed = bool(before and before[1] == "BEGIN"), bool(after and after[1] == "END")
        start, end = before.end() if before else 0, after.start() if after else len(text)
        words = [found.span(1) for found in _BASE64.finditer(text, start, end) if found[1]] if opened or closed else []
        if opened and closed and _ONLY_BASE64.fullmatch(text, start, end):
            yield from words
            continue
        lines = [(a, b) for a, b in words if b - a >= 16 and not text.startswith(("(", " ="), b)]
        body = _adjoining(lines, start) if opened else _adjoining(lines[::-1], end)
        # Code that only looks for a mark has long names after it.
        if not ((opened and closed) or any(b - a >= 40 or text.startswith("MI", a) for a, b in body)):
            continue
        yield from body
        if body and closed:
            last = max(body)[1]
            yield from ((a, b) for a, b in words if last <= a and b - a > 3 and end - last < _WIDEST_GAP)
    if any(_words(text, 60)):  # A diff or a search shows lines from the middle of a key.
        yield from (found.span(1) for found in _KEY_LINE.finditer(text) if _is_key_line(found[1]))


def _is_key_line(word: str) -> bool:
    return not word.isalpha() and _is_random(word)


def _adjoining(lines: list[Place], edge: int) -> list[Place]:
    taken: list[Place] = []
    previous = (edge, edge)
    for start, end in lines:
        if max(start - previous[1], previous[0] - end) > _WIDEST_GAP:
            break
        taken.append(previous := (start, end))
    return taken
