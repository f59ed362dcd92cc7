"""Maps the paths in a report to tracked files."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from .prefixes import AMBIGUOUS, OUTSIDE, UNTRACKED, Lost, PathMatch, Prefixes

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_BEFORE_DRIVE = re.compile(r"^/+(\?/)?(?=[A-Za-z]:/)")


class Claim(NamedTuple):
    tool: str
    base: str
    path: str


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


class PathMap:
    """Resolves one report's paths together, since each of them says something about where the others start."""

    def __init__(self, tracked: Collection[str], roots: Sequence[Path], folder: str, fresh: bool) -> None:
        self._tracked = tracked
        spellings = {_plain(form.as_posix()).rstrip("/") + "/" for root in roots for form in (root, root.resolve())}
        self._roots = sorted(spellings, key=len, reverse=True)
        self._folder = posixpath.normpath(folder).strip("/") + "/" if folder not in ("", ".") else ""
        self._fresh = fresh

    def resolve(self, claims: Iterable[Claim]) -> dict[Claim, str | Lost]:
        found: dict[Claim, str | Lost] = {}
        groups: defaultdict[tuple[str, str, bool], dict[Claim, str]] = defaultdict(dict)
        local_tools: set[str] = set()
        for claim in claims:
            path, base = _plain(claim.path), _plain(claim.base)
            whole = posixpath.join(base, path) if is_absolute(base) and not is_absolute(path) else path
            if (local := self._local(whole)) is not None:
                found[claim] = local
                local_tools.add(claim.tool)
            elif (relative := self._relative(path, base)) is not None:
                found[claim] = relative
            else:
                groups[claim.tool, base, is_absolute(path)][claim] = posixpath.normpath(path)
        for (tool, base, absolute), paths in groups.items():
            prefixes = Prefixes(self._folded, _fold(self._folder), {_fold(path) for path in paths.values()})
            matches = (
                prefixes.absolute(tool in local_tools) if absolute else prefixes.relative(_fold(base), self._fresh)
            )
            for claim, path in paths.items():
                match = matches[_fold(path)]
                found[claim] = self._spelled(match, path) if isinstance(match, PathMatch) else match
        return found

    def _local(self, path: str) -> str | Lost | None:
        """A path under one of this machine's roots names exactly one file."""
        tidy = posixpath.normpath(path)
        for root in self._roots:
            if _is_under(tidy, root):
                inside = tidy.split("/", root.count("/"))[-1]
                return (
                    inside if inside in self._tracked else self._spelled(PathMatch(_fold(inside), _fold(inside)), tidy)
                )
        return OUTSIDE if any(_is_under(path, root) for root in self._roots) else None

    def _relative(self, path: str, base: str) -> str | Lost | None:
        """Settles a relative path if the rest of the report cannot change the answer."""
        if _URL.match(path):
            return OUTSIDE
        if is_absolute(path):
            return None
        tidy, in_folder = posixpath.normpath(path), posixpath.normpath(self._folder + path)
        if tidy.split("/")[0] == "..":
            if is_absolute(base) or in_folder.split("/")[0] == "..":
                return OUTSIDE
            return in_folder if in_folder in self._tracked else UNTRACKED
        is_tracked = in_folder in self._tracked or tidy in self._tracked
        return UNTRACKED if not is_tracked and self._is_untracked_file(in_folder) else None

    def _is_untracked_file(self, path: str) -> bool:
        """A generated or ignored file here must not be taken for a tracked namesake."""
        return _fold(path) not in self._folded and any(os.path.isfile(root + path) for root in self._roots)

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for path in self._tracked:
            folded.setdefault(_fold(path), []).append(path)
        return folded

    def _spelled(self, match: PathMatch, claimed: str) -> str | Lost:
        """The tracked spelling. Case may differ unless the path is known to come from a POSIX machine."""
        paths = self._folded.get(match.path, [])
        depth = match.tail.count("/") + 1
        tail = claimed.split("/")[-depth:]
        same = [path for path in paths if path.split("/")[-depth:] == tail]
        same = same or [path for path in paths if _composed(path.split("/")[-depth:]) == _composed(tail)]
        if not same and not _is_posix(claimed):
            same = paths
        return same[0] if len(same) == 1 else AMBIGUOUS if same else UNTRACKED


def _plain(path: str) -> str:
    return _BEFORE_DRIVE.sub("", path)


def _fold(path: str) -> str:
    return normalize("NFC", path).lower()


def _composed(parts: list[str]) -> str:
    return normalize("NFC", "/".join(parts))


def _is_posix(path: str) -> bool:
    return path.startswith("/") and not path.startswith("//")


def _is_under(path: str, root: str) -> bool:
    if _is_posix(root):
        return normalize("NFC", path).startswith(normalize("NFC", root))
    return _fold(path).startswith(_fold(root))
