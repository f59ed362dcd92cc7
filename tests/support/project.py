"""A real git repository, and the command line run on it."""

import contextlib
import io
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from sonarremedy.app.cli import main
from sonarremedy.tools.runners.commands import command_line

CHECK = command_line([sys.executable, "-S", "check.py"])  # With no site-packages, Python starts in half the time.
RULES = '[lint]\nselect = ["B", "C4", "E7", "F", "PIE", "RET", "SIM", "UP"]\n'


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def counts(self):
        """The outcomes that occur."""
        assert "findings" in self.json, self.err
        counts = dict(self.json["findings"])
        assert counts.pop("total") == sum(counts.values())
        return {outcome: number for outcome, number in counts.items() if number}

    @property
    def error(self):
        [line] = [line for line in self.err.splitlines() if line.startswith("error: ")]
        assert "Traceback" not in self.err, self.err
        return line


def cli(*words):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(word) for word in words])
        except SystemExit as ended:
            return Result(ended.code, out.getvalue(), err.getvalue())


class Project:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")
        with (root / ".git/config").open("a") as settings:
            settings.write("[user]\n\tname = Tester\n\temail = tester@example.com\n")

    @classmethod
    def at(cls, root):
        """One that exists."""
        project = cls.__new__(cls)
        project.root = root
        return project

    def git(self, *words):
        return subprocess.run(["git", *words], cwd=self.root, check=True, capture_output=True).stdout.decode().strip()

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "--quiet", "--message", message)
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def cli(self, command, *words):
        return cli(*command.split(), "--repo", self.root, *words)

    def json(self, command, *words):
        """Of a command that must succeed."""
        result = self.cli(command, *words, "--json")
        assert result.code == 0, result
        return result.json

    def recover(self, *words, check=CHECK):
        return self.cli("recover", "--check", check, "--execute", "--json", *words)

    def start(self, *words, check=CHECK):
        """A recovery in a process of its own."""
        command = [sys.executable, "-m", "sonarremedy.app", "recover", "--check", check, "--execute", "--json", *words]
        return subprocess.Popen(command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def only_git(self):
        """A folder for PATH, in which no agent of this machine can be found."""
        (folder := self.root.parent / "programs").mkdir()
        (folder / "git").symlink_to(shutil.which("git"))
        return str(folder)

    def report(self):
        return self.cli("report", "--json").json

    @property
    def branch(self):
        return self.cli("status", "--json").json["branch"]

    def on_branch(self, path):
        command = ["git", "show", f"{self.branch}:{path}"]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True).stdout.decode()

    def subjects(self, tip=None):
        return self.git("log", "--reverse", "--format=%s", f"main..{tip or self.branch}").splitlines()

    def snapshot(self):
        """All that a run must leave alone."""
        files = {path: self.read(path) for path in self.git("ls-files", "-co", "--exclude-standard").splitlines()}
        return files, self.git("rev-parse", "HEAD"), self.git("status", "--porcelain", "--branch")
