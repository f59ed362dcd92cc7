import ast

import pytest

from sonarremedy.core.model.run import Run
from support.paths import ROOT

FOLDERS = ("core", "tools", "agents", "graph", "app")


def assigns_a_runs_status(node):
    """By convention, a `Run` is called `run`."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return node.attr in ("status", "obstacle") and ast.unparse(node.value).endswith("run")
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "replace" and node.args:
        return ast.unparse(node.args[0]).endswith("run") and any(each.arg == "status" for each in node.keywords)
    return False


def assignments(code):
    return [node.lineno for node in ast.walk(ast.parse(code)) if assigns_a_runs_status(node)]


@pytest.mark.parametrize("code", ["store.run.status, x = a, b", "run.obstacle = a", "replace(run, status=a)"])
def test_an_assignment_is_noticed(code):
    assert assignments(code) == [1]


def test_only_a_run_moves_its_own_status():
    sources = {file: file.read_text("utf-8") for folder in FOLDERS for file in (ROOT / folder).rglob("*.py")}
    likely = {file: code for file, code in sources.items() if "status" in code or "obstacle" in code}
    assert likely
    assert [f"{file}:{line}" for file, code in likely.items() for line in assignments(code)] == []


def test_a_move_drops_what_explained_the_old_status():
    run = Run("ab12", 0, "", "", None, [], "", {})
    run.move_to("blocked", "The baseline is red.", obstacle=True)
    run.move_to("running")
    assert (run.status, run.message, run.obstacle) == ("running", "", False)


def test_a_killed_run_is_shown_as_interrupted_and_its_record_stays():
    run = Run("ab12", 0, "", "", None, [], "", {})
    assert (run.seen(process_alive=True)[0], run.seen(process_alive=False)[0]) == ("running", "interrupted")
    assert run.status == "running"
