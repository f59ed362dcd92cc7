"""Lets a command reach only the sockets that it has opened itself.

Landlock knows ports and no addresses. So a seccomp filter stops each call that names an address, and the launcher,
which stays outside, answers it.
"""

import ctypes
import errno
import os
import socket
import struct
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from .kernel import SIGKILL, call

assert sys.platform == "linux"

# The architecture's mark, then the numbers of seccomp, connect, sendto, sendmsg and sendmmsg.
_MACHINES = {"x86_64": (0xC000003E, 317, 42, 44, 46, 307), "aarch64": (0xC00000B7, 277, 203, 206, 211, 269)}
_IO_URING_SETUP, _X32 = 425, 0x40000000
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _ASK, _NO_SUCH_CALL = 0x7FFF0000, 0x7FC00000, 0x50000 | errno.ENOSYS
_SET_FILTER, _NEW_LISTENER, _RECEIVE, _SEND, _CONTINUE = 1, 8, 0xC0502100, 0xC0182101, 1
_UNSPECIFIED, _UNIX, _INET, _INET6, _NETLINK = 0, 1, 2, 10, 16
_MESSAGE_BYTES, _MOST_MESSAGES, _LONGEST_ADDRESS = 64, 1024, 128


def _numbers() -> tuple[int, int, int, int, int, int]:
    if (machine := os.uname().machine) not in _MACHINES:
        raise OSError(0, f"it cannot filter connections on {machine}")
    return _MACHINES[machine]


def install_filter(launcher: socket.socket) -> None:
    """Sends the launcher the descriptor on which the questions arrive."""
    # The filter would stop that very message, so it goes from a thread that started earlier.
    made: SimpleQueue[int] = SimpleQueue()
    sender = threading.Thread(target=lambda: socket.send_fds(launcher, [b"."], [made.get()]), daemon=True)
    sender.start()
    made.put(_filter())
    sender.join()


def _filter() -> int:
    architecture, seccomp, connect, sendto, sendmsg, sendmmsg = _numbers()
    steps = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 0, 13, architecture),
        (_LOAD, 0, 0, 0),
        (_IF_AT_LEAST, 11, 0, _X32),
        (_IF_EQUAL, 10, 0, _IO_URING_SETUP),  # A ring would connect with no call to stop.
        (_IF_EQUAL, 8, 0, connect),
        (_IF_EQUAL, 7, 0, sendmsg),
        (_IF_EQUAL, 6, 0, sendmmsg),
        (_IF_EQUAL, 0, 4, sendto),
        (_LOAD, 0, 0, 48),  # The two halves of its address, which a plain `send` leaves empty.
        (_IF_EQUAL, 0, 3, 0),
        (_LOAD, 0, 0, 52),
        (_IF_EQUAL, 0, 1, 0),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _ASK),
        (_RETURN, 0, 0, _NO_SUCH_CALL),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    return call("syscall", seccomp, _SET_FILTER, _NEW_LISTENER, struct.pack("HP", len(steps), ctypes.addressof(code)))


def answer(listener: int, writable: list[str], network: bool) -> None:
    question = ctypes.create_string_buffer(80)
    with suppress(OSError):  # The caller may have been killed meanwhile.
        call("ioctl", listener, _RECEIVE, question)
        key, process, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", question.raw)
        try:
            addresses = _addresses(process, number, arguments)
            allowed = all(_may_reach(process, each, writable, network) for each in addresses)
        except (OSError, OverflowError, ValueError, struct.error):
            allowed = False
        verdict = (0, _CONTINUE) if allowed else (-errno.ECONNREFUSED, 0)
        call("ioctl", listener, _SEND, struct.pack("QqiI", key, 0, *verdict))


def _addresses(process: int, number: int, arguments: list[int]) -> list[bytes]:
    _, _, connect, sendto, sendmsg, _ = _numbers()
    with open(f"/proc/{process}/mem", "rb", buffering=0) as file:
        memory = file.fileno()
        if number in (connect, sendto):
            places = [arguments[1:3] if number == connect else arguments[4:6]]
        else:
            messages = range(1 if number == sendmsg else min(arguments[2], _MOST_MESSAGES))
            places = [struct.unpack("QI", os.pread(memory, 12, arguments[1] + i * _MESSAGE_BYTES)) for i in messages]
        return [os.pread(memory, min(size, _LONGEST_ADDRESS), start) for start, size in places if start and size]


def _may_reach(process: int, address: bytes, writable: list[str], network: bool) -> bool:
    family, port = int.from_bytes(address[:2], sys.byteorder), int.from_bytes(address[2:4], "big")
    if family == _UNIX and address[2:3] == b"\0":
        name = b"@" + address[3:].replace(b"\0", b"@")
        return _are_own({row[6] for row in _table("unix") if row[7:] == [name] and row[5] == b"01"})
    if family == _UNIX:
        path = os.path.realpath(os.path.join(f"/proc/{process}/cwd", os.fsdecode(address[2:].partition(b"\0")[0])))
        return any(f"{path}/".startswith(f"{folder}/") for folder in writable)
    if network or family == _NETLINK or (family == _UNSPECIFIED and not any(address)):
        return True
    host = address[4:8] if family == _INET else address[8:24].removeprefix(bytes(10) + b"\xff\xff")
    local = host in (bytes(4), bytes(16), bytes(15) + b"\1") or (len(host) == 4 and host[0] == 127)
    if family not in (_INET, _INET6) or not local:
        return False
    listening = [row for row in _table("tcp") + _table("tcp6") if row[3] == b"0A"] + _table("udp") + _table("udp6")
    return _are_own({row[9] for row in listening if row[1].endswith(b":%04X" % port)})


def _table(name: str) -> list[list[bytes]]:
    with suppress(FileNotFoundError), open(f"/proc/net/{name}", "rb") as table:
        return [line.split() for line in table][1:]
    return []


def _are_own(inodes: set[bytes]) -> bool:
    wanted = {f"socket:[{inode.decode()}]" for inode in inodes}
    for process in _descendants() if wanted else ():
        with suppress(OSError):
            for entry in os.scandir(f"/proc/{process}/fd"):
                with suppress(OSError):
                    wanted.discard(os.readlink(entry))
    return bool(inodes) and not wanted


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            children.setdefault(int(file.read().rpartition(b")")[2].split()[1]), []).append(int(name))
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(process, [])
    return found


def end_descendants() -> None:
    """The launcher adopts orphans, so a daemon is among them."""
    with suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for process in _descendants():
                    with suppress(ProcessLookupError):
                        os.kill(process, SIGKILL)
                os.wait()
