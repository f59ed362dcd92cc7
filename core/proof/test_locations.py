"""Where a new test file belongs, going by the tests that a project already has."""

import os.path
import re
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import PurePosixPath

from ..guards.testing import is_test_file
from ..languages import language_of
from ..languages.plain import PLAIN

_SUPPORT = re.compile(r"(?i)(?:^|/)(?:conftest|__init__|setup\w*|\w*(?:util|helper|fixture)s?)(?:\.\w+$|/)")


def tests_among(paths: Collection[str]) -> list[str]:
    return [path for path in paths if language_of(path) and is_test_file(path) and not _SUPPORT.search(path)]


def nearest_test(source: str, tests: Sequence[str]) -> str | None:
    """A test in the source's language: of its module if there is one, named after it if possible."""
    stem, language = PurePosixPath(source).stem.lower(), language_of(source)
    folders = source.replace("src/main/", "src/test/").split("/")[:-1]

    def closeness(test: str) -> tuple[int, bool, bool, int]:
        shared = os.path.commonprefix([folders, test.split("/")[:-1]])
        name = PurePosixPath(test).name
        return len(shared), stem in name.lower(), is_test_file(name), -len(test)

    return max((test for test in tests if language_of(test) == language), key=closeness, default=None)


def new_test_path(source: str, example: str | None, taken: Collection[str]) -> str:
    marks = (f"coverage{number if number > 1 else ''}" for number in count(1))
    return next(path for mark in marks if (path := _named(PurePosixPath(source), example, mark)) not in taken)


def _named(source: PurePosixPath, example: str | None, mark: str) -> str:
    stem, suffix, model = source.stem.strip("_"), source.suffix, PurePosixPath(example or f"tests/test_{source.name}")
    folder = model.parent
    style = (language_of(source.name) or PLAIN).tests
    if style.file_name:
        name = style.file_name.format(stem=stem, mark=mark, Mark=mark.title(), suffix=suffix)
        if style.beside_source:
            folder = source.parent
        elif "src/main/" in str(source):
            folder = PurePosixPath(str(source).replace("src/main/", "src/test/")).parent
    elif marker := re.search(r"[._-](?:test|spec)s?\.\w+$", model.name):
        folder = folder if is_test_file(f"{folder}/x") else source.parent
        name = f"{stem}{marker[0][0]}{mark}{marker[0]}"
    else:
        name = f"test_{stem}_{mark}{suffix}"
    return str(folder / name)
