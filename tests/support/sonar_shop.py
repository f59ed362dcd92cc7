"""A small project that the stand-in Sonar has analysed."""

import contextlib
import subprocess
import sys

from sonarremedy.tools.runners.commands import command_line

from .sonar_scanner import scan
from .sonar_server import SCANNER

SCAN = command_line([*SCANNER, "-Dsonar.projectKey={project}", "-Dsonar.branch.name={branch}"])
NAMES = ("alpha", "beta", "gamma")
DIFFERS = "def differs(a, b):\n    return not a == b\n"
GOOD_EDIT = ("not a == b", "a != b")
USELESS_EDIT = ("not a == b", "not b == a")
CHECK_SCRIPT = """\
import pathlib
import runpy
import sys

ran = set()


def trace(frame, event, argument):
    ran.add((pathlib.Path(frame.f_code.co_filename).name, frame.f_lineno))
    return trace


sys.path.insert(0, "src")
sys.settrace(trace)
for test in sorted(pathlib.Path("tests").glob("test_*.py")):
    for name, function in runpy.run_path(str(test)).items():
        if name.startswith("test_"):
            function()
sys.settrace(None)
report = ""
for file in pathlib.Path("src").glob("*.py"):
    lines = [n for n, text in enumerate(file.read_text().splitlines(), 1) if text.strip()]
    rows = (f'<lineToCover lineNumber="{n}" covered="{str((file.name, n) in ran).lower()}"/>' for n in lines)
    report += f'<file path="{file.as_posix()}">{"".join(rows)}</file>'
pathlib.Path("coverage.xml").write_text(f"<coverage>{report}</coverage>")
"""
"""Runs the tests, and writes a coverage report."""


def calling(name, *assertions):
    return f"import {name}\n\n\ndef test_{name}():\n" + "".join(f"    assert {name}.{each}\n" for each in assertions)


BARE = {
    "check.py": CHECK_SCRIPT,
    ".gitignore": "coverage.xml\n.scannerwork\n__pycache__\n",
    "sonar-project.properties": "sonar.projectKey=shop\nsonar.sources=src\nsonar.tests=tests\n"
    "sonar.coverageReportPaths=coverage.xml\n",
}
SHOP = (
    BARE
    | {f"src/{name}.py": DIFFERS for name in NAMES}
    | {f"tests/test_{name}.py": calling(name, "differs(1, 2)", "differs(1, 1) is False") for name in NAMES}
)


def analyse(project, *arguments):
    """As the team's CI does. The scanner runs in this process, since starting it costs more than its work."""
    subprocess.run([sys.executable, "-S", "check.py"], cwd=project.root, check=True, capture_output=True)
    with contextlib.chdir(project.root):
        scan(arguments)
    return project
