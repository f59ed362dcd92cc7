"""The project's Python files as text, to learn who else uses a name."""

from __future__ import annotations

import contextlib
import os
import re
from typing import Mapping, Sequence


class Project:
    def __init__(self, root: str, paths: Sequence[str]) -> None:
        self._root, self._paths = root, paths
        self._texts: dict[str, str] | None = None
        self._found: dict[str, list[str]] = {}

    def _all(self) -> dict[str, str]:
        if self._texts is None:
            self._texts = {}
            for path in self._paths:
                with contextlib.suppress(OSError), open(os.path.join(self._root, path), "rb") as file:
                    self._texts[path] = file.read().decode("utf-8", "replace")
        return self._texts

    def matching(self, pattern: str, own: Mapping[str, str]) -> dict[str, str]:
        """The files in which it occurs. `own` holds the texts that take the place of the worktree's."""
        if pattern not in self._found:
            self._found[pattern] = [path for path, text in self._all().items() if re.search(pattern, text)]
        others = {path: self._all()[path] for path in self._found[pattern] if path not in own}
        return {**others, **{path: text for path, text in own.items() if re.search(pattern, text)}}

    def mentioning(self, name: str, own: Mapping[str, str]) -> dict[str, str]:
        found = self.matching(re.escape(name), own)
        return {path: text for path, text in found.items() if mentions(text, name)}


def mentions(text: str, name: str) -> int:
    return len(re.findall(rf"\b{re.escape(name)}\b", text)) if name in text else 0


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("_")
