"""Real bugs, each made by undoing one fix of a public release. The code comes from downloads; the reports are ours."""

import json
import shutil
import sys
import tarfile
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path

from projects import commit_all, run
from scripted import indent_of


@dataclass(frozen=True)
class Case:
    earlier: str
    later: str
    source: str
    function: str
    """The start of the faulty function."""
    fix: str
    """Text that each hunk of the fix holds, and no other hunk between the releases."""
    tests: tuple[str, ...]
    regression: str
    """Text in the first line of the release's own tests for the fix."""
    report: str
    own_test: str
    """The body of the scripted developer's test. It has the source's module, or in JavaScript `parser`."""

    @property
    def python(self) -> bool:
        return "==" in self.later

    def check(self, *tests: str) -> tuple[str, ...]:
        if self.python:
            return (sys.executable, "-m", "pytest", "-q", *(tests or ["tests"]))
        return ("node", "node_modules/tape/bin/tape", *(tests or ["test/*.js"]))


CASES = {
    "empty-array": Case(
        earlier="qs@6.12.2",
        later="qs@6.12.3",
        source="lib/parse.js",
        function="var parseObject =",
        fix="leaf === null",
        tests=("test/parse.js",),
        regression="allowEmptyArrays + strictNullHandling",
        report="An empty list comes back holding a null\n\n"
        "With allowEmptyArrays on, the query `tags[]` gives { tags: [] }. "
        "Once I also turn on strictNullHandling, it gives { tags: [null] }.",
        own_test="t.deepEqual(parser.parse('tags[]', { allowEmptyArrays: true, strictNullHandling: true }), "
        "{ tags: [] });",
    ),
    "comma-crash": Case(
        earlier="qs@6.13.0",
        later="qs@6.13.1",
        source="lib/parse.js",
        function="var parseValues =",
        fix="String(val)",
        tests=("test/parse.js",),
        regression="with comma:true and iso charset",
        report="A comma in a Latin-1 form crashes the server\n\n"
        "The body is ids=1,2 and the options are { comma: true, charset: 'iso-8859-1', "
        "interpretNumericEntities: true }.\n\n"
        "TypeError: str.replace is not a function\n"
        "    at interpretNumericEntities (/srv/shop/node_modules/qs/lib/parse.js:32:16)\n"
        "    at parseQueryStringValues (/srv/shop/node_modules/qs/lib/parse.js:105:19)\n"
        "    at module.exports [as parse] (/srv/shop/node_modules/qs/lib/parse.js:280:45)",
        own_test="t.doesNotThrow(function () { parser.parse('ids=1,2', "
        "{ comma: true, charset: 'iso-8859-1', interpretNumericEntities: true }); });",
    ),
    "pollution": Case(
        earlier="minimist@1.2.5",
        later="minimist@1.2.6",
        source="index.js",
        function="function setKey",
        fix="isConstructorOrProto",
        tests=("test/proto.js",),
        regression="(constructor function)",
        report="A dotted option adds a property to every function\n\n"
        "After my tool is run with --_.push.constructor.prototype.colour red, "
        "every function in the process has a colour.",
        own_test="parser(['--_.push.constructor.prototype.colour', 'red']);\n"
        "    t.equal(Function.prototype.colour, undefined);",
    ),
    "histogram": Case(
        earlier="boltons==25.0.0",
        later="boltons==26.2.0",
        source="boltons/statsutils.py",
        function="def _get_bin_bounds",
        fix="if dx == 0",
        tests=("tests/test_statsutils.py",),
        regression="def test_histogram_zero_interquartile_range",
        report="The histogram crashes when nearly all values are the same\n\n"
        "Traceback (most recent call last):\n"
        '  File "/srv/shop/latency.py", line 3, in <module>\n'
        "    Stats([7] * 20 + [9]).get_histogram_counts()\n"
        '  File "/srv/shop/venv/site-packages/boltons/statsutils.py", line 609, in get_histogram_counts\n'
        '  File "/srv/shop/venv/site-packages/boltons/statsutils.py", line 574, in _get_bin_bounds\n'
        "ZeroDivisionError: float division by zero",
        own_test="assert sum(count for _, count in statsutils.Stats([7] * 20 + [9]).get_histogram_counts()) == 21",
    ),
    "equality": Case(
        earlier="boltons==25.0.0",
        later="boltons==26.2.0",
        source="boltons/dictutils.py",
        function="def __eq__",
        fix="!= self[selfk]",
        tests=("tests/test_dictutils.py", "tests/test_urlutils.py"),
        regression="_eq_with_dict(",
        report="A multidict equals a plain dict that has different values\n\n"
        "With the one from dictutils, OrderedMultiDict(size=1) == {'size': 2} is True. Only the keys seem to count.",
        own_test="assert dictutils.OrderedMultiDict(size=1) != {'size': 2}",
    ),
}


