"""Tells when a `with` block starts and ends. A test's context manager often does nothing, where the real one would."""

from __future__ import annotations

import contextlib
import io
from typing import Any, Callable

_SEEN_OTHERWISE = (io.IOBase, contextlib.suppress)


def watched_context(manager: Any, note: Callable[[str, Any], None]) -> Any:
    return manager if isinstance(manager, _SEEN_OTHERWISE) else _Watched(manager, note)


class _Watched:
    def __init__(self, manager: Any, note: Callable[[str, Any], None]) -> None:
        self._manager, self._note = manager, note

    def _passed_on(self, name: str, *arguments: Any) -> Any:
        method = getattr(type(self._manager), name)
        self._note(name, self._manager)
        return method(self._manager, *arguments)

    def __enter__(self) -> Any:
        return self._passed_on("__enter__")

    def __exit__(self, *error: Any) -> Any:
        return self._passed_on("__exit__", *error)

    def __aenter__(self) -> Any:
        return self._passed_on("__aenter__")

    def __aexit__(self, *error: Any) -> Any:
        return self._passed_on("__aexit__", *error)
