"""Whether two versions of Java files compile to the same classes."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from ....core.errors import UserError
from ....core.guards.testing import is_test_file
from ....core.proof.sameness import Pair, Verdict
from ..lab import Lab
from .annotations import annotated_names
from .canonical import changed_names
from .class_file import ClassFile
from .compiler import Compiled, Compiler, both_versions

_LISTS_FIELDS = (
    r"getDeclaredFields|[rR]eflection(ToString|Equals|HashCode)|usingRecursiveComparison"
    r"|import .*(gson|jackson|moshi|xstream|yaml|kryo|persistence|xml\.bind|json"
    r"|hibernate|mongo|ibatis|mockito\.Inject)"
)
_NO_MATCH = 1
_NAMES_MEMBERS = ("*.java", "*.kt", "*.groovy", "*.scala", "*.xml", "*.properties", "*.y*ml", "*.gradle", "*.pro")


class JavaSameCode:
    languages = ("java",)

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        with lab.scratch() as scratch:
            try:
                units = [unit for pair in pairs for unit in both_versions(pair)]
                compiled = await Compiler(lab, scratch).compile(units)
            except UserError as error:
                return {pair.id: Verdict(missing=f"Comparing Java takes a JDK. {error}") for pair in pairs}
            judge = _Judge(lab)
            return {pair.id: judge.verdict(pair, *compiled[2 * at : 2 * at + 2]) for at, pair in enumerate(pairs)}


class _Judge:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab

    def verdict(self, pair: Pair, old: Compiled, new: Compiled) -> Verdict:
        if errors := old.errors or new.errors:
            cause = f"`javac` cannot compile the file apart from its build ({errors[0][1]})"
            return Verdict(missing=f"{cause}, so it takes a person to judge the edit.")
        if any(annotated_names(e.path, e.before) != annotated_names(e.path, e.after) for e in pair.files):
            cause = "It changes an annotation, or a name that an annotation may bind"
            return Verdict(missing=f"{cause}, and only a person can tell what reads that.")
        if self._same(pair, old.class_files(), new.class_files()):
            return Verdict("same_code")
        return Verdict(missing="It compiles to other code, so the old and the new version have to be run and compared.")

    def _same(self, pair: Pair, old: list[bytes], new: list[bytes]) -> bool:
        if old == new:
            return True
        in_tests = all(is_test_file(each.path) for each in pair.files)
        names = changed_names([*map(ClassFile, old)], [*map(ClassFile, new)], in_tests, self._fields_are_read)
        return names is not None and not self._looked_up(names)

    @cached_property
    def _fields_are_read(self) -> bool:
        return self._found(_LISTS_FIELDS, "*.java", "*.kt")

    def _looked_up(self, names: Collection[str]) -> bool:
        """By reflection, or by a build that picks tests."""
        written = "|".join(sorted(map(re.escape, names)))
        return bool(written) and self._found(f"[\"'#>]({written})[\"'<(]", *_NAMES_MEMBERS)

    def _found(self, pattern: str, *files: str) -> bool:
        git = self._lab.worktree.git.with_variables({"GIT_LITERAL_PATHSPECS": "0"})
        return git.attempt("grep", "-q", "-E", "-e", pattern, "--", *files).returncode != _NO_MATCH
