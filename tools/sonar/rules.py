"""Each rule's own explanation, fetched once."""

import contextlib
import json
import os
import time
from hashlib import sha256
from pathlib import Path

from ..reports.fields import Json, as_object, child, children, text, without_controls
from .connection import Connection

_KEPT_SECONDS = 7 * 24 * 3600
_SECTIONS = ("default", "introduction", "root_cause", "assess_the_problem", "how_to_fix")
"""In reading order. "resources" holds only links."""


class RuleDescriptions:
    def __init__(self, sonar: Connection, cache: Path | None) -> None:
        self._sonar = sonar
        self._cache = cache
        self._rules: dict[str, Json] = {}
        self._texts: dict[tuple[str, str], str] = {}

    def explanation(self, key: str, context: str = "") -> str:
        """`context` picks a framework's advice. Empty for an unknown rule."""
        if key not in self._rules:
            self._rules[key] = self._load(key)
        if (key, context) not in self._texts:
            self._texts[key, context] = without_controls(_explanation(self._rules[key], context))
        return self._texts[key, context]

    def _load(self, key: str) -> Json:
        sonar = self._sonar
        name = sha256(json.dumps([sonar.url, sonar.version, sonar.organization, key]).encode()).hexdigest()
        # Some servers hide descriptions from anonymous callers, and that answer must not outlast the call.
        file = self._cache / f"{name[:32]}.json" if self._cache and sonar.has_token else None
        with contextlib.suppress(OSError, ValueError):
            is_fresh = file and time.time() - file.stat().st_mtime < _KEPT_SECONDS
            if file and is_fresh and (rule := as_object(json.loads(file.read_bytes()))):
                return rule
        rule = child(sonar.get_if_there("rules/show", key=key, organization=sonar.organization) or {}, "rule")
        if file and rule:
            with contextlib.suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                partial = file.with_suffix(f".{os.getpid()}")
                partial.write_text(json.dumps(rule), encoding="utf-8")
                partial.replace(file)
        return rule


def _explanation(rule: Json, context: str) -> str:
    from .plain_text import plain_text  # Its library is slow to load.

    sections = children(rule, "descriptionSections")
    parts: list[str] = []
    for key in _SECTIONS:
        variants = [section for section in sections if text(section, "key") == key]
        fitting = [section for section in variants if text(child(section, "context"), "key") in (context, "")]
        parts += [plain_text(text(section, "content")) for section in (fitting or variants)[:1]]
    if not any(parts):
        parts = [plain_text(text(rule, "htmlDesc")) or text(rule, "mdDesc").strip()]
    # A note is what the team added to the rule.
    return "\n\n".join(filter(None, (text(rule, "name"), *parts, text(rule, "mdNote").strip())))
