"""Workers, disks and the database fail. The model is scripted, so this shows plumbing only."""

import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

from support.fleet import Fleet, signal_all
from support.postgres import Postgres
from support.sample_code import GOOD_EDIT, TWO_SAFE_FIXES, parsers
from support.scripted_model import rewriting
from support.serving import until

pytestmark = pytest.mark.slow
pytest.importorskip("dbos")
LEASE = ("--lease-seconds", "6")


def sources(name):
    """Three findings for the model, each of which names its repository in the prompt, and two with Ruff's own fix."""
    files = {path: text.replace("int(text)", f"int(text)  # of {name}") for path, text in parsers(3).items()}
    return TWO_SAFE_FIXES | files | {"check.py": files["check.py"] + TWO_SAFE_FIXES["check.py"]}


def assert_right(fleet, name):
    remote, [branch] = fleet.remotes[name], fleet.branches(name)
    wanted = {f"parser{n}.py": sources(name)[f"parser{n}.py"].replace(*GOOD_EDIT) for n in range(3)}
    wanted |= {"boxes.py": "class Box:\n    size = 1\n", "names.py": 'def greet():\n    return "hello"\n'}
    assert {path: fleet.on_branch(name, path) for path in wanted} == wanted
    changed = remote.git("log", "--format=", "--name-only", f"main..{branch}").split()
    assert (sorted(changed), len(remote.subjects(branch)), fleet.pushes(name)) == (sorted(wanted), 5, 1)


class Trap:
    """A script that can keep each repository's last request waiting, so that a fault meets a half-done run."""

    def __init__(self):
        self.open, self.caught, self.asked = threading.Event(), set(), Counter()
        self.open.set()

    def __call__(self, prompt):
        name, file = re.search(r"# of (\w+)", prompt)[1], re.search(r"parser\d", prompt)[0]
        self.asked[name, file] += 1
        if file == "parser2" and not self.open.is_set():
            self.caught.add(name)
            self.open.wait(200)
        return rewriting(*GOOD_EDIT)(prompt)

    def catch(self, fleet, workers):
        """Gives each worker's repository, once all fixes but the last are proven and not pushed."""
        self.open.clear()

        def half_done():
            found = fleet.repositories()
            held = map(fleet.held_by, workers)
            return all(each in self.caught and found[each]["findings"]["fixed"] == 4 for each in held)

        until(half_done, 200)
        return [fleet.held_by(worker) for worker in workers]


def test_three_workers_recover_thirty_remotes_through_a_kill_a_freeze_and_a_restart(tmp_path, model):
    model.script = trap = Trap()
    with Postgres(durable=True) as server, Fleet(tmp_path, server.url()) as fleet:

        def submit(numbers):
            for number in numbers:
                fleet.add(f"shop{number}", sources(f"shop{number}"))
            fleet.submit(model, {"max_tokens": 10_000_000}, review="none", batch=4)

        submit(range(20))
        killed, frozen, steady = (fleet.start(*LEASE) for _ in range(3))
        until(lambda: Counter(fleet.statuses().values())["done"] >= 3, 200)

        lost, stalled = trap.catch(fleet, [killed, frozen])
        runs = [fleet.repositories()[name]["run"] for name in (lost, stalled)]
        signal_all(killed, "kill")
        shutil.rmtree(killed.disk)
        signal_all(frozen, "suspend")
        trap.open.set()
        until(lambda: [fleet.statuses()[name] for name in (lost, stalled)] == ["done", "done"], 300)
        signal_all(frozen, "resume")
        until(lambda: f"{stalled}: no longer this worker's" in frozen.log.read_text())

        # DBOS takes repositories in any order, so the first twenty may all be done by now.
        trap.caught.clear()
        trap.open.clear()
        submit(range(20, 30))
        cut_off = trap.catch(fleet, [frozen, steady])
        server.crash()
        trap.open.set()
        time.sleep(8)  # Longer than a lease, so that each could take the other for dead.
        server.start()
        until(lambda: not {"queued", "running"} & set(fleet.statuses().values()), 400)
        assert frozen.poll() is steady.poll() is None

        standing = fleet.json("fleet status")
        assert (standing["statuses"], standing["findings"]["fixed"]) == ({"done": 30}, 150)
        assert [fleet.repositories()[name]["run"] for name in (lost, stalled)] == runs
        for name in fleet.remotes:
            assert_right(fleet, name)
        # Only the requests that were in flight at a fault were paid for twice.
        twice = {key for key, times in trap.asked.items() if times > 1}
        assert {name for name, _ in twice} <= {lost, stalled, *cut_off} and len(trap.asked) == 90
        assert standing["spend"]["requests"] == len(model.requests)
        assert (frozen.log.read_text() + steady.log.read_text()).count("which fell silent") == 2


