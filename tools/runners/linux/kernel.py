"""The system calls that `os` lacks."""

import ctypes
import os
import sys

libc = ctypes.CDLL(None, use_errno=True)
_SET_NO_NEW_PRIVS, _SET_PDEATHSIG, _CAPABILITY_VERSION = 38, 1, 0x20080522
SIGKILL = 9


def call(name: str, *arguments: object) -> int:
    result = getattr(libc, name)(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result


def packed(size: int, *numbers: int) -> bytes:
    """A C structure whose fields all have this size."""
    return b"".join(number.to_bytes(size, sys.byteorder) for number in numbers)


def drop_privileges() -> None:
    """For good: neither root nor a setuid program gets any back."""
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", packed(4, _CAPABILITY_VERSION, 0), bytes(24))


def die_with_parent() -> None:
    call("prctl", _SET_PDEATHSIG, SIGKILL, 0, 0, 0)
