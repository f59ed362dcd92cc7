"""A fleet as its users drive it, on each kind of database. The model is scripted, so this shows plumbing only."""

import subprocess
import sys
import threading
import time

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.fleet import Fleet
from support.github import REPOSITORY, TOKEN, GitHub
from support.project import CHECK, cli
from support.sample_code import GOOD_EDIT, ONE_RISKY_FIX, PARSER, TWO_SAFE_FIXES, parsers
from support.scripted_model import rewriting
from support.serving import until

pytestmark = pytest.mark.slow
pytest.importorskip("dbos")
FIXED_PARSER = PARSER.replace(*GOOD_EDIT)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
"""For time. The SQL behind these runs on both in `tests/unit/tools/fleet`."""


@pytest.fixture
def on_sqlite(tmp_path):
    with Fleet(tmp_path) as made:
        yield made


def test_each_repository_gets_its_branch_or_fails_alone_with_its_reason(fleet, model):
    model.script = rewriting(*GOOD_EDIT)
    fleet.add("cart", TWO_SAFE_FIXES)
    fleet.add("parsing", parsers(2))
    fleet.add("clean", {"check.py": "print(1)\n"})
    fleet.add("red", TWO_SAFE_FIXES | {"check.py": "print('the\\0 till is open')\nraise SystemExit('wrong total')\n"})
    fleet.add("gone", TWO_SAFE_FIXES).root.rename(fleet.root / "elsewhere.git")
    hook = fleet.add("guarded", TWO_SAFE_FIXES).root / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho 'Commits must be signed'\nexit 1\n")
    hook.chmod(0o755)
    fleet.submit(model, review="none")

    assert fleet.work()["statuses"] == {"failed": 3, "done": 3}
    found = fleet.repositories()
    assert fleet.on_branch("cart", "boxes.py") == "class Box:\n    size = 1\n"
    assert fleet.on_branch("parsing", "parser1.py") == FIXED_PARSER
    assert fleet.branches("cart") == [found["cart"]["branch"]]
    assert fleet.branches("clean") == fleet.branches("red") == []
    assert "cannot be cloned" in found["gone"]["message"]
    assert "baseline is red" in found["red"]["message"] and str(fleet.workers[0].disk) not in found["red"]["message"]
    assert "with `setup` or `pass_env`" in found["red"]["message"]
    assert "Commits must be signed" in found["guarded"]["message"]
    assert "wrong total" in fleet.cli("fleet status", "red").out
    assert list(fleet.workers[0].disk.iterdir()) == []

    (fleet.root / "elsewhere.git").rename(fleet.remotes["gone"].root)
    fleet.source("red").commit({"check.py": TWO_SAFE_FIXES["check.py"]}).git("push", "origin", "main")
    assert {each["action"] for each in fleet.submit(model, review="none")["repositories"]} == {"unchanged"}
    assert len(fleet.json("fleet retry")["repositories"]) == 3
    hook.unlink()
    assert fleet.work()["statuses"] == {"done": 6}
    assert {fleet.pushes(name) for name in ("cart", "parsing", "red", "gone", "guarded")} == {1}
    assert len(model.requests) == 2


def test_a_run_that_waits_holds_no_worker_and_any_worker_carries_out_the_answers(fleet):
    for name in ("cart", "till", "shop"):
        fleet.add(name, ONE_RISKY_FIX)
    fleet.source("till").git("push", "--force", str(fleet.remotes["shop"].root), "main")  # A fork, with the same ids.
    fleet.submit()
    assert fleet.work()["statuses"] == {"blocked": 3}
    assert fleet.on_branch("cart", "boxes.py").startswith("import plugin\n")

    waiting = fleet.json("review")["repositories"]
    assert [each["name"].rpartition("/")[2] for each in waiting] == ["cart", "shop", "till"]
    assert "-import plugin" in fleet.cli("review").out
    [fix] = waiting[0]["fixes"]
    assert "is in 2 runs" in fleet.cli("approve", waiting[1]["fixes"][0]["id"]).error
    assert fleet.json("dismiss", "--all", "--run", "till", "--reason", "it registers")["answered"] == 1
    assert fleet.statuses() == {"cart": "blocked", "shop": "blocked", "till": "queued"}
    fleet.work()
    assert [each["run"] for each in fleet.json("approve", fix["id"][:6])["repositories"]] == [waiting[0]["run"]]
    assert fleet.json("approve", "--rule", "F401")["answered"] == 2
    fleet.source("cart").commit({"README": "Later\n"}).git("push", "origin", "main")
    assert fleet.work()["statuses"] == {"done": 3}
    assert ["import plugin" in fleet.on_branch(name, "boxes.py") for name in fleet.remotes] == [False, True, False]

    report = fleet.json("report", "--run", "cart")
    assert (report["findings"]["fixed"], report["repository"]) == (3, waiting[0]["name"])
    fleet.json("reject", "--run", "cart", "--path", "*.py")
    fleet.json("fleet retry", "till", "shop", "--fresh")
    fleet.work()
    assert fleet.branches("cart") == []
    # A dismissal is remembered, for its own repository alone.
    assert fleet.statuses() == {"cart": "impossible", "shop": "blocked", "till": "done"}


