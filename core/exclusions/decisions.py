"""What a team has decided about exclusions: the content of `rules.json`."""

from pathlib import PureWindowsPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from ..model.scope import names_path

Status = Literal["pending", "allowed", "blocked"]


def tidy(path: str) -> str:
    """One spelling for a path, however it was typed."""
    return "/".join(PureWindowsPath(path.strip()).parts)


class Decision(BaseModel, extra="forbid", str_strip_whitespace=True):
    rule: str
    status: Literal["allowed", "blocked"]
    path: Annotated[str, AfterValidator(tidy)] = ""
    """A file, folder or glob. Nothing for the whole project."""
    reason: str = ""


class Decisions(BaseModel, extra="forbid"):
    rules: list[Decision] = []

    def about(self, rule: str, path: str, folder: str) -> Decision | None:
        """The longest path that fits wins, and of two alike the block."""
        fitting = [each for each in self.rules if each.rule == rule and names_path((each.path,), path, folder)]
        return max(fitting, key=lambda each: (len(each.path), each.status == "blocked"), default=None)
