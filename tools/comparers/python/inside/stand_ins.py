"""Values that take the place of real ones: to see how they are used, or because the real ones cannot be copied."""

from __future__ import annotations

from typing import Any, Dict, Iterable

uses: list[tuple[str, Any]] = []
"""What the running code did with stand-ins, in order. Whoever runs the code empties it."""
spoiled: list[str] = []
"""Why the current run shows nothing. Code can catch `Unusable`, but cannot undo this."""


class Unusable(BaseException):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        spoiled.append(reason)


class Opaque:
    """Something that could not be copied. Code may pass it around, but not look at it."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def _refuse(self, *_: object, **__: object) -> Any:
        raise Unusable(f"uses a {self.kind}, which cannot be copied")

    __getattr__ = __call__ = __iter__ = __len__ = __getitem__ = __enter__ = __str__ = _refuse

    def __bool__(self) -> bool:
        return True

    def __reduce_ex__(self, _: object) -> Any:
        return Opaque, (self.kind,)


class Stream:
    """An iterator that tells when it is advanced."""

    def __init__(self, items: Iterable[Any]) -> None:
        self.items = list(items)

    def __iter__(self) -> Stream:
        return self

    def __next__(self) -> Any:
        uses.append(("next", ()))
        if not self.items:
            raise StopIteration
        return self.items.pop(0)


class Row(Dict[Any, Any]):
    """Has keys, but is iterated by its values, as a database's row or a pandas series is."""

    def __iter__(self) -> Any:
        return iter(self.values())


class Callback:
    """Tells when it is called. It calls `target`, or else raises or returns `answer`."""

    def __init__(self, target: Any = None, answer: Any = None) -> None:
        self.target, self.answer = target, answer
        self.__name__ = getattr(target, "__name__", "callback")

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        uses.append((self.__name__, _as_now((*arguments, *sorted(named.items())))))
        if self.target is not None:
            return self.target(*arguments, **named)
        if isinstance(self.answer, type) and issubclass(self.answer, Exception):
            raise self.answer("failed")
        return self.answer


class Collaborator:
    """Takes the place of a mock: it has every attribute, and tells of every call."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_name", "_answer"):
            raise AttributeError(name)
        return vars(self).setdefault(name, Collaborator(f"{self._name}.{name}"))

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        uses.append((self._name, _as_now((*arguments, *sorted(named.items())))))
        return vars(self).setdefault("_answer", Collaborator(f"{self._name}()"))

    def __enter__(self) -> Any:
        return vars(self).setdefault("__enter__", Collaborator(f"{self._name}.__enter__"))()

    def __exit__(self, kind: Any, *_: object) -> None:
        uses.append((f"{self._name}.__exit__", (kind,)))


def _as_now(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(each.copy() if type(each) in (list, dict, set) else each for each in arguments)
