"""Reads a Markdown file with front matter, however an editor saved it."""

from pathlib import Path
from typing import Any, cast

import yaml

from ..core.errors import UserError
from ..core.frontmatter import FRONT_MATTER
from ..core.wording import one_line
from .textfile import read_text


def read_front_matter(file: Path) -> tuple[dict[str, Any], str]:
    """Its fields and its body. Every value is text, so that `no` and `1.10` stay as they were typed."""
    text = read_text(file).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not (parts := FRONT_MATTER.match(text)):
        if text.lstrip().startswith("---\n"):
            raise UserError(f"The front matter of {file} has no end. Close it with a line of ---.")
        return {}, text
    try:
        fields: object = yaml.load(f"\n{parts[1]}", yaml.BaseLoader) or dict[str, Any]()
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"The front matter of {file} is not YAML: {one_line(str(error), 200)}. Mend it.") from None
    if not isinstance(fields, dict):
        raise UserError(f"The front matter of {file} must be lines of `key: value`. Mend it.")
    return cast(dict[str, Any], fields), parts[2].removeprefix("\n")
