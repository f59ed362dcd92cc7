"""The two files by which an outside agent gets a job, or a role's turn, and answers it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError

from ...core.errors import Refusal, UserError
from ...core.model.settings import first_problem
from ...core.model.versions import check_format
from ...tools.files.private import make_folders, restrict
from ...tools.files.text_file import replace_text
from ...tools.git.worktree import remove_folder
from ...tools.store.folder import StateFolder

FORMAT = 1
"""The `version` in `job.json` and `proposal.json`."""
LARGEST_PROPOSAL = 4 * 2**20
_NAME = "proposal.json"
Content = TypeVar("Content", bound=BaseModel)


@dataclass(frozen=True)
class JobFolder:
    state: StateFolder
    run: str
    job: str

    @property
    def answer_file(self) -> Path:
        return self.state.job_folder(self.run, self.job) / _NAME

    @property
    def job_file(self) -> Path:
        return self.answer_file.with_name("job.json")

    def offer(self, binding: Mapping[str, object], job: Mapping[str, object], blank: Mapping[str, object]) -> None:
        """An answer must repeat the `binding`, beside the fields of the `blank`."""
        binding = {"version": FORMAT, **binding}
        answer = {"proposal_path": str(self.answer_file), "proposal_template": {**binding, **blank}}
        make_folders(self.job_file.parent, self.state.path)
        replace_text(self.job_file, json.dumps({**binding, **job, **answer}, indent=2))
        restrict(self.job_file)

    def read(self, model: type[Content], binding: Mapping[str, object], recorded: str = "") -> Content:
        """The answer in the folder, or one that was `recorded` from it. Raises Refusal."""
        try:
            answer = _parsed(recorded or self.answer_file, model)
        except UserError as error:
            raise Refusal("answer", str(error)) from None
        for name, expected in binding.items():
            if getattr(answer, name) != expected:
                raise Refusal("binding", f"`{name}` is not that of the waiting job. Copy it from job.json.")
        return answer

    def set_aside(self) -> None:
        """For a file that is no answer to the job, which waits on."""
        self.answer_file.replace(self.answer_file.with_name("proposal.refused.json"))

    def remove(self) -> None:
        remove_folder(self.job_file.parent)


class DriverFolder(JobFolder):
    """It lies apart, since a program that answers `jobs/` knows only edits."""

    @property
    def answer_file(self) -> Path:
        return self.state.driver_folder(self.run, self.job) / _NAME


def _parsed(source: Path | str, model: type[Content]) -> Content:
    """Errors are worded for the agent."""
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
