"""Finds where the programs of a command are installed, since that may be in a folder that the sandbox hides."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from . import home

_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".cjs", ".rb", ".jar", ".dll")
_PROGRAM_FOLDERS = ("bin", "sbin", "shims", ".bin")
_PATH_FILE = re.compile(r".*\.pth|__editable__.*\.py")
_MIXED = (".local", ".cargo", ".config", ".cache", ".gradle", ".m2", ".docker", ".yarn", ".gem")
"""Their `bin` lies beside passwords or private data."""


def installations(variables: Mapping[str, str]) -> Iterator[Path]:
    """Those that variables such as PATH and JAVA_HOME name, and this Python's own, which has the bundled Ruff."""
    values = (value for name, value in variables.items() if home.TOOL_VARIABLES.fullmatch(name))
    paths = dict.fromkeys(path for value in values for path in value.split(os.pathsep) if os.path.isabs(path))
    for path in (*paths, sys.prefix, sys.base_prefix):
        yield from _with_prefix(Path(path))


def named_by(arguments: Iterable[str], untrusted: Path) -> Iterator[Path]:
    """What a command line names by a full path. Edited code decides where links in the `untrusted` folder lead."""
    for word in arguments:
        path = word if os.path.isabs(word) else word.partition("=")[2]
        if os.path.isabs(path) and os.path.exists(path) and not Path(path).is_relative_to(untrusted):
            for each in dict.fromkeys((Path(path), Path(path).resolve())):
                is_program = each.is_file() and (each.suffix in _SCRIPTS or os.access(each, os.X_OK))
                yield each
                yield from _with_prefix(each.parent) if is_program else ()


def _with_prefix(folder: Path) -> Iterator[Path]:
    yield folder
    prefix = folder.parent if folder.name in _PROGRAM_FOLDERS and folder.parent.name not in _MIXED else folder
    yield prefix
    yield from (each for each in prefix.parents if each.name == "node_modules")
    with suppress(OSError):
        # A virtual environment stands on another Python, and on the projects that are installed as editable.
        settings = (prefix / "pyvenv.cfg").read_text("utf-8", "replace")
        yield from (Path(base).parent for base in re.findall(r"^home *= *(/.*)", settings, re.MULTILINE))
        for packages in prefix.glob("lib/*/site-packages"):
            for name in filter(_PATH_FILE.fullmatch, os.listdir(packages)):
                yield from _paths_in((packages / name).read_bytes())


@lru_cache(maxsize=64)
def _paths_in(content: bytes) -> tuple[Path, ...]:
    found = re.findall(r"(?m)^(/[^\r\n]+)|'(/[^'\n]+)'", content.decode("utf-8", "replace"))
    return tuple(Path(line or quoted) for line, quoted in found)
