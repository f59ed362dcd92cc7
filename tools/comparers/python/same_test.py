"""Whether two versions of Python tests differ only in how they are spelled."""

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from ....core.proof.sameness import Pair, Verdict
from ..lab import Lab
from .spellings import Habits, normal_form

_TESTS = re.compile(r"(?:^|/)(?:test_\w*|\w*_test|tests)\.py$")
"""Not helpers, whose users may rely on how they fail."""
_OVERRIDE = re.compile(rb"def (assert[A-Z]\w*)|\b(assert[A-Z]\w*) *=(?!=)|addTypeEqualityFunc")
_READS_NAMES = re.compile(rb"<lambda>|(?:(?<!__class__)(?<!\bcls)(?<!\))\.|[\"'])__(?:qual)?name__|\bco_name\b")
_NO_ASSERTS = re.compile(r"\s-OO?\b|PYTHONOPTIMIZE")


class PythonSameTest:
    languages = ("python",)

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        tests = [pair for pair in pairs if all(_TESTS.search(each.path) for each in pair.files)]
        if not tests or any(_NO_ASSERTS.search(check.command) for check in lab.checks):
            return {}
        contents = [lab.worktree.read(path) or b"" for path in lab.paths if path.endswith(".py")]
        overridden = {(m[1] or m[2] or b"assertEqual").decode() for each in contents for m in _OVERRIDE.finditer(each)}
        habits = Habits(overridden, any(map(_READS_NAMES.search, contents)))

        @lru_cache(maxsize=4)  # One fix's new version is the next one's old.
        def form(content: bytes) -> str:
            return normal_form(content, habits)

        verdicts: dict[str, Verdict] = {}
        for pair in tests:
            with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, RecursionError):
                if all(form(each.before) == form(each.after) for each in pair.files):
                    verdicts[pair.id] = Verdict("same_test")
        return verdicts
