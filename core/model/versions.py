"""The one check of a stored format's version. docs/formats.md has the rule for changing one."""

from collections.abc import Mapping
from typing import Any

from ..errors import UserError


class LaterFormat(UserError):
    """What was stored is not damaged, so nothing may replace it."""


def check_format(source: object, version: object, known: int = 1, key: str = "format") -> int:
    """The version as a number. Front matter and marks give it as text."""
    text = str(version).removesuffix(".0")
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text)):
        raise UserError(f"`{key}` in {source} is no version of its format. Make it {known}.")
    if int(text) > known:
        raise LaterFormat(
            f"{source} was written by a later SonarRemedy: it has format {text}, and this one reads up to {known}. "
            "Update sonarremedy."
        )
    return int(text)


def without_format(source: object, table: Mapping[str, Any], known: int = 1, key: str = "format") -> dict[str, Any]:
    """The rest of a table whose version can be read. One that gives none has format 1."""
    check_format(source, table.get(key, 1), known, key)
    return {name: value for name, value in table.items() if name != key}
