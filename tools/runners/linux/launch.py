"""Reads an order from a descriptor, carries it out, and ends as the command did.

What keeps the command from starting is written back to that descriptor, so that it is never taken for a red check.
"""

import marshal
import os
import sys

from . import landlock, namespaces
from .kernel import SIGKILL, call, die_with_parent, drop_privileges, libc

assert sys.platform == "linux"

_SIGPIPE, _SIGXFSZ, _SET_DUMPABLE, _SET_CHILD_SUBREAPER = 13, 25, 4, 36


class LaunchSpec:
    arguments: list[str]
    """Empty for a trial of the sandbox itself."""
    folder: str
    environment: dict[str, str]
    rules: dict[str, str]
    copies: dict[str, bytes]
    network: bool


def main() -> None:
    order, channel = LaunchSpec(), int(sys.argv[2])
    vars(order).update(marshal.loads(os.pread(channel, os.fstat(channel).st_size, 0)))
    os.ftruncate(channel, 0)
    os.set_inheritable(channel, False)
    try:
        status = _in_namespaces(order) if sys.argv[1] == "namespaces" else _under_landlock(order)
    except Exception as error:  # In any of the forked processes.
        said = f"{error.strerror} {error.filename or ''}" if isinstance(error, OSError) else repr(error)
        if not os.fstat(channel).st_size:
            os.pwrite(channel, os.fsencode(said.strip()), 0)
        os._exit(1)
    if os.WIFSIGNALED(status):
        call("prctl", _SET_DUMPABLE, 0, 0, 0, 0)
        libc.signal(os.WTERMSIG(status), None)
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


def _become_command(order: LaunchSpec) -> None:
    os.chdir(order.folder)
    for ignored_by_python in (_SIGPIPE, _SIGXFSZ):
        libc.signal(ignored_by_python, None)
    if order.arguments:
        os.execvpe(order.arguments[0], order.arguments, order.environment)
    os._exit(0)


def _in_namespaces(order: LaunchSpec) -> int:
    """When process 1 ends, the kernel ends all that the command left running."""
    sockets = namespaces.bound_sockets()
    namespaces.enter(order.network)
    reading, writing = os.pipe()
    if first := os.fork():
        os.close(writing)
        os.waitpid(first, 0)
        return int(os.read(reading, 16) or SIGKILL)
    die_with_parent()
    namespaces.mount_view(order.rules, order.copies, sockets)
    if not (command := os.fork()):
        os.setsid()
        namespaces.leave_keyring()
        drop_privileges()
        landlock.restrict_scopes()
        _become_command(order)
    while (ended := os.wait())[0] != command:
        pass
    os.write(writing, b"%d" % ended[1])
    os._exit(0)


def _under_landlock(order: LaunchSpec) -> int:
    import select
    import socket

    from . import connections

    call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ours, theirs = socket.socketpair()
    if not (command := os.fork()):
        die_with_parent()
        namespaces.leave_keyring()
        drop_privileges()
        landlock.restrict(order.rules)
        connections.install_filter(theirs)
        _become_command(order)
    theirs.close()
    try:
        process = os.pidfd_open(command)
        listener = socket.recv_fds(ours, 1, 1)[1][0]
        writable = [path for path, mode in order.rules.items() if mode == "write"]
        while process not in select.select([process, listener], [], [])[0]:
            connections.answer(listener, writable, order.network)
        return os.waitpid(command, 0)[1]
    finally:
        connections.end_descendants()
