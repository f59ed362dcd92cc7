"""A part of a project with a build tool of its own, and the committed files that it is told from."""

import shlex
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

_NOT_THE_PRODUCT = frozenset(
    {"node_modules", "vendor", "third_party", "third-party", "example", "examples", "sample", "samples", "templates"}
    | {"doc", "docs", "test", "tests", "fixtures", "__fixtures__", "testdata", "src/it", "resources"}
)


@dataclass
class Part:
    """Commands run in its folder, and globs start there."""

    tool: str
    folder: str
    sources: tuple[str, ...]
    """Names of the files that its checks can judge."""
    setup: list[str] = field(default_factory=list[str])
    checks: list[str] = field(default_factory=list[str])
    analyzer: str = ""
    analyzer_output: str = ""
    test_report: str = ""
    """Where its checks write one anyway."""
    judge: list[str] = field(default_factory=list[str])


@dataclass(frozen=True)
class CommittedFiles:
    paths: Collection[str]
    read: Callable[[str], str]
    folder: str = ""
    """From the project's folder. `paths` start here."""

    def text(self, name: str) -> str:
        return self.read(joined(self.folder, name)) if name in self.paths else ""

    def has(self, *names: str) -> bool:
        return any(name in self.paths for name in names)

    def named(self, *patterns: str) -> list[str]:
        """At any depth."""
        return sorted(path for path in self.paths if any(fnmatchcase(path.rpartition("/")[2], p) for p in patterns))

    def below(self, folder: str) -> "CommittedFiles":
        start = f"{folder}/" if folder else ""
        inside = {path.removeprefix(start) for path in self.paths if path.startswith(start)}
        return CommittedFiles(inside, self.read, joined(self.folder, folder))

    def folders_with(self, *patterns: str) -> list[str]:
        """Outer ones first, and without examples, fixtures and other people's code."""
        folders = {path.rpartition("/")[0] for path in self.named(*patterns)}
        return sorted(
            folder
            for folder in folders
            if "/." not in f"/{folder}" and not any(f"/{name}/" in f"/{folder.lower()}/" for name in _NOT_THE_PRODUCT)
        )


def joined(folder: str, name: str) -> str:
    return "/".join(filter(None, (folder, name)))


def is_within(inner: str, outer: str) -> bool:
    return PurePosixPath(inner).is_relative_to(outer)


def outermost(folders: Iterable[str], claims: Callable[[str, str], bool] = lambda outer, inner: True) -> list[str]:
    """Without those that a folder above them builds."""
    kept: list[str] = []
    for folder in folders:
        if not any(is_within(folder, outer) and claims(outer, folder) for outer in kept):
            kept.append(folder)
    return kept


def word(text: str) -> str:
    """A name from the repository as one argument, which cannot be taken for an option."""
    return shlex.quote(f"./{text}" if text.startswith(("-", "@")) else text)
