"""What a check's tests must do to count as green, when some of them already fail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..text.wording import count

Result = Literal["passed", "failed", "skipped"]
Results = Mapping[str, Result]
"""By test, named `<class or file>::<test>`."""


@dataclass
class Suite:
    check: str
    required: list[str]
    """They passed in every run on the untouched code."""
    failing: list[str]
    flaky: list[str] = field(default_factory=list[str])
    codes: list[int] = field(default_factory=list[int])
    """How the check exits when only those fail."""

    @classmethod
    def of(cls, check: str, runs: Sequence[Results], codes: Sequence[int]) -> "Suite":
        seen = {test: {run.get(test) for run in runs} for run in runs for test in run}
        return cls(
            check,
            sorted(test for test, results in seen.items() if results == {"passed"}),
            sorted(test for test, results in seen.items() if results == {"failed"}),
            sorted(test for test, results in seen.items() if "failed" in results and len(results) > 1),
            sorted(set(codes)),
        )

    def broken_in(self, results: Results, partial: bool) -> list[str]:
        """A `partial` run was asked for some files or modules only, so whole classes may be missing."""
        tolerated, groups = {*self.failing, *self.flaky}, {group_of(test) for test in results}
        expected = (test for test in self.required if not partial or group_of(test) in groups)
        lost = {test for test in expected if results.get(test) != "passed"}
        return sorted(lost.union(test for test, result in results.items() if result == "failed") - tolerated)

    def explains(self, code: int, results: Results) -> bool:
        """A check may also fail for what is no test, such as a build error."""
        return code == 0 or (code in (*self.codes, 1) and "failed" in results.values())


def group_of(test: str) -> str:
    return test.partition("::")[0]


def complaint_about(broken: Sequence[str], results: Results) -> str:
    first = next((test for test in broken if results.get(test) == "failed"), broken[0])
    how = {"failed": "failed", "skipped": "was skipped"}.get(results.get(first, ""), "did not run")
    return f"is red: {first} {how}" + (f" ({count(len(broken), 'test')} in all)" if broken[1:] else "")
