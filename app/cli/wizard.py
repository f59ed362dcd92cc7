"""Asks for a project's settings. Questions go to standard error, and answers may come through a pipe."""

from typing import Any

from rich.prompt import Confirm, Prompt
from rich.text import Text

from ...core.errors import UserError
from ...core.secrets.masking import masked
from ...core.text.wording import printable
from ..operations.setup.projects import ProjectChange, checked, configure_project, suggestions
from .show import err, say

_NONE = "-"
_QUESTIONS = {
    "local_path": "Folder of the checkout",
    "repo_url": "URL of the repository",
    "sonar_url": "URL of the Sonar server",
    "sonar_project": "Project key in Sonar",
    "sonar_organization": "Organization (SonarQube Cloud only)",
    "sonar_branch": "Branch in Sonar, if not the main one",
    "token_env": "NAME of the variable that holds the Sonar token, if not SONAR_TOKEN",
    "pat_env": "NAME of the variable that holds the git token",
    "check": "Command that must pass, such as pytest -q",
    "worktree_root": "Folder for worktrees, if not your cache folder",
}


def ask_for_projects() -> None:
    """Each is saved as soon as it is answered."""
    while True:
        say(f"Saved {ask_for_project(None, persist=True).project.name}.")
        if not _confirm("Another project?", default=False):
            return


def ask_for_project(name: str | None, persist: bool) -> ProjectChange:
    say(f"Enter keeps the value in brackets, and {_NONE} clears it. Never type a token.")
    name = checked("name", name) if name else None
    while not name:
        name = _ask("name", "Name of the project", suggestions(None).get("name"))
    answers: dict[str, Any] = {}
    offered = suggestions(name)
    for key, question in _QUESTIONS.items():
        answers[key] = _ask(key, question, offered.get(key))
        if key == "local_path":
            offered = suggestions(name, answers[key])
    if not (persist or _confirm(f"Save {name}?", default=True)):
        raise UserError("Nothing was saved. Answer yes, or give --persist, to save the project.")
    return configure_project(name, answers, unset=[key for key, value in answers.items() if value is None])


def _ask(key: str, question: str, offered: Any) -> Any:
    prompt = Text(printable(masked(f"{question} [{offered}]" if offered else question)))
    while True:
        try:
            answer = Prompt.ask(prompt, console=err) or offered
        except EOFError:
            say("")
            raise UserError(
                "The answers ended early, so this project was not saved. In a script, use `configure-project`."
            ) from None
        try:
            return checked(key, answer) if answer and answer != _NONE else None
        except UserError as error:
            say(masked(str(error)))


def _confirm(question: str, default: bool) -> bool:
    try:
        return Confirm.ask(Text(question), default=default, console=err)
    except EOFError:
        say("")
        return False
