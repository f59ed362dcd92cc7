"""Whether two versions of Java files compile to the same classes."""

from collections.abc import Mapping, Sequence

from ....core.errors import UserError
from ....core.guards.testing import is_test_file
from ....core.proof.sameness import Pair, Verdict
from ..lab import OTHER_CODE, Lab
from .annotations import annotated_names
from .canonical import changed_names, close_constructors
from .class_file import read_classes
from .compiler import Compiled, Compiler, both_versions
from .same_steps import rearranged_names
from .usage import Usage


class JavaSameCode:
    languages = ("java",)

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        with lab.scratch() as scratch:
            try:
                compiled = await Compiler(lab, scratch).compile([unit for p in pairs for unit in both_versions(p)])
            except UserError as error:
                return {pair.id: Verdict(missing=f"Comparing Java takes a JDK. {error}") for pair in pairs}
            usage = Usage(lab)
            return {
                pair.id: _verdict(pair, compiled[2 * n], compiled[2 * n + 1], usage) for n, pair in enumerate(pairs)
            }


def obstacle(pair: Pair, old: Compiled, new: Compiled) -> str:
    """Why their classes cannot speak for the two versions, if so."""
    if errors := old.errors or new.errors:
        return f"`javac` cannot compile the file apart from its build ({errors[0][1]}), so a person has to judge it."
    if any(annotated_names(each.path, each.before) != annotated_names(each.path, each.after) for each in pair.files):
        return "It changes an annotation, or a name that one may bind, and only a person can tell what reads that."
    return ""


def _verdict(pair: Pair, old: Compiled, new: Compiled, usage: Usage) -> Verdict:
    if missing := obstacle(pair, old, new):
        return Verdict(missing=missing, final=bool(old.errors), is_old_broken=bool(old.errors))
    before, after = old.class_files(), new.class_files()
    if before != after:
        in_tests = all(is_test_file(each.path) for each in pair.files)
        was, now = (read_classes(each, pair.internal) for each in (before, after))
        for each in (*was, *now):
            is_beside = each.parent.rpartition("/")[0] == each.name.rpartition("/")[0]
            each.has_plain_parent |= is_beside and usage.is_plain(each.parent.rpartition("/")[2])
        close_constructors([*was, *now], usage.builds)
        names = changed_names(was, now, in_tests, usage.fields_are_read)
        names = rearranged_names(was, now) if names is None else names
        if names is None or usage.looks_up(names):
            return OTHER_CODE
    return Verdict("same_code")