@dataclass(frozen=True)
class Bug:
    """A case's faulty source, and what repairs it. Ranges are indexes of `lines`."""

    case: Case
    release: Path
    lines: list[str]
    function: range
    hunks: list[tuple[range, list[str]]]


def plant(case: Case, cache: Path, root: Path) -> Bug:
    """Makes `root` a repository of the later release, without the fix and its tests."""
    earlier, later = _download(case.earlier, cache), _download(case.later, cache)
    if not case.python:
        _install_test_tools(later)
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(later, root, symlinks=True)
    # These would give the fix away.
    shutil.rmtree(root / "dist", ignore_errors=True)
    (root / "CHANGELOG.md").unlink(missing_ok=True)
    lines, hunks = _undo(_lines(earlier / case.source), _lines(later / case.source), case.fix)
    assert hunks, "No hunk holds the fix's anchor."
    (root / case.source).write_bytes("".join(lines).encode())
    for path in case.tests:
        _remove_tests(root / path, case.regression)
    (root / ".gitignore").write_text("node_modules\n__pycache__\n.pytest_cache\n")
    commit_all(root)
    run(root, "git", "config", "user.name", "Benchmark")
    run(root, "git", "config", "user.email", "bench@example.com")
    start = max(index for index, line in enumerate(lines[: hunks[0][0].start]) if case.function in line)
    return Bug(case, later, lines, _block(lines, start), hunks)


def _lines(file: Path) -> list[str]:
    return file.read_bytes().decode().splitlines(keepends=True)


def _undo(earlier: list[str], later: list[str], fix: str) -> tuple[list[str], list[tuple[range, list[str]]]]:
    lines, hunks = [], []
    for tag, start, stop, later_start, later_stop in SequenceMatcher(None, earlier, later, False).get_opcodes():
        old, new = earlier[start:stop], later[later_start:later_stop]
        undone = tag != "equal" and fix in "".join(new)
        hunks += [(range(len(lines), len(lines) + len(old)), new)] * undone
        lines += old if undone else new
    return lines, hunks


def _remove_tests(file: Path, anchor: str) -> None:
    lines = _lines(file)
    removed = {index for start, line in enumerate(lines) if anchor in line for index in _block(lines, start)}
    assert removed, "No test holds the anchor."
    file.write_bytes("".join(line for index, line in enumerate(lines) if index not in removed).encode())


def _block(lines: list[str], start: int) -> range:
    """A line, those indented under it, and its closing bracket."""
    depth = len(indent_of(lines[start]))
    body = list(takewhile(lambda line: not line.strip() or len(indent_of(line)) > depth, lines[start + 1 :]))
    stop = start + 1 + len(body)
    return range(start, stop + "".join(lines[stop : stop + 1]).lstrip().startswith("}"))


def _download(release: str, cache: Path) -> Path:
    root, scratch = cache / release.replace("==", "-").replace("@", "-"), cache / "download"
    if not root.exists():
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", release.partition("==")[0])
        run(scratch, *(pip if "==" in release else ("npm", "pack")), release)
        with tarfile.open(next(scratch.iterdir())) as archive:
            archive.extractall(scratch / "files", filter="data")
        next((scratch / "files").iterdir()).rename(root)
        shutil.rmtree(scratch)
    return root


def _install_test_tools(root: Path) -> None:
    if (root / "node_modules").exists():
        return
    package = json.loads((root / "package.json").read_bytes())
    tests = "".join(file.read_text(encoding="utf-8") for file in root.glob("test/*.js"))
    needed = {name: wanted for name, wanted in package["devDependencies"].items() if f"require('{name}')" in tests}
    (root / "package.json").write_text(json.dumps(package | {"devDependencies": needed}, indent=2))
    run(root, "npm", "install", "--ignore-scripts", "--no-package-lock")
