import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from sonarremedy.app.operations.setup import update
from support.paths import ROOT
from support.project import Project, cli

OURS = '[project]\nname = "sonarremedy"\n'


def clone_of(project):
    project.git("clone", "--quiet", ".", str(folder := project.root.parent / "a clone"))
    return Project(folder)


@pytest.fixture
def no_install(monkeypatch):
    """A mistake here must not repoint the environment that runs the tests."""
    monkeypatch.setattr(update, "install", lambda *_: pytest.fail("It installed."))


@pytest.mark.usefixtures("no_install")
def test_only_our_own_clone_is_pulled(project):
    assert "not a clone of SonarRemedy" in cli("update", "--path", clone_of(project).root).error
    assert "follows a remote" in cli("update", "--path", project.commit({"pyproject.toml": OURS}).root).error


@pytest.mark.usefixtures("no_install")
@pytest.mark.parametrize("change", [Project.write, Project.commit])
def test_work_in_the_clone_is_kept(project, change):
    clone = change(clone_of(project.commit({"pyproject.toml": OURS})), {"ruff.toml": "# mine"})
    before = clone.snapshot()[:2]
    project.commit({"ruff.toml": "# theirs"})
    assert "`git pull` failed" in cli("update", "--path", clone.root).error
    assert clone.snapshot()[:2] == before


@pytest.mark.slow
def test_an_editable_installation_finds_its_clone(project, tmp_path):
    for folder in ("agents", "app", "core", "graph", "prompts", "skills", "tools"):
        shutil.copytree(ROOT / folder, project.root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    project.git("add", ".")
    names = {name: (ROOT / name).read_text("utf-8") for name in ("pyproject.toml", "README.md", "constraints.txt")}
    clone = clone_of(project.commit(names))
    subprocess.run([sys.executable, "-m", "venv", venv := tmp_path / "venv"], check=True)
    places = {"base": venv, "platbase": venv}
    # It borrows the dependencies, and has its own SonarRemedy.
    Path(sysconfig.get_path("purelib", "venv", places), "lent.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(sysconfig.get_path("scripts", "venv", places), "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", "--editable", clone.root], check=True)
    project.commit({"pyproject.toml": names["pyproject.toml"].replace('\nversion = "', '\nversion = "9!', 1)})
    done = subprocess.run([python, "-m", "sonarremedy.app", "update"], cwd=tmp_path, capture_output=True, text=True)
    assert "Installed SonarRemedy 9!" in done.stdout and f"{clone.root}, with 1 new commit" in done.stdout, done.stderr
