"""Makes Python test the worktree's code, and keeps installs out of the user's own environment."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

from ...core.errors import UserError

_PROGRAMS = "Scripts" if os.name == "nt" else "bin"
_PROJECT_FILE = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.py|setup\.cfg)$")
_NOT_SHIPPED = re.compile(r"(?:^|/)(?:tests?|examples?|docs?|fixtures|testdata)/")
_MOST_PROJECTS = 50
_SITE = """
import site
print(*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE), sep="\\n")
"""


class Pythons:
    def __init__(self, worktree: Path, checkout: Path, foreign: bool) -> None:
        self._foreign = foreign
        self.private = worktree.parent / "venv"
        self._worktree = worktree
        self._checkout = checkout
        self._roots: list[str] = []

    def find_roots(self, tracked: Collection[str]) -> None:
        """The folders that an editable install would put on the path, though it would take the checkout's."""
        sources = [path for path in tracked if path.endswith(".py")]
        files = (path for path in tracked if _PROJECT_FILE.search(path) and not _NOT_SHIPPED.search(path))
        self._roots = []
        for project in sorted({PurePosixPath(path).parent for path in files})[:_MOST_PROJECTS]:
            inner = [
                f"{project / name}/" for name in ("src", "lib") if str(project / name / "__init__.py") not in tracked
            ]
            holding = [folder for folder in inner if any(path.startswith(folder) for path in sources)]
            self._roots += [str(self._worktree / folder) for folder in holding or [project]]

    def environment(self, inherited: Mapping[str, str], folder: Path) -> dict[str, str]:
        environment = {name: value for name, value in inherited.items() if name != "UV_PROJECT_ENVIRONMENT"}
        theirs = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
        if path := [*self._roots, *map(self._in_worktree, theirs)]:
            environment["PYTHONPATH"] = os.pathsep.join(path)
        if self.private.exists():
            made = (place / name for place in (folder, self._worktree) for name in (".venv", "venv"))
            active = next((each for each in made if (each / "pyvenv.cfg").is_file()), self.private)
            environment.pop("CONDA_PREFIX", None)
            environment["VIRTUAL_ENV"] = str(active)
            environment["PATH"] = os.pathsep.join(
                [str(active / _PROGRAMS), str(self.private / _PROGRAMS), environment["PATH"]]
            )
        return environment

    def _in_worktree(self, entry: str) -> str:
        inside = Path(entry).is_relative_to(self._checkout)
        twin = self._worktree / Path(entry).relative_to(self._checkout) if inside else None
        return str(twin) if twin and twin.exists() else entry

    def make_private(self, programs: Sequence[Path]) -> None:
        """For set-up's programs to install into. It sees the user's packages, and an installer leaves those alone."""
        named = (
            each if each.stem.startswith("python") else each.with_stem("python")
            for each in programs
            if self._is_theirs(each) and not self._foreign  # This runs outside the sandbox.
        )
        python = next(filter(None, map(shutil.which, (*named, "python", "python3"))), sys.executable)
        made = subprocess.run([python, "-m", "venv", "--clear", self.private], capture_output=True, text=True)
        if made.returncode:
            shutil.rmtree(self.private, ignore_errors=True)
            said = " ".join((made.stderr or made.stdout).split())[:200]
            raise UserError(f"--setup needs an environment of its own, and `{python} -m venv` failed: {said}")
        theirs, ours = (
            subprocess.run([each, "-X", "utf8", "-c", _SITE], capture_output=True, check=True).stdout
            for each in (python, self.private / _PROGRAMS / "python")
        )
        Path(ours.decode().splitlines()[0], "sonarremedy.pth").write_bytes(theirs)

    def own_program(self, text: str, program: str, arguments: Sequence[str]) -> str:
        """The private environment's Python or pip takes the place of the user's."""
        if "venv" in arguments[:2]:
            return program
        if theirs := next(filter(self._is_theirs, (Path(word.rpartition("=")[2]) for word in arguments)), None):
            raise UserError(
                f"The set-up `{text}` would use your own Python, {theirs}, and could repoint it at the worktree. "
                "Leave that path out: set-up gets an environment of its own."
            )
        if not self._is_theirs(file := Path(program)):
            return program
        if not self.private.exists():
            self.make_private([file])
        return str(self.private / _PROGRAMS / ("pip" if file.stem.startswith("pip") else "python"))

    def _is_theirs(self, file: Path) -> bool:
        is_python = re.fullmatch(r"(?:python|pip)[\d.]*(?:\.exe)?", file.name, re.IGNORECASE) is not None
        return is_python and file.is_absolute() and not file.is_relative_to(self._worktree.parent)
