"""The two sandboxes of Linux. Both go through the launcher in `linux/`."""

import marshal
import os
import shutil
import subprocess
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO

from ...core.errors import UserError
from .allowed_paths import View, view_of, with_stand_in_home
from .environment import OWNER
from .git_config_guard import sealed
from .run import Finished, run_process
from .runner import Launch

_START = "import sys; sys.path.append(sys.argv.pop()); from linux.launch import main; main()"
_DEVICES = tuple(f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty"))
_TRIAL_SECONDS = 60


class Namespaces:
    name = "namespaces"
    confines = True
    summary = "Linux namespaces: edited code has a read-only system, an empty home and /tmp, and its own loopback."

    def obstacle(self) -> str:
        return _obstacle(self.name)

    async def run(self, launch: Launch) -> Finished:
        return await _run(self.name, launch, view_of(launch))


class Landlock:
    name = "landlock"
    confines = True
    summary = (
        "Landlock, since this system refuses namespaces. Edited code can still list names and change modes and times "
        "outside its folders, and it cannot use /tmp itself, only TMPDIR."
    )

    def obstacle(self) -> str:
        return _obstacle(self.name)

    async def run(self, launch: Launch) -> Finished:
        with with_stand_in_home(view_of(launch)) as view, sealed(launch.access.repositories) as restored:
            shared = dict.fromkeys(("/dev/shm", "/dev/ptmx", "/dev/pts/ptmx"), "write")
            finished = await _run(self.name, launch, _for_dotnet(replace(view, rules=view.rules | shared)))
        if restored:
            said = f"\nIt changed {restored[0]}, which the sandbox does not allow. That was undone.\n"
            return replace(finished, code=finished.code or 1, output=finished.output + said)
        return finished


def _for_dotnet(view: View) -> View:
    """Whatever TMPDIR says, .NET keeps its locks in /tmp, and MSBuild the pipes to its further processes."""
    if sys.platform != "linux" or not shutil.which("dotnet", path=view.environment.get("PATH")):
        return view
    folders = {"/tmp/.dotnet": 0o777, f"/tmp/.dotnet-uid{os.getuid()}": 0o700}
    locks = {folder: "write" for folder in folders if not os.path.islink(folder)}
    for folder in locks:
        for path in (folder, f"{folder}/shm"):  # .NET would make these two by way of /tmp itself.
            with suppress(OSError):
                os.mkdir(path)
                os.chmod(path, folders[folder])
    return replace(view, rules=view.rules | locks, environment={"DOTNET_PROCESSOR_COUNT": "1", **view.environment})


async def _run(kind: str, launch: Launch, view: View) -> Finished:
    # The command's own variables, such as LD_PRELOAD, must not act on the launcher, which starts outside.
    own = _own_environment() | {name: value for name, value in launch.environment.items() if name == OWNER}
    with _ordered(kind, launch, view) as (arguments, channel):
        streams = (launch.stdout, launch.stdin)
        finished = await run_process(arguments, Path("/"), own, launch.timeout, *streams, launch.memory, channel)
        if problem := _problem(channel):
            cause = f"`{launch.arguments[0]}` could not be started in {launch.folder}, in the sandbox: {problem}"
            raise UserError(f"{cause}. Check the program and the folder, or give --allow-read the folder it needs.")
    return finished


@cache
def _obstacle(kind: str) -> str:
    """Tries it, since kernels, distributions and containers each have their own ways to refuse."""
    if sys.platform != "linux":
        return "it needs Linux"
    with _ordered(kind, Launch((), Path("/"), {}, 0), View({}, {}, {})) as (arguments, channel):
        descriptors, own = [channel.fileno()], _own_environment()
        done = subprocess.run(arguments, env=own, pass_fds=descriptors, capture_output=True, timeout=_TRIAL_SECONDS)
        return _problem(channel) or (f"its launcher exited with {done.returncode}" if done.returncode else "")


@contextmanager
def _ordered(kind: str, launch: Launch, view: View) -> Generator[tuple[list[str], IO[bytes]]]:
    """The order holds the command's variables, so it goes through memory, and not the command line or the disk."""
    if sys.platform != "linux":
        raise UserError(f"The sandbox `{kind}` needs Linux.")
    order = {
        "arguments": list(launch.arguments),
        "folder": str(launch.folder),
        "environment": view.environment,
        "rules": {"/dev": "hide", **dict.fromkeys(filter(os.path.exists, _DEVICES), "write"), **view.rules},
        "copies": view.copies,
        "network": launch.access.network,
    }
    with open(os.memfd_create("order"), "r+b", buffering=0) as channel:
        channel.write(marshal.dumps(order))
        yield (
            [sys.executable, "-I", "-S", "-c", _START, kind, str(channel.fileno()), os.path.dirname(__file__)],
            channel,
        )


def _problem(channel: IO[bytes]) -> str:
    channel.seek(0)
    said = channel.read(1000)
    return "" if b"\0" in said else os.fsdecode(said)  # The order is still there if the launcher never read it.


def _own_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "LANG", "LC_ALL", "LC_CTYPE") if name in os.environ}
