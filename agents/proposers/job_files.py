"""Reads the `proposal.json` of an outside agent, for a recovery's job or for a role's turn."""

import json
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError

from ...core.errors import UserError
from ...core.model.settings import first_problem
from ...core.model.versions import check_format

FORMAT = 1
"""The `version` in `job.json` and `proposal.json`."""
LARGEST_PROPOSAL = 4 * 2**20
_NAME = "proposal.json"
Content = TypeVar("Content", bound=BaseModel)


def read_answer(source: Path | str, model: type[Content]) -> Content:
    """From its file, or from the text that a lease holds. Errors are worded for the agent."""
    if isinstance(source, Path) and source.stat().st_size > LARGEST_PROPOSAL:
        raise UserError(f"{_NAME} is over the limit of {LARGEST_PROPOSAL >> 20} MB.")
    try:
        content: object = json.loads(source.read_bytes() if isinstance(source, Path) else source)
    except UnicodeDecodeError:
        raise UserError(f"{_NAME} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{_NAME} is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise UserError(f"{_NAME} must be one object: the `proposal_template` of job.json, filled in.")
    table = cast(dict[str, Any], content)
    if "version" in table:
        table["version"] = check_format(_NAME, table["version"], FORMAT, "version")
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise UserError("{} is not as asked: `{}` {}.".format(_NAME, *first_problem(error))) from None
