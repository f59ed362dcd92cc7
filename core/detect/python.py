"""Python parts. Set-up names no interpreter by its path, so that it installs into the run's own environment."""

import re
import shlex
import tomllib
from collections.abc import Iterator
from typing import Any

from ..text.jsonc import value_at
from .part import CommittedFiles, Part, outermost, word

_FOR_TESTS = ("test", "tests", "testing", "dev", "develop", "development")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
_REQUIREMENTS = re.compile(r"(?:(test|dev)\w*[-_])?requirements(?:[-_/](test|dev|base)\w*)?\.txt")
_PYTEST = re.compile(r"\bpy\.?test\b")
_SNIFFED_TESTS = 20


def python_parts(project: CommittedFiles) -> Iterator[Part]:
    def claims(outer: str, inner: str) -> bool:
        stands_alone = project.below(inner).has("pyproject.toml", "setup.py") and _tests(project.below(inner))
        return "[tool.uv.workspace]" in project.below(outer).text("pyproject.toml") or not stands_alone

    loose = (
        [""] if any(path.count("/") == 0 or path.startswith(("test/", "tests/")) for path in _tests(project)) else []
    )
    folders = outermost(sorted({*loose, *project.folders_with(*_PROJECT_FILES)}), claims)
    for folder in folders:
        inner = tuple(f"{each.removeprefix(folder).lstrip('/')}/" for each in folders if each > folder)
        tree = project.below(folder)
        own = CommittedFiles({path for path in tree.paths if not path.startswith(inner)}, tree.read, tree.folder)
        if own.named("*.py"):
            yield _part(own, inner if own.paths != tree.paths else ())


def _tests(tree: CommittedFiles) -> list[str]:
    return tree.named("test_*.py", "*_test.py", "tests.py")