def test_a_worker_that_stalls_inside_its_push_cannot_move_the_branch_afterwards(fleet, monkeypatch):
    remote = fleet.add("cart", TWO_SAFE_FIXES)
    fleet.submit()
    # The stall comes after its last word with the database, and before git has looked at the remote.
    (programs := fleet.root / "programs").mkdir()
    reached, released = fleet.root / "reached", fleet.root / "released"
    waits = f'case " $* " in *" push "*) touch "{reached}"; until [ -e "{released}" ]; do sleep 0.1; done;; esac'
    (programs / "git").write_text(f'#!/bin/sh\n{waits}\nexec "{shutil.which("git")}" "$@"\n')
    (programs / "git").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(programs), prepend=":")
        stalled = fleet.start(*LEASE)
    until(reached.exists)
    signal_all(stalled, "suspend")
    fleet.json("reject", "--rule", "UP004")

    assert fleet.work(*LEASE)["statuses"] == {"impossible": 1}
    tip = remote.git("rev-parse", *fleet.branches("cart"))
    released.touch()
    signal_all(stalled, "resume")
    until(lambda: "no longer this worker's" in stalled.log.read_text())
    until(lambda: fleet.statuses() == {"cart": "impossible"})
    assert (remote.git("rev-parse", *fleet.branches("cart")), fleet.pushes("cart")) == (tip, 1)
    assert fleet.on_branch("cart", "boxes.py") == TWO_SAFE_FIXES["boxes.py"]


def test_on_one_machine_a_new_worker_takes_over_from_a_killed_one_at_once(tmp_path, model):
    model.script = trap = Trap()
    with Fleet(tmp_path) as fleet:
        fleet.add("cart", sources("cart"))
        fleet.submit(model, review="none", batch=4)
        trap.open.clear()
        trap.catch(fleet, [killed := fleet.start("--lease-seconds", "3600")])
        killed.kill()
        killed.wait()
        trap.open.set()
        assert fleet.work("--worktree-root", killed.disk)["statuses"] == {"done": 1}
        assert_right(fleet, "cart")
        assert trap.asked["cart", "parser0"] == 1 and list(killed.disk.iterdir()) == []


def test_neither_a_lost_log_nor_an_error_of_its_own_leaves_a_repository_with_a_worker(tmp_path):
    failing_once = (
        "from sonarremedy.app.cli import main; from sonarremedy.app.operations.fleet.turn import Turn\n"
        "def failing(*_, finish=Turn.finish): Turn.finish = finish; raise MemoryError\n"
        "Turn.finish = failing; main()"
    )
    with Fleet(tmp_path) as fleet:
        fleet.add("cart", TWO_SAFE_FIXES)
        fleet.submit()
        command = [sys.executable, "-c", failing_once, "fleet", "worker", "--until-idle", *fleet.flags]
        fleet.workers.append(worker := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        worker.stderr.close()
        assert (worker.wait(120), fleet.statuses(), fleet.pushes("cart")) == (0, {"cart": "done"}, 1)
        assert b"done" in worker.stdout.read()