@on_postgres
def test_the_budget_and_the_rate_hold_for_all_workers_together(fleet, model):
    times = []
    model.script = lambda prompt: times.append(time.monotonic()) or rewriting(*GOOD_EDIT)(prompt)
    for name in "abcd":
        fleet.add(name, parsers(3))
    fleet.submit(model, {"max_requests": 5}, review="none")
    other = fleet.start("--until-idle")
    standing = fleet.work()
    assert other.wait(120) == 4, "the budget is spent, with findings left"
    assert (len(model.requests), standing["spend"]["requests"], standing["findings"]["fixed"]) == (5, 5, 5)
    assert standing["status"] == "budget_spent" and "`max_requests`" in fleet.cli("fleet status").out

    fleet.submit(model, {"max_requests": False, "max_cost": 1, "requests_per_minute": 30}, review="none", price=[1, 1])
    other = fleet.start("--until-idle")
    assert fleet.work()["statuses"] == {"done": 4}
    # Seven leave over 12 s. The first may arrive late, since LiteLLM loads more on its first call.
    assert len(times) == 12 and times[-1] - times[5] > 7


@on_postgres
def test_cancel_stops_a_worker_and_a_signal_hands_its_repository_back(fleet, model):
    gate = threading.Event()
    model.script = lambda prompt: gate.wait(120) and rewriting(*GOOD_EDIT)(prompt)
    fleet.add("cart", parsers(1))
    fleet.submit(model, review="none")
    worker = fleet.start("--lease-seconds", "3600")
    until(lambda: len(model.requests) == 1)
    named = [fleet.repositories()["cart"]["name"]]
    assert fleet.json("fleet retry", "cart")["at_work"] == fleet.json("fleet cancel", "cart")["repositories"] == named
    until(lambda: "no longer this worker's" in worker.log.read_text())
    assert (fleet.statuses(), fleet.branches("cart")) == ({"cart": "cancelled"}, [])

    fleet.json("fleet retry", "cart")
    until(lambda: len(model.requests) == 2)
    worker.terminate()
    assert worker.wait(60) == 130
    assert (fleet.statuses(), fleet.json("fleet status")["workers"]) == ({"cart": "queued"}, [])
    gate.set()
    assert fleet.work()["statuses"] == {"done": 1}
    assert fleet.on_branch("cart", "parser0.py") == FIXED_PARSER


