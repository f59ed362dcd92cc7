"""Reads which tests passed from JUnit XML and from Visual Studio's TRX."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from ...core.errors import UserError
from ...core.proof.suite import Result, Results
from .environment import Secrets

LARGEST_REPORT = 256 * 2**20
_WORST_LAST: tuple[Result, ...] = ("skipped", "passed", "failed")
_TRX: dict[str, Result] = {"Passed": "passed", "NotExecuted": "skipped", "Inconclusive": "skipped"}


def read_results(files: Iterable[Path]) -> Results:
    """A name that occurs twice, as for two target frameworks, has failed if either has."""
    results: dict[str, Result] = {}
    redact = Secrets().redact
    for file in files:
        for name, result in _read(file):
            test = redact(name)  # It may hold the test's parameters.
            if _WORST_LAST.index(result) >= _WORST_LAST.index(results.get(test, result)):
                results[test] = result
    return results


def _read(file: Path) -> Iterator[tuple[str, Result]]:
    if file.stat().st_size > LARGEST_REPORT:
        raise UserError(f"the test report {file.name} is over the limit of {LARGEST_REPORT >> 20} MB")
    try:
        root = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise UserError(f"the test report {file.name} is not XML ({error})") from None
    return _trx(root) if root.tag.endswith("TestRun") else _junit(root)


def _junit(root: ElementTree.Element) -> Iterator[tuple[str, Result]]:
    for suite in (root, *root.iterfind(".//{*}testsuite")):
        for case in suite.iterfind("{*}testcase"):
            marks = {child.tag.rpartition("}")[2] for child in case}
            result = "failed" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"
            yield f"{case.get('classname') or suite.get('name', '')}::{case.get('name', '')}", result


def _trx(root: ElementTree.Element) -> Iterator[tuple[str, Result]]:
    classes = {
        test.get("id"): method.get("className", "").partition(",")[0]
        for test in root.iterfind(".//{*}UnitTest")
        for method in test.iterfind("{*}TestMethod")
    }
    for result in root.iterfind(".//{*}UnitTestResult"):
        group = classes.get(result.get("testId"), "")
        name = result.get("testName", "").removeprefix(f"{group}.")
        yield f"{group}::{name}", _TRX.get(result.get("outcome", ""), "failed")
