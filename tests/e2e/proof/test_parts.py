"""Checks that cover a part of the repository, and the final check."""

import json

import pytest

from sonarremedy.core.model.check import Check
from sonarremedy.tools.runners.commands import parse_command
from support.project import CHECK
from support.sample_code import TWO_SAFE_FIXES


@pytest.fixture
def parts(project, tmp_path, open_tmp_path):
    """Gives the log of the checks that ran."""
    log = tmp_path / "log"
    project.commit({"ruff.toml": '[lint]\nselect = ["F541", "UP004"]\n'})
    for part in ("api", "web app"):
        note = (
            f"import json\nimport sys\n\nprint(json.dumps([{part!r}, *sys.argv[1:]]), file=open({str(log)!r}, 'a'))\n"
        )
        files = TWO_SAFE_FIXES | {"check.py": note + "__import__('boxes'), __import__('names')\n", "package.json": "{}"}
        project.commit({f"{part}/{name}": text for name, text in files.items()})
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def test_an_edit_runs_only_its_own_parts_check(project, parts):
    flags = ("--check", f"in web app: {CHECK} {{files}}", "--rule", "UP004", "--batch", "1")
    assert project.recover(*flags, check=f"in api: {CHECK} {{modules}}").counts["fixed"] == 2
    assert parts()[-2:] == [["api", "."], ["web app", "boxes.py"]]
    assert len(parts()) == 8


def test_a_file_that_no_check_covers_is_skipped(project, parts):
    assert project.recover(check=f"in api for api/b*.py: {CHECK}").counts == {"fixed": 1, "skipped": 3}
    assert {each["reason"] for each in project.report()["left"]} == {"no check covers its file"}
    assert {run[0] for run in parts()} == {"api"}


def test_the_final_check_takes_out_each_edit_that_breaks_another_part(project, parts):
    whole = "import pathlib\n\nassert 'object' in pathlib.Path('api/boxes.py').read_text()\n"
    whole += "assert 'f\"' in pathlib.Path('web app/names.py').read_text()\n"
    project.commit({"check.py": whole})
    result = project.recover("--check", f"in web app: {CHECK}", "--final-check", CHECK, check=f"in api: {CHECK}")
    assert result.counts == {"fixed": 2, "pending": 2}
    assert project.git("diff", "--name-only", "main", project.branch).splitlines() == [
        "api/names.py",
        "web app/boxes.py",
    ]


def test_fixes_are_provisional_until_the_final_check_passes(project, tmp_path, open_tmp_path):
    broken = tmp_path / "service-is-down"
    check = (
        TWO_SAFE_FIXES["check.py"] + f"if 'object' not in open('boxes.py').read():\n    open({str(broken)!r}, 'w')\n"
    )
    final = f"import os\n\nassert not os.path.exists({str(broken)!r})\n"
    project.commit(TWO_SAFE_FIXES | {"check.py": check, "final.py": final})
    result = project.recover("--final-check", CHECK.replace("check.py", "final.py"))
    assert (result.json["status"], result.json["branch"]) == ("blocked", None)
    assert "no edit at all" in project.cli("land", "--execute").error
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pytest -k 'a: b'", Check("pytest -k 'a: b'")),
        ("in web: npm run test:unit", Check("npm run test:unit", "web")),
        (
            "in .\\src\\Shop for src/Shop, *.props: dotnet test",
            Check("dotnet test", "src/Shop", ("src/Shop", "*.props")),
        ),
        ("for **/*.go: go test {modules}", Check("go test {modules}", "", ("**/*.go",))),
    ],
)
def test_a_checks_place_is_read(text, expected):
    assert Check.parse(text) == expected == Check.parse(str(expected))


def test_maven_gets_its_modules_with_commas():
    lists = {"{modules}": ["./a", "./b"]}
    assert parse_command("mvn test -pl {modules}").filled(lists)[-1] == "./a,./b"
    assert parse_command("go test {modules}").filled(lists)[-2:] == ["./a", "./b"]
