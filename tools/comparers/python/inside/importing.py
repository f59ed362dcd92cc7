"""Imports the project's modules, some of them from other text than the worktree holds."""

from __future__ import annotations

import importlib
import importlib.machinery
import os
import sys
import types
from typing import Any, Mapping

from .places import places
from .stand_ins import spoiled
from .surroundings import Surroundings
from .verdicts import NeedsPerson, Unproven

_SECONDS = 30


def file_of(path: str) -> str:
    return os.path.normcase(os.path.realpath(os.path.join(places.root, path)))


class Importer:
    def __init__(self, surroundings: Surroundings, names: Mapping[str, str], django: str) -> None:
        """`names` are those under which the checks imported some paths."""
        self._surroundings, self._names, self._django = surroundings, names, django
        self._wanted: dict[str, bytes] = {}
        self._loaded: dict[str, tuple[bytes, types.CodeType]] = {}
        original: Any = importlib.machinery.SourceFileLoader.get_code

        def get_code(loader: Any, name: str) -> Any:
            if not (file := file_of(loader.path)).startswith(os.path.normcase(places.root)):
                return original(loader, name)
            source = self._wanted[file] if file in self._wanted else loader.get_data(loader.path)
            if file not in self._loaded or self._loaded[file][0] != source:
                own = compile(source, loader.path, "exec", dont_inherit=True) if file in self._wanted else None
                self._loaded[file] = source, own or original(loader, name)
            return self._loaded[file][1]

        setattr(importlib.machinery.SourceFileLoader, "get_code", get_code)  # noqa: B010

    def load(self, sources: Mapping[str, bytes]) -> dict[str, types.ModuleType]:
        """By path. If one is already loaded from other text, the whole project is loaded again."""
        self._wanted = {file_of(path): source for path, source in sources.items()}
        if any(file in self._loaded and self._loaded[file][0] != source for file, source in self._wanted.items()):
            self.forget()
        return {path: self._import(path) for path in sources}

    def forget(self) -> None:
        for name, module in list(sys.modules.items()):
            scope: dict[str, Any] = vars(module) if type(module) is types.ModuleType else {}
            place = scope.get("__file__") or ""
            if place.startswith(places.root) and "site-packages" not in place:
                del sys.modules[name]

    def _import(self, path: str) -> types.ModuleType:
        spoiled.clear()
        try:
            with self._surroundings.watching(_SECONDS, lenient=path in self._names):
                if self._django:
                    os.environ["DJANGO_SETTINGS_MODULE"], self._django = self._django, ""
                    importlib.import_module("django").setup()
                module = importlib.import_module(self._names.get(path) or _name_of(path))
        except BaseException as error:
            reason = f"it {spoiled[0]}" if spoiled else f"{type(error).__name__}: {error}"
            raise NeedsPerson(f"{path} cannot be imported by itself ({reason})") from None
        if file_of(getattr(module, "__file__", None) or "") != file_of(path):
            raise Unproven(
                f"The checks import another copy of {path}. Checks that use the project's files would prove it."
            )
        return module


def _name_of(path: str) -> str:
    """From the nearest folder above it that is no package, or from one that is searched already."""
    file = os.path.join(places.root, *path.split("/"))
    top = os.path.dirname(file)
    while os.path.isfile(os.path.join(top, "__init__.py")) and top.startswith(places.root):
        top = os.path.dirname(top)
    searched = [each for each in sys.path if each and (top + os.sep).startswith(os.path.join(each, ""))]
    if not searched:
        sys.path.insert(0, top)
    parts = os.path.relpath(os.path.splitext(file)[0], max(searched, key=len, default=top)).split(os.sep)
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