def test_fixes_that_are_not_merged_move_with_the_base_and_a_persons_commit_stays(on_sqlite):
    fleet = on_sqlite
    for name in ("moved", "amended", "merged", "squashed", "declined"):
        fleet.add(name, TWO_SAFE_FIXES)
    fleet.submit()
    fleet.work()
    first = {name: fleet.branches(name)[0] for name in fleet.remotes}
    for name in fleet.remotes:
        fleet.source(name).commit(
            {"late.py": 'TEXT = f"late"\n', "check.py": f"import late\n{TWO_SAFE_FIXES['check.py']}assert late.TEXT\n"}
        )
        fleet.source(name).git("fetch", "origin")
    fleet.source("merged").git("merge", f"origin/{first['merged']}")
    fleet.source("squashed").git("merge", "--squash", f"origin/{first['squashed']}")
    fleet.source("squashed").git("commit", "--message", "Take the fixes")
    for name in fleet.remotes:
        fleet.source(name).git("push", "origin", "main")
    for name in ("squashed", "declined"):
        fleet.remotes[name].git("branch", "-D", first[name])
    (amended := fleet.source("amended")).git("switch", first["amended"])
    amended.commit({"README": "By hand\n"}).git("push", "origin", "HEAD")

    fleet.json("fleet retry", "--all")
    fleet.work()
    found = fleet.repositories()
    assert fleet.branches("moved") == [first["moved"]] and len(fleet.remotes["moved"].subjects(first["moved"])) == 2
    assert "late" in fleet.on_branch("moved", "late.py")
    assert fleet.on_branch("amended", "README") == "By hand\n" and "Someone else" in found["amended"]["message"]
    assert "Newer findings wait" in found["moved"]["message"]
    assert (fleet.branches("declined"), found["declined"]["branch"]) == ([], None)
    for name in ("merged", "squashed"):
        assert found[name]["branch"] != first[name]
        assert fleet.remotes[name].git("diff", "--name-only", "main", found[name]["branch"]) == "late.py"

    fleet.source("moved").git("commit", "--amend", "--message", "Rewritten")
    fleet.source("moved").git("push", "--force", "origin", "main", f":{first['moved']}")
    fleet.remotes["moved"].git("reflog", "expire", "--expire=now", "--all")
    fleet.remotes["moved"].git("gc", "--prune=now")
    fleet.json("reject", "--run", "moved", "--rule", "UP004")
    fleet.work()
    assert "history was rewritten" in fleet.repositories()["moved"]["message"]


@on_postgres
def test_it_opens_pull_requests_once_with_a_token_that_only_the_worker_has(fleet, monkeypatch):
    remote = fleet.add("cart", TWO_SAFE_FIXES)
    with GitHub(remote.root) as github:
        where = {"github_url": github.url, "github_repo": REPOSITORY}
        fleet.submit(pull_requests={"draft": True}, pat_env="CART_TOKEN", **where)
        monkeypatch.setenv("CART_TOKEN", TOKEN)
        for _ in range(2):
            [cart] = fleet.work()["repositories"]
            assert (cart["status"], len(cart["pull_requests"]), cart["branch"]) == ("done", 2, None), cart
            fleet.json("fleet retry", "cart")
    assert len(fleet.branches("cart")) == fleet.pushes("cart") == len(github.pulls) == 2


def test_an_export_travels_with_the_manifest_and_checks_see_no_secret(on_sqlite, monkeypatch):
    fleet = on_sqlite
    spy = "import os\nassert not {'SONARREMEDY_DATABASE_URL', 'SHOP_TOKEN'} & set(os.environ)\n"
    files = {f"shop/{name}": text for name, text in TWO_SAFE_FIXES.items()} | {"shop/spy.py": spy}
    fleet.add("mono", files)
    fleet.source("mono").git("push", "origin", "main:release")
    ruff = [sys.executable, "-m", "ruff", "check", "--output-format=sarif", "--exit-zero"]
    checks = [CHECK, command_line([sys.executable, "spy.py"])]

    def submit(scanned):
        subprocess.run([*ruff, "-o", fleet.root / "found.sarif", scanned], cwd=fleet.source("mono").root, check=True)
        fleet.submit(own={"mono": {"branch": "release", "folder": "shop"}}, export="found.sarif", check=checks)
        (fleet.root / "found.sarif").unlink()

    submit("shop/names.py")
    monkeypatch.setenv("SHOP_TOKEN", "a secret of the worker's")
    monkeypatch.setenv("SONARREMEDY_DATABASE_URL", f"sqlite:///{fleet.root / 'state' / 'fleet.sqlite3'}")
    fleet.flags = ()
    [mono] = fleet.work()["repositories"]
    assert (mono["status"], mono["findings"]["fixed"]) == ("done", 1) and mono["name"].endswith("mono@release#shop")
    assert fleet.on_branch("mono", "shop/names.py") == 'def greet():\n    return "hello"\n'
    monkeypatch.chdir(fleet.root)
    assert cli("status", "--json").json["repositories"] == [mono]

    submit("shop")
    [later] = fleet.work()["repositories"]
    assert fleet.branches("mono") == [mono["branch"]] and "Newer findings wait" in later["message"]
