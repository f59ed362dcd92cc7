import sys

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.sample_code import PARSER, parsers
from support.scripted_model import rewriting

FORMAT = command_line([sys.executable, "-m", "ruff", "format", "--no-cache"])
FORMATTING_BUILD = """\
import subprocess
import sys

subprocess.run([sys.executable, "-m", "ruff", "format", "-n", "parser0.py"{}], check=True)
"""
LEGACY = "\n\nFAR   =   'left as it is'\n"


@pytest.fixture(autouse=True)
def sloppy(model):
    model.script = rewriting("except:", "except   Exception :")


@pytest.mark.parametrize("rest", ["", LEGACY])
@pytest.mark.parametrize("by_build", [False, True])
def test_what_a_formatter_changes_at_the_edit_joins_it_and_the_rest_stays(project, model, rest, by_build):
    check = FORMATTING_BUILD.format("") * by_build + parsers(1)["check.py"]
    project.commit({"parser0.py": PARSER + rest, "check.py": check})
    flags = () if by_build else ("--format", f"{FORMAT} {{files}}")
    assert project.recover(*model.flags, *flags).counts == {"fixed": 1}
    assert project.on_branch("parser0.py") == PARSER.replace("except:", "except Exception:") + rest
    assert project.report()["fixes"][0]["diff"].count("\n+ ") == 1
    assert len(project.subjects()) == 1


def test_a_build_that_checks_the_format_needs_the_formatter(project, model):
    check = FORMATTING_BUILD.format(", '--check'") + parsers(1)["check.py"]
    project.commit({"parser0.py": PARSER, "check.py": check, "other.py": "x   = 1\n"})
    assert project.recover(*model.flags, "--attempts", "1").counts == {"failed": 1}
    assert project.recover(*model.flags, "--attempts", "2", "--format", FORMAT, "--review", "none").counts == {
        "fixed": 1
    }
    assert project.git("diff", "--name-only", "main", project.branch) == "parser0.py"


def test_a_build_that_changes_more_than_layout_is_no_formatter(project, model):
    undo = "import pathlib\n\nfile = pathlib.Path('parser0.py')\n"
    undo += "file.write_bytes(file.read_bytes().replace(b'Exception', b'ValueError'))\n"
    project.commit({"parser0.py": PARSER, "check.py": undo + parsers(1)["check.py"]})
    assert project.recover(*model.flags, "--attempts", "1").counts == {"failed": 1}
    assert project.report()["refusals"] == {"bytes": 1}
