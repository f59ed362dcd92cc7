import ast
import tomllib

import pytest

from support.paths import ROOT

LEVELS = {"core": 0, "prompts": 1, "skills": 1, "tools": 2, "agents": 3, "graph": 4, "app": 5}
SOURCES = sorted(file.relative_to(ROOT) for folder in LEVELS for file in (ROOT / folder).rglob("*.py"))


def imports_of(file):
    """Other folders of the project as `.name`, and outside packages by their name."""
    for node in ast.walk(ast.parse((ROOT / file).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level in (0, len(file.parts)):
            yield "." * bool(node.level) + node.module.partition(".")[0]


def test_imports_run_downward_only():
    crossings = {(file.parts[0], name[1:]) for file in SOURCES for name in imports_of(file) if name[0] == "."}
    assert ("agents", "core") in crossings
    assert [pair for pair in crossings if LEVELS[pair[0]] <= LEVELS[pair[1]]] == []


@pytest.mark.parametrize(("package", "folders"), [("langgraph", {"graph"}), ("typer", {"app"}), ("sonarremedy", set())])
def test_packages_stay_in_their_folders(package, folders):
    assert {file.parts[0] for file in SOURCES if package in imports_of(file)} == folders


def test_core_does_no_io():
    used = {name for file in SOURCES if file.parts[0] == "core" for name in imports_of(file)}
    assert not used & {"subprocess", "sqlite3", "httpx", "socket", "shutil", "tempfile", "asyncio"}


def test_every_package_is_in_the_distribution():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(("sonarremedy", *file.parent.parts)) for file in SOURCES}
