"""Small JSON files that people may also edit. Each says its format, and is replaced whole or not at all."""

import json
import os
from collections.abc import Generator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from filelock import FileLock, Timeout
from platformdirs import user_state_path
from pydantic import BaseModel, ValidationError

from ...core.errors import UserError
from ...core.model.settings import first_problem
from ...core.model.versions import without_format
from .text_file import read_limited, replace_text

FORMAT = 1
Content = TypeVar("Content", bound=BaseModel)


def read_json(file: Path, model: type[Content]) -> Content:
    """A missing file is an empty one."""
    try:
        table: Any = json.loads(read_limited(file).decode("utf-8-sig"), object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        return model()
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not valid JSON: {error}. Fix it.") from None
    if not isinstance(table, dict):
        raise UserError(f'{file} must be an object, such as {{"format": {FORMAT}}}. Fix it.')
    try:
        return model.model_validate(without_format(file, cast(dict[str, Any], table), FORMAT))
    except ValidationError as error:
        field, complaint = first_problem(error)
        raise UserError(f"`{field}` in {file}: {complaint}. Fix it.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The next write would silently drop one of the two."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f'the key "{key}" is repeated')
        table[key] = value
    return table


@contextmanager
def editing_json(file: Path, model: type[Content]) -> Generator[Content]:
    """Saves the content as the block leaves it, unless the block raises."""
    file = file.resolve()
    # The lock is kept out of the file's folder, which may be in a repository.
    lock = user_state_path("sonarremedy") / "locks" / sha256(os.fsencode(file)).hexdigest()
    try:
        with FileLock(lock, timeout=10):
            yield (content := read_json(file, model))
            table = {"format": FORMAT, **content.model_dump(exclude_defaults=True)}
            # A name that is not Unicode comes out as a JSON escape.
            text = json.dumps(table, indent=2, ensure_ascii=False).encode(errors="backslashreplace").decode()
            replace_text(file, f"{text}\n")
    except Timeout:
        raise UserError(f"Another sonarremedy is writing {file}. Try again.") from None
