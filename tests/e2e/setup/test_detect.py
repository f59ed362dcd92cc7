import json
import os
import shutil
import subprocess
import sys

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.project import CHECK, cli
from support.sample_code import TWO_SAFE_FIXES
from support.terminal import in_terminal

FILE = ".sonarremedy/checks.json"
UNITTEST = {name: text for name, text in TWO_SAFE_FIXES.items() if name != "check.py"} | {
    "test_all.py": "import unittest\n\nimport boxes\nimport names\n\n\nclass All(unittest.TestCase):\n"
    '    def test_all(self):\n        self.assertEqual((boxes.Box.size, names.greet()), (1, "hello"))\n'
}
SRC_LAYOUT = {
    "src/shop/__init__.py": 'def greet():\n    return f"hello"\n',
    "tests/test_shop.py": 'import shop\n\n\ndef test_greet():\n    assert shop.greet() == "hello"\n',
    ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'
    '[dependency-groups]\ndev = ["pytest"]\n'
    '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n',
}
terminal = pytest.mark.skipif(os.name == "nt", reason="needs a pty")


def test_the_saved_draft_proves_fixes_once_approved(project):
    shown = project.commit(UNITTEST).cli("detect-checks", "--json").json
    assert shown["settings"] == {"check": ["python -m unittest discover"]}
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert "--check 'python -m unittest discover'" in project.cli("recover", "--execute").error.replace('"', "'")
    saved = project.cli("detect-checks", "--execute", "--json").json
    assert saved["file"] in project.cli("recover", "--execute").error
    assert "needs approval" in project.cli("recover", "--execute", "--checks", saved["file"]).error
    words = ("--checks", saved["file"], "--approve-checks-sha256", saved["checks_sha256"])
    assert project.cli("recover", "--execute", "--json", *words).counts == {"fixed": 2}


def test_a_persons_checks_are_not_replaced(project):
    project.commit(UNITTEST).write({FILE: "mine"})
    assert "--force" in project.cli("detect-checks", "--execute").error and project.read(FILE) == "mine"


def test_a_project_in_a_subfolder_sees_only_itself(project):
    project.commit({"api/go.mod": "", "api/a.go": "", "package.json": '\ufeff{"scripts": {"test": "x"}}', "none/a": ""})
    assert cli("detect-checks", "--repo", project.root / "api", "--json").json["settings"]["check"] == ["go test ./..."]
    assert "--check" in cli("detect-checks", "--repo", project.root / "none").error
    assert [part["tool"] for part in project.cli("detect-checks", "--json").json["parts"]] == ["npm", "Go"]


def test_an_analyzer_runs_in_its_part_and_sees_only_its_files(project):
    project.commit({f"{part}/{name}": text for part in "ab" for name, text in TWO_SAFE_FIXES.items()})
    ruff = command_line([sys.executable, "-m", "ruff", "check", "{files}"])
    assert project.recover("--analyzer", f"in b: {ruff}", check=f"in b: {CHECK}").counts == {"fixed": 2}
    fixes = project.report()["fixes"]
    assert sorted(fix["paths"] for fix in fixes) == [["b/boxes.py"], ["b/names.py"]]
    assert all("analyzer_confirmed" in fix["evidence"] for fix in fixes)


@terminal
def test_a_terminal_is_offered_the_draft_and_shown_a_diff(project):
    before = project.commit(UNITTEST).snapshot()
    code, shown = in_terminal(project.root, ["recover"], ["y"])
    order = ["python -m unittest discover", "Plan: 2 findings", "[y/n]", "The first proven fix", "\n+", ": done."]
    positions = [shown.index(text) for text in order]
    assert (code, positions) == (0, sorted(positions))
    assert project.snapshot() == before


@terminal
def test_no_offered_command_runs_before_a_yes(project, tmp_path, open_tmp_path):
    marks = command_line([sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'w')"])
    project.commit({FILE: json.dumps({"format": 1, "checks": [marks], "analyzers": [marks]})})
    code, shown = in_terminal(project.root, ["recover"], [""])
    assert code == 0 and marks in shown and "Nothing was changed" in shown
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
@terminal
@pytest.mark.parametrize("tool", ["uv", "pip"])
def test_a_drafted_set_up_leaves_the_active_environment_alone(project, monkeypatch, tool):
    venv = project.commit(SRC_LAYOUT).root / ".venv"
    if tool == "uv":
        subprocess.run([shutil.which("uv") or pytest.skip("needs uv"), "sync"], cwd=project.root, check=True)
        project.commit({"uv.lock": project.read("uv.lock")})
        monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(venv))
    else:
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "-e", project.root], check=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)

    def installed():
        return {file: file.read_bytes() for file in venv.rglob("*") if file.is_file() and file.suffix != ".pyc"}

    before = installed()
    code, shown = in_terminal(project.root, ["recover"], ["y"])
    assert code == 0 and '+    return "hello"' in shown
    assert installed() == before
