import asyncio
import re
from pathlib import Path

import pytest

from sonarremedy.app import api
from sonarremedy.app.api import Repository, UserError
from support.paths import ROOT
from support.project import CHECK
from support.sample_code import ONE_RISKY_FIX, TWO_SAFE_FIXES

MANUAL = (ROOT / "docs" / "python.md").read_text("utf-8")


def test_the_manuals_example_recovers_approves_and_lands(project, monkeypatch, capsys):
    monkeypatch.chdir(project.commit(ONE_RISKY_FIX).root)
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1].replace('"pytest -q"', repr(CHECK)), {})
    assert "blocked 2 sonarremedy/" in capsys.readouterr().out
    assert project.read("boxes.py").strip() == "class Box:\n    size = 1"
    assert project.git("rev-list", "--count", "HEAD") == "3"


def test_the_manual_names_all_that_is_public():
    methods = {name for name in vars(Repository) if not name.startswith("_")}
    assert methods == set(re.findall(r"^\| `\.(\w+)\(", MANUAL, re.MULTILINE))
    assert [name for name in api.__all__ if f"`{name}" not in MANUAL] == []


def test_it_shares_the_command_lines_state_and_works_from_a_thread(project, tmp_path):
    before = project.commit(TWO_SAFE_FIXES).snapshot()
    repository = Repository(project.root, state=tmp_path / "state")
    assert repository.plan(check=CHECK, path=[Path("names.py")]).findings.pending == 1
    assert not (tmp_path / "state").exists()
    summary = asyncio.run(asyncio.to_thread(repository.recover, check=[CHECK], worktree_root=tmp_path / "clones"))
    assert (summary.findings.fixed, repository.land().executed, project.snapshot()) == (2, False, before)
    assert repository.status().model_dump() == project.cli("status", "--json", "--state", tmp_path / "state").json


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda each: each.recover(), "No checks"),
        (lambda each: each.recover(check=CHECK, modle="x"), "not a known key"),
        (lambda each: each.recover(check=CHECK, workers=0), "workers"),
        (lambda each: each.status(), "no run"),
        (lambda each: each.answer("aprove", "abcd"), "none of approve"),
        (lambda each: each.answer("approve", []), "Say what the answer is for"),
        (lambda each: each.land(mode="merge"), "none of preserve"),
    ],
)
def test_bad_input_raises_one_line(project, call, said):
    with pytest.raises(UserError, match=said):
        call(Repository(project.root))
