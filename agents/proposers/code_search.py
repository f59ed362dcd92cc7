"""Finds places in the code by their lines, their definitions or their callers, in tracked files only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from ...core.editing.exact import excerpt
from ...core.guards.testing import is_test_file
from ...core.languages import language_of, parse
from ...core.languages.regions import definitions
from ...core.model.proposal import Need
from ...core.tasks.replies import Lookup
from ..state.sources import Sources

FILES_SEARCHED = 40
_LONGEST_RANGE = 150
_LONGEST_EXCERPT = 6000
_CREDENTIAL_FILES = (
    *(".env*", "*.env", "*.pem", "*.key", "*.pfx", "*.p12", "*.jks", "*.tfvars", "*.tfstate", "id_rsa*", "id_e*"),
    *(".netrc", ".npmrc", ".pypirc", ".htpasswd", ".git-credentials", "*secret*.*", "*credential*"),
)
_LINES = re.compile(r"(.+?)(?:[: ]+(\d{1,7})(?:\s*-\s*(\d{1,7}))?)?")


@dataclass(frozen=True)
class Served:
    title: str
    code: str = ""
    lessons: tuple[str, ...] = ()
    """The ids of those that it holds."""


def may_serve(sources: Sources, path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    return path in sources.revision.paths and not any(fnmatchcase(name, pattern) for pattern in _CREDENTIAL_FILES)


def files_holding(sources: Sources, *query: str) -> list[str]:
    """`query` is arguments of `git grep`. Source comes before tests and prose."""
    commit = sources.revision.commit
    listing = sources.checkout.git.ask("grep", "-l", "-z", "-F", "-I", *query, commit, "--") or ""
    paths = [item.removeprefix(f"{commit}:") for item in listing.split("\0")[:-1]]
    return sorted(
        (path for path in paths if may_serve(sources, path)), key=lambda p: (not language_of(p), is_test_file(p))
    )


def lines_at(sources: Sources, target: str) -> Iterator[tuple[str, range]]:
    if (asked := _LINES.fullmatch(target.strip())) and may_serve(sources, path := asked[1].replace("\\", "/")):
        first = max(1, int(asked[2] or 1))
        yield path, range(first, min(int(asked[3] or first + _LONGEST_RANGE), first + _LONGEST_RANGE - 1) + 1)


def places_of(sources: Sources, near: str, need: Need | Lookup) -> Iterator[tuple[str, range]]:
    name = next(reversed(re.findall(r"[^\W\d][\w$]*", need.target.partition("(")[0])), "")
    paths, suffix = files_holding(sources, "-w", "-e", name) if name else [], PurePosixPath(near).suffix
    paths.sort(key=lambda path: (path != near, not path.endswith(suffix), name.lower() not in path.lower()))
    qualifier = re.findall(r"[^\W\d][\w$]*", need.target.partition("(")[0])[-2:-1]
    if need.kind == "definition" and qualifier and (own := _members(sources, paths, qualifier[0], name)):
        yield from own
        return
    use = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()))
    for path in paths[:FILES_SEARCHED]:
        document = sources.ledger.tip(path)
        defined = definitions(path, document.body, name)
        if need.kind == "definition":
            yield from ((path, lines) for lines in defined)
            continue
        for line in sorted({document.line_at(found.start()) for found in use.finditer(document.body)}):
            if not any(line in lines for lines in defined):
                yield path, range(max(1, line - 3), line + 4)


def _members(sources: Sources, paths: Sequence[str], owner: str, name: str) -> list[tuple[str, range]]:
    """The definitions that lie in a class or a file of that name."""
    found: list[tuple[str, range]] = []
    for path in paths[:FILES_SEARCHED]:
        body = sources.ledger.tip(path).body
        for lines in definitions(path, body, name) if (source := parse(path, body)) else ():
            inside = source and owner in source.symbol_at(lines.stop - 1).split(".")
            found += [(path, lines)] if inside or owner == PurePosixPath(path).stem else []
    return found


def served_lines(sources: Sources, path: str, lines: range) -> Served:
    document = sources.ledger.tip(path)
    code = excerpt(sources.shown(path, document), lines)
    if len(code) > _LONGEST_EXCERPT:
        code = code[:_LONGEST_EXCERPT]
        code += f"\n[cut at line {lines.start + code.count(chr(10))}; ask for further lines if you need them]"
    return Served(f"{path}, from line {lines.start}", code)