def _part(tree: CommittedFiles, others: tuple[str, ...]) -> Part:
    part = Part("pytest", tree.folder, ("*.py", "*.pyi"))
    try:
        table = tomllib.loads(tree.text("pyproject.toml"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        part.judge.append(f"pyproject.toml cannot be read ({error}), so no check is drafted. Fix it.")
        return part
    if not _tests(tree):
        part.judge.append("No Python tests were found, so no check is drafted. Name a command that runs this code.")
        return part
    runner = _runner(tree, others)
    is_pytest = runner.startswith("pytest")
    part.tool = runner.split()[0]
    if tree.has("uv.lock"):
        _with_uv(part, tree, table, runner, is_pytest)
    elif tree.has("poetry.lock") or value_at(table, ("tool", "poetry")):
        _with_poetry(part, table, runner)
    else:
        _with_pip(part, tree, table, runner, is_pytest)
    if tree.has("manage.py"):
        part.judge.append("Django's tests may need `python manage.py test`, its settings and a database.")
    if tree.has("Pipfile", "environment.yml", "pdm.lock"):
        part.judge.append("Set-up does not read Pipfile, environment.yml or pdm.lock. Add what the tests need.")
    if tree.has("Cargo.toml", "meson.build") or "ext_modules" in tree.text("setup.py"):
        part.judge.append("Set-up may compile extensions. It does so once, so checks prove only edits to Python.")
    return part


def _runner(tree: CommittedFiles, others: tuple[str, ...]) -> str:
    tests = _tests(tree)
    sources = [tree.text(path) for path in tests[:_SNIFFED_TESTS]]
    declared = [tree.text(name) for name in (*_PROJECT_FILES, *filter(_REQUIREMENTS.fullmatch, tree.paths))]
    wants_pytest = tree.has("pytest.ini") or tree.named("conftest.py") or any(map(_PYTEST.search, declared + sources))
    if (
        wants_pytest
        or any(re.search(r"^def test|^class Test\w*:", text, re.MULTILINE) for text in sources)
        or not any("unittest" in text for text in sources)
    ):
        return " ".join(["pytest -q", *(shlex.quote(f"--ignore={other}") for other in others)])
    start = next((name for name in ("tests", "test") if any(path.startswith(f"{name}/") for path in tests)), None)
    return "unittest discover" + (f" -s {start}{' -t .' * tree.has(f'{start}/__init__.py')}" if start else "")


def _for_tests(table: dict[str, Any], *path: str) -> list[str]:
    """The extra or group that most likely holds what the tests need."""
    return [name for name in _FOR_TESTS if value_at(table, (*path, name)) is not None][:1]


def _with_uv(part: Part, tree: CommittedFiles, table: dict[str, Any], runner: str, is_pytest: bool) -> None:
    flags = [f"--group {name}" for name in _for_tests(table, "dependency-groups") if name != "dev"]
    flags += [f"--extra {name}" for name in _for_tests(table, "project", "optional-dependencies")]
    flags += ["--all-packages"] * (value_at(table, ("tool", "uv", "workspace")) is not None)
    borrowed = " --with pytest" * (is_pytest and 'name = "pytest"' not in tree.text("uv.lock"))
    part.tool += " with uv"
    part.setup.append(" ".join(["uv sync --frozen", *flags]))
    part.checks.append(f"uv run --no-sync{borrowed} python -m {runner}")


def _with_poetry(part: Part, table: dict[str, Any], runner: str) -> None:
    groups = _for_tests(table, "tool", "poetry", "group")
    flags = [f"--with {name}" for name in groups if value_at(table, ("tool", "poetry", "group", name, "optional"))]
    extras = _for_tests(table, "project", "optional-dependencies") or _for_tests(table, "tool", "poetry", "extras")
    part.tool += " with Poetry"
    # Where a person has turned environments off, Poetry could otherwise install into their Python.
    install = "POETRY_VIRTUALENVS_CREATE=true poetry install --no-interaction"
    part.setup.append(" ".join([install, *flags, *(f"--extras {name}" for name in extras)]))
    part.checks.append(f"POETRY_VIRTUALENVS_CREATE=true poetry run python -m {runner}")


def _with_pip(part: Part, tree: CommittedFiles, table: dict[str, Any], runner: str, is_pytest: bool) -> None:
    wanted: list[str] = []
    if table.keys() & {"project", "build-system"} or tree.has("setup.py"):
        older = re.findall(r"""^\s+["']?(test\w*|dev)["']?\s*[:=]""", _after_extras(tree), re.MULTILINE)
        extras = _for_tests(table, "project", "optional-dependencies") or older[:1]
        wanted += ["-e", word(f".[{extras[0]}]") if extras else "."]
    files = sorted(filter(None, map(_REQUIREMENTS.fullmatch, tree.paths)), key=lambda found: found[0])
    has_own = any("test" in found.groups() for found in files)
    wanted += (f"-r {word(found[0])}" for found in files if not (has_own and "dev" in found.groups()))
    grouped = [each for name in _for_tests(table, "dependency-groups") for each in _group(table, name, set())]
    wanted += (shlex.quote(each.replace("'", '"')) for each in grouped)
    if is_pytest and not any(re.match(r"pytest(?![\w-])", each) for each in grouped):
        wanted.append("pytest")
    if wanted:
        part.setup.append(" ".join(["python -m pip install --quiet", *wanted]))
    part.checks.append(f"python -m {runner}")


def _after_extras(tree: CommittedFiles) -> str:
    texts = (tree.text("setup.py"), tree.text("setup.cfg").replace("\n", "\n "))
    return "".join(text.partition("extras_require")[2].replace("{", "\n ") for text in texts)


def _group(table: dict[str, Any], name: str, seen: set[str]) -> Iterator[str]:
    """Spelled out, since only a recent pip reads dependency groups."""
    items: Any = value_at(table, ("dependency-groups", name))
    seen.add(name)
    for item in items if isinstance(items, list) else ():  # pyright: ignore[reportUnknownVariableType]
        match item:
            case str() if not item.lstrip().startswith("-"):
                yield item
            case {"include-group": str(included)} if included not in seen:
                yield from _group(table, included, seen)
            case _:  # pyright: ignore[reportUnknownVariableType]
                pass
