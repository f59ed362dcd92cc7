import asyncio
import sys

import pytest

from sonarremedy.tools.reports.crashes import around_crashes
from sonarremedy.tools.runners.commands import command_line
from support.sample_code import TWO_SAFE_FIXES

FILES = [f"{number:03}.py" for number in range(200)]
CRASHER = """import subprocess
import sys

if {".", "deep.py"} & set(sys.argv):
    sys.exit("stack overflow")
subprocess.run([sys.executable, "-m", "ruff", "check", "--no-cache", "--output-format=json", *sys.argv[1:]])
"""


def isolate(bad):
    seen, calls = [], []

    async def scans(files):
        calls.append(files)
        seen.extend(files if (passed := bad.isdisjoint(files)) else ())
        return passed

    return asyncio.run(around_crashes(FILES, scans, 900)), sorted(seen), calls


@pytest.mark.parametrize("bad", [{"000.py"}, {"199.py"}, {"000.py", "067.py", "068.py"}])
def test_every_other_file_is_scanned_once(bad):
    crashing, seen, calls = isolate(bad)
    assert (crashing, seen) == (sorted(bad), sorted(set(FILES) - bad))
    assert len(calls) < 25 and max(map(len, calls)) <= 100


def test_an_analyzer_that_fails_on_any_file_is_given_up_at_once():
    crashing, _, calls = isolate(set(FILES))
    assert (crashing, len(calls)) == (None, 3)


def test_a_run_fixes_the_other_files_and_names_the_one(project):
    project.commit(TWO_SAFE_FIXES | {"deep.py": "", "lint.py": CRASHER})
    result = project.recover("--analyzer", command_line([sys.executable, "lint.py"]) + " {files}")
    assert result.counts == {"fixed": 2}
    assert any("crashes on deep.py" in note for note in result.json["notes"])
