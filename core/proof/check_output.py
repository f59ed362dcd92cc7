"""Reads a check's output: which tests failed, whether anything was built, and what is worse than at the base."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..model.completion import Tally, shortfall
from .bisection import line_digest
from .suite import Results

_FAILED_TEST = re.compile(
    r"^(?:(?:FAILED|ERROR) (?P<pytest>\S+::.+?)(?: - .*)?"
    r"|(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?P<unittest>.+)"
    r"|\s*not ok \d+ (?:- )?(?P<tap>(?!.*# (?i:todo|skip)).+)"
    r"|\s*--- FAIL: (?P<go>\S+).*"
    r"|\s*(?:●|✖|✕|\N{MULTIPLICATION SIGN}) (?P<jest>(?!failing tests:|Console$|\d+ problems?).+?)"
    r"(?: \(?[\d.]+ ?m?s\)?)?"
    r"|\[ERROR\] (?P<maven>[\w.$]+(?:\([\w.$]*\))?) +(?:-- )?Time elapsed.*"
    r"|(?P<gradle>\S+ > .+) FAILED"
    r"|\s*Failed (?P<dotnet>\S+) \[.*"
    r"|test (?P<cargo>\S+) \.\.\. FAILED"
    r"|FAIL(?:ED)? (?P<other>[\w.:/-]+))\s*$"
)
_TAP_HEADING = re.compile(r"\s*# (?:Subtest: )?(.+)")
# A traceback also quotes source, in which `except ImportError:` is no error.
_NOT_BUILT = re.compile(
    r"\b(?:ImportError|ModuleNotFoundError|IndentationError|NoClassDefFoundError)(?=: [^#\s])|\(LoadError\)"
    r"|ERR_MODULE_NOT_FOUND|ERROR collecting|fixture '.*' not found|Cannot find (?:module|package)"
    r"|does not provide an export|Test suite failed to run|COMPILATION ERROR|cannot find symbol|Compilation failed"
    r"|\[(?:build|setup) failed\]|\berror (?:CS|TS)\d+|\berror\[E\d+\]|could not compile|undefined reference"
    r"|(?<=\d: )undefined: |\[(?:attr-defined|name-defined|call-arg)\]"
)
_NOT_PARSED = re.compile(r"\bSyntaxError(?=: [^#\s])")
_WRONG_CALL = re.compile(r"takes (?:from \d+ to )?\d+ positional argument|missing \d+ required \S+ argument")
_PASSING = re.compile(r"(?i)^\W*$|\b(?:ok|pass\w*|success\w*)\b|[✓✔]")
_UNKNOWN_NAME = re.compile(
    r"(?:has no attribute|unexpected keyword argument|name|undefined method) ['\"`](\w+)['\"]"
    r"|(\w+) is not (?:a function|a constructor|defined)"
)
_ERROR = re.compile(r"(?i:error|exception|\bfail|\bassert|panic|\bexpected\b)|^E |\bnot ok\b|\.\w+[:(]\d+")
_BANNER = re.compile(r"^\W*(?:FAILURES|ERRORS)\W*$|^\s*(?:ok \d|# )|\bPASSED\b| \.\.\. ok$")
_WARNING = re.compile(r"(?i)warn")
_UNEXPECTED_PASSES = re.compile(r"(\d+) xpassed|unexpected successes=(\d+)")
_FIRST_LINES, _LAST_LINES, _WIDTH = 30, 6, 240


@dataclass(frozen=True)
class Observed:
    """One run of one check."""

    check: str
    code: int | None
    failing: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    """Known only from a test report."""
    lines: tuple[str, ...] = ()
    """Digests of the output's lines."""
    unexpected_passes: int = 0
    endings: int = 0
    passed: int | None = None

    @classmethod
    def of(cls, check: str, code: int | None, output: str, results: Results) -> "Observed":
        lines, tally = output.splitlines(), Tally.of(output)
        failing = [test for test, result in results.items() if result == "failed"] if results else _failing(lines)
        return cls(
            check,
            code,
            tuple(failing) if results or code else (),
            tuple(test for test, result in results.items() if result == "passed"),
            tuple(map(line_digest, lines)),
            sum(int(one or other) for one, other in _UNEXPECTED_PASSES.findall(output)),
            tally.endings,
            tally.passed,
        )

    @property
    def tally(self) -> Tally:
        return Tally(self.endings, self.passed)

    @property
    def failed(self) -> bool:
        return self.code != 0 or bool(self.failing)


