"""Applies the rules to one file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import translate
from functools import cache

from ..secrets.masking import masked
from ..text.wording import one_line
from .directives import DIRECTIVE_RULES
from .rule import DANGERS, Danger, ExclusionRule, Sign
from .settings import SETTING_RULES
from .text import ScannedFile

RULES = {rule.id: rule for rule in (*DIRECTIVE_RULES, *SETTING_RULES)}

_NOT_CODE = re.compile(
    r".*\.(?:md|mdx|markdown|rst|txt|adoc|csv|log|lock|map|sarif|svg|patch|diff|snap|po)"
    r"|(?:README|CHANGES|CHANGELOG|NEWS|HISTORY|PKG-INFO)|package-lock\.json",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s,;\"'\[\]{}()\\]+")
_NO_TARGET = re.compile(
    r"(?:^|(?<=\s))(?:#|// ).*|^\w*(?:list|set|array)Of(?=\()|^[>|]-?$|[\"']\s*\+\s*[\"']|\$\(NoWarn\)", re.I | re.M
)
_EVERYTHING = re.compile(r"(?:\*\*/)?\*+(?:\.\*)?|\.\*|all", re.IGNORECASE)
_NOTHING = (["false"], ["0"])
_NO_EFFECT = {
    "comment": ("string", "code"),
    "code": ("string", "comment"),
    "marker": ("string",),
    "setting": ("comment",),
}
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Exclusion:
    rule: ExclusionRule
    line: int
    text: str
    targets: tuple[str, ...]
    danger: Danger
    certain: bool
    reason: str
    """Why it is certain or ambiguous."""


def is_scanned(name: str) -> bool:
    """Prose and generated data only quote directives."""
    return not _NOT_CODE.fullmatch(name)


def find_exclusions(path: str, content: bytes) -> list[Exclusion]:
    text = ScannedFile(path, content)
    found: list[tuple[int, Exclusion]] = []
    for rule in RULES.values():
        taken: set[int] = set()
        for sign, match in _matches(text, rule):
            start = match.end() - len(match[0].lstrip())
            # In a properties file a setting matches twice: as the whole line, and as an assignment.
            place = text.line_at(start) if rule.form == "setting" and text.name.endswith(".properties") else start
            if place not in taken and (exclusion := _judged(text, rule, sign, match, start)):
                found.append((start, exclusion))
            taken.add(place)
    return [exclusion for _, exclusion in sorted(found, key=lambda each: each[0])]


@cache
def _names(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs.split())))


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex, re.IGNORECASE | re.MULTILINE | re.ASCII)


def _matches(text: ScannedFile, rule: ExclusionRule) -> Iterator[tuple[Sign, re.Match[str]]]:
    for sign in rule.signs:
        if _names(sign.pattern.files).match(text.name) and sign.pattern.keyword in text.lower:
            for match in _compiled(sign.pattern.regex).finditer(text.characters):
                if not sign.section or re.search(sign.section, text.section_at(match.start()), re.IGNORECASE):
                    yield sign, match


def _judged(text: ScannedFile, rule: ExclusionRule, sign: Sign, match: re.Match[str], start: int) -> Exclusion | None:
    """None for text that has no effect: quoted, commented out, or set to nothing."""
    ground = text.ground_at(start)
    if ground == "unknown" and rule.form == "comment" and text.follows_comment_sign(start):
        ground = "comment"
    if ground in _NO_EFFECT[rule.form]:
        return None
    can_name = "targets" in match.re.groupindex
    targets = _WORD.findall(_NO_TARGET.sub("", text.between(*match.span("targets")).strip())) if can_name else []
    if rule.form == "setting":
        lower = [target.lower() for target in targets]
        if lower != [sign.value] if sign.value else not targets or lower in _NOTHING:
            return None
        targets = [] if sign.value else targets
    written = masked(" ".join(text.between(*text.whole(start, match.end())).split()))
    certain, reason = _certainty(rule, written, placed=ground != "unknown" or rule.form != "comment")
    danger = _danger(rule, targets, blanket=can_name and not targets and rule.form != "setting", certain=certain)
    named = tuple(one_line(masked(target), _LONGEST_TEXT) for target in dict.fromkeys(targets))
    return Exclusion(rule, text.line_at(start), one_line(written, _LONGEST_TEXT), named, danger, certain, reason)


def _certainty(rule: ExclusionRule, written: str, placed: bool) -> tuple[bool, str]:
    if not placed:
        return False, "it may not be in a comment"
    if rule.certain and re.search(rule.certain, written):
        return True, "it silences Sonar's own rules"
    if rule.id == "nosonar":
        return False, "not every Sonar analyzer takes it in lower case"
    if rule.category == "coverage-exclusion":
        return False, "it raises the coverage that Sonar shows, if Sonar imports this tool's report"
    return False, "it is meant for another tool, whose report Sonar may import or whose directive it may honour"


def _danger(rule: ExclusionRule, targets: list[str], blanket: bool, certain: bool) -> Danger:
    """A level up for a directive that names no rule, and the top for one that names everything."""
    if any(map(_EVERYTHING.fullmatch, targets)):
        return "high"
    level = min(DANGERS.index(rule.danger), DANGERS.index("medium" if certain else "low"))
    return DANGERS[max(level - blanket, 0)]
