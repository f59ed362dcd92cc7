"""Rules of the layout. import-linter holds the layers, and forbids circles: see pyproject.toml."""

import ast
import tomllib
from functools import cache

import pytest

from support.paths import ROOT

FOLDERS = ("core", "prompts", "skills", "tools", "agents", "graph", "app")
SOURCES = sorted(file.relative_to(ROOT) for folder in FOLDERS for file in (ROOT / folder).rglob("*.py"))


@cache
def nodes_of(file):
    wanted = (ast.Import, ast.ImportFrom, ast.Attribute, ast.Call)
    return [node for node in ast.walk(ast.parse((ROOT / file).read_bytes())) if isinstance(node, wanted)]


def imports_of(file):
    """The packages that it imports absolutely."""
    for node in nodes_of(file):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(("package", "folders"), [("langgraph", {"graph"}), ("typer", {"app"}), ("sonarremedy", set())])
def test_packages_stay_in_their_folders(package, folders):
    assert {file.parts[0] for file in SOURCES if package in imports_of(file)} == folders


def test_core_does_no_io():
    used = {name for file in SOURCES if file.parts[0] == "core" for name in imports_of(file)}
    assert not used & {"subprocess", "sqlite3", "httpx", "socket", "shutil", "tempfile", "asyncio"}


def test_every_package_is_in_the_distribution():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert set(listed) == {
        ".".join(("sonarremedy", *file.parent.parts)) for file in SOURCES if file.parent.name != "harness"
    }  # Those ship as data.
