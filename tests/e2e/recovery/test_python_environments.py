import os
import subprocess
import sys
import venv

import pytest

from support.sample_code import TWO_SAFE_FIXES

SRC_LAYOUT = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "check.py": TWO_SAFE_FIXES["check.py"],
    **{f"src/{name}": TWO_SAFE_FIXES[name] for name in ("boxes.py", "names.py")},
}
INSTALL = """\
import pathlib
import site

pathlib.Path(site.getsitepackages()[0], "shop.pth").write_text(str(pathlib.Path("src").resolve()))
"""
"""What an editable install does."""


@pytest.fixture
def users_environment(project, monkeypatch):
    """Active, with the checkout installed in it."""
    root = project.commit(SRC_LAYOUT | {"install.py": INSTALL, ".gitignore": ".venv\n"}).root / ".venv"
    venv.create(root)
    programs = root / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([programs / "python", "install.py"], cwd=project.root, check=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(root))
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    return lambda: {file: file.read_bytes() for file in root.rglob("*") if file.is_file() and not file.is_symlink()}


def test_an_editable_install_of_the_checkout_still_tests_the_worktree(project, users_environment):
    assert project.recover(check="python check.py").counts == {"fixed": 2}
    assert all("locally_verified" in fix["evidence"] for fix in project.report()["fixes"])


@pytest.mark.parametrize("python", ["python", ".venv/Scripts/python" if os.name == "nt" else ".venv/bin/python"])
@pytest.mark.slow
def test_setup_installs_into_an_environment_of_its_own(project, users_environment, python):
    before = users_environment()
    assert project.recover("--setup", f"{python} install.py", check="python check.py").counts == {"fixed": 2}
    assert users_environment() == before


@pytest.mark.parametrize("setup", ["python install.py --python {}/.venv/bin/python", "python -V"])
@pytest.mark.skipif(sys.platform == "win32", reason="the path is POSIX's")
@pytest.mark.slow
def test_setup_that_would_reach_the_users_environment_is_refused(project, users_environment, setup):
    before = users_environment()
    flags = ("--setup", setup.format(project.root), *("--copy", ".venv") * ("{}" not in setup))
    assert ".venv" in project.recover(*flags, check="python check.py").error
    assert users_environment() == before
