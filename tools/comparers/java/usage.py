"""What the rest of a project does with a class, as far as a search of its text can tell."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import PurePosixPath

from ....core.guards.testing import is_test_file
from ..lab import Lab

_LISTS_FIELDS = (
    r"getDeclaredFields|[rR]eflection(ToString|Equals|HashCode)|usingRecursiveComparison"
    r"|import .*(gson|jackson|moshi|xstream|yaml|kryo|persistence|xml\.bind|json|hibernate|mongo|ibatis|mockito\.Inj)"
)
_NAMES_MEMBERS = ("*.java", "*.kt", "*.groovy", "*.scala", "*.xml", "*.properties", "*.y*ml", "*.gradle", "*.pro")
_PLAIN_INTERFACES = frozenset({"AutoCloseable", "Cloneable", "Closeable", "Comparable", "Iterable", "Runnable"})
_MOST_FILES = 4


class Usage:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab

    @cached_property
    def fields_are_read(self) -> bool:
        """Whether some code lists the fields of objects."""
        return bool(self._files_with(_LISTS_FIELDS, "*.java", "*.kt"))

    def looks_up(self, names: Collection[str]) -> bool:
        """By reflection, or in a build that picks tests."""
        written = "|".join(sorted(map(re.escape, names)))
        return bool(written and self._files_with(f"[\"'#>]({written})[\"'<(]", *_NAMES_MEMBERS))

    def builds(self, name: str) -> bool:
        """Whether something may call a class's constructor: directly, from a subclass or by reflection."""
        written = re.escape(name)
        pattern = rf"(new|extends) +([a-z0-9_.]+[.])?{written}([^A-Za-z0-9_]|$)|{written}(::new|[.]class|[\"'<]|$)"
        return bool(self._files_with(pattern, *_NAMES_MEMBERS))

    def is_plain(self, name: str, depth: int = 8) -> bool:
        """Whether the project declares this class and its ancestors, none with an annotation or a foreign interface."""
        files = [each for each in self._lab.paths if PurePosixPath(each).name == f"{name}.java"]
        source = (self._lab.worktree.read(files[0]) or b"").decode(errors="replace") if len(files) == 1 else ""
        code = re.sub(r"(?s)/\*.*?\*/|//[^\n]*|<[\w\s,?.]*>", "", source)
        header = re.search(
            rf"(?:^|;)[\s\w]*\bclass {re.escape(name)}(?:\s+extends (\w+))?(?:\s+implements ([\w\s,]+))?\s*{{", code
        )
        if not header or not _PLAIN_INTERFACES.issuperset(re.findall(r"\w+", header[2] or "")):
            return False
        return not header[1] or (depth > 0 and self.is_plain(header[1], depth - 1))

    def subclasses(self, path: str) -> dict[str, bytes]:
        """An abstract class can be run only through them."""
        name = re.escape(PurePosixPath(path).stem)
        found = self._files_with(f"class .*(extends|implements) (.*, )?{name}([ <,{{]|$)", "*.java")
        return self._read([each for each in found if not is_test_file(each)])

    def tests(self, path: str) -> dict[str, bytes]:
        name = PurePosixPath(path).stem
        named = (each for each in self._lab.paths if each.endswith(".java") and name in PurePosixPath(each).stem)
        return self._read(sorted(filter(is_test_file, named), key=lambda each: (len(each), each)))

    def _read(self, paths: list[str]) -> dict[str, bytes]:
        return {path: self._lab.worktree.read(path) or b"" for path in paths[:_MOST_FILES]}

    def _files_with(self, pattern: str, *files: str) -> list[str]:
        git = self._lab.worktree.git.with_variables({"GIT_LITERAL_PATHSPECS": "0"})
        return (git.ask("grep", "-lzE", "-e", pattern, "--", *files) or "").split("\0")[:-1]