def _failing(lines: Iterable[str]) -> Iterator[str]:
    """TAP names only the assertion, under its test's heading."""
    heading = ""
    for line in lines:
        heading = found[1] if (found := _TAP_HEADING.match(line)) else heading
        if failed := _FAILED_TEST.match(line):
            name = failed[failed.lastgroup or 0]
            yield f"{heading}: {name}" if failed["tap"] and heading not in ("", name) else name


@dataclass(frozen=True)
class Trouble:
    """How a check does worse than at the base."""

    check: str
    tests: tuple[str, ...]
    news: tuple[str, ...]
    """The lines of output that the base lacks."""
    excerpt: str
    """The first error and the summary. Models see no more."""

    def is_of(self, test: str) -> bool:
        """Runners respell a name's spaces and signs."""
        wanted = re.sub(r"[\W_]", "", test).casefold()
        return any(wanted in re.sub(r"[\W_]", "", each).casefold() for each in self.tests)


def new_lines(output: str, base: Observed) -> list[str]:
    known, news = Counter(base.lines), list[str]()
    for line in output.splitlines():
        known[digest := line_digest(line)] -= 1
        if known[digest] < 0:
            news.append(line)
    return news


def trouble_in(now: Observed, output: str, base: Observed, strictly: bool = False) -> Trouble | None:
    """Where a failing check names no test, only its words tell. `strictly`, any new ones but a pass's count."""
    news = new_lines(output, base)
    tests = [*(Counter(now.failing) - Counter(base.failing))]
    tests += sorted(set(base.passing) - set(now.passing) - set(tests)) if now.passing else ()
    worded = any(map((_NOT_BUILT if now.failing else _ERROR).search, news))
    worded = worded or (strictly and not now.failing and not all(map(_PASSING.search, news)))
    cut_short = shortfall(now.tally, base.tally, now.failed, same_tests=not (tests or now.passing))
    if not (tests or cut_short or (now.failed and (worded or now.code != base.code))):
        return None
    excerpt = first_error_and_summary(output, news) + f"\n{cut_short.capitalize()}." * bool(cut_short)
    return Trouble(now.check, tuple(tests), tuple(news), excerpt)


def first_error_and_summary(output: str, news: Collection[str]) -> str:
    lines, fresh = [line for line in output.splitlines() if line.strip()], set(news)
    errors = (n for n, line in enumerate(lines) if line in fresh and _ERROR.search(line) and not _BANNER.search(line))
    start = max(0, next(errors, len(lines)) - 3)
    head, tail = lines[start : start + _FIRST_LINES], lines[start + _FIRST_LINES :]
    kept = [*head, *["[…]"] * (len(tail) > _LAST_LINES), *tail[-_LAST_LINES:]]
    return "\n".join(line[:_WIDTH] for line in kept)


def build_error(lines: Iterable[str], excused: str = "", ran: bool = False) -> str | None:
    """The first line which shows that no test reached the code. A bug may itself be an error that `excused` names.

    In a test that `ran`, a syntax error is one in data.
    """
    patterns = (_NOT_BUILT, _WRONG_CALL) if ran else (_NOT_BUILT, _WRONG_CALL, _NOT_PARSED)
    found = ((line, error[0]) for line in lines for pattern in patterns if (error := pattern.search(line)))
    return next((line.strip()[:_WIDTH] for line, error in found if error not in excused), None)


def unknown_names(lines: Iterable[str]) -> set[str]:
    """Names that the code was found to lack, in a language that notices only as it runs."""
    return {one or other for line in lines for one, other in _UNKNOWN_NAME.findall(line)}


def warnings_about(paths: Sequence[str], news: Iterable[str]) -> list[str]:
    names = [re.escape(path.rpartition("/")[2]) for path in paths]
    placed = re.compile(rf"\b(?:{'|'.join(names)})[:(\[]+\d")
    return [line.strip()[:_WIDTH] for line in news if names and _WARNING.search(line) and placed.search(line)]
