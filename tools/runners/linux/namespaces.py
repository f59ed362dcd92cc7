"""Gives the process its own mounts, process ids and loopback."""

import os
import sys

from .kernel import call, libc, packed

assert sys.platform == "linux"

_MOUNTS, _IPC, _USER, _PIDS, _NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
_NOSUID, _NODEV, _NOEXEC, _BIND, _RECURSIVE, _PRIVATE = 2, 4, 8, 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE = 442, -100, 0x8000
_AF_INET, _SOCK_DGRAM, _SET_INTERFACE_FLAGS, _UP = 2, 2, 0x8914, 1
_LINKS = {"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx"}


def enter(network: bool) -> None:
    """The next child is process 1."""
    user, group = os.geteuid(), os.getegid()
    call("unshare", _USER | _MOUNTS | _PIDS | _IPC | (0 if network else _NETWORK))
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(text.encode())
    if not network:
        socket = call("socket", _AF_INET, _SOCK_DGRAM, 0)
        call("ioctl", socket, _SET_INTERFACE_FLAGS, b"lo".ljust(16, b"\0") + packed(2, _UP) + bytes(22))
        os.close(socket)


def bound_sockets() -> list[str]:
    """A read-only mount does not keep anyone from connecting to a socket in it."""
    with open("/proc/net/unix", "rb") as table:
        return list({os.fsdecode(b"/" + line.partition(b" /")[2].rstrip(b"\n")) for line in table if b" /" in line})


def mount_view(rules: dict[str, str], copies: dict[str, bytes], sockets: list[str]) -> None:
    """A hidden folder becomes an empty one in memory, which takes writes and goes with the command."""
    _mount("none", "/", "", _RECURSIVE | _PRIVATE)
    sources = {path: os.open(path, os.O_PATH) for path, mode in rules.items() if mode != "hide"}
    _set_read_only("/", True)
    for path, mode in sorted(rules.items()):
        if mode != "hide":
            _bind(f"/proc/self/fd/{sources[path]}", path, mode == "write")
            os.close(sources[path])
        elif os.path.isfile(path):
            _mount("/dev/null", path, "", _BIND)
        elif os.path.isdir(path):
            # In a sticky folder, which is the default, only root could open /dev/null for writing.
            _mount("tmpfs", path, "tmpfs", _NOSUID | _NODEV, "mode=755")
        if path == "/dev":
            _make_devices()
    _write_copies(copies)
    for path in sockets:
        if os.path.exists(path) and not _is_allowed(path, rules):
            _mount("/dev/null", path, "", _BIND)
    _mount("proc", "/proc", "proc", _NOSUID | _NODEV | _NOEXEC)
    # Root may write these with no capability at all.
    for path in filter(os.path.exists, ("/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus")):
        _bind(path, path, False)


def _write_copies(copies: dict[str, bytes]) -> None:
    for path, content in copies.items():
        if not os.path.lexists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)


def _is_allowed(socket: str, rules: dict[str, str]) -> bool:
    real = os.path.realpath(socket)
    return any(mode == "write" and f"{real}/".startswith(f"{path}/") for path, mode in rules.items())


def _make_devices() -> None:
    os.mkdir("/dev/shm")
    os.mkdir("/dev/pts")
    _mount("devpts", "/dev/pts", "devpts", _NOSUID | _NOEXEC, "newinstance,ptmxmode=0666")
    for name, target in _LINKS.items():
        os.symlink(target, f"/dev/{name}")


def _bind(source: str, path: str, writable: bool) -> None:
    if not os.path.exists(path):
        os.makedirs(path if os.path.isdir(source) else os.path.dirname(path), exist_ok=True)
        if not os.path.isdir(source):
            os.close(os.open(path, os.O_CREAT))
    _mount(source, path, "", _BIND | _RECURSIVE)
    _set_read_only(path, not writable)


def _mount(source: str, path: str, kind: str, flags: int, options: str = "") -> None:
    try:
        call("mount", os.fsencode(source), os.fsencode(path), kind.encode(), flags, options.encode())
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _set_read_only(path: str, read_only: bool) -> None:
    attributes = packed(8, read_only, not read_only, 0, 0)
    arguments = (_AT_FDCWD, os.fsencode(path), _AT_RECURSIVE * read_only, attributes, len(attributes))
    try:
        call("syscall", _MOUNT_SETATTR, *arguments)
    except PermissionError:
        if read_only:  # Otherwise it was read-only to begin with, and stays so.
            raise


def leave_keyring() -> None:
    """Kerberos and some credential stores keep their keys in the kernel, for the whole login session."""
    if keyctl := {"x86_64": 250, "aarch64": 219}.get(os.uname().machine):
        libc.syscall(keyctl, 1, None)
