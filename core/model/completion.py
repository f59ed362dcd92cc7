"""Tells from a check's output whether its tests ran to their end. Code under test can exit with 0 at any point."""

import re
from dataclasses import dataclass

_ENDING = re.compile(
    r"^(?:FAIL$|ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|\?\s+\S+\s+\[no test files\]|Ran \d+ tests?|[\W\u2139]* tests \d+$"
    r"|\s*Tests:? +\d|test result: |\W*(?:Pass|Fail)ed! |Test summary: |Total tests: \d|\s*\d+ passing\b"
    r"|\d+ (?:examples?|specs?|runs), \d|OK \(\d+ tests?|No tests? (?:files )?found)"
    r"|Tests run: \d|\bBUILD (?:SUCCESS|FAIL)|% tests passed, \d"
    r"|(?:\b\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?)\b.*|\bno tests ran) in [\d.]+s"
)
_PASSED = re.compile(
    r"^(?:Ran (?P<unittest>\d+) tests? in "
    r"|[\W\u2139]* pass +(?P<tap>\d+)$"
    r"|\s*Tests:? .*?\b(?P<jest>\d+) passed"
    r"|\s*(?P<mocha>\d+) passing\b"
    r"|test result: \w+\. (?P<cargo>\d+) passed"
    r"|(?:\W*(?:Pass|Fail)ed! .*Passed|Test summary: .*succeeded|\s+Passed): +(?P<dotnet>\d+)"
    r"|(?P<rspec>\d+) (?:examples?|specs?|runs), \d"
    r"|OK \((?P<phpunit>\d+) tests?"
    r"|(?:\[\w+\] )?Tests run: (?P<maven>\d+)(?!.*Time elapsed)"
    r"|[= ]*(?:\d+ failed, )?(?P<pytest>\d+) passed.* in [\d.]+s"
    r"|ok\s+\S+\s+(?:\(cached\)|[\d.]+s)(?!.*no tests to run))"
)
_TOTALS = ("unittest", "rspec", "maven")
_UNITTESTS_VERDICT = re.compile(r"(?:OK|FAILED) \((?!\d)")
_NOT_PASSED = re.compile(
    r"(?:failures|errors|skipped)=(\d+)|(?:Failures|Errors|Skipped): (\d+)|(\d+) (?:failures?|errors?|pending|skips)"
)
_SIGN_OFF = re.compile(r"(?i)\W*(?:all )?(?:\d+ )?(?:(?:test|check)s? )?(?:ok|pass(?:ed)?|success|done)\W*")
_LONGEST_LINE = 400
_SURELY_WHOLE = 256 * 1024
"""Bytes. Of a longer output, the middle may not have been kept."""


@dataclass(frozen=True)
class Tally:
    """What one run of a check says of itself."""

    endings: int = 0
    """Lines with which a runner says that it has come to its end."""
    passed: int | None = None
    """Tests, by those lines. Go counts only packages."""

    @classmethod
    def of(cls, output: str) -> "Tally":
        lines = [line[:_LONGEST_LINE].rstrip() for line in output.splitlines() if line.strip()]
        endings = sum(bool(_ENDING.search(line)) for line in lines)
        # A script of the project's own has no summary, but may sign off.
        signed_off = any(map(_SIGN_OFF.fullmatch, lines))
        whole = len(output.encode(errors="replace")) < _SURELY_WHOLE
        return cls(endings or int(signed_off), sum(map(_passed, lines)) if whole else None)


def _passed(line: str) -> int:
    """Some runners give a total, and then those that did not pass."""
    found = _PASSED.match(line)
    number = int(found[found.lastgroup]) if found and found.lastgroup else int(bool(found))
    if (found and found.lastgroup in _TOTALS) or _UNITTESTS_VERDICT.match(line):
        number -= sum(int("".join(each)) for each in _NOT_PASSED.findall(line))
    return number


def shortfall(now: Tally, base: Tally, failed: bool = False, same_tests: bool = True) -> str:
    """How a run falls short of the one on the untouched code, or nothing.

    In one that `failed`, the exit code cannot tell a crash from the failures that the base has too.
    """
    if now.endings < (base.endings if failed else min(base.endings, 1)):
        return "the tests did not run to their end"
    if same_tests and now.passed is not None and base.passed is not None and now.passed < base.passed:
        return f"fewer tests passed than on the untouched code ({now.passed:,} of {base.passed:,})"
    return ""
