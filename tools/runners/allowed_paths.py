"""Works out which paths a confined command may read and write, in terms that every sandbox can carry out."""

import os
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from . import home
from .runner import Launch
from .toolchains import installations

_PRIVATE = (
    *("/home", "/root", "/Users", "/mnt/c/Users", "/mnt/wsl", "/mnt/wslg", "/media", "/tmp", "/var/tmp", "/run"),
    *("/var/run", "/etc/shadow", "/etc/ssh", "/etc/ssl/private"),
)
_NEEDED = ("/etc/resolv.conf", "/run/current-system")
_NO_HOME = ("/", "/bin", "/sbin", "/usr", "/usr/bin", "/usr/sbin", "/dev", "/dev/null")
"""What the accounts of services give as theirs."""
_NO_BUILD_SERVERS = {"MSBUILDDISABLENODEREUSE": "1", "DOTNET_CLI_USE_MSBUILD_SERVER": "0", "DOTNET_NOLOGO": "1"}


@dataclass(frozen=True)
class View:
    rules: dict[str, str]
    """`hide`, `read` or `write`, by path. The deepest decides, and a path with none may be read."""
    copies: dict[str, bytes]
    """Files that stand in for hidden ones."""
    environment: dict[str, str]
    of_home: dict[str, str] = field(default_factory=dict[str, str])
    """Where each of the home's entries really lies, by its usual name."""


def view_of(launch: Launch) -> View:
    """The user's places come from this process's variables, which a command's own cannot change."""
    access, homes = launch.access, _homes()
    toolchains, caches, settings, keys = (
        _places(homes, names) for names in (home.TOOLCHAINS, home.CACHES, home.SETTINGS, home.KEYS)
    )
    private = [*_PRIVATE, *homes, tempfile.gettempdir(), os.environ.get("XDG_RUNTIME_DIR", "")]
    private += [os.environ.get(name, "") for name in home.MOVED_BY if name != "GOPATH"]
    rules = {os.path.realpath(path): "hide" for path in _existing(private) if path not in _NO_HOME}
    secret = [os.path.realpath(path) for path in _existing([*(path for _, path in keys + settings), *access.hidden])]
    own_caches = [os.environ.get(name, "") for name in home.CACHE_VARIABLES]
    for path in sorted(_existing([*(path for _, path in caches), *own_caches, *access.writable])):
        _show(rules, path, "write")
    tools = [*(path for _, path in toolchains), *_NEEDED, *installations(os.environ), *access.readable]
    for path in sorted(_existing(set(map(str, tools)))):
        real = os.path.realpath(path)
        # A folder on PATH may be the home itself, and a script may lie directly in /tmp.
        if rules.get(real) != "hide" and not any(_within(real, each) for each in secret):
            _show(rules, path, "read", real)
    for path in _existing(access.granted):
        _show(rules, path, "read")
    named = set(map(os.path.realpath, (*access.granted, *access.writable)))
    rules |= {path: "hide" for path in secret if path not in named and _mode_of(path, rules) != "hide"}
    rules |= {path: "read" for path in _existing(access.repositories) if os.path.realpath(path) == path}
    of_home = dict(reversed(toolchains + caches + settings))
    return View(
        rules,
        _copies(rules, homes, [path for _, path in settings]),
        {**_NO_BUILD_SERVERS, **launch.environment},
        of_home,
    )


def _copies(rules: Mapping[str, str], homes: list[str], settings: list[str]) -> dict[str, bytes]:
    copies: dict[str, bytes] = {}
    for path in settings:
        with suppress(OSError):
            if _mode_of(os.path.realpath(path), rules) == _mode_of(path, rules) == "hide":
                copies[path] = home.without_passwords(Path(path).read_bytes())
    for path in _existing([*homes, tempfile.gettempdir(), os.environ.get("XDG_RUNTIME_DIR", "")]):
        if _mode_of(path, rules) == "hide" and os.path.isdir(path):
            copies[os.path.join(path, ".sandbox")] = b""  # So that the folder is there.
    return copies


def make_caches(tracked: Iterable[str]) -> None:
    """One that does not exist yet would be filled in the throwaway home, again for every command."""
    telling = [path for path in tracked if path.endswith(tuple(home.CACHES_BY_FILE))]
    for ending, names in home.CACHES_BY_FILE.items():
        for name in names if any(path.endswith(ending) for path in telling) else ():
            for path in _candidates(_homes()[:1], name)[:1]:
                with suppress(OSError):  # A read-only home only makes the build slower.
                    os.makedirs(path, exist_ok=True)


def _homes() -> list[str]:
    """Java and ssh go by the account's, whatever HOME says."""
    homes = [os.path.expanduser("~")]
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return [each for each in dict.fromkeys(map(os.path.realpath, homes)) if each not in _NO_HOME]


def _places(homes: Iterable[str], names: Iterable[str]) -> list[tuple[str, str]]:
    """Those that exist, each with its name."""
    return [(name, path) for name in names for path in _existing(_candidates(homes, name))]


def _candidates(homes: Iterable[str], name: str) -> list[str]:
    moved = [
        os.environ[variable].split(os.pathsep)[0] + rest
        for variable, rest in _movers(name)
        if os.path.isabs(os.environ.get(variable, ""))
    ]
    return moved + [f"{each}/{name}" for each in homes]


@cache
def _movers(name: str) -> list[tuple[str, str]]:
    """Each variable that can move this entry of the home, with the rest of the entry's path."""
    folders = home.MOVED_BY.items()
    return [(variable, name.removeprefix(usual)) for variable, usual in folders if name.startswith(f"{usual}/")]


def _existing(paths: Iterable[str | Path]) -> Iterator[str]:
    return (os.path.normpath(path) for path in paths if os.path.isabs(path) and os.path.exists(path))


def _within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _mode_of(path: str, rules: Mapping[str, str]) -> str:
    while path and path not in rules:
        path = path.rpartition("/")[0]
    return rules.get(path or "/", "read")


def _show(rules: dict[str, str], path: str, mode: str, real: str = "") -> None:
    """Also under its own name, if that is a link in a hidden folder."""
    real = real or os.path.realpath(path)
    if _mode_of(real, rules) not in (mode, "write"):
        rules[real] = mode
    if _mode_of(path, rules) == "hide":
        rules[path] = mode


@contextmanager
def with_stand_in_home(view: View) -> Generator[View]:
    """For a sandbox that can refuse a folder but not replace it. Variables lead the tools to new ones."""
    with tempfile.TemporaryDirectory(prefix="sr-", ignore_cleanup_errors=True) as made:
        scratch = Path(made).resolve()
        house, temporary = scratch / "home", scratch / "tmp"
        house.mkdir()
        temporary.mkdir()
        for name, path in view.of_home.items():
            (house / name).parent.mkdir(parents=True, exist_ok=True)
            if path in view.copies:
                (house / name).write_bytes(view.copies[path])
            else:
                (house / name).symlink_to(path)
        environment = {name: value for name, value in view.environment.items() if name not in home.MOVED_BY}
        java = f'"-Duser.home={house}" "-Djava.io.tmpdir={temporary}" {environment.get("JAVA_TOOL_OPTIONS", "")}'
        environment |= {"HOME": str(house), "TMPDIR": str(temporary), "JAVA_TOOL_OPTIONS": java.strip()}
        yield View(view.rules | {str(scratch): "write"}, {}, environment)
