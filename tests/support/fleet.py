"""A fleet with real remotes and worker processes."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil
import tomlkit

from .project import CHECK, RULES, Project, cli


def exit_code_for(standing):
    statuses = set(standing["statuses"])
    if statuses & {"failed", "impossible", "budget_spent"}:
        return 4
    return 3 if statuses - {"queued", "running", "done"} else 0


class Fleet:
    def __init__(self, root, url=None):
        """With no URL, in SQLite."""
        self.root, self.remotes, self.workers = root, {}, []
        self.flags = ("--database-url", url) if url else ("--state", root / "state")
        self.manifest = root / "fleet.toml"

    def add(self, name, files):
        """Gives the bare remote, which logs each move of a branch."""
        source = Project(self.root / "sources" / name).commit({"ruff.toml": RULES, **files}, f"Start {name}")
        source.git("clone", "--quiet", "--bare", ".", str(bare := self.root / "remotes" / f"{name}.git"))
        source.git("remote", "add", "origin", str(bare))
        self.remotes[name] = Project.at(bare)
        self.remotes[name].git("config", "core.logAllRefUpdates", "always")
        return self.remotes[name]

    def source(self, name):
        return Project.at(self.root / "sources" / name)

    def write(self, model=None, limits=None, own=None, **defaults):
        if model:
            defaults |= {"model": model.flags[1], "api_base": model.flags[3]}
        entries = [{"url": f"remotes/{name}.git", **(own or {}).get(name, {})} for name in self.remotes]
        tables = {"fleet": limits or {}, "defaults": {"check": [CHECK], **defaults}, "repository": entries}
        self.manifest.write_text(tomlkit.dumps(tables), encoding="utf-8")

    def submit(self, *given, **defaults):
        self.write(*given, **defaults)
        return self.json("fleet submit", self.manifest, "--execute")

    def cli(self, command, *words):
        return cli(*command.split(), *words, *self.flags)

    def json(self, command, *words):
        result = self.cli(command, *words, "--json")
        assert result.code == (exit_code_for(result.json) if command == "fleet status" else 0), result
        return result.json

    def repositories(self):
        return {each["name"].rpartition("/")[2]: each for each in self.json("fleet status")["repositories"]}

    def statuses(self):
        return {name: each["status"] for name, each in self.repositories().items()}

    def start(self, *words):
        """A worker, with a disk and a log of its own."""
        disk, log = (self.root / f"{kind}{len(self.workers)}" for kind in ("disk", "log"))
        command = [sys.executable, "-m", "sonarremedy.app", "fleet", "worker", "--json", "--worktree-root", disk]
        with log.open("w") as errors:
            worker = subprocess.Popen([*command, *self.flags, *words], stdout=subprocess.PIPE, stderr=errors)
        worker.disk, worker.log = disk, log
        self.workers.append(worker)
        return worker

    def work(self, *words):
        """Until idle. Gives the status that the worker prints."""
        worker = self.start("--until-idle", *words)
        printed = worker.communicate(timeout=300)[0]
        assert printed and "Traceback" not in worker.log.read_text(), worker.log.read_text()
        assert worker.returncode == exit_code_for(json.loads(printed)), worker.log.read_text()
        return json.loads(printed)

    def held_by(self, worker):
        names = [folder.name for folder in worker.disk.glob("worker-*") if folder.is_dir()]
        return next((name for name, each in self.repositories().items() if each["worker"] in names), None)

    def branches(self, name):
        return self.remotes[name].git("for-each-ref", "--format=%(refname:short)", "refs/heads/sonarremedy").split()

    def pushes(self, name):
        return sum(len(self.remotes[name].git("reflog", "show", each).splitlines()) for each in self.branches(name))

    def on_branch(self, name, path):
        [branch] = self.branches(name)
        return self.remotes[name].git("show", f"{branch}:{path}") + "\n"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            if worker.poll() is None:
                signal_all(worker, "kill")
            worker.wait()
            worker.stdout.close()


def signal_all(worker, verb):
    """As befalls a whole machine: the worker, and then all that it has started."""
    own = psutil.Process(worker.pid)
    own.suspend()
    for process in (*own.children(recursive=True), own):
        with suppress(psutil.NoSuchProcess):
            getattr(process, verb)()
