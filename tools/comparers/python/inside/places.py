"""Where the project and its modules are."""

from __future__ import annotations

import functools
import os
import re
import sys
import types
import zlib

_TEST_MODULE = re.compile(r"(?:^|\.)(?:test_\w*|\w*_test|tests?|conftest)$")
_STANDARD_FOLDER = os.path.dirname(os.__file__)


class Places:
    root = ""
    """The worktree, with a separator at its end."""
    temporary = ""
    littered = False
    """The temporary folder may hold files."""


places = Places()


@functools.lru_cache(maxsize=None)
def is_standard(module: str) -> bool:
    top = module.partition(".")[0]
    if top in sys.builtin_module_names or top in getattr(sys, "stdlib_module_names", ()):
        return not _file_of(top).startswith(places.root or "\0")
    if hasattr(sys, "stdlib_module_names"):
        return False
    stems = (os.path.join(_STANDARD_FOLDER, top + end) for end in (".py", os.sep + "__init__.py"))
    return any(map(os.path.exists, stems)) or "lib-dynload" in _file_of(top)


def _file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""


def module_name(loaded_as: str) -> str:
    """The name by which another process imports it. Empty for tests, which are slow to load and may have no name."""
    if loaded_as not in sys.modules or (_TEST_MODULE.search(loaded_as) and not is_standard(loaded_as)):
        return ""
    if loaded_as != "__main__":
        return loaded_as
    main = sys.modules[loaded_as]
    if not hasattr(main, "_sr_enter"):  # Only a script that is being compared is imported again.
        return ""
    return main.__spec__.name if main.__spec__ else os.path.splitext(os.path.basename(_file_of(loaded_as)))[0]


@functools.lru_cache(maxsize=512)
def names_in(code: types.CodeType) -> frozenset[str]:
    """The globals and attributes that it mentions."""
    inner = (names_in(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return frozenset(code.co_names).union(*inner)


def log_name(path: str, key: str = "") -> str:
    """Of the files that hold a function's recorded calls or, with no key, how its module was loaded."""
    return "-".join(f"{zlib.crc32(each.encode('utf-8', 'replace')):08x}" for each in (path, key))
