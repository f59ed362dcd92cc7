"""What the harness saw of a driver's calls, and where two such records part.

Each line of a record starts with a mark: `^` the code has loaded, `>` a function's name and its input, `<` the outcome,
`~` a detail that callers seldom depend on, `!` the driver's own failure, and `.` the end.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

UNFINISHED = "does not finish"
TIMED_OUT = "it did not finish"
_CRASH = "crashes with "
_STACK_TRACE = re.compile(r"Traceback \(most recent|\.(?:java|go|[cm]?[jt]sx?):\d")


@dataclass(frozen=True)
class Call:
    function: str
    input: str
    outcome: str = UNFINISHED
    detail: str = ""

    @property
    def crashed(self) -> bool:
        """The language itself refused a value, so the input may lie outside the function's domain."""
        return self.outcome.startswith(_CRASH)

    @property
    def is_clear(self) -> bool:
        return self.outcome != UNFINISHED and not _STACK_TRACE.search(self.outcome)


@dataclass(frozen=True)
class Record:
    loaded: bool = False
    calls: tuple[Call, ...] = ()
    failure: str = ""
    """Empty if the driver ran to its end."""
    seconds: float = field(default=0, compare=False)

    @classmethod
    def read(cls, text: str, otherwise: str, seconds: float) -> "Record":
        """`otherwise` says why a record just stops."""
        lines, calls, failure = text.split("\n")[:-1], list[Call](), otherwise
        for mark, rest in ((line[:1], line[1:]) for line in lines):
            if mark == ">":
                calls.append(Call(*rest.partition(" ")[::2]))
            elif mark == "<" and calls:
                calls[-1] = replace(calls[-1], outcome=rest)
            elif mark == "~" and calls:
                calls[-1] = replace(calls[-1], detail=rest)
            elif mark in ("!", "."):
                failure = rest
        return cls("^" in lines, tuple(calls), failure, seconds)

    def partings(self, other: "Record") -> Iterator[tuple[Call, Call]]:
        """Only another outcome of the same call counts, so nothing that the driver works out for itself does."""
        for ours, theirs in zip(self.calls, other.calls, strict=False):
            if ours.input == theirs.input and ours.outcome != theirs.outcome:
                yield ours, theirs
