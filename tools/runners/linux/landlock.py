"""Limits the process to lists of paths."""

import os
import sys

from .kernel import call, packed

assert sys.platform == "linux"

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_ALL = (1 << 15) - 1
_OF_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS = {"read": _EXECUTE | _READ_FILE | _LIST, "write": _ALL}
_ABSTRACT_SOCKETS_AND_SIGNALS = 3
_WITH_TRUNCATE, _WITH_SCOPES = 3, 6


def _version() -> int:
    try:
        return call("syscall", _CREATE, None, 0, 1)
    except OSError:
        return 0


def restrict_scopes() -> None:
    """Abstract sockets belong to the network, so sharing that would share the desktop's too."""
    if _version() >= _WITH_SCOPES:
        ruleset = call("syscall", _CREATE, packed(8, 0, 0, _ABSTRACT_SOCKETS_AND_SIGNALS), 24, 0)
        call("syscall", _RESTRICT, ruleset, 0)


def restrict(rules: dict[str, str]) -> None:
    if (version := _version()) < _WITH_TRUNCATE:
        raise OSError(0, "it needs Linux 6.2 or later, with Landlock turned on")
    scopes = _ABSTRACT_SOCKETS_AND_SIGNALS * (version >= _WITH_SCOPES)
    ruleset = call("syscall", _CREATE, packed(8, _ALL, 0, scopes), 24, 0)
    hidden = {path for path, mode in rules.items() if mode == "hide"}
    for path, mode in {"/": "read", **rules}.items():
        if mode != "hide":
            _allow_around(ruleset, path, _RIGHTS[mode], hidden)
    if os.path.isfile("/proc/self/fd/1"):  # For a program that opens /dev/stdout.
        _allow(ruleset, "/proc/self/fd/1", _ALL)
    _allow(ruleset, "/", _LIST)
    call("syscall", _RESTRICT, ruleset, 0)


def _allow_around(ruleset: int, path: str, rights: int, hidden: set[str]) -> None:
    """A right holds for all that lies below, so a folder with a hidden part is allowed entry by entry."""
    if not (below := {each for each in hidden if each.startswith(path.rstrip("/") + "/")}):
        _allow(ruleset, path, rights)
    elif os.access(path, os.R_OK):
        for entry in os.scandir(path):
            if entry.path not in below and not entry.is_symlink():
                _allow_around(ruleset, entry.path, rights, below)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return
    rights &= _ALL if os.path.isdir(path) else _OF_A_FILE
    call("syscall", _ADD_RULE, ruleset, 1, packed(8, rights) + packed(4, descriptor), 0)
    os.close(descriptor)
