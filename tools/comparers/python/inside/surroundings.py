"""Keeps code that runs on changed inputs away from files, programs and the network, and hears what it says.

The sandbox is what confines the code. This spares the worktree, and tells which runs depend on the world outside.
"""

from __future__ import annotations

import contextlib
import io
import logging
import os
import shutil
import signal
import sys
import time
import warnings
from typing import Any, Generator

from .places import places
from .stand_ins import Unusable, uses

TIMED_OUT = "takes too long"
_TICK = 0.25
_ZONE = "NST3:30NDT,M3.2.0,M11.1.0"
"""Most servers keep UTC, where local time and universal time look alike."""
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_PATHS_CHANGED = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.chown", "os.utime", "os.truncate"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
    "shutil.rmtree": 1,
    "sqlite3.connect": 1,
}
_REFUSED = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"), "starts a program"),
    **dict.fromkeys(("os.fork", "os.forkpty", "os.startfile", "webbrowser.open"), "starts a program"),
    **dict.fromkeys(("os.kill", "os.killpg", "signal.pthread_kill"), "signals a process"),
    **dict.fromkeys(("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"), "uses the network"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), "uses the network"),
    **dict.fromkeys(("os.chdir", "os.putenv", "os.unsetenv"), "changes its process's settings"),
    "builtins.input": "reads from the terminal",
}


class _Output(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: Any) -> int:
        if not isinstance(text, str):
            raise TypeError("write() argument must be str")
        if text:
            earlier = uses.pop()[1][0] if uses and uses[-1][0] == self.name else ""
            uses.append((self.name, (earlier + text,)))
        return len(text)

    def close(self) -> None:
        uses.append((f"{self.name}.close", ()))


class Surroundings:
    def __init__(self) -> None:
        self._watching = self._lenient = False
        sys.addaudithook(self._audit)
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _Output("stdout.write"), _Output("stderr.write")
        self._seconds_left = {"cpu": 0.0, "real": 0.0}
        self._start_clocks()
        if sys.platform != "win32":
            os.environ["TZ"] = _ZONE
            time.tzset()

    def _start_clocks(self) -> None:
        """They tick all the time, since setting them for each run would cost as much as the run. A fork stops them."""
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, lambda *_: self._tick("cpu"))
            signal.signal(signal.SIGALRM, lambda *_: self._tick("real"))
            for clock in (signal.ITIMER_VIRTUAL, signal.ITIMER_REAL):
                signal.setitimer(clock, _TICK, _TICK)

    def listen(self) -> None:
        """Call once the project is loaded, since it may set up logging and warnings itself."""
        import threading

        self._start_clocks()

        replaced: list[tuple[Any, str, Any]] = [
            (logging.Logger, "handle", _logged),
            (logging.Logger, "isEnabledFor", lambda *_: True),
            (warnings, "showwarning", _warned),
            (time, "sleep", lambda seconds: uses.append(("sleep", (seconds,)))),
            (threading.Thread, "start", _refuse_thread),
        ]
        for holder, name, value in replaced:
            setattr(holder, name, value)
        warnings.simplefilter("always")
        for unrelated in (ResourceWarning, SyntaxWarning):
            warnings.simplefilter("ignore", unrelated)

    @contextlib.contextmanager
    def watching(self, seconds: float, lenient: bool = False) -> Generator[None, None, None]:
        """`seconds` are of CPU, so that a busy machine changes nothing. Code that only waits gets longer.

        Be `lenient` with what the checks have done themselves, such as importing a module.
        """
        self._seconds_left = {"cpu": seconds, "real": 5 + 10 * seconds}
        self._watching, self._lenient = True, lenient
        try:
            yield
        finally:
            self._watching = False

    @contextlib.contextmanager
    def unwatched(self) -> Generator[None, None, None]:
        was, self._watching = self._watching, False
        try:
            yield
        finally:
            self._watching = was

    def _tick(self, clock: str) -> None:
        self._seconds_left[clock] -= _TICK
        if self._watching and self._seconds_left[clock] < 0:
            raise Unusable(TIMED_OUT)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._watching or self._lenient:
            return
        if event in _REFUSED:
            raise Unusable(_REFUSED[event])
        writes = event == "open" and arguments[2] & _WRITING
        for path in arguments[: 1 if writes else _PATHS_CHANGED.get(event, 0)]:
            if isinstance(path, int) and event == "open":
                raise Unusable("writes to an open file")
            if isinstance(path, int) or path in (":memory:", os.devnull):
                continue
            if not os.path.abspath(os.fsdecode(path)).startswith(places.temporary + os.sep):
                raise Unusable("writes to files")
            places.littered = True


def _logged(logger: logging.Logger, record: logging.LogRecord) -> None:
    try:
        message = record.getMessage()
    except Exception:
        message = f"<cannot format {record.msg!r}>"
    error = [record.exc_info[0]] if record.exc_info else []
    extra = [(key, each) for key, each in vars(record).items() if key not in _RECORD_FIELDS]
    uses.append((f"getLogger({logger.name!r}).{record.levelname.lower()}", (message, *error, *extra)))


_RECORD_FIELDS = frozenset(vars(logging.makeLogRecord({})))


def _warned(message: Any, category: type, *_: object) -> None:
    if "never awaited" not in str(message):  # That one comes whenever garbage is collected.
        uses.append(("warn", (str(message), category)))


def _refuse_thread(_: object) -> None:
    raise Unusable("starts a thread")


def temporary_files() -> list[tuple[str, Any]]:
    found: list[tuple[str, Any]] = []
    for folder, folders, names in os.walk(places.temporary) if places.littered else ():
        found += [(os.path.join(folder, name), None) for name in folders]
        for path in (os.path.join(folder, name) for name in names):
            with contextlib.suppress(OSError), open(path, "rb") as file:
                found.append((path, file.read(100_000)))
    return sorted((f"<content of {os.path.relpath(path, places.temporary)}>", content) for path, content in found)


def clear_temporary_files() -> None:
    if places.littered:
        shutil.rmtree(places.temporary, ignore_errors=True)
        os.makedirs(places.temporary, exist_ok=True)
        places.littered = False
